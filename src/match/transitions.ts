import { HitconfirmError } from '../base/error.js';
import type { PlayedMatch } from '../record/record-writer.js';
import { Halt } from '../recovery/halt.js';
import { HaltRequests } from '../recovery/halt-requests.js';
import { type Handover, handoverAfter } from '../recovery/handover.js';
import { RejoinRequester } from '../recovery/rejoin-requester.js';
import { RejoinResponder } from '../recovery/rejoin-responder.js';
import type { MatchResult } from '../rollback/game.js';
import { Simulation } from '../rollback/simulation.js';
import type { MatchContext } from '../session/match-context.js';
import { Session, type SessionListener } from '../session/session.js';
import type { Start } from '../session/start-agreement.js';
import { type BaseMatch, noWinner } from './base-match.js';
import { DesyncPolicy } from './desync-policy.js';
import { reportFlow, reportStatus, statusOf } from './flow-events.js';
import { LocalPlayers } from './local-players.js';
import type { InputSources } from './match.js';
import type { Phase } from './phase.js';
import { TickLoop } from './tick-loop.js';

type Ending = 'ended' | 'failed';

/** The work of each phase. Every method returns the next phase, which is the one it was given if that goes on. */
export class Transitions<Input, State> {
  readonly halts: HaltRequests;
  readonly desyncs: DesyncPolicy;
  readonly responder: RejoinResponder<Input, State>;
  readonly requester: RejoinRequester<Input, State>;
  readonly #match: BaseMatch<Input, State>;
  readonly #context: MatchContext;
  readonly #listener: SessionListener;

  constructor(match: BaseMatch<Input, State>, context: MatchContext, listener: SessionListener) {
    this.#match = match;
    this.#context = context;
    this.#listener = listener;
    this.halts = new HaltRequests(context);
    this.desyncs = new DesyncPolicy(context);
    this.responder = new RejoinResponder(match.game, context, this.halts);
    this.requester = new RejoinRequester(match.game, context);
  }

  /** Gives up the peers that are lost, and begins to play if the rest are ready. */
  prepare(phase: Phase<Input, State>): Phase<Input, State> {
    const { name, session, halt, running } = phase;
    if (name === 'returning') return phase;
    session.watchPeers(halt ?? running, name === 'starting' || session.start.cancelling);
    if (running) return phase;
    if (halt) return this.#resume(phase, halt);
    // After the end a withdrawn offer may have to be answered, or our own may have been accepted first.
    return phase.result && session.roster.deserted ? phase : this.start(phase);
  }

  /** `playing` once all are ready, or `ended` if there is nobody to play with, or no agreement. */
  start(phase: Phase<Input, State>, takenOver?: PlayedMatch<Input, State>): Phase<Input, State> {
    const { session } = phase;
    const { roster } = session;
    if (roster.deserted && !roster.agreement.pending) {
      const allQuit = this.#context.peers.every((peer) => roster.quit & peer.bit);
      return this.endUnplayed(phase, 'ended', allQuit ? 'abandoned' : 'connection-lost');
    }
    const start = session.start.poll(session.silenced);
    if (!start) return phase;
    this.#context.terms = start.terms;
    const info = takenOver?.info ?? session.start.describe(start);
    if (info instanceof HitconfirmError) return this.endUnplayed(phase, 'ended', 'mismatch', info);
    const simulation = takenOver?.simulation ?? new Simulation(this.#match.game, info, start.terms);
    return this.begin(session, start, { info, simulation });
  }

  /** Without `carried` players, the match is new on this peer. */
  begin(
    session: Session,
    start: Start,
    played: PlayedMatch<Input, State>,
    carried?: LocalPlayers<Input, State>,
  ): Phase<Input, State> {
    const { game } = this.#match;
    const first = played.info.peerOf.indexOf(this.#context.self);
    const ranges = start.terms.localPlayers.map(({ delay }) => delay);
    const localPlayers = carried ?? new LocalPlayers(game, played.simulation, first, ranges, start.delays);
    const loop = new TickLoop(game, session, start, played, localPlayers);
    return { name: 'playing', session, loop, running: loop, isReported: carried !== undefined };
  }

  /** Runs the ticks that are due. `ended` or `halted` once the loop is over and all have voted. */
  play(phase: Phase<Input, State>, sources: InputSources<Input> | undefined, locked: boolean): Phase<Input, State> {
    const { session, running: loop } = phase;
    if (!loop) return phase;
    const { simulation } = loop;
    if (!loop.over) {
      if (this.halts.isDue(loop, session.roster)) loop.localPlayers.halt();
      loop.run(sources, locked);
      simulation.effects.settle(loop.over ? Infinity : simulation.tick, simulation.confirmed, this.#match.queueEffect);
    }
    const stopped = session.dispute.stopped(loop);
    const votes = session.results.update(loop, simulation.confirmed, simulation.ending, this.halts.take, stopped);
    const verdict = this.desyncs.judge(session, loop);
    if (verdict === 'stop') {
      loop.stop();
      return this.end(phase, 'ended', noWinner('desync', simulation.confirmedMoment().frame));
    }
    if (!votes || verdict === 'wait') return phase;
    const outcome = simulation.ending?.outcome;
    if (outcome) return this.end(phase, 'ended', session.results.resultOf(loop, outcome));
    this.halts.charge(loop);
    session.retire();
    const handover = handoverAfter(votes, session.roster, loop);
    const halted = this.#halt(phase, handover);
    this.responder.welcome(halted.session.roster, handover, handover.admitted);
    return { ...halted, lastSession: session };
  }

  /** A peer that has reloaded or was cut off goes into `halted` too, when the others have halted to let it in. */
  askForSeat(phase: Phase<Input, State>): Phase<Input, State> {
    const isReturning = phase.name === 'returning';
    if (!isReturning && !this.#context.terms.rejoinTimeout) return phase;
    if (phase.name === 'ended' && phase.loop) this.requester.noteEnd(phase.loop.info.id);
    // One whose input source fails would only be dropped again.
    const seat = this.requester.update(phase, isReturning, !phase.running?.localPlayers.failing);
    if (seat) {
      this.#context.terms = seat.terms;
      if (this.#match.status !== 'waiting') this.#context.events.emit('waiting', { tick: this.#match.confirmedTick });
      return { ...this.#halt(phase, seat.handover), fallback: phase };
    }
    const failure = isReturning && this.requester.failure;
    if (!failure) return phase;
    return this.endUnplayed(phase, 'failed', 'connection-lost', failure === 'timeout' ? undefined : failure);
  }

  /** After a desync, the odd one out quits so that the others can play on. It may have offered a rematch already. */
  giveWay(phase: Phase<Input, State>, { simulation }: TickLoop<Input, State>): Phase<Input, State> {
    phase.session.leave('goodbye');
    if (phase.result) return { ...phase, name: 'failed' };
    return this.end(phase, 'failed', noWinner('desync', simulation.confirmedMoment().frame));
  }

  endUnplayed(phase: Phase<Input, State>, name: Ending, reason: string, error?: HitconfirmError): Phase<Input, State> {
    if (error) this.#context.events.emit('error', error);
    return this.end(phase, name, noWinner(reason, 0));
  }

  end({ session, loop }: Phase<Input, State>, name: Ending, result: MatchResult): Phase<Input, State> {
    this.#context.events.emit('ended', result);
    return { name, session, loop, result };
  }

  #halt({ session: last, loop, running }: Phase<Input, State>, handover: Handover<Input>): Phase<Input, State> {
    const { game } = this.#match;
    const session = new Session(game, this.#context, handover, this.#listener);
    for (const { id, bit } of last.roster.members) {
      if (handover.present & bit) continue;
      this.#context.events.emit('peerLeft', { peer: id, reason: handover.quit & bit ? 'quit' : 'connection-lost' });
    }
    return { name: 'halted', session, loop, halt: new Halt(game, session, handover, running?.simulation) };
  }

  /** `playing` once all have the state. A peer that was coming back and cannot get it falls back. */
  #resume(phase: Phase<Input, State>, halt: Halt<Input, State>): Phase<Input, State> {
    const { session, fallback, loop } = phase;
    const { emit } = this.#context.events;
    const failure = halt.update();
    if (failure && fallback) {
      session.leave('withdraw');
      this.requester.failed(failure === 'lost' ? undefined : failure);
      const own = fallback.running?.simulation;
      if (own && statusOf(own.confirmedFlow) !== 'waiting') reportStatus(emit, own.confirmed, own.confirmedFlow);
      return fallback;
    }
    if (!halt.resumption) return phase;
    const { simulation, state } = halt.resumption;
    // A page that has reloaded has no players yet.
    const own = halt.isContinuing ? loop : undefined;
    session.start.agree(own?.localPlayers.inputs.map(({ delay }) => delay));
    const start = session.start.poll(session.silenced);
    if (!start) return phase;
    const moment = halt.momentFor(start, halt.resumption);
    this.responder.settle(session.roster, halt.handover);
    const localPlayers = own?.localPlayers.movedTo(simulation);
    if (own && localPlayers) {
      // Its status has been `waiting`, whatever its flow says.
      reportFlow(emit, moment.tick, { ...own.simulation.confirmedFlow, halted: true }, moment.flow);
      localPlayers.resume(moment, state, !fallback);
    } else simulation.resumeFrom(moment, state);
    return this.begin(session, start, { info: halt.handover.info, simulation }, localPlayers);
  }
}
