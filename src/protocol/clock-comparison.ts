const SAMPLES: number = 30;
const ENOUGH_SAMPLES: number = 6;
const STALE_MS: number = 1000;
const LONGEST_EXTRAPOLATION: number = 2;

/**
 * Compares our match clock with one peer's, in fractions of a tick. Each side measures how far its clock is past the
 * one in arriving packets. That is the true offset plus the latency, so half the difference of the two is the offset.
 */
export class ClockComparison {
  readonly #recent: Float64Array = new Float64Array(SAMPLES);
  readonly #sorted: Float64Array = new Float64Array(SAMPLES);
  #count: number = 0;
  #remoteLead: number = Number.NaN;
  #remoteLeadAt: number = 0;
  #remoteClock: number = Number.NaN;
  #remoteClockAt: number = 0;
  #remoteStalled: boolean = false;

  /** The mean of the middle third of the recent samples, which late packets cannot pull. NaN without enough. */
  get lead(): number {
    const size = Math.min(this.#count, SAMPLES);
    if (size < ENOUGH_SAMPLES) return Number.NaN;
    const third = Math.floor(size / 3);
    let sum = 0;
    for (let i = third; i < size - third; i++) sum += this.#sorted[i];
    return sum / (size - 2 * third);
  }

  sample(localClock: number, remoteClock: number, remoteStalled: boolean, now: number): void {
    if (!(remoteClock < this.#remoteClock) || now - this.#remoteClockAt > STALE_MS) {
      this.#remoteClock = remoteClock;
      this.#remoteClockAt = now;
      this.#remoteStalled = remoteStalled;
    }
    if (remoteStalled) this.forget();
    else this.#insert(localClock - remoteClock);
  }

  reported(lead: number, now: number): void {
    this.#remoteLead = lead;
    this.#remoteLeadAt = now;
  }

  /** Call it when either clock has jumped, since the samples then describe the past. */
  forget(): void {
    this.#count = 0;
    this.#remoteLead = Number.NaN;
  }

  /** For a new match, whose clocks begin again. */
  reset(): void {
    this.forget();
    this.#remoteClock = Number.NaN;
  }

  /** How many ticks we are ahead; NaN when unknown. */
  offset(now: number): number {
    return now - this.#remoteLeadAt > STALE_MS ? Number.NaN : (this.lead - this.#remoteLead) / 2;
  }

  /** A reading that the peer's clock has surely reached; NaN when unknown. */
  reached(now: number, leastLatency: number, period: number): number {
    if (this.#remoteStalled) return this.#remoteClock;
    return (
      this.#remoteClock + leastLatency / period + Math.min((now - this.#remoteClockAt) / period, LONGEST_EXTRAPOLATION)
    );
  }

  #insert(sample: number): void {
    const recent = this.#recent;
    const sorted = this.#sorted;
    const slot = this.#count % SAMPLES;
    const size = Math.min(this.#count + 1, SAMPLES);
    let hole = size - 1;
    if (this.#count++ >= SAMPLES) while (hole > 0 && sorted[hole] !== recent[slot]) hole--;
    recent[slot] = sample;
    for (; hole > 0 && sorted[hole - 1] > sample; hole--) sorted[hole] = sorted[hole - 1];
    for (; hole < size - 1 && sorted[hole + 1] < sample; hole++) sorted[hole] = sorted[hole + 1];
    sorted[hole] = sample;
  }
}
