/** Limits a rate: it holds up to `burst` tokens, and earns `perSecond`. Times are milliseconds on the caller's clock. */
export class TokenBucket {
  readonly #perMs: number;
  readonly #burst: number;
  #tokens: number;
  #refilledAt: number = Number.NEGATIVE_INFINITY;

  constructor(perSecond: number, burst: number) {
    this.#perMs = perSecond / 1000;
    this.#burst = burst;
    this.#tokens = burst;
  }

  /** Takes the tokens if they are there, and says whether they were. */
  take(now: number, tokens: number = 1): boolean {
    const enough = this.available(now) >= tokens;
    if (enough) this.#tokens -= tokens;
    return enough;
  }

  /** Takes the tokens even if they are not there. Returns the milliseconds until any debt is paid off. */
  borrow(now: number, tokens: number): number {
    this.#tokens = this.available(now) - tokens;
    return Math.max(0, -this.#tokens / this.#perMs);
  }

  available(now: number): number {
    const earned = Math.max(0, now - this.#refilledAt) * this.#perMs;
    this.#refilledAt = now;
    this.#tokens = Math.min(this.#burst, this.#tokens + earned);
    return this.#tokens;
  }
}
