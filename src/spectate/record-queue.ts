import { agreeUpTo, departuresAfter, departuresIn, NO_DEPARTURES } from '../record/departures.js';
import type { Notice } from '../record/feed.js';
import { damaged, type MatchRecord } from '../record/records.js';
import type { Position } from './source-finder.js';

const MOST_WAITING_BYTES: number = 64 * 2 ** 20;
const MOST_WAITING_RECORDS: number = 20_000;

/** What a spectator has received and not yet played. It keeps only what is new, since a new source repeats a little. */
export class RecordQueue {
  readonly #waiting: { readonly record: MatchRecord | Notice; readonly size: number }[] = [];
  #bytes: number = 0;
  #ticks: number = 0;
  #position: Position | undefined;
  #lastKeyTick: number = -1;

  get position(): Position | undefined {
    return this.#position;
  }

  get next(): MatchRecord | Notice | undefined {
    return this.#waiting[0]?.record;
  }

  /** Whether the newest word is that a player is silent, so that no more ticks are to be expected for now. */
  get isInterrupted(): boolean {
    return 'silent' in (this.#waiting.at(-1)?.record ?? {});
  }

  get ticks(): number {
    return this.#ticks;
  }

  /** Returns whether it was new. `isFirst` is for the first record that a source sends. Throws if it does not follow. */
  add(record: MatchRecord | Notice, size: number, isFirst: boolean): boolean {
    if ('type' in record && !this.#moveOn(record, isFirst)) return false;
    this.#waiting.push({ record, size });
    this.#bytes += size;
    if (this.#bytes <= MOST_WAITING_BYTES && this.#waiting.length <= MOST_WAITING_RECORDS) return true;
    // Hopelessly behind, as after a long freeze: begin again from a snapshot.
    this.clear();
    throw damaged('too much is waiting');
  }

  shift(): void {
    this.#bytes -= this.#waiting.shift()?.size ?? 0;
  }

  noteTickPlayed(): void {
    this.#ticks--;
  }

  clear(): void {
    this.#waiting.length = this.#bytes = this.#ticks = 0;
    this.#position = undefined;
  }

  #moveOn(record: MatchRecord, isFirst: boolean): boolean {
    const position = this.#position;
    if (record.type === 'start') {
      if (record.id === position?.id && isFirst) return false;
      // A source starts the same match again when its side of a split has given way.
      if (record.id === position?.id) this.clear();
      this.#position = { id: record.id, tick: 0, ended: false, departures: NO_DEPARTURES };
      this.#lastKeyTick = -1;
      return true;
    }
    const end = record.type === 'ticks' ? record.end : record.tick;
    const skips = record.type === 'key' && record.state;
    if (!position || (record.tick > position.tick && !skips)) throw damaged('ticks are missing');
    // The source was behind us when we came, and has since taken another way.
    if (
      record.type === 'ticks' &&
      !agreeUpTo(Math.min(end, position.tick), position.departures, departuresIn(record))
    ) {
      this.clear();
      throw damaged('it is of the other side of a split');
    }
    const repeats =
      record.type === 'ticks' ? end === position.tick : record.type === 'key' && end === this.#lastKeyTick;
    if (position.ended || end < position.tick || repeats) return false;
    if (record.type === 'ticks') this.#ticks += end - position.tick;
    if (record.type === 'key') this.#lastKeyTick = end;
    const departures = departuresAfter(position.departures, record, position.tick);
    this.#position = { id: position.id, tick: end, ended: record.type === 'end', departures };
    return true;
  }
}
