import { HitconfirmError, isWhole } from '../base/error.js';
import type { Courier, Parcel } from '../protocol/courier.js';
import { keyOf } from '../record/journal.js';
import { checkSameGame, decodeRecord, encodeRecord, momentOf, startRecord } from '../record/records.js';
import { goneIn, membersOf, withPlayersBack } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import type { PeerId } from '../transport/transport.js';
import type { Bout, Continuation } from './bout.js';
import type { Party } from './party.js';
import type { Session } from './session.js';

const ASK_EVERY_MS: number = 500;
/** How long one refusal waits for another peer to say yes. */
const SECOND_OPINION_MS: number = 3000;

/** All that a new session needs to carry a match on. Sets of peers are bit masks. */
export interface Handover<Input, State> extends Continuation<Input, State> {
  readonly present: number;
  readonly quit: number;
  readonly tokens: readonly (string | undefined)[];
  readonly rollbackWindow: number;
}

/**
 * Brings a player back, or carries on from one peer's state after a desync. Both halt the match on an agreed tick, by a
 * command, and go on from there in a new session: so the agreement on lost peers never has to take anyone back.
 */
export class Regrouping<Input, State> {
  /** The number of our next session. A request carries it, so that it can be told from a stale one. */
  nextSession: number;
  /** Set while this peer has no match, and asks for its seat. */
  returning: boolean;
  private readonly game: Game<Input, State>;
  private readonly courier: Courier;
  private askedAt: number = Number.NEGATIVE_INFINITY;
  private refusal: { readonly why: string; readonly at: number } | undefined;
  private haltedAt: number | undefined;
  private readonly welcomes: Map<number, Parcel> = new Map();

  constructor(game: Game<Input, State>, courier: Courier, nextSession: number, returning: boolean) {
    this.game = game;
    this.courier = courier;
    this.nextSession = nextSession;
    this.returning = returning;
  }

  receive(session: Session<Input, State>, from: PeerId, parcel: Parcel): void {
    const peer = session.party.peerWithId(from);
    if (!peer) return;
    if (parcel.type === 'welcome') this.welcomes.set(peer.index, parcel);
    if (parcel.type === 'refused')
      this.refusal ??= { why: `${parcel.why}`.slice(0, 100), at: session.party.clock.awake };
    if (parcel.type !== 'rejoin' || this.returning || session.arranging || parcel.session === peer.session) return;
    const { party, playing } = session;
    if (session.bout?.simulation.over && session.status !== 'ended') return;
    const seats = playing?.playersOf(peer.bit) ?? 0;
    const flow = playing?.simulation.confirmedFlow;
    const why = !party.config.rejoinTimeout
      ? 'the match does not allow it'
      : parcel.token !== peer.token || peer.banned
        ? 'the token is wrong'
        : !flow
          ? 'the match is over'
          : !(seats & ~goneIn(flow))
            ? 'the seat was given up'
            : undefined;
    if (why) this.courier.reply(from, { type: 'refused', why });
    else if (party.isMember(peer)) peer.superseded ||= parcel.fresh === true;
    else if (flow && seats & flow.away && (parcel.fresh || outranks(party.agreement.members, parcel.side))) {
      peer.asksAs = parcel.session;
      playing?.regroup(peer.bit, undefined);
    }
  }

  /** Returns how to carry on, once it is time to. */
  update(session: Session<Input, State>): Handover<Input, State> | undefined {
    const { party, bout, playing } = session;
    const asks =
      this.returning || session.membership.cutOff || (playing !== undefined && mayBeOutranked(playing, party));
    if (asks) this.ask(session);
    const halted = bout?.verdict.regrouping && !session.failure ? bout : undefined;
    const handover = asks
      ? this.takeWelcome(session, (parcel) => parcel.session === this.nextSession)
      : halted && this.afterHalt(session, halted);
    if (!asks) this.refusal = undefined;
    if (!handover) return undefined;
    this.returning = false;
    this.haltedAt = this.refusal = undefined;
    this.welcomes.clear();
    for (const peer of party.peers) if (!(handover.present & peer.bit)) this.courier.forget(peer.id);
    return handover;
  }

  private ask(session: Session<Input, State>): void {
    const { party } = session;
    const { awake } = party.clock;
    if (
      this.returning &&
      (awake > party.config.connectTimeout ||
        awake - (this.refusal?.at ?? awake) > (party.peers.length > 1 ? SECOND_OPINION_MS : 0))
    ) {
      this.returning = false;
      session.giveUp(this.refusal && new HitconfirmError('rejoin-refused', `Cannot rejoin: ${this.refusal.why}`));
    }
    if (awake - this.askedAt < ASK_EVERY_MS) return;
    this.askedAt = awake;
    // One who is cut off has given nobody up, and so has no side of its own to stand on.
    const side = session.membership.cutOff ? 0 : party.agreement.members;
    const request = { type: 'rejoin', token: party.token, session: this.nextSession, fresh: this.returning, side };
    for (const peer of party.peers) if (!peer.saidGoodbye) this.courier.reply(peer.id, request);
  }

  private afterHalt(session: Session<Input, State>, bout: Bout<Input, State>): Handover<Input, State> | undefined {
    const { party } = session;
    const { simulation, opening } = bout;
    const {
      present: voters,
      admits,
      source,
    } = bout.verdict.regrouping as NonNullable<Bout<Input, State>['verdict']['regrouping']>;
    const halted = simulation.confirmedMoment();
    const back = party.peers.filter(
      ({ bit }) => admits.some((mask) => mask & bit) && bout.playersOf(bit) & halted.flow.away,
    );
    const present = back.reduce((mask, { bit }) => mask | bit, voters);
    const moment = { ...halted, flow: withPlayersBack(halted.flow, bout.playersOf(present), opening.peerOf) };
    const quit = party.peers.reduce((mask, peer) => (peer.saidGoodbye ? mask | peer.bit : mask), 0) & ~present;
    const tokens = party.ids.map((_, index) => (index === party.self ? party.token : party.peerAt(index).token));
    const { rollbackWindow, disconnectTimeout } = party.config;
    const takesState = source !== undefined && source !== party.self;

    if (this.haltedAt === undefined) {
      this.haltedAt = party.clock.awake;
      // One who returns during a resync is left to ask again, when there is one state to give.
      const guests = party.peers.filter((peer) =>
        back.includes(peer)
          ? admits.findIndex((mask) => mask & peer.bit) === party.self && !takesState
          : source === party.self && voters & peer.bit,
      );
      const key = guests.length ? encodeRecord({ ...keyOf(this.game, simulation), flow: moment.flow }) : undefined;
      const start = encodeRecord(startRecord(this.game, opening));
      for (const guest of guests) {
        this.courier.forget(guest.id);
        this.courier.send(guest.id, {
          type: 'welcome',
          session: guest.asksAs,
          tick: moment.tick,
          start,
          key,
          present,
          quit,
          tokens,
          rollbackWindow,
        });
      }
    }
    const own = { opening, earlier: bout, moment, state: undefined, present, quit, tokens, rollbackWindow };
    if (!takesState) return own;
    const given = this.takeWelcome(session, (parcel, from) => from === source && parcel.tick === moment.tick);
    if (given) return { ...own, moment: given.moment, state: given.state };
    return party.clock.awake - this.haltedAt > disconnectTimeout ? own : undefined;
  }

  private takeWelcome(
    session: Session<Input, State>,
    wanted: (parcel: Parcel, from: number) => boolean,
  ): Handover<Input, State> | undefined {
    if (!this.welcomes.size) return undefined;
    for (const [from, parcel] of this.welcomes) {
      if (!wanted(parcel, from)) continue;
      this.welcomes.delete(from);
      try {
        return this.read(session, parcel);
      } catch (error) {
        this.refusal ??= { why: (error as Error).message, at: session.party.clock.awake };
      }
    }
    return undefined;
  }

  private read({ party, bout }: Session<Input, State>, parcel: Parcel): Handover<Input, State> {
    const { present, quit, tokens, rollbackWindow } = parcel;
    const [opening, key] = [parcel.start, parcel.key].map((bytes) => decodeRecord(bytes as Uint8Array));
    const valid =
      opening.type === 'start' &&
      key.type === 'key' &&
      key.state &&
      isWhole(present, 1, 255) &&
      isWhole(quit, 0, 255) &&
      isWhole(rollbackWindow, 0, 60) &&
      Array.isArray(tokens);
    if (!valid || !opening.peerOf.includes(party.self) || (bout && bout.opening.id !== opening.id))
      throw new Error('the answer is damaged');
    checkSameGame(this.game, opening, 'The match');
    if (JSON.stringify(opening.peers) !== JSON.stringify(party.ids)) throw new Error('the match has other peers');
    // Now, while a bad state can still be refused without harm to the match.
    bout?.simulation.store.release(bout.simulation.store.deserialize(key.state as Uint8Array));
    const moment = momentOf(this.game, key, opening.peerOf.length);
    return {
      opening,
      earlier: bout,
      moment,
      state: key.state,
      present: present | (1 << party.self),
      quit,
      tokens,
      rollbackWindow,
    };
  }
}

/** After a split both sides may have played on. The larger keeps its match, or else the one with the first peer. */
function outranks(side: number, other: unknown): boolean {
  if (!isWhole(other, 0, 255)) return false;
  const [ours, theirs] = [membersOf(side), membersOf(other)];
  return ours.length === theirs.length ? ours[0] < theirs[0] : ours.length > theirs.length;
}

function mayBeOutranked<Input, State>({ simulation, peerOf }: Bout<Input, State>, { agreement }: Party): boolean {
  const { away } = simulation.confirmedFlow;
  return (
    away !== 0 &&
    outranks(
      membersOf(away).reduce((mask, player) => mask | (1 << peerOf[player]), 0),
      agreement.members,
    )
  );
}
