import { HitconfirmError } from '../base/error.js';
import { ignore } from '../base/ignore.js';
import type { PackedInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import type { Game, MatchResult } from '../rollback/game.js';
import { type RollbackSettings, Simulation, type SimulationObserver } from '../rollback/simulation.js';
import { digestOf, type PlayedMatch } from './record-writer.js';
import {
  damaged,
  type EndRecord,
  type KeyRecord,
  type MatchRecord,
  momentOf,
  type StartRecord,
  type TicksRecord,
  unpackTicks,
} from './records.js';

/** The game does not do with these inputs what it did when they were recorded. */
export class Divergence extends HitconfirmError {
  /** The first tick whose checksum differs. The cause lies at most one checksum interval before it. */
  override readonly tick: number;

  constructor(tick: number) {
    super('diverged', `The game differs from the record at tick ${tick}. It has changed, or it is not deterministic`);
    this.tick = tick;
  }
}

/** Simulates a match from its records, and checks it against them. It never guesses. */
export class Playback<Input, State> implements PlayedMatch<Input, State> {
  readonly info: StartRecord;
  readonly simulation: Simulation<Input, State>;
  private readonly game: Game<Input, State>;
  private unpacked: { readonly record: TicksRecord; readonly rows: PackedInput[][] } | undefined;

  constructor(
    game: Game<Input, State>,
    info: StartRecord,
    flowConfirmed?: SimulationObserver['flowConfirmed'],
    settings: RollbackSettings = { rollbackWindow: 0 },
  ) {
    this.game = game;
    this.info = info;
    this.simulation = new Simulation(game, info, settings);
    this.simulation.observer = { flowConfirmed };
  }

  takeKey(key: KeyRecord): void {
    const { simulation } = this;
    if (!key.state && key.tick !== simulation.confirmed) throw damaged(`ticks before ${key.tick} are missing`);
    const before = simulation.confirmedFlow;
    simulation.resumeFrom(momentOf(this.game, key, simulation.queues.length), key.state);
    simulation.observer.flowConfirmed?.(key.tick, before, key.flow);
  }

  /** Takes a key, or runs a record's ticks up to the tick `end`, with no effects. */
  skip(record: MatchRecord, end: number = Number.POSITIVE_INFINITY): void {
    const { simulation } = this;
    if (record.type === 'key') this.takeKey(record);
    while (record.type === 'ticks' && simulation.tick < Math.min(record.end, end)) this.step(record);
    simulation.effects.settle(simulation.tick, simulation.tick, ignore);
  }

  /** Runs the next tick, which `record` must hold. */
  step(record: TicksRecord): void {
    const { simulation } = this;
    const { tick, queues } = simulation;
    if (tick < record.tick) throw damaged(`ticks before ${record.tick} are missing`);
    if (simulation.over) throw new Divergence(tick);
    if (this.unpacked?.record !== record)
      this.unpacked = { record, rows: unpackTicks(codecOf(this.game.input), record, queues.length) };
    const { quit, lost, away } = simulation.confirmedFlow;
    for (let player = 0; player < queues.length; player++) {
      // A seek forgets where streams were cut, and must not bring to life what a file holds for the absent.
      const absent = ((quit | lost | away) >> player) & 1;
      queues[player].add(absent ? queues[player].real(-1) : this.unpacked.rows[player][tick - record.tick]);
    }
    for (const [player, at, kind] of record.cuts) if (at === tick) queues[player]?.cutAt(tick, kind);
    simulation.advance();
    if (!simulation.isChecked(tick)) return;
    const { checksumInterval } = this.info;
    const recorded = record.checksums[tick / checksumInterval - Math.ceil(record.tick / checksumInterval)];
    if (recorded !== simulation.checksumOf(tick)) throw new Divergence(tick);
  }

  /** A recorded result counts only if the game reaches it too. One from outside the game has no winner. */
  checkEnd({ tick, digest, result }: EndRecord): MatchResult {
    const { ending, confirmed } = this.simulation;
    if (tick !== confirmed) throw damaged(`ticks before ${tick} are missing`);
    const same = digest === undefined ? !result.winners.length : digest === digestOf(ending, result);
    if (!same) throw new Divergence(tick);
    return digest === undefined ? result : { ...result, ...ending?.outcome };
  }
}
