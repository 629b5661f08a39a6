import { invalid, show } from '../base/error.js';
import { checkedSpeed, type InputDelay, resolveOptions } from '../context/options.js';
import { noWinner } from '../match/base-match.js';
import type { Match } from '../match/match.js';
import { Playback } from '../record/playback.js';
import { checkSameGame, type MatchRecord, type StartRecord } from '../record/records.js';
import { withPlayersBack } from '../rollback/flow.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { Moment, RollbackSettings, Simulation } from '../rollback/simulation.js';
import { HISTORY_BYTES, sizeOf } from '../rollback/snapshot-size.js';
import { cannotTravel } from '../rollback/state-limits.js';
import type { LocalMatch } from '../training/local-match.js';
import { OFFLINE, OfflineMatch } from '../training/offline-match.js';
import { IDLE_MS, PassiveMatch } from './passive-match.js';
import { readWhole } from './replay-file.js';

/** A recorded match. `pause()` and `resume()` stop and start the playback. */
export interface Replay<Input, State, Types extends GameTypes = GameTypes> extends Match<Input, State, Types> {
  /** Its first tick, which is 0 unless the recording began late. */
  readonly firstTick: number;
  /** The tick after its last. */
  readonly length: number;
  /** False if the recording was cut off, in which case it ends with the reason `'cut-off'`. */
  readonly complete: boolean;
  /** False after `pause` or `step`, until `resume`. */
  readonly playing: boolean;
  /** From 0.01 to 100. */
  speed: number;
  /** Stops the playback, and moves by that many ticks (default 1), backwards if negative. */
  step(ticks?: number): void;
  /** Goes to a tick, with no events and no effects on the way. */
  seek(tick: number): void;
  /** A local match that begins from here, with every player local. The replay stays as it is. */
  takeOver(options?: { readonly inputDelay?: InputDelay }): LocalMatch<Input, State, Types>;
}

const MARK_EVERY_TICKS: number = 300;

/** Reads a replay and plays it through once, so that it is known to be right and any seek is short. */
export function openReplay<Input, State, Types extends GameTypes = GameTypes>(
  game: Game<Input, State, Types>,
  file: Uint8Array | ArrayBuffer,
): Replay<Input, State, Types> {
  checkGame(game);
  const [start, ...records] = readWhole(file, 'openReplay');
  checkSameGame(game, start as StartRecord, 'The replay');
  return new ReplayMatch(game, start as StartRecord, records, records.at(-1)?.type === 'end');
}

interface Mark<Input> {
  readonly moment: Moment<Input>;
  readonly snapshot: unknown;
  readonly size: number;
  readonly record: number;
}

class ReplayMatch<Input, State> extends PassiveMatch<Input, State> implements Replay<Input, State> {
  readonly firstTick: number;
  readonly length: number;
  readonly complete: boolean;
  playing: boolean = true;
  private readonly recorded: Playback<Input, State>;
  private readonly records: readonly MatchRecord[];
  private readonly marks: Mark<Input>[] = [];
  private ticksBetweenMarks: number = MARK_EVERY_TICKS;
  private record: number = 0;
  private rate: number = 1;

  constructor(game: Game<Input, State>, start: StartRecord, records: readonly MatchRecord[], complete: boolean) {
    super(game);
    this.records = records;
    this.complete = complete;
    this.recorded = this.begin(start);
    const { simulation } = this.recorded;
    this.silent = true;
    try {
      this.playThrough();
    } catch (error) {
      this.close();
      throw error;
    }
    this.firstTick = this.marks[0].moment.tick;
    this.length = simulation.tick;
    this.seek(0);
  }

  get speed(): number {
    return this.rate;
  }

  set speed(speed: number) {
    this.rate = checkedSpeed(speed);
  }

  override pause(): void {
    this.playing = false;
    this.progress = 1;
  }

  override resume(): void {
    this.playing = true;
  }

  step(ticks: number = 1): void {
    if (!Number.isInteger(ticks)) throw invalid(`step takes a whole number of ticks, not ${show(ticks)}`);
    this.pause();
    if (ticks !== 1) this.seek(this.tick + ticks);
    else if (!this.outcome) this.advance(true);
  }

  seek(tick: number): void {
    if (!Number.isInteger(tick)) throw invalid(`seek takes a whole tick, not ${show(tick)}`);
    if (this.closed) return;
    const target = Math.max(this.firstTick, Math.min(this.length, tick));
    const mark = this.marks.filter(({ moment }) => moment.tick <= target).at(-1) as Mark<Input>;
    this.silent = true;
    if (this.tick > target || this.tick < mark.moment.tick) {
      this.recorded.simulation.jumpTo(mark.moment, mark.snapshot);
      this.record = mark.record;
      this.outcome = undefined;
      this.takeUpToTicks();
    }
    while (this.tick < target) this.advance(false);
    this.silent = false;
    this.progress = 1;
  }

  takeOver(options: { readonly inputDelay?: InputDelay } = {}): LocalMatch<Input, State> {
    const { simulation, info: recorded } = this.recorded;
    if (simulation.over || this.closed)
      throw invalid('There is nothing to take over at the end of a match. Seek back first');
    const peerOf = recorded.peerOf.map(() => 0);
    const info = { ...recorded, peers: [OFFLINE.id], peerOf };
    const now = simulation.confirmedMoment();
    const moment = { ...now, flow: withPlayersBack({ ...now.flow, pausedBy: undefined }, now.flow.away, peerOf) };
    const { players, tickRate, seed, settings } = recorded.setup;
    const { checksumInterval } = recorded;
    const matchOptions = { ...options, localPlayers: players, tickRate, seed, settings, checksumInterval };
    const copy = this.copyFor(info, resolveOptions(matchOptions));
    copy.resumeFrom(moment, undefined);
    return new OfflineMatch(this.game, matchOptions, { info, simulation: copy });
  }

  override close(): void {
    for (const { snapshot } of this.marks.splice(0)) this.recorded.simulation.store.release(snapshot);
    super.close();
  }

  protected play(elapsed: number): number {
    if (!this.playing || this.outcome) return IDLE_MS;
    const perMs = (this.rate * this.recorded.info.setup.tickRate) / 1000;
    // A timer that fires on the dot must not miss its tick by a rounding error.
    for (this.progress += elapsed * perMs; this.progress > 0.999 && !this.outcome; ) {
      this.progress = Math.max(0, this.progress - 1);
      this.advance(true);
    }
    return Math.min(4 * IDLE_MS, Math.max(1, (1 - this.progress) / perMs));
  }

  /** Another simulation in the present state. If that cannot be copied, it plays the replay up to here. */
  private copyFor(info: StartRecord, settings: RollbackSettings): Simulation<Input, State> {
    const { store } = this.recorded.simulation;
    const playback = new Playback(this.game, info, undefined, settings);
    const { simulation } = playback;
    try {
      store.withSnapshot((snapshot) => simulation.store.load(snapshot));
    } catch (error) {
      if (!cannotTravel(error)) throw error;
      for (const record of this.records.slice(0, this.record + 1)) playback.skip(record, this.tick);
    }
    return simulation;
  }

  /** Past the limit on memory, every second mark goes, and seeks get longer. */
  private mark(): void {
    const { marks, record } = this;
    const { simulation } = this.recorded;
    const snapshot = simulation.store.save();
    marks.push({ moment: simulation.confirmedMoment(), snapshot, size: sizeOf(snapshot), record });
    if (marks.length < 2 || marks.reduce((bytes, { size }) => bytes + size, 0) <= HISTORY_BYTES) return;
    for (const [index, mark] of marks.splice(0).entries()) {
      if (index % 2) simulation.store.release(mark.snapshot);
      else marks.push(mark);
    }
    this.ticksBetweenMarks *= 2;
  }

  private playThrough(): void {
    const { simulation } = this.recorded;
    this.takeUpToTicks();
    for (let last = Number.NEGATIVE_INFINITY; ; this.advance(false)) {
      if (!this.marks.length || (simulation.tick - last >= this.ticksBetweenMarks && !this.outcome)) {
        last = simulation.tick;
        this.mark();
      }
      if (this.outcome) break;
    }
  }

  private advance(withEffects: boolean): void {
    const record = this.records[this.record];
    if (record.type === 'ticks') this.runTick(record, withEffects);
    this.takeUpToTicks();
  }

  private takeUpToTicks(): void {
    for (; !this.outcome; this.record++) {
      const record = this.records[this.record];
      if (record?.type === 'ticks' && record.end > this.tick) return;
      if (record?.type === 'key') this.recorded.takeKey(record);
      if (record && record.type !== 'end') continue;
      this.finish(record ? this.recorded.checkEnd(record) : noWinner('cut-off', this.frame));
      return;
    }
  }
}
