import { HitconfirmError } from '../base/error.js';
import { Command } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import type { Opening } from '../record/records.js';
import { COMMAND_NAMES, type Flow, membersOf } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import { type Moment, Simulation, type SimulationObserver } from '../rollback/simulation.js';
import { BoutWire } from './bout-wire.js';
import { chooseDelay, LocalInput, within } from './local-input.js';
import type { InputSources, MatchStatus, Player } from './match.js';
import { playersOf, reportFlow, statusOf } from './match-face.js';
import type { DelayRange } from './options.js';
import { Pacer } from './pacer.js';
import type { Party } from './party.js';
import { latencyOf, type Plan } from './starter.js';
import type { PeerCounts, SimulationCounts } from './stats.js';
import { Verdict } from './verdict.js';

/** Where a match that was halted, rejoined or taken over goes on from. */
export interface Continuation<Input, State> {
  readonly opening: Opening;
  readonly moment: Moment<Input>;
  /** The one that has played it so far, if this peer has one. */
  readonly earlier?: Bout<Input, State>;
  /** The state to go on from, in either form. With neither, it is the earlier bout's. */
  readonly state: Uint8Array | undefined;
  readonly snapshot?: unknown;
}

/** One match from its start to its result: samples local input, paces the simulation and reports what is confirmed. */
export class Bout<Input, State> implements SimulationObserver {
  readonly number: number;
  readonly opening: Opening;
  readonly firstTick: number;
  readonly period: number;
  readonly peerOf: readonly number[];
  readonly simulation: Simulation<Input, State>;
  readonly pacer: Pacer;
  readonly wire: BoutWire;
  readonly verdict: Verdict;
  readonly locals: readonly LocalInput[] = [];
  /** A mask of the peers that are being waited for, and since when (awake) nothing has moved. */
  blockers: number = 0;
  blockedSince: number = 0;
  /** Set while the input source runs, whose errors leave the match whole. */
  sampling: boolean = false;
  private readonly game: Game<Input, State>;
  private readonly party: Party;
  private readonly window: number;
  private playedAt: number = 0;
  private unsent: boolean = false;
  private changed: boolean = false;
  /** The hold that this peer has said it is ready for, counted from 0. */
  private readyFor: number = -1;
  private cachedPlayers: readonly Player[] | undefined;

  constructor(
    game: Game<Input, State>,
    party: Party,
    plan: Plan,
    continuation: Continuation<Input, State> | undefined,
  ) {
    const { rollbackWindow, seats } = party.config;
    const { opening } = plan;
    const codec = codecOf(game.input);
    this.game = game;
    this.party = party;
    this.opening = opening;
    this.number = plan.number;
    this.peerOf = opening.peerOf;
    this.window = rollbackWindow;
    this.period = 1000 / opening.setup.tickRate;
    const earlier = continuation?.earlier;
    // Resuming forgets the streams, and with them any command that came too late for the halt.
    const unspent = earlier?.locals.map((local) =>
      local.unspent(Math.max(earlier.simulation.confirmed, continuation?.moment.tick ?? 0)),
    );
    this.simulation = earlier?.simulation ?? new Simulation(game, opening, rollbackWindow, {});
    if (continuation?.snapshot !== undefined) this.simulation.store.load(continuation.snapshot);
    // A match that is new on this peer has no past to tell of.
    if (continuation && !earlier) this.simulation.resumeFrom(continuation.moment, continuation.state);
    this.simulation.observer = this;
    if (continuation && earlier) this.simulation.resumeFrom(continuation.moment, continuation.state);
    this.firstTick = this.simulation.tick;
    this.pacer = new Pacer(this.period, party.clock.now, plan.startAt - this.firstTick * this.period);
    this.wire = new BoutWire(party, codec, this.simulation.queues, this.peerOf);
    this.verdict = new Verdict(party, plan.number, this.peerOf, this.wire.checksums.differs);
    this.locals = seats.map((seat, i) => {
      const player = this.peerOf.indexOf(party.self) + i;
      return new LocalInput(
        player,
        codec,
        this.simulation.queues[player],
        seat.delay,
        within(seat.delay, plan.delays[i]),
      );
    });
    for (const [i, local] of this.locals.entries()) local.commands.push(...(unspent?.[i] ?? []));
    if (earlier?.readyFor === this.simulation.confirmedFlow.holdsEnded) this.ready();
  }

  get status(): MatchStatus {
    return this.verdict.result ? 'ended' : statusOf(this.simulation.confirmedFlow);
  }

  get players(): readonly Player[] {
    this.cachedPlayers ??= playersOf(this, (index) => this.locals.find(({ player }) => player === index)?.delay);
    return this.cachedPlayers;
  }

  /**
   * The clock that peers keep level: the tick being *sampled*, not the one being shown. So a player who chooses more
   * delay runs that much later, and gets the fewer rollbacks that they paid for.
   */
  clock(now: number): number {
    return (this.simulation.over ? this.simulation.tick : this.pacer.clock(now)) + this.delay;
  }

  /** Runs the ticks that are due. `send` is called as soon as the last input is sampled, ahead of the slow work. */
  play(sources: InputSources<Input> | undefined, locked: boolean, send: (changed: boolean) => void): void {
    const { simulation } = this;
    const first = simulation.tick;
    const target = first + this.ticksDue(locked);
    let stalled = false;
    while (simulation.tick < target && !stalled && !simulation.over) {
      this.sample(sources);
      stalled = !simulation.canAdvance;
      if (stalled || simulation.tick === target - 1) this.flush(send);
      simulation.reconcile();
      if (!stalled && !simulation.over) simulation.advance();
    }
    this.flush(send);
    simulation.reconcile();
    this.pacer.ran(simulation.tick, simulation.tick - first, stalled);
    this.party.tally.second.ticks += simulation.tick - first;
    this.noteStall(stalled && !simulation.over, simulation.tick > first);
  }

  /** Compares ends with the peers. Those whose word is missing count as holding the match up. */
  conclude(): void {
    const { simulation, verdict } = this;
    verdict.update(simulation.confirmed, simulation.ending);
    if (simulation.over) this.blockers = verdict.awaited;
  }

  /** Halts the match on an agreed tick, to let the peers in the mask `admits` back in or to take one peer's state. */
  regroup(admits: number, source: number | undefined): void {
    const { verdict } = this;
    if (!verdict.admits && verdict.source === undefined) this.locals[0].command(Command.regroup);
    verdict.admits |= admits;
    verdict.source ??= source;
  }

  /** The players of the peers in a mask, as a mask. */
  playersOf(peers: number): number {
    return this.peerOf.reduce((mask, owner, player) => ((peers >> owner) & 1 ? mask | (1 << player) : mask), 0);
  }

  /** The milliseconds that a peer has left to come back in. Undefined unless it is away. */
  timeToReturn(peer: number): number | undefined {
    const { confirmedFlow: flow, confirmed, over } = this.simulation;
    const [player] = membersOf(this.playersOf(peer) & flow.away);
    return player === undefined || (over && !flow.halted)
      ? undefined
      : (flow.awaySince[player] + this.opening.rejoinTicks - confirmed) * this.period;
  }

  setDelay(local: LocalInput, range: DelayRange): void {
    local.range = range;
    this.changeDelay(local, within(range, local.delay));
  }

  /** A ready that comes early counts for the next hold, so it is sent once until a hold has used it. */
  ready(): void {
    const { holdsEnded, ready } = this.simulation.confirmedFlow;
    if (this.readyFor === holdsEnded) return;
    this.readyFor = holdsEnded;
    for (const local of this.locals) if (!((ready >> local.player) & 1)) local.command(Command.ready);
  }

  rolledBack(depth: number, player: number): void {
    countRollback(this.party.tally.second, depth);
    countRollback(this.party.peerAt(this.peerOf[player]).tally.second, depth);
  }

  checksummed(tick: number, checksum: number): void {
    this.wire.checksums.record(tick, checksum);
  }

  delayMayChange(): void {
    for (const local of this.locals) {
      if (local.range.min === local.range.max) continue;
      this.changeDelay(local, chooseDelay(local.range, latencyOf(this.party), this.window, local.delay));
    }
  }

  flowConfirmed(tick: number, before: Flow, after: Flow): void {
    const { emit } = this.party.events;
    for (const { player } of this.locals) {
      if (!((after.refused >> player) & 1)) continue;
      emit('refused', { tick, player, command: COMMAND_NAMES[this.simulation.queues[player].real(tick).command] });
    }
    this.cachedPlayers = undefined;
    reportFlow(emit, tick, before, after);
  }

  private get delay(): number {
    let delay = Number.POSITIVE_INFINITY;
    for (const local of this.locals) delay = Math.min(delay, local.delay);
    return delay;
  }

  private changeDelay(local: LocalInput, delay: number): void {
    if (delay === local.delay) return;
    local.delay = delay;
    this.cachedPlayers = undefined;
    this.pacer.jumped = true;
  }

  private ticksDue(locked: boolean): number {
    const { party, pacer } = this;
    const { now } = party.clock;
    let sum = 0;
    let jitter = 0;
    let count = 0;
    let furthest = Number.NaN;
    for (const peer of party.peers) {
      if (!party.isMember(peer)) continue;
      const { clocks, meter } = peer;
      if (pacer.jumped) clocks.forget();
      const offset = clocks.offset(now);
      const reached = clocks.reached(now, Math.max(0, meter.rtt / 2 - 2 * meter.jitter), this.period);
      if (reached > furthest || Number.isNaN(furthest)) furthest = reached;
      if (Number.isNaN(offset)) continue;
      sum += offset;
      jitter += meter.jitter;
      count++;
    }
    pacer.jumped = false;
    pacer.jitter = count ? jitter / count : 0;
    return pacer.due(now, this.simulation.tick, sum / count, furthest - this.delay, locked);
  }

  private sample(sources: InputSources<Input> | undefined): void {
    const { simulation, locals, game } = this;
    this.sampling = true;
    for (let i = 0; i < locals.length; i++) {
      const local = locals[i];
      if (!local.needsSample(simulation.tick)) continue;
      const source = typeof sources === 'function' ? sources : sources?.[i];
      if (typeof source !== 'function') {
        throw new HitconfirmError('invalid-input', `update needs a function that gives the input of local player ${i}`);
      }
      const values = game.produceInput ? game.produceInput(simulation.state, local.player, source(i)) : source(i);
      if (local.add(simulation.tick, values)) this.changed = true;
      this.unsent = true;
    }
    this.sampling = false;
  }

  private flush(send: (changed: boolean) => void): void {
    if (this.unsent) send(this.changed);
    this.unsent = this.changed = false;
  }

  private noteStall(stalled: boolean, moved: boolean): void {
    const { party, simulation } = this;
    const { awake } = party.clock;
    const wasStalled = this.blockers !== 0;
    if (wasStalled) party.tally.second.stalledMs += awake - this.playedAt;
    if (moved || !wasStalled || !stalled) this.blockedSince = awake;
    this.playedAt = awake;
    this.blockers = 0;
    if (!stalled) return;
    const { finalEnd, queues } = simulation;
    for (let player = 0; player < queues.length; player++) {
      if (queues[player].finalEnd === finalEnd) this.blockers |= 1 << this.peerOf[player];
    }
    if (wasStalled) return;
    party.tally.second.stalls++;
    for (const peer of party.peers) if (this.blockers & peer.bit) peer.tally.second.stalls++;
  }
}

function countRollback(counts: SimulationCounts | PeerCounts, depth: number): void {
  counts.rollbacks++;
  counts.resimulatedTicks += depth;
  counts.deepestRollback = Math.max(counts.deepestRollback, depth);
}
