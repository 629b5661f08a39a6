import { HitconfirmError } from '../base/error.js';
import { mix } from '../bytes/hash.js';
import { chooseDelay } from '../match/input-delay.js';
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
/** A peer can be one failed start ahead of us, and no more. */
const MOST_WAITING_READIES: number = 2;

export type GameTerms = Pick<Game<never, never>, 'players'> & { readonly rules?: Omit<Rules<never>, 'allow'> };

/** One peer's word that it is ready. */
interface Ready extends EntryOf<'ready'> {
  readonly peer: number;
  readonly session: number;
  readonly arrivedAt: number;
}

/** When to begin, once all are ready. */
export interface Start {
  readonly number: number;
  /** Of the local players. */
  readonly delays: readonly number[];
  readonly at: number;
  /** In the order of the peers. */
  readonly readies: readonly Ready[];
}

/** Gathers every peer's word that it is ready: for a first match, for a rematch, or to go on after a halt. */
export class StartAgreement {
  readonly #roster: Roster;
  readonly #log: ControlLog;
  readonly #datagrams: Datagrams;
  readonly #game: GameTerms;
  /** By peer, this one included. */
  readonly #readies: Ready[][];
  readonly #readiesHeard: number[];
  #number: number = 1;
  #willing: boolean = false;
  #delays: readonly number[] | undefined;

  constructor(roster: Roster, log: ControlLog, datagrams: Datagrams, game: GameTerms) {
    this.#roster = roster;
    this.#log = log;
    this.#datagrams = datagrams;
    this.#game = game;
    this.#readies = roster.context.ids.map(() => []);
    this.#readiesHeard = roster.context.ids.map(() => 0);
  }

  /** Whether the local players are ready, and whether the others have been told. */
  get willing(): boolean {
    return this.#willing;
  }

  get isRematch(): boolean {
    return this.#number > 1;
  }

  get announced(): boolean {
    return this.#readies[this.#roster.context.self].length > 0;
  }

  /** The other members who are ready. */
  get ready(): number {
    return maskOf(this.#roster.members, ({ index }) => this.#readies[index].length);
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

  receive(peer: Peer, ready: EntryOf<'ready'>, arrivedAt: number): void {
    const { index } = peer;
    const waiting = this.#readies[index];
    if (ready.match !== this.#readiesHeard[index] + 1 || waiting.length === MOST_WAITING_READIES) return;
    this.#readiesHeard[index]++;
    waiting.push({ ...ready, peer: index, session: this.#roster.sessionOf(peer) ?? 0, arrivedAt });
    // After a halt the players have no say: each page is ready once it has the state.
    const isHalt = this.#roster.lineup.lineage !== 0 && this.#number === 1;
    if (!this.#willing && !isHalt) this.#roster.context.events.emit('peerReady', { peer: peer.id });
  }

  /** Undefined until all are ready, but for those in the mask `silenced`. */
  poll(silenced: number): Start | undefined {
    const { peers, self, clock, config } = this.#roster.context;
    if (this.#willing && !this.announced && peers.every((peer) => this.#isMeasured(peer))) this.#announce();
    if (!this.announced || !peers.every(({ index, bit }) => this.#readies[index].length || silenced & bit)) {
      return undefined;
    }
    const ownDelay = this.#readies[self][0].delay;
    const readies = this.#readies.flatMap((waiting) => waiting.shift() ?? []);
    this.#willing = false;
    // All begin when the last word has reached the furthest peer. Who has more delay begins that much later.
    const latency = ({ peer }: Ready): number => this.#datagrams.links[peer].meter.rtt / 2;
    const lastSentAt = Math.max(...readies.map((ready) => ready.arrivedAt - latency(ready)));
    const heardBy = Math.min(lastSentAt + Math.max(...readies.map(latency)), clock.now + MEASURING_MS);
    const extraDelay = ownDelay - Math.min(...readies.map(({ delay }) => delay));
    const at = heardBy + (extraDelay * 1000) / config.tickRate;
    return { number: this.#number++, delays: this.#delays ?? [], at, readies };
  }

  /** The new match that these words describe, which is the same on every peer, or why there can be none. */
  describe({ number, readies }: Start): MatchInfo | HitconfirmError {
    const { ids, self, config } = this.#roster.context;
    const own = readies.find(({ peer }) => peer === self) as Ready;
    for (const { peer, terms } of readies) {
      const found = differences(own.terms, terms);
      if (found.length) return mismatchWith(ids[peer], found);
    }
    const players = readies.flatMap((ready) => ready.players);
    const { min, max } = playerRange(this.#game);
    if (players.length < min || players.length > max) {
      const takes = min === max ? min : `${min} to ${max}`;
      return new HitconfirmError('mismatch', `The game takes ${takes} players, and the peers bring ${players.length}`);
    }
    const { tickRate, seed, checksumInterval, rejoinTimeout } = config;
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

  #isMeasured(peer: Peer): boolean {
    const { config, clock } = this.#roster.context;
    const greetedAt = this.#roster.greetedAt(peer);
    const isAutomatic = !this.#delays && config.localPlayers.some(({ delay }) => delay.min < delay.max);
    const isSampled = this.#datagrams.links[peer.index].meter.rttSamples >= (isAutomatic ? SETTLED_RTT_SAMPLES : 1);
    if (!this.#roster.isMember(peer)) return true;
    return greetedAt !== undefined && (isSampled || clock.awake - greetedAt > MEASURING_MS);
  }

  #announce(): void {
    const { config, self, clock } = this.#roster.context;
    const { localPlayers, rollbackWindow, tickRate, checksumInterval, seed, settings, rejoinTimeout, allowResync } =
      config;
    const { pausesPerPlayer, maxPauseSeconds } = this.#game.rules ?? {};
    const rules = { pausesPerPlayer, maxPauseSeconds };
    this.#delays ??= localPlayers.map(({ delay }) => chooseDelay(delay, this.#datagrams.latency, rollbackWindow));
    const sent = this.#log.publish({
      type: 'ready',
      match: this.#number,
      players: localPlayers.map(({ name, data }) => ({ name, data })),
      delay: Math.min(...this.#delays),
      terms: { rollbackWindow, tickRate, checksumInterval, seed, settings, rejoinTimeout, allowResync, rules },
    });
    // Read back, so that `init` gets here exactly what it gets on the other peers.
    const { entry } = decodeControl(sent) as { entry: EntryOf<'ready'> };
    this.#readies[self].push({ ...entry, peer: self, session: this.#roster.sessionNumber, arrivedAt: clock.now });
  }
}
