import { type Header, NONE } from './header.js';

const SEQUENCES: number = 256;
const LONGEST_RTT: number = 5000;
const LONGEST_HOLD: number = 250;
/** After this much silence the sequence numbers may have wrapped, and an outage says nothing of everyday loss. */
const OUTAGE_MS: number = 500;
const LOSS_MEMORY: number = 400;
const RTT_MEMORY: number = 16;
const JITTER_MEMORY: number = 96;
const KEPT_SAMPLES: number = 64;
const JITTER_ALLOWANCE: number = 2;

/** Measures one link from the sequence numbers and echoes of its datagrams. */
export class LinkMeter {
  rtt: number = 0;
  jitter: number = 0;
  rttSamples: number = 0;
  /** Whether a packet has been answered that left after the first answer came. One spike cannot have held both. */
  hasSecondTrip: boolean = false;
  /** The share of our packets that the peer says it lost. */
  outboundLoss: number = 0;
  readonly #sentAt: Float64Array = new Float64Array(SEQUENCES).fill(Number.NaN);
  readonly #seen: Uint8Array = new Uint8Array(SEQUENCES);
  readonly #samples: Float32Array = new Float32Array(KEPT_SAMPLES);
  #firstAnswerAt: number = Number.POSITIVE_INFINITY;
  #nextSequence: number = 0;
  #newest: number = NONE;
  #newestAt: number = Number.NEGATIVE_INFINITY;
  #last: number = NONE;
  #lastAt: number = Number.NEGATIVE_INFINITY;
  #expected: number = 0;
  #arrived: number = 0;

  get loss(): number {
    // The floor keeps the first lost packet from reading as a terrible link.
    return Math.max(0, this.#expected - this.#arrived) / Math.max(this.#expected, 60);
  }

  /** One way, with room for jitter. It goes by medians, since no delay would hide a spike of Wi-Fi's. */
  get usualLatency(): number {
    const samples = this.#samples.slice(0, this.rttSamples);
    const median = (values: Float32Array): number => values.sort()[(values.length - 1) >> 1] ?? 0;
    const rtt = median(samples);
    const usual = rtt / 2 + JITTER_ALLOWANCE * median(samples.map((sample) => Math.abs(sample - rtt)));
    // One spike can hold most of the first samples.
    return this.rttSamples < KEPT_SAMPLES ? Math.min(usual, ...samples) : usual;
  }

  /** Fills in the header of a datagram that is about to go. */
  stamp(header: Header, now: number): void {
    header.sequence = this.#nextSequence;
    this.#sentAt[this.#nextSequence] = now;
    this.#nextSequence = (this.#nextSequence + 1) % SEQUENCES;
    header.hold = Math.max(0, now - this.#lastAt);
    header.echo = header.hold <= LONGEST_HOLD ? this.#last : NONE;
    header.loss = this.loss;
  }

  /** Returns whether this is the newest datagram so far. */
  receive(header: Header, now: number): boolean {
    const { sequence } = header;
    const afterOutage = Math.abs(now - this.#newestAt) > OUTAGE_MS;
    const advance = afterOutage ? 1 : ((sequence - this.#newest) << 24) >> 24;
    if (afterOutage) this.#seen.fill(0);
    if (advance <= 0 && this.#seen[sequence]) return false;
    for (let back = 1; back < advance; back++) this.#seen[(sequence - back) & (SEQUENCES - 1)] = 0;
    this.#seen[sequence] = 1;
    this.#last = sequence;
    this.#lastAt = now;
    if (advance > 0) {
      this.#newest = sequence;
      this.#newestAt = now;
      this.#expected += advance;
    }
    this.#arrived++;
    if (this.#expected > LOSS_MEMORY) {
      this.#arrived *= LOSS_MEMORY / this.#expected;
      this.#expected = LOSS_MEMORY;
    }
    if (header.hasReport) {
      this.outboundLoss = header.loss;
      if (header.echo !== NONE) this.#addRoundTrip(this.#sentAt[header.echo], now, header.hold);
    }
    return advance > 0;
  }

  #addRoundTrip(sentAt: number, now: number, hold: number): void {
    const sample = now - sentAt - hold;
    // Also refuses an echo of what was never sent (NaN), and one from the future.
    if (!(sample > -1 && sample < LONGEST_RTT)) return;
    this.#samples[this.rttSamples % KEPT_SAMPLES] = Math.max(0, sample);
    this.#firstAnswerAt = Math.min(this.#firstAnswerAt, now);
    this.hasSecondTrip ||= sentAt >= this.#firstAnswerAt;
    // One stray, as when a frozen tab wakes to a queue of old packets, may only nudge the estimate.
    const reach = this.rttSamples < 4 ? LONGEST_RTT : this.rtt + 4 * this.jitter + 20;
    const error = Math.min(Math.max(0, sample) - this.rtt, reach);
    if (this.rttSamples) this.jitter += (Math.abs(error) - this.jitter) / Math.min(this.rttSamples, JITTER_MEMORY);
    this.rtt += error / Math.min(++this.rttSamples, RTT_MEMORY);
  }
}
