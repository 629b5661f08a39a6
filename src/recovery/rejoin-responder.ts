import type { BulkMessageOf } from '../protocol/bulk-messages.js';
import type { Admission } from '../protocol/control.js';
import { encodeRecord, startRecord } from '../record/records.js';
import { goneIn, playersOf } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import type { MatchContext } from '../session/match-context.js';
import type { Peer } from '../session/peer.js';
import type { Roster } from '../session/roster.js';
import type { HaltRequests } from './halt-requests.js';
import type { Handover } from './handover.js';
import { gameHash, NO_MATCH, outranks, type Standing } from './rejoin-requester.js';

/** A request must echo an answer of ours that is no older, which shows that the link works both ways, and now. */
const FRESH_ECHO_MS: number = 2500;

type Request = BulkMessageOf<'rejoin'>;

/** Answers the peers who ask for their seats back, and has the match halted for those with a right to one. */
export class RejoinResponder<Input, State> {
  readonly #game: Game<Input, State>;
  readonly #context: MatchContext;
  readonly #halts: HaltRequests;
  /** By peer: how many halts in a row it has had for nothing, and when it may have another. */
  readonly #failures: Map<number, { readonly count: number; readonly until: number }> = new Map();

  constructor(game: Game<Input, State>, context: MatchContext, halts: HaltRequests) {
    this.#game = game;
    this.#context = context;
    this.#halts = halts;
  }

  receive(standing: Standing<Input, State>, peer: Peer, request: Request): void {
    const { running, halt, result } = standing;
    const { roster, drops } = standing.session;
    const identity = roster.identities[peer.index];
    if (running && request.finished.includes(running.info.id)) return;
    if (!(identity || running || halt || result)) {
      this.#context.bulk.reply(peer.id, { type: 'refused', why: NO_MATCH });
      return;
    }
    const isOwner = request.secret === identity?.token && !peer.banned;
    // A new page holds the seat's token, so the one in this session is dead.
    if (isOwner && request.page !== identity.page && this.#context.terms.rejoinTimeout) drops.dismiss(peer);
    const why = this.#refusal(standing, peer, request, isOwner);
    const { awake } = this.#context.clock;
    this.#context.bulk.reply(peer.id, why ? { type: 'refused', why } : { type: 'wait', at: Math.floor(awake) });
    if (why) return;
    const { page, session, remembers, side, echo } = request;
    const admissions = halt?.handover.admitted.filter((each) => each.peer === peer.index && each.session === session);
    if (halt && admissions) this.welcome(roster, halt.handover, admissions);
    if (!running || roster.isMember(peer) || !outranks(roster.agreement.members, side)) return;
    const isAway = playersOf(peer.bit, running.info.peerOf) & running.simulation.confirmedFlow.away;
    const isFresh = echo !== undefined && echo <= awake && awake - echo < FRESH_ECHO_MS;
    if (isAway && isFresh && awake >= (this.#failures.get(peer.index)?.until ?? 0)) {
      this.#halts.admit({ peer: peer.index, page, session, remembers });
    }
  }

  /** Tells those who were let in, and have yet to come, how to join the next session. */
  welcome(roster: Roster, handover: Handover<Input>, admissions: readonly Admission[]): void {
    const { rollbackWindow, disconnectTimeout, allowResync } = this.#context.terms;
    const { info, lineage, present, stayed, quit, mayHaveVoted, identities } = handover;
    for (const { peer: index, session } of admissions) {
      const peer = this.#context.peerAt(index);
      if (roster.hasGreeted(peer) || !roster.isMember(peer)) continue;
      this.#context.bulk.reply(peer.id, {
        type: 'welcome',
        session,
        start: encodeRecord(startRecord(this.#game, info)),
        terms: { rollbackWindow, disconnectTimeout, allowResync },
        lineup: { lineage, present, stayed, quit, mayHaveVoted, identities },
      });
    }
  }

  /** When a halt ends. A return that has failed twice must wait twice as long as that halt took, then six times. */
  settle(roster: Roster, { admitted }: Handover<Input>): void {
    const { awake } = this.#context.clock;
    for (const { peer } of admitted) {
      const count = roster.isMember(this.#context.peerAt(peer)) ? 0 : (this.#failures.get(peer)?.count ?? 0) + 1;
      this.#failures.set(peer, { count, until: awake + (awake - roster.bornAt) * Math.max(0, 2 ** count - 2) });
    }
  }

  #refusal(standing: Standing<Input, State>, peer: Peer, request: Request, isOwner: boolean): string | undefined {
    const { loop, running, halt, result } = standing;
    if (!this.#context.terms.rejoinTimeout) return 'the match does not allow it';
    if (!isOwner) return 'the token is wrong';
    if (request.game !== gameHash(this.#game)) return 'the match is of another version of the game';
    if (halt || !(loop || result)) return undefined;
    if (!running || running.simulation.ending?.outcome) return 'the match is over';
    const hasSeat = playersOf(peer.bit, running.info.peerOf) & ~goneIn(running.simulation.confirmedFlow);
    return hasSeat ? undefined : 'the seat was given up';
  }
}
