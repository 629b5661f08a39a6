import type { Phase, PhaseOf } from '../match/phase.js';
import type { BulkChannel } from '../protocol/bulk-channel.js';
import type { BulkMessageOf } from '../protocol/bulk-messages.js';
import type { Admission } from '../protocol/control.js';
import { encodeRecord, startRecord } from '../record/records.js';
import { goneIn, playersOf } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import type { MatchContext } from '../session/match-context.js';
import type { Peer } from '../session/peer.js';
import type { HaltRequests } from './halt-requests.js';
import { gameHash, outranks } from './rejoin-requester.js';

/** A request must echo an answer of ours that is no older, which shows that the link works both ways, and now. */
const FRESH_ECHO_MS: number = 2500;

type Request = BulkMessageOf<'rejoin'>;

/** Answers the peers who ask for their seats back, and has the match halted for those with a right to one. */
export class RejoinResponder<Input, State> {
  readonly #game: Game<Input, State>;
  readonly #context: MatchContext;
  readonly #bulk: BulkChannel;
  readonly #halts: HaltRequests;
  /** By peer: how many halts in a row it has had for nothing, and when it may have another. */
  readonly #failures: Map<number, { readonly count: number; readonly until: number }> = new Map();

  constructor(game: Game<Input, State>, context: MatchContext, bulk: BulkChannel, halts: HaltRequests) {
    this.#game = game;
    this.#context = context;
    this.#bulk = bulk;
    this.#halts = halts;
  }

  receive(phase: Phase<Input, State>, peer: Peer, request: Request): void {
    const { roster, drops } = phase.session;
    const identity = roster.identities[peer.index];
    if (phase.name === 'returning' || (phase.name === 'starting' && !identity)) return;
    if (phase.name === 'playing' && request.finished.includes(phase.loop.info.id)) return;
    const isOwner = request.secret === identity?.token && !peer.banned;
    // A new page holds the seat's token, so the one in this session is dead.
    if (isOwner && request.page !== identity.page && this.#context.config.rejoinTimeout) drops.dismiss(peer);
    const why = this.#refusal(phase, peer, request, isOwner);
    const { awake } = this.#context.clock;
    this.#bulk.reply(peer.id, why ? { type: 'refused', why } : { type: 'wait', at: Math.floor(awake) });
    if (why) return;
    const { page, session, remembers, side, echo } = request;
    if (phase.name === 'halted')
      this.welcome(phase, (admission) => admission.peer === peer.index && admission.session === session);
    if (phase.name !== 'playing' || roster.isMember(peer) || !outranks(roster.agreement.members, side)) return;
    const isAway = playersOf(peer.bit, phase.loop.peerOf) & phase.loop.simulation.confirmedFlow.away;
    const isFresh = echo !== undefined && echo <= awake && awake - echo < FRESH_ECHO_MS;
    if (isAway && isFresh && awake >= (this.#failures.get(peer.index)?.until ?? 0)) {
      this.#halts.admit({ peer: peer.index, page, session, remembers });
    }
  }

  /** Tells those who were let in, and have yet to come, how to join the next session. */
  welcome(
    { session: { roster }, halt }: PhaseOf<'halted', Input, State>,
    which: (admission: Admission) => boolean,
  ): void {
    const { rollbackWindow, disconnectTimeout, allowResync } = this.#context.config;
    const { info, admitted, lineage, present, stayed, quit, mayHaveVoted, identities } = halt.handover;
    for (const { peer: index, session } of admitted.filter(which)) {
      const peer = this.#context.peerAt(index);
      if (roster.hasGreeted(peer) || !roster.isMember(peer)) continue;
      this.#bulk.reply(peer.id, {
        type: 'welcome',
        session,
        start: encodeRecord(startRecord(this.#game, info)),
        terms: { rollbackWindow, disconnectTimeout, allowResync },
        lineup: { lineage, present, stayed, quit, mayHaveVoted, identities },
      });
    }
  }

  /** When a halt ends. A return that has failed twice must wait twice as long as that halt took, then six times. */
  settle({ session: { roster }, halt }: PhaseOf<'halted', Input, State>): void {
    const { awake } = this.#context.clock;
    for (const { peer } of halt.handover.admitted) {
      const count = roster.isMember(this.#context.peerAt(peer)) ? 0 : (this.#failures.get(peer)?.count ?? 0) + 1;
      this.#failures.set(peer, { count, until: awake + (awake - roster.bornAt) * Math.max(0, 2 ** count - 2) });
    }
  }

  #refusal({ name, loop }: Phase<Input, State>, peer: Peer, request: Request, isOwner: boolean): string | undefined {
    if (!this.#context.config.rejoinTimeout) return 'the match does not allow it';
    if (!isOwner) return 'the token is wrong';
    if (request.game !== gameHash(this.#game)) return 'the match is of another version of the game';
    if (name === 'halted' || (name === 'starting' && !loop)) return undefined;
    if (name !== 'playing' || !loop || loop.simulation.ending?.outcome) return 'the match is over';
    const hasSeat = playersOf(peer.bit, loop.peerOf) & ~goneIn(loop.simulation.confirmedFlow);
    return hasSeat ? undefined : 'the seat was given up';
  }
}
