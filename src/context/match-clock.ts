/** A gap between updates counts as at most this much towards a timeout. */
const LONGEST_GAP_MS: number = 250;

/** Makes the caller's time safe to use. */
export class MatchClock {
  /** The time of the last update or poll. It never goes back, even if the caller's clock does. */
  now: number = 0;
  /**
   * Time for which this peer was running. Timeouts use it, so that a tab that was frozen reads its queued packets
   * before it blames anyone.
   */
  awake: number = 0;
  #shift: number = 0;
  #started: boolean = false;

  get hasStarted(): boolean {
    return this.#started;
  }

  advance(callerNow: number): void {
    const elapsed = this.#started ? callerNow + this.#shift - this.now : 0;
    this.#started = true;
    if (elapsed < 0) this.#shift -= elapsed;
    else this.awake += Math.min(elapsed, LONGEST_GAP_MS);
    this.now = callerNow + this.#shift;
  }

  /** Converts the arrival time of a message. */
  arrival(callerNow: number): number {
    if (!Number.isFinite(callerNow)) return this.now;
    return this.#started ? Math.max(this.now, callerNow + this.#shift) : callerNow;
  }
}
