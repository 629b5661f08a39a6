import { ClockComparison } from '../protocol/clock-comparison.js';
import { type Header, NONE } from '../protocol/header.js';
import { LinkMeter } from '../protocol/link-meter.js';
import { Redundancy } from '../protocol/redundancy.js';

const NEVER: number = Number.NEGATIVE_INFINITY;

/** A link that has been silent this long is not relied on: others are asked to forward. */
export const QUIET_MS: number = 200;

/** What one session's datagrams have shown of a peer, and of the link to it. */
export class PeerLink {
  readonly meter: LinkMeter = new LinkMeter();
  readonly clocks: ClockComparison = new ClockComparison();
  readonly redundancy: Redundancy = new Redundancy();
  #sent: number = 0;
  #sentAt: number = NEVER;
  #heardAt: number = NEVER;
  #aliveAt: number = NEVER;
  #pulse: number = NONE;
  #wants: number = 0;
  #closedLinks: number = 0;

  get datagramsSent(): number {
    return this.#sent;
  }

  get sentAt(): number {
    return this.#sentAt;
  }

  /** Awake: its last datagram to us, and its last sign of life by any path. */
  get heardAt(): number {
    return this.#heardAt;
  }

  get aliveAt(): number {
    return this.#aliveAt;
  }

  /** The newest that we know of its counter of life. */
  get pulse(): number {
    return this.#pulse;
  }

  /** Whose packets it asks us to forward, and to whom its own link is closed for good. */
  get wants(): number {
    return this.#wants;
  }

  get closedLinks(): number {
    return this.#closedLinks;
  }

  /** Whether its datagrams reach us directly. */
  isHeard(awake: number): boolean {
    return awake - this.#heardAt < QUIET_MS;
  }

  noteSent(now: number): void {
    this.#sent++;
    this.#sentAt = now;
  }

  noteHeard(awake: number): void {
    // The first word is answered at once, because the start waits for a round trip.
    if (!this.meter.rttSamples && !this.isHeard(awake)) this.#sentAt = NEVER;
    this.#heardAt = this.#aliveAt = awake;
  }

  noteMeshNews({ wants, closed }: Header): void {
    this.#wants = wants;
    this.#closedLinks = closed;
  }

  notePulse(pulse: number, awake: number): void {
    if (pulse === NONE || (this.#pulse !== NONE && (pulse - this.#pulse) << 16 <= 0)) return;
    this.#pulse = pulse;
    this.#aliveAt = awake;
  }
}
