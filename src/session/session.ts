import { HitconfirmError } from '../base/error.js';
import { signatureOf } from '../input/schema.js';
import { decodeControl, type Entry, type EntryOf } from '../protocol/control.js';
import { ControlLog } from '../protocol/control-log.js';
import { helloDifferences, mismatchWith } from '../protocol/handshake.js';
import { MAX_MESSAGE_BYTES } from '../protocol/limits.js';
import type { Game } from '../rollback/game.js';
import { ControlChannel, type ControlListener } from './control-channel.js';
import { Datagrams } from './datagrams.js';
import { Dispute } from './dispute.js';
import { DropDetection, type Stall } from './drop-detection.js';
import { DropNegotiation } from './drop-negotiation.js';
import type { MatchContext } from './match-context.js';
import type { RunningMatch } from './match-packet.js';
import type { Peer } from './peer.js';
import { ResultAgreement } from './result-agreement.js';
import { type Lineup, Roster } from './roster.js';
import { type GameTerms, StartAgreement } from './start-agreement.js';

export type SessionGame = GameTerms & Pick<Game<unknown, never>, 'version' | 'contentHash' | 'input'>;

export interface SessionListener {
  message(from: Peer, page: number, message: EntryOf<'message'>): void;
  progress(from: Peer, progress: EntryOf<'progress'>): void;
  /** The peers cannot play together at all. */
  mismatch(error: HitconfirmError): void;
}

/**
 * One group of peers, with their packets and all that they agree on. A peer that is dropped never returns to it: it is
 * let back in by a halt, after which a new session takes over.
 */
export class Session implements ControlListener {
  readonly roster: Roster;
  readonly log: ControlLog;
  readonly datagrams: Datagrams;
  readonly start: StartAgreement;
  readonly results: ResultAgreement;
  readonly dispute: Dispute;
  readonly drops: DropDetection;
  readonly #negotiation: DropNegotiation;
  readonly #control: ControlChannel;
  readonly #listener: SessionListener;
  readonly #hello: EntryOf<'hello'>;
  /** The newest, which may be over. */
  #match: RunningMatch | undefined;

  constructor(game: SessionGame, context: MatchContext, lineup: Lineup, listener: SessionListener) {
    const roster = new Roster(context, lineup);
    const send = (to: number, bytes: Uint8Array): void => context.peerAt(to).send(bytes, true);
    const log = new ControlLog(context.ids, context.self, roster.sessionNumber, send, () => roster.agreement.undropped);
    this.roster = roster;
    this.log = log;
    this.datagrams = new Datagrams(roster, log);
    this.start = new StartAgreement(roster, log, this.datagrams, game);
    this.results = new ResultAgreement(roster, log);
    this.dispute = new Dispute(roster, log, this.results);
    this.drops = new DropDetection(roster, this.datagrams.links);
    this.#negotiation = new DropNegotiation(roster, log);
    this.#control = new ControlChannel(roster, log, this.datagrams.links, this);
    this.#listener = listener;
    this.#hello = {
      type: 'hello',
      game: game.version,
      content: game.contentHash,
      input: signatureOf(game.input),
      peers: context.ids,
      disconnectTimeout: context.terms.disconnectTimeout,
      lineage: lineup.lineage,
      ...context.identity,
    };
    if (log.publish(this.#hello).length > MAX_MESSAGE_BYTES) {
      throw new HitconfirmError('invalid-schema', 'The names of the input fields are too long to fit the handshake');
    }
  }

  /** The dropped peers from whom nothing more can come. */
  get silenced(): number {
    return this.#negotiation.finalLogs;
  }

  /** Our channel messages that some peer may still lack. */
  get undelivered(): EntryOf<'message'>[] {
    return this.log.unacknowledged().flatMap((bytes) => {
      const { entry } = decodeControl(bytes) as { entry: Entry };
      return entry.type === 'message' ? entry : [];
    });
  }

  begin(match: RunningMatch): void {
    this.#match = match;
    for (const { clocks } of this.datagrams.links) clocks.reset();
    this.#negotiation.prepare(match);
  }

  /** After a halt the next session starts the same input queues anew, and late packets must not reach them. */
  retire(): void {
    this.#match = undefined;
  }

  /** Gives up the peers that are lost, and agrees with the others on where their streams end. */
  watchPeers(stall: Stall | undefined, starting: boolean): void {
    const { roster, drops } = this;
    this.#negotiation.suspect(drops.update(this.#match, stall, starting), this.#match);
    if (roster.agreement.pending) this.#negotiation.conclude(this.#match, !drops.waitedOut);
    if (roster.context.peers.length > 1) roster.want(drops.wanted(stall));
  }

  /** Returns the milliseconds until a datagram is to be repeated. */
  sendDue(now: number): number {
    this.#control.sendDue(now);
    return this.datagrams.sendDue(this.#match, now);
  }

  /** Only the log, for a peer that has failed, so that the others learn why. */
  sendLog(now: number): void {
    this.#control.sendDue(now);
  }

  /** A goodbye is a quit, and brings our last inputs. One who withdraws is only away. */
  leave(how: 'goodbye' | 'withdraw'): void {
    const members = this.roster.members.map((peer) => peer.index);
    const inputs = (members.length && this.#match?.packet.inputs.lastInputs(members)) || new Uint8Array(0);
    this.log.publish(how === 'goodbye' ? { type: how, match: this.#match?.number ?? 0, inputs } : { type: how });
    this.#control.sendLast();
  }

  /** Returns whether this session has dealt with the packet. */
  receive(from: Peer, bytes: Uint8Array, reliable: boolean, now: number): boolean {
    if (!this.roster.isMember(from)) return false;
    return reliable ? this.#control.receive(from, bytes, now) : this.datagrams.receive(from, bytes, now, this.#match);
  }

  linkOpened(peer: Peer): void {
    this.#control.sendAgain(peer);
  }

  entry(origin: Peer, entry: Entry, now: number): void {
    const { roster } = this;
    if (roster.quit & origin.bit) return;
    if (entry.type === 'hello') this.mismatch(origin, helloDifferences(this.#hello, entry));
    else if (entry.type === 'ready' || entry.type === 'pass') this.start.receive(origin, entry, now);
    else if (entry.type === 'cancel') this.start.receiveCancel(origin);
    else if (entry.type === 'progress') this.#listener.progress(origin, entry);
    else if (entry.type === 'report') roster.agreement.add(origin.index, entry);
    else if (entry.type === 'result') this.results.receive(origin, entry);
    else if (entry.type === 'desync') this.dispute.receive(origin, entry);
    else if (entry.type === 'withdraw') this.drops.dismiss(origin);
    else if (entry.type === 'message')
      this.#listener.message(origin, roster.identities[origin.index]?.page ?? 0, entry);
    else {
      roster.noteGoodbye(origin);
      // Once we have reported what we hold of a peer, more may only come from those who reported more.
      const match = roster.isMember(origin) && entry.match === this.#match?.number ? this.#match : undefined;
      match?.packet.inputs.takeLastInputs(origin.index, entry.inputs);
    }
  }

  mismatch(peer: Peer, differences: readonly string[]): void {
    if (!differences.length) return;
    // One who comes back changed must not end a match that is under way.
    if (this.roster.lineup.lineage) this.drops.dismiss(peer);
    else this.#listener.mismatch(mismatchWith(peer.id, differences));
  }
}
