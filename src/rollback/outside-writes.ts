import { HitconfirmError } from '../base/error.js';
import type { Complain } from './custody.js';
import { sizeOf } from './snapshot-size.js';
import { diffStates } from './state-diff.js';

/** A look costs two saves and two checksums, so a large state gets one for every so many of its bytes, in ticks. */
const BYTES_A_TICK: number = 2048;
/** A small one gets one at each checksum of the default interval, so that the cause is named before the desync. */
const SMALL_GAP: number = 30;
/** Finding a path is slow, and a few are enough to go on. */
const MOST_SEARCHES: number = 100;
const MOST_PATHS: number = 20;

/** When to look for writes to the state from outside the rules, and what to say of them. */
export class OutsideWrites {
  readonly #complain: Complain;
  readonly #searched: Set<string> = new Set();
  readonly #reported: Set<string> = new Set();
  #nextLook: number = 1;

  constructor(complain: Complain) {
    this.#complain = complain;
  }

  isLookDue(ticks: number): boolean {
    return ticks >= this.#nextLook;
  }

  /** Often at first, when a mistake is likeliest to show. */
  looked(ticks: number, snapshot: unknown): void {
    const soonest = Math.min(2 * ticks, ticks - (ticks % SMALL_GAP) + SMALL_GAP);
    this.#nextLook = Math.max(soonest, ticks + sizeOf(snapshot) / BYTES_A_TICK - 1);
  }

  /** Reports each path once. `inspect` gives the state before and after, and is not called again for one `mark`. */
  report(mark: string, inspect: () => unknown[], wasUndone: boolean): void {
    if (this.#searched.has(mark) || this.#searched.size === MOST_SEARCHES) return;
    this.#searched.add(mark);
    const [before, after] = inspect();
    const paths = diffStates(before, after).map(({ path }) => path);
    const effect = wasUndone ? 'That was undone' : 'The players will desync';
    for (const path of paths.length ? paths : ['The state']) {
      const field = path.replace(/\[\d+]/g, '[]');
      if (this.#reported.has(field) || this.#reported.size === MOST_PATHS) continue;
      this.#reported.add(field);
      const problem = `${path} was changed from outside the rules, such as by drawing, a key handler or a timer`;
      const advice = 'Change it in step, or keep it out of the state';
      this.#complain(new HitconfirmError('outside-tick', `${problem}. ${effect}. ${advice}`));
    }
  }
}
