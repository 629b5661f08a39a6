import { TokenBucket } from '../base/token-bucket.js';
import type { LinkMeter } from './link-meter.js';

const REPEAT_GAP_MS: number = 4;
const ROUGH = { loss: 0.06, jitter: 14 } as const;
const SMOOTH_AGAIN = { loss: 0.035, jitter: 11 } as const;
const CLEAN_JITTER: number = 0.5;

/**
 * Decides when to send a datagram again without waiting for the next tick. A lost packet matters most when it carried
 * a change, since everything else was guessed right; so changes get the repeats, and more of them on a rough link.
 */
export class Redundancy {
  /** When the next repeat is due. */
  dueAt: number = Number.POSITIVE_INFINITY;
  private rough: boolean = false;
  private quickRepeats: number = 0;
  // An analog stick changes on every tick, and must not double the traffic.
  private readonly smoothBudget: TokenBucket = new TokenBucket(11, 8);
  private readonly roughBudget: TokenBucket = new TokenBucket(60, 12);

  afterInput(now: number, changed: boolean, meter: LinkMeter, period: number): void {
    const { outboundLoss, jitter } = meter;
    const threshold = this.rough ? SMOOTH_AGAIN : ROUGH;
    this.rough = outboundLoss > threshold.loss || jitter > threshold.jitter;
    const clean = outboundLoss === 0 && jitter < CLEAN_JITTER;
    this.quickRepeats = !changed || clean ? 0 : this.rough ? 3 : 1;
    // Half of the budget's burst stays in hand for the next change.
    const steadyRepeat = this.rough && !changed && this.roughBudget.available(now) >= 6;
    this.dueAt = steadyRepeat ? now + period / 2 : Number.POSITIVE_INFINITY;
    if (changed) this.afterRepeat(now);
    else if (steadyRepeat) this.roughBudget.take(now);
  }

  afterRepeat(now: number): void {
    const again = this.quickRepeats-- > 0 && (this.rough ? this.roughBudget : this.smoothBudget).take(now);
    this.dueAt = again ? now + REPEAT_GAP_MS : Number.POSITIVE_INFINITY;
  }
}
