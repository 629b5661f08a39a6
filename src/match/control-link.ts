import { decodeControl, type Entry, PROTOCOL_VERSION, versionOf } from '../protocol/control.js';
import type { Party } from './party.js';
import type { Peer } from './peer.js';

const MOST_BUFFERED_BYTES: number = 65_536;
/** With this many events undelivered, entries are left for the sender to send again. */
const MOST_WAITING_EVENTS: number = 1024;

export interface ControlHandler {
  readonly lineage: number;
  entry(origin: Peer, entry: Entry, now: number): void;
  mismatch(peer: Peer, differences: readonly string[]): void;
}

/** The reliable channel: hands on each peer's log in order, whichever way it came. */
export class ControlLink {
  private readonly party: Party;
  private readonly handler: ControlHandler;
  private contacted: number = 0;

  constructor(party: Party, handler: ControlHandler) {
    this.party = party;
    this.handler = handler;
  }

  receive(from: Peer, bytes: Uint8Array, now: number): void {
    const { party } = this;
    const { broadcast } = party;
    // It may not have been listening when we first spoke.
    if (!(this.contacted & from.bit)) this.sendAgain(from);
    this.contacted |= from.bit;
    const message = decodeControl(bytes);
    if (!message) {
      const version = versionOf(bytes) ?? PROTOCOL_VERSION;
      if (version === PROTOCOL_VERSION || from.greeted) {
        party.reject(from, now, true);
        return;
      }
      const difference = `protocol version is ${PROTOCOL_VERSION} here and ${version} there, so update hitconfirm`;
      this.handler.mismatch(from, [difference]);
      return;
    }
    if ('holds' in message) {
      if (message.session === from.session) broadcast.acknowledge(from.index, message.holds, party.agreement.members);
      return;
    }
    const origin = party.peerWithId(message.origin);
    const believed = origin && (origin === from || party.wants & origin.bit);
    if (!believed || (origin.session ?? message.session) !== message.session) {
      party.reject(from, now, false);
      return;
    }
    // Two sides of a split can each invite the other. Their sessions go on from different states, and must not meet.
    if (message.entry.type === 'hello' && message.entry.lineage !== this.handler.lineage) return;
    if (message.index !== broadcast.endOf(origin.index)) {
      broadcast.remind(from.index);
      return;
    }
    if (party.events.length > MOST_WAITING_EVENTS || !origin.logBudget.spend(now, bytes.length)) {
      party.reject(from, now, false);
      return;
    }
    // Its first message may have come from an earlier session, which was no sign that this one listens.
    if (!origin.greeted) this.sendAgain(origin);
    origin.session = message.session;
    broadcast.append(origin.index, bytes);
    this.handler.entry(origin, message.entry, now);
  }

  sendAgain(to: Peer): void {
    this.party.broadcast.rewind(to.index, -1);
    this.party.broadcast.remind(to.index);
  }

  sendDue(now: number): void {
    const { party } = this;
    for (const peer of party.peers) {
      const origins = peer.wants | (1 << party.self);
      if (!party.isMember(peer) || peer.linkClosed || !party.broadcast.owes(peer.index, origins)) continue;
      if ((party.transport.buffered?.(peer.id) ?? 0) > MOST_BUFFERED_BYTES) continue;
      // Resending into a silent link would only pile up behind the first copy.
      party.broadcast.flush(peer.index, origins, now, peer.isHeard(party.clock.awake) || !this.isSilent(peer));
    }
  }

  /** Sends all of our log that is not acknowledged, whatever the back-pressure: there will be no other chance. */
  sendLast(): void {
    const { party } = this;
    for (const peer of party.peers) {
      if (!party.isMember(peer)) continue;
      party.broadcast.rewind(peer.index, -1);
      party.broadcast.flush(peer.index, 1 << party.self, party.clock.now, false, Number.POSITIVE_INFINITY);
    }
  }

  /** A peer that has never been heard may only be missing our hello, without which it sends no datagrams. */
  private isSilent(peer: Peer): boolean {
    return peer.heardAt >= 0 || this.party.age > this.party.config.connectTimeout;
  }
}
