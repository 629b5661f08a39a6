import { BitReader, BitWriter } from '../bytes/bits.js';
import type { ControlLog } from '../protocol/control-log.js';
import { Header, isSealed, NONE, seal } from '../protocol/header.js';
import { MAX_MESSAGE_BYTES } from '../protocol/limits.js';
import type { RunningMatch } from './match-packet.js';
import type { Peer } from './peer.js';
import { PeerLink } from './peer-link.js';
import type { Roster } from './roster.js';

const REPORT_EVERY: number = 4;
/** The gaps between datagrams with no new input: while measuring a new link, and when there is nothing to say. */
const PROBE_MS: number = 10;
const IDLE_MS: number = 50;
const PROBES: number = 100;
const PULSE_MS: number = 16;

/** How many round trips are measured before an automatic delay is chosen. */
export const SETTLED_RTT_SAMPLES: number = 8;

/** The unreliable channel: builds, schedules and takes in datagrams. */
export class Datagrams {
  /** By the peer's index. */
  readonly links: readonly PeerLink[];
  readonly #roster: Roster;
  readonly #log: ControlLog;
  readonly #header: Header;
  readonly #writer: BitWriter = new BitWriter(MAX_MESSAGE_BYTES);
  readonly #reader: BitReader = new BitReader();
  #pulse: number = 0;
  #pulseAt: number = 0;

  constructor(roster: Roster, log: ControlLog) {
    this.#roster = roster;
    this.#log = log;
    this.#header = new Header(roster.context.ids.length);
    this.links = roster.context.ids.map(() => new PeerLink());
  }

  /** The one-way latency of the slowest peer in ticks, with room for jitter. */
  get latency(): number {
    const { members, context } = this.#roster;
    const direct = members.map(({ index }) => this.links[index]).filter((link) => link.isHeard(context.clock.awake));
    const slowest = Math.max(0, ...direct.map(({ meter }) => meter.usualLatency));
    return ((direct.length < members.length ? 2 : 1) * slowest * context.terms.tickRate) / 1000;
  }

  sendInput(match: RunningMatch, changed: boolean): void {
    const { peers, clock } = this.#roster.context;
    for (const peer of peers) {
      if (!this.#reaches(peer)) continue;
      const { redundancy, meter } = this.links[peer.index];
      this.#send(peer, match, clock.now);
      redundancy.afterInput(clock.now, changed, meter, match.period);
    }
  }

  /** Sends the local players' new hints at once, on each link that has a packet to spare. */
  sendHint(match: RunningMatch): void {
    const { peers, clock } = this.#roster.context;
    for (const peer of peers) {
      if (!this.#reaches(peer) || !this.links[peer.index].redundancy.takeForHint(clock.now)) continue;
      this.#send(peer, match, clock.now);
      peer.tally.second.hintsSent++;
    }
  }

  /** Sends repeats and heartbeats. Returns the time to the next repeat. */
  sendDue(match: RunningMatch | undefined, now: number): number {
    let next = Number.POSITIVE_INFINITY;
    for (const peer of this.#roster.context.peers) {
      if (!this.#reaches(peer)) continue;
      const { redundancy, sentAt } = this.links[peer.index];
      // A timer may fire a little early.
      const repeat = redundancy.dueAt - now < 1;
      if (repeat || Math.abs(now - sentAt) >= this.#longestGap(peer, match)) this.#send(peer, match, now);
      if (repeat) redundancy.afterRepeat(now);
      next = Math.min(next, redundancy.dueAt - now);
    }
    return next;
  }

  /** Returns false if it is not of this session. */
  receive(peer: Peer, bytes: Uint8Array, now: number, match: RunningMatch | undefined): boolean {
    const session = this.#roster.sessionOf(peer);
    if (session === undefined || !isSealed(bytes, session)) return false;
    const header = this.#header;
    const reader = this.#reader.open(bytes);
    header.read(reader);
    // Of a packet from another match, only what it says of the link is true.
    const current = match?.number === header.match ? match : undefined;
    const clock = current?.clock(now) ?? 0;
    if (reader.failed || (current && !current.packet.read(reader, peer, clock))) {
      peer.reject(now, true);
      return true;
    }
    const link = this.links[peer.index];
    link.noteHeard(this.#roster.context.clock.awake);
    const isNewest = link.meter.receive(header, now);
    current?.packet.apply(peer, isNewest);
    current?.packet.compareClocks(link.clocks, clock, now);
    if (!isNewest) return true;
    if (current && header.hasReport) link.clocks.reported(header.lead, now);
    if (this.links.length > 2) this.#takeMeshNews(peer);
    return true;
  }

  #takeMeshNews(from: Peer): void {
    const { context, wanted } = this.#roster;
    const header = this.#header;
    const link = this.links[from.index];
    const newlyWanted = header.wants & ~link.wants;
    if (newlyWanted) this.#log.rewind(from.index, newlyWanted);
    link.noteMeshNews(header);
    for (const { index, bit } of context.peers) {
      if ((from.bit | wanted) & bit) this.links[index].notePulse(header.pulses[index], context.clock.awake);
    }
  }

  #reaches(peer: Peer): boolean {
    return this.#roster.hasGreeted(peer) && !peer.linkClosed && this.#roster.isMember(peer);
  }

  #longestGap({ index }: Peer, match: RunningMatch | undefined): number {
    const { meter, datagramsSent, wants } = this.links[index];
    if (!match) return meter.rttSamples < SETTLED_RTT_SAMPLES && datagramsSent < PROBES ? PROBE_MS : IDLE_MS;
    // New input goes at once, so in steady play this gap must be one that never passes.
    if (!match.over) return Math.min(IDLE_MS, match.blockers ? match.period : 1.75 * match.period);
    return match.packet.inputs.owes(index, wants) ? Math.min(IDLE_MS, match.period) : IDLE_MS;
  }

  #send(peer: Peer, match: RunningMatch | undefined, now: number): void {
    const header = this.#header;
    const link = this.links[peer.index];
    link.meter.stamp(header, now);
    header.hasReport = link.datagramsSent % REPORT_EVERY === 0 || !match;
    if (header.hasReport) header.lead = link.clocks.lead;
    header.match = match?.number ?? 0;
    if (this.links.length > 2) this.#addMeshNews(link, now);
    header.write(this.#writer);
    match?.packet.write(this.#writer, peer, link.wants, match.clock(now), match.clockStopped);
    link.noteSent(now);
    peer.send(seal(this.#writer.finish(), this.#roster.sessionNumber), false);
  }

  #addMeshNews(to: PeerLink, now: number): void {
    const { context, wanted } = this.#roster;
    const header = this.#header;
    if (Math.abs(now - this.#pulseAt) >= PULSE_MS) {
      this.#pulse = (this.#pulse + 1) & 0xffff;
      this.#pulseAt = now;
    }
    header.pulses[context.self] = this.#pulse;
    header.wants = wanted;
    header.closed = 0;
    for (const peer of context.peers) {
      header.pulses[peer.index] = to.wants & peer.bit ? this.links[peer.index].pulse : NONE;
      if (peer.linkClosed || peer.banned) header.closed |= peer.bit;
    }
  }
}
