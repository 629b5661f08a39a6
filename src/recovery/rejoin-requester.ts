import { HitconfirmError } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import { amended, type Terms } from '../context/options.js';
import { signatureOf } from '../input/schema.js';
import type { BulkMessage, BulkMessageOf } from '../protocol/bulk-messages.js';
import { mismatchWith, versionDifference } from '../protocol/handshake.js';
import type { PlayedMatch } from '../record/record-writer.js';
import { checkSameGame, damaged, decodeRecord, type MatchInfo } from '../record/records.js';
import { indicesIn, peersOf } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import type { MatchContext } from '../session/match-context.js';
import type { Peer } from '../session/peer.js';
import type { Session } from '../session/session.js';
import type { Handover } from './handover.js';

const ASK_EVERY_MS: number = 500;
/** How long one refusal waits for another peer to say yes. */
const SECOND_OPINION_MS: number = 3000;
/** The answer of a peer that has reloaded too. It counts only once all have given it. */
export const NO_MATCH: string = 'no other player has the match any more';

/** Where a match stands. With no `running` loop, no `halt` and no `result`, it waits for a start. */
export interface Standing<Input, State> {
  readonly session: Session;
  /** The last loop that ran, if any has. */
  readonly loop?: object | undefined;
  readonly running?: PlayedMatch<Input, State> & { readonly over: boolean };
  readonly halt?: { readonly handover: Handover<Input> };
  readonly result?: object;
}

/** How to join the others. */
interface Seat<Input> {
  readonly handover: Handover<Input>;
  readonly terms: Terms;
}

/** Asks for this peer's seat: after a reload, or while it plays on in a match that the others may have left behind. */
export class RejoinRequester<Input, State> {
  readonly #game: Game<Input, State>;
  readonly #context: MatchContext;
  /** By peer: the time in its last `wait`, and when that came. */
  readonly #waits: Map<number, { readonly echo: number; readonly at: number }> = new Map();
  readonly #withoutMatch: Set<number> = new Set();
  #askedAt: number = Number.NEGATIVE_INFINITY;
  #answeredAt: number = 0;
  #welcome: BulkMessageOf<'welcome'> | undefined;
  #refusal: { readonly error: HitconfirmError; readonly at: number } | undefined;
  #hopeless: HitconfirmError | undefined;
  #finished: number[] = [];

  constructor(game: Game<Input, State>, context: MatchContext) {
    this.#game = game;
    this.#context = context;
  }

  /** For a page that has reloaded: why it must give up, once it must. `timeout` means that nobody answers. */
  get failure(): HitconfirmError | 'timeout' | undefined {
    const { clock, terms, peers } = this.#context;
    if (this.#withoutMatch.size === peers.length) return refused(NO_MATCH);
    const refusedFor = this.#refusal ? clock.awake - Math.max(this.#refusal.at, this.#answeredAt) : 0;
    if (refusedFor > (peers.length > 1 ? SECOND_OPINION_MS : 0)) return this.#refusal?.error;
    return this.#hopeless ?? (clock.awake - this.#answeredAt > terms.connectTimeout ? 'timeout' : undefined);
  }

  receive(from: Peer, message: BulkMessage): void {
    const { clock, nextSession } = this.#context;
    if (message.type === 'welcome' && message.session === nextSession) this.#welcome ??= message;
    else if (message.type === 'refused' && message.why === NO_MATCH) this.#withoutMatch.add(from.index);
    else if (message.type === 'refused') this.#refusal ??= { error: refused(message.why), at: clock.awake };
    else if (message.type === 'other-version' && !message.asks) {
      this.#refusal ??= { error: mismatchWith(from.id, [versionDifference(message.version)]), at: clock.awake };
    } else if (message.type === 'wait') {
      this.#withoutMatch.delete(from.index);
      // The peer is waiting for this echo.
      const isNew = !(clock.awake - (this.#waits.get(from.index)?.at ?? Number.NaN) < 3 * ASK_EVERY_MS);
      if (isNew) this.#askedAt = Number.NEGATIVE_INFINITY;
      this.#waits.set(from.index, { echo: message.at, at: clock.awake });
      this.#answeredAt = clock.awake;
    }
  }

  /** Asks, if this peer has reason to and `mayAsk`. Returns its seat once the others have let it in. */
  update(standing: Standing<Input, State>, hasReloaded: boolean, mayAsk: boolean): Seat<Input> | undefined {
    const side = this.#hopeless || !mayAsk ? undefined : hasReloaded ? 0 : sideToLeave(standing);
    const welcome = this.#welcome;
    this.#welcome = undefined;
    if (side === undefined) return undefined;
    if (welcome?.session === this.#context.nextSession) return this.#read(welcome, standing);
    if (this.#context.clock.awake - this.#askedAt >= ASK_EVERY_MS) this.#ask(standing.session, side, hasReloaded);
    return undefined;
  }

  /** After a return that failed. With a reason, trying again would halt the others for nothing. */
  failed(reason: Error | undefined): void {
    this.#answeredAt = this.#context.clock.awake;
    this.#refusal = undefined;
    if (reason) this.#hopeless = refused(reason.message);
  }

  noteEnd(match: number): void {
    this.#hopeless = undefined;
    if (this.#finished[0] !== match) this.#finished = [match, ...this.#finished.slice(0, 7)];
  }

  #ask({ roster }: Session, side: number, hasReloaded: boolean): void {
    const { identity, nextSession: session, peers, self, clock } = this.#context;
    const remembers = !hasReloaded && !((roster.lineup.mayHaveVoted >> self) & 1);
    const request = {
      secret: identity.token,
      page: identity.page,
      game: gameHash(this.#game),
      session,
      side,
      remembers,
      finished: this.#finished,
    };
    this.#askedAt = clock.awake;
    for (const { id, index, bit } of peers) {
      if (!(roster.quit & bit))
        this.#context.bulk.reply(id, { type: 'rejoin', ...request, echo: this.#waits.get(index)?.echo });
    }
  }

  #read(
    { start, terms, lineup }: BulkMessageOf<'welcome'>,
    { running }: Standing<Input, State>,
  ): Seat<Input> | undefined {
    const { ids, self, clock } = this.#context;
    try {
      const info = decodeRecord(start);
      if (info.type !== 'start' || !info.peerOf.includes(self) || !((lineup.present >> self) & 1) || !lineup.lineage) {
        throw damaged('it has no seat for this peer');
      }
      checkSameGame(this.#game, info, 'The match');
      const isOurs = !running || running.info.id === info.id;
      if (!isOurs || JSON.stringify(info.peers) !== JSON.stringify(ids)) throw new Error('it is another match');
      const handover = { ...lineup, info, admitted: [] };
      return { handover, terms: running ? this.#context.terms : this.#termsOf(info, terms) };
    } catch (error) {
      this.#refusal ??= { error: refused((error as Error).message), at: clock.awake };
      return undefined;
    }
  }

  /** A page that has reloaded knows nothing of the match, not even how many players it had. */
  #termsOf(
    { id, peerOf, checksumInterval, rejoinTicks, setup }: MatchInfo,
    terms: BulkMessageOf<'welcome'>['terms'],
  ): Terms {
    const { players, seed, settings, tickRate } = setup;
    const { localPlayers: own = [], rejoinTimeout } = this.#context.terms.options;
    return amended(this.#context.terms, {
      ...terms,
      localPlayers: players
        .filter((_, player) => peerOf[player] === this.#context.self)
        .map((player, i) => ({ ...(own[i] ?? own[0]), ...player })),
      // A seed that nobody chose is the match's id.
      seed: seed === id ? undefined : seed,
      settings,
      tickRate,
      checksumInterval,
      rejoinTimeout: rejoinTimeout || Math.floor((rejoinTicks * 1000) / tickRate),
    });
  }
}

/** Undefined if there is no reason to ask. Otherwise whom this peer still plays with, or 0 if it only waits for all. */
function sideToLeave<Input, State>({ session, running, halt, result }: Standing<Input, State>): number | undefined {
  const { roster, drops, start } = session;
  if (!(running || halt || result) || start.cancelling) return start.announced && drops.silence.cutOff ? 0 : undefined;
  if (!running || running.over) return undefined;
  if (drops.silence.cutOff) return 0;
  const { away } = running.simulation.confirmedFlow;
  const { members } = roster.agreement;
  return away && outranks(peersOf(away, running.info.peerOf), members) ? members : undefined;
}

/** After a split both sides may have played on. The larger keeps its match, or else the one with the first peer. */
export function outranks(side: number, other: number): boolean {
  const [ours, theirs] = [indicesIn(side), indicesIn(other)];
  return ours.length === theirs.length ? ours[0] < theirs[0] : ours.length > theirs.length;
}

export function gameHash<Input, State>({ version, contentHash, input }: Game<Input, State>): number {
  return hashText(JSON.stringify([version, contentHash, signatureOf(input)])) >>> 0;
}

function refused(why: string): HitconfirmError {
  return new HitconfirmError('rejoin-refused', `Cannot rejoin: ${why}`);
}
