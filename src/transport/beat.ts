import { createTimer, type Timer } from '../clock/timer.js';

const BEAT_MS: number = 250;
/** A hidden tab's timers fire once a second. A longer gap is a freeze of this page, which is not the network's fault. */
const MOST_BEATS_AT_ONCE: number = 4;

export const BEATS_A_SECOND: number = 1000 / BEAT_MS;

/** Calls back four times a second, in a hidden tab too, with the number of beats that have passed. */
export class Beat {
  readonly #callback: (beats: number) => void;
  readonly #hiddenTimer: Timer = createTimer();
  #interval: ReturnType<typeof setInterval> | undefined;
  #beatAt: number = 0;

  constructor(callback: (beats: number) => void) {
    this.#callback = callback;
  }

  get running(): boolean {
    return this.#interval !== undefined;
  }

  start(): void {
    if (this.running) return;
    this.#interval = setInterval(this.#fire, BEAT_MS);
    this.#beatAt = performance.now();
    this.#keepTimeIfHidden();
  }

  stop(): void {
    clearInterval(this.#interval);
    this.#interval = undefined;
    this.#hiddenTimer.dispose();
  }

  readonly #fire = (): void => {
    const now = performance.now();
    const beats = Math.round((now - this.#beatAt) / BEAT_MS);
    this.#keepTimeIfHidden();
    if (beats < 1) return;
    this.#beatAt += beats * BEAT_MS;
    this.#callback(Math.min(beats, MOST_BEATS_AT_ONCE));
  };

  #keepTimeIfHidden(): void {
    if (globalThis.document?.hidden) this.#hiddenTimer.set(this.#fire, BEAT_MS);
  }
}
