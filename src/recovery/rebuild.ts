import type { Transfer } from '../protocol/bulk-channel.js';
import { MAX_HISTORY_TICKS } from '../protocol/limits.js';
import { type History, historyOf } from '../record/history.js';
import { Playback } from '../record/playback.js';
import { damaged, decodeRecord, type MatchInfo, type MatchRecord, startRecord } from '../record/records.js';
import { Stride } from '../record/stride.js';
import type { Game } from '../rollback/game.js';
import type { RollbackSettings, Simulation } from '../rollback/simulation.js';

/** Plays a peer's history of the match in a new simulation, a little in each update, with no events and no effects. */
export class Rebuild<Input, State> {
  readonly simulation: Simulation<Input, State>;
  readonly #playback: Playback<Input, State>;
  readonly #history: History<Input, State>;
  readonly #stride: Stride = new Stride();
  readonly #records: readonly Uint8Array[];
  readonly #end: number;
  #taken: number = 0;
  #record: MatchRecord | undefined;

  /** The `records` must lead to the tick `end`. */
  constructor(
    game: Game<Input, State>,
    info: MatchInfo,
    settings: RollbackSettings,
    records: readonly Uint8Array[],
    end: number,
  ) {
    this.#playback = new Playback(game, startRecord(game, info), undefined, settings);
    this.simulation = this.#playback.simulation;
    this.#history = historyOf(game, this.#playback);
    this.#records = records;
    this.#end = end;
  }

  get progress(): Transfer {
    return { received: this.simulation.tick, total: this.#end, unit: 'ticks' };
  }

  /** Returns whether it has arrived. Throws if the records do not lead there. */
  update(now: number): boolean {
    const { simulation } = this;
    for (let work = this.#stride.next(now); work > 0; work--) {
      const record = this.#record;
      if (record?.type === 'ticks' && simulation.tick < record.end) {
        this.#playback.skip(record, simulation.tick + 1);
        continue;
      }
      this.#history.follow();
      if (this.#taken < this.#records.length) this.#take(decodeRecord(this.#records[this.#taken++]));
      else if (simulation.tick === this.#end && !simulation.ending?.outcome) return true;
      else throw damaged('its inputs do not lead to the halt');
    }
    return false;
  }

  #take(record: MatchRecord): void {
    const isInPlace = record.type === 'key' ? !record.state || this.#taken === 1 : record.type === 'ticks';
    if (!isInPlace || record.type === 'start' || ('end' in record ? record.end : record.tick) > this.#end)
      throw damaged('a record is out of order');
    if (this.#end - record.tick > MAX_HISTORY_TICKS) throw damaged(`it has over ${MAX_HISTORY_TICKS} ticks`);
    if (record.type === 'key') this.#playback.takeKey(record);
    this.#record = record;
  }
}
