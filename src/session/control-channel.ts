import { TokenBucket } from '../base/token-bucket.js';
import { decodeControl, type Entry, PROTOCOL_VERSION, versionOf } from '../protocol/control.js';
import type { ControlLog } from '../protocol/control-log.js';
import { versionDifference } from '../protocol/handshake.js';
import { messageCost } from '../protocol/limits.js';
import type { Peer } from './peer.js';
import type { PeerLink } from './peer-link.js';
import type { Roster } from './roster.js';

const MOST_BUFFERED_BYTES: number = 65_536;
/** With this many events undelivered, entries are left for the sender to send again. */
const MOST_WAITING_EVENTS: number = 1024;

export interface ControlListener {
  entry(origin: Peer, entry: Entry, now: number): void;
  mismatch(peer: Peer, differences: readonly string[]): void;
}

/** The reliable channel: hands on each peer's log in order, whichever way it came. */
export class ControlChannel {
  readonly #roster: Roster;
  readonly #log: ControlLog;
  readonly #links: readonly PeerLink[];
  readonly #listener: ControlListener;
  readonly #rates: readonly TokenBucket[];
  #contacted: number = 0;

  constructor(roster: Roster, log: ControlLog, links: readonly PeerLink[], listener: ControlListener) {
    this.#roster = roster;
    this.#log = log;
    this.#links = links;
    this.#listener = listener;
    this.#rates = links.map(() => new TokenBucket(60, 256));
  }

  /** Returns false if it is not of this session, or cannot be taken now. */
  receive(from: Peer, bytes: Uint8Array, now: number): boolean {
    const roster = this.#roster;
    const log = this.#log;
    // It may not have been listening when we first spoke.
    if (!(this.#contacted & from.bit)) this.sendAgain(from);
    this.#contacted |= from.bit;
    const message = decodeControl(bytes);
    if (!message) {
      const version = versionOf(bytes) ?? PROTOCOL_VERSION;
      if (version === PROTOCOL_VERSION || roster.hasGreeted(from)) from.reject(now, true);
      else this.#listener.mismatch(from, [versionDifference(version)]);
      return true;
    }
    if ('holds' in message) {
      if (message.session === roster.sessionOf(from)) log.acknowledge(from.index, message.holds);
      return true;
    }
    const { session, index, entry } = message;
    const origin = roster.context.peerWithId(message.origin);
    const believed = origin && (origin === from || roster.wanted & origin.bit);
    if (!believed || (roster.sessionOf(origin) ?? session) !== session) return false;
    if (entry.type === 'hello' && entry.lineage !== roster.lineup.lineage) return true;
    if (index !== log.endOf(origin.index)) {
      log.remind(from.index);
      return true;
    }
    const hasRoom = roster.context.events.length <= MOST_WAITING_EVENTS;
    if (!hasRoom || !this.#rates[origin.index].take(now, messageCost(bytes.length))) return false;
    if (entry.type === 'hello') {
      // Its first message may have come from an earlier session, which was no sign that this one listens.
      this.sendAgain(origin);
      roster.noteHello(origin, session, entry);
    }
    log.append(origin.index, bytes);
    this.#listener.entry(origin, entry, now);
    return true;
  }

  sendAgain(to: Peer): void {
    this.#log.rewind(to.index, -1);
    this.#log.remind(to.index);
  }

  sendDue(now: number): void {
    const { peers, self, transport } = this.#roster.context;
    for (const peer of peers) {
      const origins = this.#links[peer.index].wants | (1 << self);
      if (!this.#roster.isMember(peer) || peer.linkClosed || !this.#log.owes(peer.index, origins)) continue;
      if ((transport.buffered?.(peer.id) ?? 0) > MOST_BUFFERED_BYTES) continue;
      this.#log.flush(peer.index, origins, now, this.#mayResend(peer));
    }
  }

  /** Sends all of our log that is not acknowledged, whatever the back-pressure: there will be no other chance. */
  sendLast(): void {
    const { self, clock } = this.#roster.context;
    for (const peer of this.#roster.members) {
      this.#log.rewind(peer.index, -1);
      this.#log.flush(peer.index, 1 << self, clock.now, false, Number.POSITIVE_INFINITY);
    }
  }

  /**
   * Resending into a silent link would only pile up behind the first copy. But a peer that has never been heard may just
   * be missing our hello, without which it sends no datagrams.
   */
  #mayResend({ index }: Peer): boolean {
    const { context, bornAt } = this.#roster;
    const { awake } = context.clock;
    const link = this.#links[index];
    return link.isHeard(awake) || (link.heardAt < 0 && awake - bornAt <= context.terms.connectTimeout);
  }
}
