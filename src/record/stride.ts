const FEWEST_TICKS: number = 4;
/** Cheap ticks, as in a pause, may be followed by dear ones. */
const MOST_TICKS: number = 256;
/** How much the work may lengthen the time from one update to the next. */
const WORK_MS: number = 16;

/** How many ticks of catching up fit into one update. With no clock to read, it goes by how late the next one comes. */
export class Stride {
  #ticks: number = FEWEST_TICKS;
  #lastAt: number | undefined;
  /** The time between updates that have next to nothing to do, which is the display's own. */
  #idleMs: number = 0;

  /** Call it once in each update. */
  next(now: number): number {
    const gap = now - (this.#lastAt ?? now);
    this.#lastAt = now;
    if (!gap) return Math.round(this.#ticks);
    if (this.#ticks === FEWEST_TICKS || gap < this.#idleMs) this.#idleMs = gap;
    const hasRoom = gap < this.#idleMs + WORK_MS / 4;
    const wanted = this.#ticks * (hasRoom ? 2 : Math.min(2, (this.#idleMs + WORK_MS) / gap));
    this.#ticks = Math.max(FEWEST_TICKS, Math.min(MOST_TICKS, wanted));
    return Math.round(this.#ticks);
  }
}
