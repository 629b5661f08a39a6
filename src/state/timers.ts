import { show } from '../base/error.js';
import type { TimerCallback } from '../rollback/ambient.js';
import type { StateTimers } from '../rollback/custody.js';
import { invalidGame } from '../rollback/game.js';

interface Timer {
  due: number;
  /** 0 for a timeout. */
  readonly every: number;
  readonly callback: TimerCallback;
  readonly parameters: unknown[];
}

/** Far above the ids of the page's own timers, so that neither side can clear the other's. */
const FIRST_ID: number = 2 ** 30;
/** As in browsers. */
const SHORTEST_INTERVAL_MS: number = 4;
/** A timer of three frames must not take four by a rounding error. */
const SLACK_MS: number = 1e-6;

/** `setTimeout` and `setInterval` on game time. A timer fires just before the step of the first frame that is late enough. */
export class Timers implements StateTimers {
  /** All of this object's state, to be saved with the game's. */
  readonly saved: { made: number; pending: Map<number, Timer> | null } = { made: 0, pending: null };

  setTimer(now: number, callback: TimerCallback, ms: unknown, repeats: boolean, parameters: unknown[]): number {
    if (typeof callback !== 'function') throw invalidGame(`A timer needs a function, not ${show(callback)}`);
    const wait = Math.max(Number(ms) || 0, repeats ? SHORTEST_INTERVAL_MS : 0);
    const id = FIRST_ID + this.saved.made++;
    this.saved.pending ??= new Map();
    this.saved.pending.set(id, { due: now + wait, every: repeats ? wait : 0, callback, parameters });
    return id;
  }

  clearTimer(id: unknown): boolean {
    this.saved.pending?.delete(id as number);
    return typeof id === 'number' && id >= FIRST_ID;
  }

  /** In the order of their times. One that a callback sets waits for the next frame, so that a chain of them ends. */
  runDue(now: number): void {
    const { pending, made } = this.saved;
    while (pending?.size) {
      let first: [id: number, timer: Timer] | undefined;
      for (const entry of pending) {
        const isDue = entry[0] < FIRST_ID + made && entry[1].due <= now + SLACK_MS;
        if (isDue && (!first || entry[1].due < first[1].due)) first = entry;
      }
      if (!first) return;
      const [id, timer] = first;
      const { callback, parameters, every } = timer;
      if (every) timer.due += every;
      else pending.delete(id);
      callback(...parameters);
    }
  }
}
