import { TokenBucket } from '../base/token-bucket.js';
import type { LinkMeter } from './link-meter.js';

const REPEAT_GAP_MS: number = 4;
const ROUGH = { loss: 0.06, jitter: 14 } as const;
const SMOOTH_AGAIN = { loss: 0.035, jitter: 11 } as const;
const CLEAN_JITTER: number = 0.5;
/** Repeats leave this much of the budget to hints, which are worth more. */
const KEPT_FOR_HINTS: number = 3;

/**
 * Decides when to send a datagram again without waiting for the next tick. A lost packet matters most when it carried
 * a change, since everything else was guessed right; so changes get the repeats, and more of them on a rough link.
 * A hint comes out of the same budget, and takes the place of a repeat.
 */
export class Redundancy {
  /** When the next repeat is due. */
  dueAt: number = Number.POSITIVE_INFINITY;
  #rough: boolean = false;
  #quickRepeats: number = 0;
  #hinted: boolean = false;
  /** 0 until the first hint, so that a game without hints has the whole budget for repeats. */
  #kept: number = 0;
  // An analog stick changes on every tick, and must not double the traffic.
  readonly #smoothBudget: TokenBucket = new TokenBucket(11, 8);
  readonly #roughBudget: TokenBucket = new TokenBucket(60, 12);

  afterInput(now: number, changed: boolean, meter: LinkMeter, period: number): void {
    const { outboundLoss, jitter } = meter;
    const threshold = this.#rough ? SMOOTH_AGAIN : ROUGH;
    this.#rough = outboundLoss > threshold.loss || jitter > threshold.jitter;
    const clean = outboundLoss === 0 && jitter < CLEAN_JITTER;
    this.#quickRepeats = !changed || clean ? 0 : (this.#rough ? 3 : 1) - (this.#hinted ? 1 : 0);
    this.#hinted = false;
    // Half of the budget's burst stays in hand for the next change.
    const steadyRepeat = this.#rough && !changed && this.#roughBudget.available(now) >= 6;
    this.dueAt = steadyRepeat ? now + period / 2 : Number.POSITIVE_INFINITY;
    if (changed) this.afterRepeat(now);
    else if (steadyRepeat) this.#roughBudget.take(now);
  }

  /** Whether a datagram may go now for a hint. */
  takeForHint(now: number): boolean {
    this.#kept = KEPT_FOR_HINTS;
    if (!this.#budget.take(now)) return false;
    this.#hinted = true;
    this.#quickRepeats = this.#rough ? 2 : 0;
    this.afterRepeat(now);
    return true;
  }

  get #budget(): TokenBucket {
    return this.#rough ? this.#roughBudget : this.#smoothBudget;
  }

  afterRepeat(now: number): void {
    const again = this.#quickRepeats-- > 0 && this.#budget.available(now) >= 1 + this.#kept && this.#budget.take(now);
    this.dueAt = again ? now + REPEAT_GAP_MS : Number.POSITIVE_INFINITY;
  }
}
