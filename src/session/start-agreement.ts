import { HitconfirmError } from '../base/error.js';
import { TokenBucket } from '../base/token-bucket.js';
import { mix } from '../bytes/hash.js';
import { chooseDelay } from '../context/input-delay.js';
import type { Terms } from '../context/options.js';
import { decodeControl, type EntryOf } from '../protocol/control.js';
import type { ControlLog } from '../protocol/control-log.js';
import { differences, mismatchWith } from '../protocol/handshake.js';
import type { MatchInfo } from '../record/records.js';
import { type Game, playerRange, type Rules } from '../rollback/game.js';
import { type Datagrams, SETTLED_RTT_SAMPLES } from './datagrams.js';
import { maskOf, type Peer } from './peer.js';
import type { Roster } from './roster.js';

/** How long the start waits for a link to be measured. It may be a dead one. */
const MEASURING_MS: number = 1000;
/** A peer can be one round ahead of us, and no more. */
const MOST_WAITING_VOTES: number = 2;
/** Against a peer that offers and cancels without end, or never acknowledges our answers. */
const VOID_ROUNDS_PER_SECOND: number = 4;
const VOID_ROUNDS_AT_ONCE: number = 8;
const MOST_UNACKNOWLEDGED: number = 64;

export type GameTerms = Pick<Game<never, never>, 'players'> & { readonly rules?: Omit<Rules<never>, 'allow'> };

/** One peer's word that it is ready. */
interface Ready extends EntryOf<'ready'> {
  readonly peer: number;
  readonly session: number;
  readonly arrivedAt: number;
}

/** What one peer says in one round. Without `ready` it is a pass. */
interface StartVote {
  readonly ready?: Ready;
  cancelled: boolean;
}

/** When to begin, once all are ready. */
export interface Start {
  readonly number: number;
  /** Of the local players. */
  readonly delays: readonly number[];
  readonly at: number;
  readonly terms: Terms;
  /** In the order of the peers. */
  readonly readies: readonly Ready[];
}

/**
 * Gathers every peer's word that it is ready: for a first match, for a rematch, or to go on after a halt.
 *
 * Each peer votes once a round, and play starts if all votes are `ready`. A vote is final, so every peer sees the same
 * outcome. To cancel is to ask those who have not voted yet to pass. The round is then void, and the willing vote again.
 */
export class StartAgreement {
  readonly #roster: Roster;
  readonly #log: ControlLog;
  readonly #datagrams: Datagrams;
  readonly #game: GameTerms;
  /** By peer, this one included. */
  readonly #votes: StartVote[][];
  readonly #votesHeard: number[];
  readonly #voidRounds: TokenBucket = new TokenBucket(VOID_ROUNDS_PER_SECOND, VOID_ROUNDS_AT_ONCE);
  #round: number = 1;
  #lastRoundWasVoid: boolean = false;
  #number: number = 1;
  /** A mask of the peers whose word stands, this one included. It outlasts a void round. */
  #offering: number = 0;
  /** What our `ready` was made of. It holds if the cancel comes too late, whatever has been chosen since. */
  #offered: Pick<Start, 'delays' | 'terms'> | undefined;
  #willing: boolean = false;
  #delays: readonly number[] | undefined;

  constructor(roster: Roster, log: ControlLog, datagrams: Datagrams, game: GameTerms) {
    this.#roster = roster;
    this.#log = log;
    this.#datagrams = datagrams;
    this.#game = game;
    this.#votes = roster.context.ids.map(() => []);
    this.#votesHeard = roster.context.ids.map(() => 0);
  }

  /** Whether the local players are ready, and whether the others have been told. */
  get willing(): boolean {
    return this.#willing;
  }

  get isRematch(): boolean {
    return this.#number > 1;
  }

  get announced(): boolean {
    return !!this.#ownVote?.ready;
  }

  /** Whether our offer is withdrawn, but may have been accepted first. */
  get cancelling(): boolean {
    return this.announced && !!this.#ownVote?.cancelled && !this.#roster.deserted;
  }

  /** The other members who are ready. */
  get ready(): number {
    return maskOf(this.#roster.members, ({ bit }) => this.#offering & bit);
  }

  get waitingFor(): number {
    const roster = this.#roster;
    // Nobody says ready until all have come, so only the absent are to blame then.
    const absent = maskOf(roster.members, (peer) => !roster.hasGreeted(peer));
    const self = 1 << roster.context.self;
    return (absent || roster.agreement.members & ~this.ready & ~self) | (this.#willing ? 0 : self);
  }

  /** Without `delays`, they are chosen once the links are measured. */
  agree(delays?: readonly number[]): void {
    if (this.#willing) return;
    this.#willing = true;
    this.#delays = delays;
  }

  cancel(): void {
    const { self, events } = this.#roster.context;
    if (this.#offering & (1 << self)) this.#log.publish({ type: 'cancel' });
    this.#withdraw(self);
    this.#willing = false;
    for (const { id, bit } of this.#roster.members) if (this.#offering & bit) events.emit('peerReady', { peer: id });
  }

  receive(peer: Peer, entry: EntryOf<'ready' | 'pass'>, arrivedAt: number): void {
    const { index, bit } = peer;
    const waiting = this.#votes[index];
    if (entry.match !== this.#votesHeard[index] + 1 || waiting.length === MOST_WAITING_VOTES) return;
    this.#votesHeard[index]++;
    const session = this.#roster.sessionOf(peer) ?? 0;
    const ready = entry.type === 'ready' ? { ...entry, peer: index, session, arrivedAt } : undefined;
    waiting.push({ ready, cancelled: !ready });
    if (!ready || this.#offering & bit) return;
    this.#offering |= bit;
    // After a halt the players have no say: each page is ready once it has the state.
    const isHalt = this.#roster.lineup.lineage !== 0 && this.#number === 1;
    if (!this.#willing && !isHalt) this.#roster.context.events.emit('peerReady', { peer: peer.id });
  }

  /** Only a rematch can be cancelled. */
  receiveCancel({ index, bit, id }: Peer): void {
    if (this.#votesHeard[index] < 2 || !(this.#offering & bit)) return;
    this.#withdraw(index);
    this.#roster.context.events.emit('rematchCancelled', { peer: id });
  }

  /** Undefined until all are ready, but for those in the mask `silenced`. */
  poll(silenced: number): Start | undefined {
    const { context } = this.#roster;
    const { peers, clock } = context;
    if (!this.#ownVote) this.#vote();
    const own = this.#ownVote;
    if (!own) return undefined;
    const missing = maskOf(peers, ({ index }) => !this.#votes[index].length);
    if (missing & ~silenced) return undefined;
    const votes = this.#votes.flatMap((waiting) => waiting.shift() ?? []);
    const readies = votes.flatMap(({ ready }) => ready ?? []);
    this.#round++;
    // One who was lost before it could vote might have passed, so all are asked again.
    const lostVoter = this.isRematch && readies.some(({ suspects }) => missing & ~(suspects ?? 0));
    this.#lastRoundWasVoid = lostVoter || readies.length < votes.length;
    if (this.#lastRoundWasVoid) return this.poll(silenced);
    const offered = this.#offered as Start;
    const terms = own.cancelled ? offered.terms : context.terms;
    this.#offering = maskOf(peers, ({ index }) => this.#votes[index].some(({ cancelled }) => !cancelled));
    this.#willing = false;
    const ownDelay = (own.ready as Ready).delay;
    // All begin when the last word has reached the furthest peer. Who has more delay begins that much later.
    const latency = ({ peer }: Ready): number => this.#datagrams.links[peer].meter.rtt / 2;
    const lastSentAt = Math.max(...readies.map((ready) => ready.arrivedAt - latency(ready)));
    const heardBy = Math.min(lastSentAt + Math.max(...readies.map(latency)), clock.now + MEASURING_MS);
    const extraDelay = ownDelay - Math.min(...readies.map(({ delay }) => delay));
    const at = heardBy + (extraDelay * 1000) / terms.tickRate;
    return { number: this.#number++, delays: offered.delays, at, terms, readies };
  }

  /** The new match that these words describe, which is the same on every peer, or why there can be none. */
  describe({ number, readies, terms }: Start): MatchInfo | HitconfirmError {
    const { ids, self } = this.#roster.context;
    const own = readies.find(({ peer }) => peer === self) as Ready;
    for (const theirs of readies) {
      const found = differences(own.terms, theirs.terms);
      if (found.length) return mismatchWith(ids[theirs.peer], found);
    }
    const players = readies.flatMap((ready) => ready.players);
    const { min, max } = playerRange(this.#game);
    if (players.length < min || players.length > max) {
      const takes = min === max ? min : `${min} to ${max}`;
      return new HitconfirmError('mismatch', `The game takes ${takes} players, and the peers bring ${players.length}`);
    }
    const { tickRate, seed, checksumInterval, rejoinTimeout } = terms;
    const id = readies.reduce((hash, { session }) => mix(hash, session), number) >>> 0;
    return {
      id,
      peers: ids,
      // One peer's copy of the settings, since equal ones may differ in the order of their keys.
      setup: { seed: seed ?? id, players, settings: readies[0].terms.settings ?? undefined, tickRate },
      peerOf: readies.flatMap((ready) => ready.players.map(() => ready.peer)),
      checksumInterval,
      rejoinTicks: Math.ceil((rejoinTimeout * tickRate) / 1000),
    };
  }

  get #ownVote(): StartVote | undefined {
    return this.#votes[this.#roster.context.self][0];
  }

  #withdraw(peer: number): void {
    this.#offering &= ~(1 << peer);
    for (const vote of this.#votes[peer]) vote.cancelled = true;
  }

  #vote(): void {
    const { context } = this.#roster;
    const mustPass = this.#votes.some((waiting) => waiting[0]?.cancelled);
    if (!mustPass && !(this.#willing && context.peers.every((peer) => this.#isMeasured(peer)))) return;
    if (this.#lastRoundWasVoid) {
      const isBackedUp = this.#log.unacknowledged().length >= MOST_UNACKNOWLEDGED;
      if (isBackedUp || !this.#voidRounds.take(context.clock.awake)) return;
    }
    if (mustPass) this.#log.publish({ type: 'pass', match: this.#round });
    this.#votes[context.self].push({ ready: mustPass ? undefined : this.#announce(), cancelled: mustPass });
  }

  #isMeasured(peer: Peer): boolean {
    const { terms, clock } = this.#roster.context;
    const greetedAt = this.#roster.greetedAt(peer);
    const isAutomatic = !this.#delays && terms.localPlayers.some(({ delay }) => delay.min < delay.max);
    const { rttSamples, hasSecondTrip } = this.#datagrams.links[peer.index].meter;
    const isSampled = isAutomatic ? rttSamples >= SETTLED_RTT_SAMPLES && hasSecondTrip : rttSamples > 0;
    if (!this.#roster.isMember(peer)) return true;
    return greetedAt !== undefined && (isSampled || clock.awake - greetedAt > MEASURING_MS);
  }

  #announce(): Ready {
    const { context, agreement, sessionNumber } = this.#roster;
    const { terms, self, clock } = context;
    const { localPlayers, rollbackWindow, tickRate, checksumInterval, seed, settings, rejoinTimeout, allowResync } =
      terms;
    const { pausesPerPlayer, maxPauseSeconds } = this.#game.rules ?? {};
    const rules = { pausesPerPlayer, maxPauseSeconds };
    this.#delays ??= localPlayers.map(({ delay }) => chooseDelay(delay, this.#datagrams.latency, rollbackWindow));
    const sent = this.#log.publish({
      type: 'ready',
      match: this.#round,
      players: localPlayers.map(({ name, data }) => ({ name, data })),
      delay: Math.min(...this.#delays),
      terms: { rollbackWindow, tickRate, checksumInterval, seed, settings, rejoinTimeout, allowResync, rules },
      suspects: agreement.suspects,
    });
    this.#offering |= 1 << self;
    this.#offered = { delays: this.#delays, terms };
    // Read back, so that `init` gets here exactly what it gets on the other peers.
    const { entry } = decodeControl(sent) as { entry: EntryOf<'ready'> };
    return { ...entry, peer: self, session: sessionNumber, arrivedAt: clock.now };
  }
}
