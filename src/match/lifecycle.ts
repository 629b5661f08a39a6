import { HitconfirmError } from '../base/error.js';
import type { RematchOptions } from '../context/options.js';
import type { BulkChannel } from '../protocol/bulk-channel.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import type { EntryOf } from '../protocol/control.js';
import type { PlayedMatch } from '../record/record-writer.js';
import { Halt } from '../recovery/halt.js';
import { HaltRequests } from '../recovery/halt-requests.js';
import { type Handover, handoverAfter } from '../recovery/handover.js';
import { RejoinRequester } from '../recovery/rejoin-requester.js';
import { RejoinResponder } from '../recovery/rejoin-responder.js';
import type { MatchResult } from '../rollback/game.js';
import { Simulation } from '../rollback/simulation.js';
import type { MatchContext } from '../session/match-context.js';
import type { Peer } from '../session/peer.js';
import { firstLineup } from '../session/roster.js';
import { Session, type SessionListener } from '../session/session.js';
import type { Start } from '../session/start-agreement.js';
import { type BaseMatch, noWinner } from './base-match.js';
import { Channels } from './channels.js';
import { DesyncPolicy } from './desync-policy.js';
import { reportFlow, reportStatus } from './flow-events.js';
import { LocalPlayers } from './local-players.js';
import type { InputSources } from './match.js';
import { playersIn } from './move-players.js';
import type { Phase, PhaseOf } from './phase.js';
import { TickLoop } from './tick-loop.js';

/** Owns the phase of a match of players, and leads it from each to the next. `#enter` is the only way to change it. */
export class Lifecycle<Input, State> implements SessionListener {
  readonly channels: Channels;
  readonly halts: HaltRequests;
  readonly desyncs: DesyncPolicy;
  readonly #match: BaseMatch<Input, State>;
  readonly #context: MatchContext;
  readonly #bulk: BulkChannel;
  readonly #rejoinResponder: RejoinResponder<Input, State>;
  readonly #rejoinRequester: RejoinRequester<Input, State>;
  #phase: Phase<Input, State>;
  /** Whether `ready` was called for a hold of a match that has not begun here. */
  #readyEarly: boolean = false;

  /** An offline match begins at once, so that its state can be drawn. It may begin from one that is `takenOver`. */
  constructor(
    match: BaseMatch<Input, State>,
    context: MatchContext,
    bulk: BulkChannel,
    takenOver?: PlayedMatch<Input, State>,
  ) {
    this.#match = match;
    this.#context = context;
    this.#bulk = bulk;
    this.channels = new Channels(context, () => this.#phase.session);
    this.halts = new HaltRequests(context);
    this.desyncs = new DesyncPolicy(context);
    this.#rejoinResponder = new RejoinResponder(match.game, context, bulk, this.halts);
    this.#rejoinRequester = new RejoinRequester(match.game, context, bulk);
    const session = new Session(match.game, context, firstLineup(context.ids.length), this);
    this.#phase = { name: context.options.rejoin ? 'returning' : 'starting', session };
    if (this.#phase.name !== 'starting') return;
    if (context.options.ready !== false) session.start.agree();
    if (!context.peers.length) this.#start(this.#phase, takenOver);
    if (this.#phase.name === 'starting') context.events.emit('waiting', { tick: 0 });
  }

  get phase(): Phase<Input, State> {
    return this.#phase;
  }

  /** One update. It may pass through several phases, so that a match that can begin plays its first tick at once. */
  update(sources: InputSources<Input> | undefined, locked: boolean): void {
    const atEntry = this.#phase;
    if (atEntry.name === 'failed') return;
    if (atEntry.loop?.over && atEntry.session.dispute.holdsUpMajority(atEntry.loop)) {
      this.#giveWay(atEntry.loop);
      return;
    }
    const stall = atEntry.name === 'halted' ? atEntry.halt : atEntry.name === 'playing' ? atEntry.loop : undefined;
    const { start, roster } = atEntry.session;
    if (atEntry.name !== 'returning')
      atEntry.session.watchPeers(stall, atEntry.name === 'starting' || start.cancelling);
    // After the end a withdrawn offer may have to be answered, or our own may have been accepted first.
    if (this.#phase.name === 'starting' || (this.#phase.name === 'ended' && !roster.deserted)) this.#start(this.#phase);
    else if (this.#phase.name === 'halted') this.#resume(this.#phase);
    if (this.#phase.name === 'playing') this.#play(this.#phase, sources, locked);
    if (this.#context.config.rejoinTimeout || atEntry.name === 'returning') this.#askForSeat();
  }

  /** The first call is for the start, if the match waits for one. Any other is for a hold. */
  ready(): void {
    const { name, session, loop } = this.#phase;
    if (loop && (name === 'playing' || name === 'halted')) loop.localPlayers.ready();
    else if (this.#context.options.ready === false) this.#context.configure({ ready: true });
    else if (name !== 'ended') this.#readyEarly = true;
    if (name === 'starting') session.start.agree();
  }

  rematch(changes: RematchOptions): void {
    const { session, loop, result } = this.#phase as PhaseOf<'ended', Input, State>;
    const options = this.#context.currentOptions(Object.keys(changes) as (keyof RematchOptions)[]);
    this.#context.configure({ ...changes, ready: true });
    this.halts.take();
    session.start.agree();
    this.#enter({ name: 'starting', session, loop, before: { result, options } });
    this.#context.events.emit('waiting', { tick: 0 });
  }

  cancelRematch(): boolean {
    const phase = this.#phase;
    if (phase.name !== 'starting' || !phase.before) return false;
    const { session, loop, before } = phase;
    session.start.cancel();
    this.#context.configure(before.options);
    this.#readyEarly = false;
    this.#enter({ name: 'ended', session, loop, result: before.result });
    return true;
  }

  close(): void {
    const { name, session, loop } = this.#phase;
    this.#enter({ name: 'closed', session, loop, result: this.#match.result ?? noWinner('closed', this.#match.frame) });
    if (name !== 'returning') session.leave('goodbye');
  }

  /** Ends the match on a word from outside it, such as a referee's. No rematch can follow. */
  overrule(result: MatchResult): void {
    this.#end({ ...this.#phase, name: 'failed', result });
  }

  bulkMessage(from: Peer, message: BulkMessage): void {
    const phase = this.#phase;
    if (message.type === 'rejoin') this.#rejoinResponder.receive(phase, from, message);
    else if (message.type === 'other-version' && message.was === 'rejoin') {
      this.#bulk.reply(from.id, { type: 'refused', why: 'the match is on another version of hitconfirm' });
    }
    if (phase.name === 'halted') phase.halt.receive(from, message);
    this.#rejoinRequester.receive(from, message);
  }

  message(from: Peer, page: number, message: EntryOf<'message'>): void {
    this.channels.receive(from, page, message);
  }

  progress(from: Peer, progress: EntryOf<'progress'>): void {
    if (this.#phase.name === 'halted') this.#phase.halt.noteProgress(from.index, progress);
  }

  mismatch(error: HitconfirmError): void {
    if (this.#phase.name !== 'failed' && this.#phase.name !== 'closed') this.#endUnplayed('failed', 'mismatch', error);
  }

  #enter(next: Phase<Input, State>): void {
    const last = this.#phase;
    this.#phase = next;
    if (next.session !== last.session) this.channels.carryOver(last.session, next.session);
    if (last.loop && last.loop.simulation !== next.loop?.simulation) last.loop.simulation.dispose();
    if (last.name === 'halted' && next.name !== 'playing') last.halt.dispose();
  }

  /** `starting` becomes `playing` once all are ready, or `ended` if there is nobody to play with, or no agreement. */
  #start({ session }: Phase<Input, State>, takenOver?: PlayedMatch<Input, State>): void {
    const { roster } = session;
    if (roster.deserted && !roster.agreement.pending) {
      const allQuit = this.#context.peers.every((peer) => roster.quit & peer.bit);
      this.#endUnplayed('ended', allQuit ? 'abandoned' : 'connection-lost');
      return;
    }
    const start = session.start.poll(session.silenced);
    const info = start && (takenOver?.info ?? session.start.describe(start));
    if (!start || !info) return;
    const { config } = this.#context;
    if (info instanceof HitconfirmError) this.#endUnplayed('ended', 'mismatch', info);
    else this.begin(session, start, takenOver ?? { info, simulation: new Simulation(this.#match.game, info, config) });
  }

  /** `playing` becomes `ended` or `halted` once the loop is over and all have voted. */
  #play(
    { session, loop }: PhaseOf<'playing', Input, State>,
    sources: InputSources<Input> | undefined,
    locked: boolean,
  ): void {
    const { simulation } = loop;
    if (!loop.over) {
      this.halts.update(loop, session.roster);
      loop.run(sources, locked);
      simulation.effects.settle(loop.over ? Infinity : simulation.tick, simulation.confirmed, this.#match.queueEffect);
    }
    const stopped = this.desyncs.isRefereed ? 0 : session.dispute.stopped(loop);
    const votes = session.results.update(loop, simulation.confirmed, simulation.ending, this.halts.take, stopped);
    const verdict = this.desyncs.judge(session, loop);
    if (verdict === 'stop') {
      loop.stop();
      this.#end({ name: 'ended', session, loop, result: desyncResult(loop) });
    }
    if (!votes || verdict !== 'play') return;
    const outcome = simulation.ending?.outcome;
    if (outcome) {
      this.#end({ name: 'ended', session, loop, result: session.results.resultOf(loop, outcome) });
      return;
    }
    this.halts.charge(loop);
    session.retire();
    const halted = this.#halt(handoverAfter(votes, session.roster, loop), { lastSession: session });
    this.#rejoinResponder.welcome(halted, () => true);
  }

  /** After a desync, the odd one out quits so that the others can play on. It may have offered a rematch already. */
  #giveWay(loop: TickLoop<Input, State>): void {
    const { name, session } = this.#phase;
    const failed = { name: 'failed', session, loop, result: this.#match.result ?? desyncResult(loop) } as const;
    session.leave('goodbye');
    if (name === 'ended') this.#enter(failed);
    else this.#end(failed);
  }

  /** A peer that has reloaded or was cut off goes into `halted` too, when the others have halted to let it in. */
  #askForSeat(): void {
    const fallback = this.#phase;
    const handover = this.#rejoinRequester.update(fallback);
    if (handover) {
      if (this.#match.status !== 'waiting') this.#context.events.emit('waiting', { tick: this.#match.confirmedTick });
      this.#halt(handover, { fallback });
      return;
    }
    const failure = fallback.name === 'returning' && this.#rejoinRequester.failure;
    if (failure) this.#endUnplayed('failed', 'connection-lost', failure === 'timeout' ? undefined : failure);
  }

  #halt(
    handover: Handover<Input>,
    more: { lastSession: Session } | { fallback: Phase<Input, State> },
  ): PhaseOf<'halted', Input, State> {
    const { game } = this.#match;
    const { name, session: last, loop } = this.#phase;
    const own = name === 'playing' ? loop : undefined;
    const session = new Session(game, this.#context, handover, this);
    const halt = new Halt(game, session, this.#bulk, handover, own?.simulation);
    for (const { id, bit } of last.roster.members) {
      if (handover.present & bit) continue;
      this.#context.events.emit('peerLeft', { peer: id, reason: handover.quit & bit ? 'quit' : 'connection-lost' });
    }
    const phase = { name: 'halted', session, loop, halt, ...more } as const;
    this.#enter(phase);
    return phase;
  }

  /** `halted` becomes `playing` once all have the state. A peer that was coming back and cannot get it falls back. */
  #resume(phase: PhaseOf<'halted', Input, State>): void {
    const { session, halt, fallback, loop } = phase;
    const { emit } = this.#context.events;
    const failure = halt.update();
    if (failure && fallback) {
      session.leave('withdraw');
      this.#rejoinRequester.failed(failure === 'lost' ? undefined : failure);
      this.#enter(fallback);
      if (this.#match.status !== 'waiting' && loop)
        reportStatus(emit, loop.simulation.confirmed, loop.simulation.confirmedFlow);
    }
    if (!halt.resumption) return;
    const { simulation, state } = halt.resumption;
    // A page that has reloaded has no players yet.
    const own = halt.isContinuing ? loop : undefined;
    session.start.agree(own?.localPlayers.inputs.map(({ delay }) => delay));
    const start = session.start.poll(session.silenced);
    if (!start) return;
    const moment = halt.momentFor(start, halt.resumption);
    this.#rejoinResponder.settle(phase);
    const localPlayers = own && playersIn(this.#match.game, simulation, own);
    if (own && localPlayers) {
      // Its status has been `waiting`, whatever its flow says.
      reportFlow(emit, moment.tick, { ...own.simulation.confirmedFlow, halted: true }, moment.flow);
      localPlayers.resume(moment, state, !fallback);
    } else simulation.resumeFrom(moment, state);
    this.begin(session, start, { info: halt.handover.info, simulation }, localPlayers);
  }

  /** Without `carried` players, the match is new on this peer. */
  begin(session: Session, start: Start, played: PlayedMatch<Input, State>, carried?: LocalPlayers<Input, State>): void {
    const { game, observers } = this.#match;
    const { config, self, events } = this.#context;
    const { info, simulation } = played;
    const ranges = config.localPlayers.map(({ delay }) => delay);
    const localPlayers = carried ?? new LocalPlayers(game, simulation, info.peerOf.indexOf(self), ranges, start.delays);
    this.#enter({ name: 'playing', session, loop: new TickLoop(game, session, start, played, localPlayers) });
    for (const observer of observers) observer.began?.();
    if (!carried) reportStatus(events.emit, simulation.tick, simulation.confirmedFlow);
    if (this.#readyEarly) localPlayers.ready();
    this.#readyEarly = false;
  }

  #endUnplayed(name: 'ended' | 'failed', reason: string, error?: HitconfirmError): void {
    const { session, loop } = this.#phase;
    if (error) this.#context.events.emit('error', error);
    this.#end({ name, session, loop, result: noWinner(reason, 0) });
  }

  #end(phase: PhaseOf<'ended' | 'failed', Input, State>): void {
    this.#enter(phase);
    this.#context.events.emit('ended', phase.result);
  }
}

function desyncResult<Input, State>({ simulation }: TickLoop<Input, State>): MatchResult {
  return noWinner('desync', simulation.confirmedMoment().frame);
}
