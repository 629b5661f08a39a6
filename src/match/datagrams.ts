import { BitReader, BitWriter } from '../bytes/bits.js';
import { Header, isSealed, NONE, seal } from '../protocol/header.js';
import { MAX_MESSAGE_BYTES } from '../protocol/limits.js';
import type { Bout } from './bout.js';
import type { Party } from './party.js';
import type { Peer } from './peer.js';

const REPORT_EVERY: number = 4;
/** The gaps between datagrams with no new input: while measuring a new link, and when there is nothing to say. */
const PROBE_MS: number = 10;
const IDLE_MS: number = 50;
const PROBES: number = 100;
const PULSE_MS: number = 16;

/** How many round trips are measured before an automatic delay is chosen. */
export const SETTLED_RTT_SAMPLES: number = 8;

/** The unreliable channel: builds, schedules and takes in datagrams. */
export class Datagrams<Input, State> {
  private readonly party: Party;
  private readonly header: Header;
  private readonly writer: BitWriter = new BitWriter(MAX_MESSAGE_BYTES);
  private readonly reader: BitReader = new BitReader();
  private pulse: number = 0;
  private pulseAt: number = 0;

  constructor(party: Party) {
    this.party = party;
    this.header = new Header(party.ids.length);
  }

  sendInput(bout: Bout<Input, State>, changed: boolean): void {
    const { now } = this.party.clock;
    for (const peer of this.party.peers) {
      if (!this.reaches(peer)) continue;
      this.send(peer, bout, now);
      peer.redundancy.afterInput(now, changed, peer.meter, bout.period);
    }
  }

  /** Sends repeats and heartbeats. Returns the time to the next repeat. */
  sendDue(bout: Bout<Input, State> | undefined, now: number): number {
    let next = Number.POSITIVE_INFINITY;
    for (const peer of this.party.peers) {
      if (!this.reaches(peer)) continue;
      const { redundancy } = peer;
      // A timer may fire a little early.
      const repeat = redundancy.dueAt - now < 1;
      if (repeat || Math.abs(now - peer.sentAt) >= this.longestGap(peer, bout)) this.send(peer, bout, now);
      if (repeat) redundancy.afterRepeat(now);
      next = Math.min(next, redundancy.dueAt - now);
    }
    return next;
  }

  receive(peer: Peer, bytes: Uint8Array, now: number, bout: Bout<Input, State> | undefined): void {
    const { party, header } = this;
    if (peer.session === undefined || !isSealed(bytes, peer.session)) {
      party.reject(peer, now, false);
      return;
    }
    const reader = this.reader.open(bytes);
    header.read(reader);
    if (reader.failed) {
      party.reject(peer, now, true);
      return;
    }
    // Of a packet from another bout, only what it says of the link is true.
    const current = bout?.number === header.bout ? bout : undefined;
    const clock = current?.clock(now) ?? 0;
    const verdict = current?.wire.read(reader, peer, clock) ?? 'ok';
    if (verdict === 'rewritten') party.ban(peer, 'rewrote-input');
    if (verdict !== 'ok') {
      party.reject(peer, now, true);
      return;
    }

    current?.wire.apply(peer, clock, now);
    // The first word is answered at once, because the start waits for a round trip.
    if (!peer.meter.rttSamples && !peer.isHeard(party.clock.awake)) peer.sentAt = Number.NEGATIVE_INFINITY;
    peer.heardAt = peer.aliveAt = party.clock.awake;
    if (!peer.meter.receive(header, now)) return;
    if (current && header.hasReport) peer.clocks.reported(header.lead, now);
    if (party.peers.length > 1) this.takeMeshNews(peer);
  }

  private takeMeshNews(from: Peer): void {
    const { party, header } = this;
    const newlyWanted = header.wants & ~from.wants;
    if (newlyWanted) party.broadcast.rewind(from.index, newlyWanted);
    from.wants = header.wants;
    from.closedLinks = header.closed;
    for (const peer of party.peers) {
      if (peer === from || party.wants & peer.bit) peer.notePulse(header.pulses[peer.index], party.clock.awake);
    }
  }

  private reaches(peer: Peer): boolean {
    return peer.greeted && !peer.linkClosed && this.party.isMember(peer);
  }

  private longestGap(peer: Peer, bout: Bout<Input, State> | undefined): number {
    if (!bout) return peer.meter.rttSamples < SETTLED_RTT_SAMPLES && peer.datagramsSent < PROBES ? PROBE_MS : IDLE_MS;
    // New input goes at once, so in steady play this gap must be one that never passes.
    if (!bout.simulation.over) return Math.min(IDLE_MS, bout.blockers ? bout.period : 1.75 * bout.period);
    return bout.wire.inputs.owes(peer.index, peer.wants) ? Math.min(IDLE_MS, bout.period) : IDLE_MS;
  }

  private send(peer: Peer, bout: Bout<Input, State> | undefined, now: number): void {
    const { party, header, writer } = this;
    peer.meter.stamp(header, now);
    header.hasReport = peer.datagramsSent++ % REPORT_EVERY === 0 || !bout;
    if (header.hasReport) header.lead = peer.clocks.lead;
    header.bout = bout?.number ?? 0;
    if (party.peers.length > 1) this.addMeshNews(peer, now);
    header.write(writer);
    bout?.wire.write(writer, peer, bout.clock(now), bout.pacer.stopped || bout.simulation.over);
    peer.sentAt = now;
    party.send(peer, seal(writer.finish(), party.session), false);
  }

  private addMeshNews(to: Peer, now: number): void {
    const { party, header } = this;
    if (Math.abs(now - this.pulseAt) >= PULSE_MS) {
      this.pulse = (this.pulse + 1) & 0xffff;
      this.pulseAt = now;
    }
    header.pulses[party.self] = this.pulse;
    header.wants = party.wants;
    header.closed = 0;
    for (const peer of party.peers) {
      header.pulses[peer.index] = to.wants & peer.bit ? peer.pulse : NONE;
      if (peer.linkClosed || peer.banned) header.closed |= peer.bit;
    }
  }
}
