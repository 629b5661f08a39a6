import { ignore } from '../base/ignore.js';
import { chooseDelay } from '../context/input-delay.js';
import type { DelayRange } from '../context/options.js';
import { countRollback } from '../context/stats.js';
import { type InputCodec, sameInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import type { BaseMatch } from '../match/base-match.js';
import { reportFlow, reportStatus } from '../match/flow-events.js';
import type { LocalInput } from '../match/local-input.js';
import { LocalPlayers } from '../match/local-players.js';
import type { InputSources } from '../match/match.js';
import { Pacer } from '../match/pacer.js';
import type { PlayedMatch } from '../record/record-writer.js';
import { decodeRecord, type KeyRecord, momentOf, type StartRecord } from '../record/records.js';
import { Stride } from '../record/stride.js';
import type { Flow } from '../rollback/flow.js';
import { Simulation, type SimulationObserver } from '../rollback/simulation.js';
import { LEAD_MS, UNLOGGED_MS } from '../wire/ranked.js';
import type { DirectLink } from './direct-link.js';
import type { LogCopy } from './log-copy.js';

/** How far past the simulation its queues are filled. They hold 512 ticks, and 256 of those are the past. */
const QUEUED_AHEAD: number = 200;
/** A recording must be shown the confirmed ticks at least this often. */
const OBSERVED_EVERY: number = 60;
/** Further from the server's clock than this, a page jumps to it rather than steer. */
const LONGEST_STEERED: number = 4;

export interface LoopParts<Input, State> {
  readonly match: BaseMatch<Input, State>;
  readonly info: StartRecord;
  readonly player: number;
  readonly log: LogCopy;
  readonly link: DirectLink;
  readonly saveInterval: number;
}

/**
 * The rollback loop of a ranked match. Only what the server has logged is final. What the opponent sends directly is
 * believed until the log first contradicts it, and never for more than half a second past the log.
 */
export class RankedLoop<Input, State> implements PlayedMatch<Input, State>, SimulationObserver {
  readonly info: StartRecord;
  readonly simulation: Simulation<Input, State>;
  readonly localPlayers: LocalPlayers<Input, State>;
  readonly period: number;
  /** The newest checksum, after its tick. */
  check: [number, number] | undefined;
  contradicted: number | undefined;
  /** While it plays the log as fast as it can, with no events and no effects. */
  isCatchingUp: boolean = true;
  isStalled: boolean = false;
  pacer: Pacer;
  readonly #parts: LoopParts<Input, State>;
  readonly #codec: InputCodec;
  readonly #stride: Stride = new Stride();
  /** For each player, how much of its queue has been compared with the log. */
  readonly #verified: number[] = [0, 0];
  #ranAt: number = 0;

  /** With a `key`, it begins from the server's state. */
  constructor(parts: LoopParts<Input, State>, range: DelayRange, delay: number | undefined, key?: Uint8Array) {
    const { match, info, player, saveInterval } = parts;
    const { game } = match;
    this.#parts = parts;
    this.#codec = codecOf(game.input);
    this.info = info;
    this.period = 1000 / info.setup.tickRate;
    this.pacer = new Pacer(this.period, undefined, Number.NEGATIVE_INFINITY);
    this.simulation = new Simulation(game, info, { rollbackWindow: this.#ticksIn(UNLOGGED_MS), saveInterval });
    this.simulation.observer = this;
    if (key?.length) {
      const record = decodeRecord(key) as KeyRecord;
      this.simulation.resumeFrom(momentOf(game, record, 2), record.state);
      this.#verified.fill(record.tick);
    }
    // With no delay yet, so that nothing is put into the stream. After a reload, what was held is then kept up.
    this.localPlayers = new LocalPlayers(game, this.simulation, player, [{ min: 0, max: 0 }], [0]);
    this.setDelay(range, delay ?? this.#fittingDelay(range, undefined));
    // It tells the server that the game has loaded.
    if (!parts.log.ends[player] && !parts.log.own.end) parts.log.own.add(this.#codec.neutral);
  }

  get input(): LocalInput {
    return this.localPlayers.inputs[0];
  }

  /** How many of the opponent's inputs are here, by either way. */
  get heard(): number {
    return this.simulation.queues[1 - this.#parts.player].end;
  }

  /** Runs what is due at `time`, which is game time by the server's clock. Returns whether the local input has changed. */
  run(time: number, sources: InputSources<Input> | undefined, locked: boolean): 'nothing' | 'same' | 'changed' {
    const { simulation, localPlayers } = this;
    const { match, log } = this.#parts;
    if (this.isCatchingUp) this.#catchUp();
    if (this.isCatchingUp) return 'nothing';
    this.#takeLog();
    const first = simulation.tick;
    const target = first + this.#ticksDue(time / this.period - this.input.delay, locked);
    let stalled = false;
    simulation.reconcile();
    while (simulation.tick < target && !stalled && !simulation.over) {
      stalled = !this.#mayPlay(simulation.tick) || !localPlayers.sample(sources, false);
      this.#keepOwn();
      if (!stalled) simulation.advance();
    }
    // The server may find that this page has gone wrong, and that the game goes on.
    while (simulation.over && log.own.end < time / this.period && this.#mayPlay(log.own.end))
      log.own.add(this.#codec.neutral);
    this.pacer.ran(simulation.tick, simulation.tick - first, stalled);
    this.#count(simulation.tick - first, stalled);
    simulation.effects.settle(simulation.over ? Infinity : simulation.tick, simulation.confirmed, match.queueEffect);
    return localPlayers.takeNews();
  }

  /** A longer delay than the lead would have the page wait for a time that the server's clock never reaches. */
  setDelay({ min, max }: DelayRange, delay?: number): void {
    const most = this.#ticksIn(LEAD_MS);
    this.input.setDelay({ min: Math.min(min, most), max: Math.min(max, most) }, delay);
  }

  /** Takes a datagram of the opponent's. */
  guess(datagram: Uint8Array, now: number): void {
    const { link, log, player } = this.#parts;
    const queue = this.simulation.queues[1 - player];
    const isBelieved = this.contradicted === undefined && !this.isCatchingUp && !this.simulation.over;
    link.receive(datagram, isBelieved ? queue : undefined, now);
    const limit = Math.min(log.finalEnd(1 - player), this.simulation.tick) + QUEUED_AHEAD;
    link.fresh.length = Math.max(0, Math.min(link.fresh.length, limit - queue.end));
    link.fresh.moveTo(queue);
  }

  rolledBack(depth: number): void {
    countRollback(this.#parts.match.tally.second, depth);
    countRollback(this.#parts.link.tally.second, depth);
  }

  checksummed(tick: number, checksum: number): void {
    this.check = [tick, checksum];
  }

  delayMayChange(): void {
    const { range, delay } = this.input;
    if (!this.isCatchingUp) this.input.setDelay(range, this.#fittingDelay(range, delay));
  }

  flowConfirmed(tick: number, before: Flow, after: Flow): void {
    if (this.isCatchingUp) return;
    const { emit } = this.#parts.match.events;
    this.localPlayers.flowConfirmed(emit, tick, after);
    reportFlow(emit, tick, before, after);
  }

  #ticksIn(ms: number): number {
    return Math.floor(ms / this.period + 1e-6);
  }

  #fittingDelay(range: DelayRange, current: number | undefined): number {
    return chooseDelay(range, this.#parts.link.meter.usualLatency / this.period, this.#ticksIn(LEAD_MS), current);
  }

  #mayPlay(tick: number): boolean {
    const { log, player } = this.#parts;
    const isNearOwn = tick < log.finalEnd(player) + this.#ticksIn(UNLOGGED_MS);
    return isNearOwn && log.hasOwn && tick < log.finalEnd(1 - player) + this.#ticksIn(LEAD_MS);
  }

  #catchUp(): void {
    const { simulation } = this;
    const { match, log } = this.#parts;
    const goal = Math.min(log.finalEnd(0), log.finalEnd(1));
    const last = Math.min(goal, simulation.tick + this.#stride.next(match.clock.now));
    const play = goal > LONGEST_STEERED ? ignore : match.queueEffect;
    for (let left = last - simulation.tick; left > 0 && !simulation.over; left--) {
      if (simulation.finalEnd <= simulation.tick) this.#takeLog();
      simulation.advance();
      simulation.effects.settle(simulation.tick, simulation.confirmed, play);
      if (simulation.tick % OBSERVED_EVERY === 0) match.updateObservers();
    }
    // The log goes on growing, and what is left of it is played as any stall is made up.
    const isNear = simulation.tick + LONGEST_STEERED >= Math.min(...log.ends);
    if (!log.hasOwn || !(isNear || simulation.over)) return;
    this.isCatchingUp = false;
    if (!simulation.over) reportStatus(match.events.emit, simulation.tick, simulation.confirmedFlow);
  }

  /** Brings the queues into line with the log. */
  #takeLog(): void {
    const { log, player: self } = this.#parts;
    const limit = this.simulation.tick + QUEUED_AHEAD;
    for (const [player, queue] of this.simulation.queues.entries()) {
      const source = log.logs[player];
      const from = player === self ? queue.end : this.#verified[player];
      const end = Math.min(source.end, limit);
      for (let tick = from; tick < end; tick++) {
        const input = source.real(tick);
        if (tick < queue.end && !sameInput(queue.real(tick), input)) {
          this.contradicted = tick;
          queue.truncate(tick);
        }
        if (tick === queue.end) queue.add(input);
      }
      this.#verified[player] = Math.max(this.#verified[player], end);
      queue.setFinalEnd(Math.max(this.simulation.confirmed, Math.min(log.finalEnd(player), limit)));
    }
  }

  #keepOwn(): void {
    const { log, player } = this.#parts;
    const queue = this.simulation.queues[player];
    while (log.own.end < queue.end) log.own.add(queue.real(log.own.end));
  }

  #ticksDue(position: number, locked: boolean): number {
    const { now } = this.#parts.match.clock;
    if (Number.isNaN(position)) return 0;
    if (!(Math.abs(this.pacer.clock(now) - position) <= LONGEST_STEERED))
      this.pacer = new Pacer(this.period, now, position);
    const offset = this.pacer.clock(now) - position;
    return this.pacer.due(now, this.simulation.tick, offset, 0, Number.NaN, locked);
  }

  #count(ticks: number, stalled: boolean): void {
    const { clock, tally } = this.#parts.match;
    tally.second.ticks += ticks;
    if (this.isStalled) tally.second.stalledMs += clock.awake - this.#ranAt;
    else if (stalled) tally.second.stalls++;
    this.isStalled = stalled;
    this.#ranAt = clock.awake;
  }
}
