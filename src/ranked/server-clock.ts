import { BATCH_MS, LATE_MS, type Ranked } from '../wire/ranked.js';

/** About five seconds of them, so that drift and a change of route are followed. */
const SAMPLES: number = 100;
/** What a page leaves of the lateness that is allowed, for jitter. */
const MARGIN_MS: number = 100;

/** The referee's game time, as well as a page can know it. Delay only ever makes a reading older, so the best counts. */
export class ServerClock {
  readonly #offsets: number[] = [];
  readonly #roundTrips: number[] = [];
  #samples: number = 0;
  #offset: number = Number.NaN;
  #epoch: number = 0;

  /** `now` is when the message came, on the page's clock. */
  hear({ time, epoch, echo }: Ranked<'log'>, now: number): void {
    this.#epoch = epoch;
    if (echo === undefined) return;
    const slot = this.#samples++ % SAMPLES;
    this.#offsets[slot] = time - now;
    this.#roundTrips[slot] = Math.max(0, now - echo);
    const oneWay = Math.min(...this.#roundTrips) / 2;
    // A page that is far away runs early, rather than be charged for it.
    this.#offset = Math.max(...this.#offsets) + oneWay + Math.max(0, oneWay + BATCH_MS + MARGIN_MS - LATE_MS);
  }

  /** NaN until the server has been heard. */
  timeAt(now: number): number {
    return now + this.#offset - this.#epoch;
  }
}
