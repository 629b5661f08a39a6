import { chooseDelay } from '../context/input-delay.js';
import { countRollback } from '../context/stats.js';
import { codecOf } from '../input/schema.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { MatchInfo } from '../record/records.js';
import { type Flow, isPlaying } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import type { InputQueue } from '../rollback/input-queue.js';
import type { Simulation, SimulationObserver } from '../rollback/simulation.js';
import type { Stall } from '../session/drop-detection.js';
import type { MatchContext } from '../session/match-context.js';
import { MatchPacket, type RunningMatch } from '../session/match-packet.js';
import type { Session } from '../session/session.js';
import type { Start } from '../session/start-agreement.js';
import { reportFlow } from './flow-events.js';
import type { LocalPlayers } from './local-players.js';
import type { InputSources } from './match.js';
import { Pacer } from './pacer.js';

/** The rollback loop, for one match in one session: from its start, or a halt, to its end or the next halt. */
export class TickLoop<Input, State> implements PlayedMatch<Input, State>, RunningMatch, Stall, SimulationObserver {
  readonly number: number;
  readonly info: MatchInfo;
  readonly simulation: Simulation<Input, State>;
  readonly localPlayers: LocalPlayers<Input, State>;
  readonly peerOf: readonly number[];
  readonly queues: readonly InputQueue[];
  readonly firstTick: number;
  readonly period: number;
  readonly packet: MatchPacket;
  readonly pacer: Pacer;
  readonly #session: Session;
  readonly #context: MatchContext;
  #delay: number;
  #blockers: number = 0;
  #blockedSince: number;
  #ranAt: number = 0;
  #stopped: boolean = false;

  constructor(
    game: Game<Input, State>,
    session: Session,
    start: Start,
    { info, simulation }: PlayedMatch<Input, State>,
    localPlayers: LocalPlayers<Input, State>,
  ) {
    const { context } = session.roster;
    const now = context.clock.hasStarted ? context.clock.now : undefined;
    this.number = start.number;
    this.info = info;
    this.simulation = simulation;
    this.localPlayers = localPlayers;
    this.peerOf = info.peerOf;
    this.queues = simulation.queues;
    this.firstTick = simulation.tick;
    this.period = 1000 / info.setup.tickRate;
    this.packet = new MatchPacket(session.roster, codecOf(game.input), this.queues, this.peerOf);
    this.#session = session;
    this.#context = context;
    this.pacer = new Pacer(this.period, now, this.firstTick + ((now ?? start.at) - start.at) / this.period);
    this.#delay = localPlayers.shortestDelay;
    this.#blockedSince = context.clock.awake;
    simulation.observer = this;
    session.begin(this);
  }

  /** Runs the ticks that are due. `locked` says that a display calls at the tick rate. */
  run(sources: InputSources<Input> | undefined, locked: boolean): void {
    const { simulation, localPlayers } = this;
    const first = simulation.tick;
    const target = first + this.#ticksDue(locked);
    let stalled = false;
    while (simulation.tick < target && !stalled && !simulation.over) {
      // 1. Sample the local input, which takes effect after the input delay.
      const sampled = localPlayers.sample(sources, this.#session.roster.deserted);
      stalled = !sampled || !simulation.canAdvance;
      // 2. Send it, ahead of the slow work. Several ticks in one update share a datagram.
      if (stalled || simulation.tick === target - 1) this.#send();
      // 3. Reconcile: if real input has contradicted a guess, roll back and simulate again.
      simulation.reconcile();
      // 4. Advance by one tick, guessing whatever input is missing.
      if (!stalled && !simulation.over) simulation.advance();
    }
    // Input that has arrived is acted on even when no tick is due.
    this.#send();
    simulation.reconcile();
    this.pacer.ran(simulation.tick, simulation.tick - first, stalled);
    this.#context.tally.second.ticks += simulation.tick - first;
    this.#noteStall(stalled && !simulation.over, simulation.tick > first);
  }

  /** Between ticks: tells the peers what the next sample will be, if they may have to guess it. */
  hint(sources: InputSources<Input>): void {
    const { terms, peers } = this.#context;
    const isGuessed = peers.length > 0 && terms.rollbackWindow > 0 && isPlaying(this.simulation.confirmedFlow);
    if (!terms.hints || !isGuessed || this.#blockers) return;
    if (this.localPlayers.peek(sources)) this.#session.datagrams.sendHint(this);
  }

  /** Gives the match up where it stands, after a desync. */
  stop(): void {
    this.#stopped = true;
    this.#session.dispute.stop(this);
  }

  get over(): boolean {
    return this.#stopped || this.simulation.over;
  }

  /** The peers whose input is missing in a stall, or whose vote is missing after the end. */
  get blockers(): number {
    return this.over ? this.#session.results.awaited : this.#blockers;
  }

  get blockedSince(): number {
    return this.#blockedSince;
  }

  get clockStopped(): boolean {
    return this.pacer.stopped || this.over;
  }

  get alpha(): number {
    return this.over ? 1 : this.pacer.alpha(this.simulation.tick);
  }

  get msToNextTick(): number {
    return this.pacer.waitFor(this.simulation.tick);
  }

  /**
   * The clock that peers keep level: the tick being *sampled*, not the one being shown. So a player who chooses more
   * delay runs that much later, and gets the fewer rollbacks that they paid for.
   */
  clock(now: number): number {
    return (this.over ? this.simulation.tick : this.pacer.clock(now)) + this.localPlayers.shortestDelay;
  }

  rolledBack(depth: number, player: number): void {
    this.pacer.takesTurns = true;
    countRollback(this.#context.tally.second, depth);
    countRollback(this.#context.peerAt(this.peerOf[player]).tally.second, depth);
  }

  checksummed(tick: number, checksum: number): void {
    this.packet.checksums.record(tick, checksum);
  }

  delayMayChange(): void {
    const { latency } = this.#session.datagrams;
    for (const input of this.localPlayers.inputs) {
      input.setDelay(input.range, chooseDelay(input.range, latency, this.#context.terms.rollbackWindow, input.delay));
    }
  }

  flowConfirmed(tick: number, before: Flow, after: Flow): void {
    const { emit } = this.#context.events;
    this.localPlayers.flowConfirmed(emit, tick, after);
    reportFlow(emit, tick, before, after);
  }

  #send(): void {
    const news = this.localPlayers.takeNews();
    if (news !== 'nothing') this.#session.datagrams.sendInput(this, news === 'changed');
  }

  #ticksDue(locked: boolean): number {
    const { roster, datagrams } = this.#session;
    const { now } = this.#context.clock;
    const delay = this.localPlayers.shortestDelay;
    const jumped = this.pacer.takeJump() || delay !== this.#delay;
    this.#delay = delay;
    let offsets = 0;
    let jitters = 0;
    let count = 0;
    let furthest = Number.NaN;
    for (const peer of this.#context.peers) {
      if (!roster.isMember(peer)) continue;
      const { clocks, meter } = datagrams.links[peer.index];
      if (jumped) clocks.forget();
      const offset = clocks.offset(now);
      const reached = clocks.reached(now, Math.max(0, meter.rtt / 2 - 2 * meter.jitter), this.period);
      if (reached > furthest || Number.isNaN(furthest)) furthest = reached;
      if (Number.isNaN(offset)) continue;
      offsets += offset;
      jitters += meter.jitter;
      count++;
    }
    return this.pacer.due(
      now,
      this.simulation.tick,
      count ? offsets / count : Number.NaN,
      jitters / (count || 1),
      furthest - delay,
      locked && this.pacer.speed === 1,
    );
  }

  #noteStall(stalled: boolean, moved: boolean): void {
    const { clock, tally, peers } = this.#context;
    const wasStalled = this.#blockers !== 0;
    if (wasStalled) tally.second.stalledMs += clock.awake - this.#ranAt;
    if (moved || !wasStalled || !stalled) this.#blockedSince = clock.awake;
    this.#ranAt = clock.awake;
    this.#blockers = 0;
    if (!stalled) return;
    const { finalEnd } = this.simulation;
    for (let player = 0; player < this.queues.length; player++) {
      if (this.queues[player].finalEnd === finalEnd) this.#blockers |= 1 << this.peerOf[player];
    }
    if (wasStalled) return;
    tally.second.stalls++;
    for (const peer of peers) if (this.#blockers & peer.bit) peer.tally.second.stalls++;
  }
}
