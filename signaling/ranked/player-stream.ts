import { HitconfirmError } from '../../src/base/error.js';
import {
  decodeRecord,
  type EndRecord,
  type KeyRecord,
  type MatchRecord,
  type StartRecord,
  type TicksRecord,
} from '../../src/record/records.js';
import { checksumsBefore } from './agreed-record.js';

/** Of records that wait for the other player's. An honest stream takes a quarter of an hour to send so many. */
const MOST_WAITING: number = 4096;

export type StreamFault = 'malformed-stream' | 'stream-too-large' | 'stream-too-fast' | 'other-terms';

/** Records without a gap. Each segment but a stream's first begins with the key at which the player came back. */
export interface Segment {
  readonly records: (TicksRecord | KeyRecord)[];
  /** The tick after its last. */
  end: number;
  /** Whether it comes from a new page, so that the old one may have taken unsent ticks with it. */
  readonly reloaded: boolean;
}

export interface StreamRules {
  readonly maxBytes: number;
  readonly checksumInterval: number;
  fitsTerms(start: StartRecord): boolean;
}

/** One player's records, checked for shape, order and size. They wait here until they have been compared. */
export class PlayerStream {
  /** How many records have come, whether or not they were of any use. */
  received: number = 0;
  start: StartRecord | undefined;
  /** What the player says that the simulation ended with. Nothing after it is read. */
  end: EndRecord | undefined;
  /** Nothing after a fault is read either, but what came before it still counts. */
  fault: StreamFault | undefined;
  readonly segments: Segment[] = [{ records: [], end: 0, reloaded: false }];
  readonly #rules: StreamRules;
  #bytes: number = 0;
  #waiting: number = 0;
  #needsKey: boolean = false;

  constructor(rules: StreamRules) {
    this.#rules = rules;
  }

  /** The oldest record that waits, unless the player has left and come back before it. */
  get head(): TicksRecord | KeyRecord | undefined {
    return this.segments[0].records[0];
  }

  get lastTick(): number {
    return this.segments[this.segments.length - 1].end;
  }

  /** `mostTicks` is how far a match can have got by now. */
  add(bytes: Uint8Array, mostTicks: number): void {
    this.received++;
    if (this.fault || this.end) return;
    this.#bytes += bytes.length;
    if (this.#bytes > this.#rules.maxBytes || this.#waiting === MOST_WAITING) {
      this.fault = 'stream-too-large';
      return;
    }
    try {
      this.fault = this.#take(decodeRecord(bytes), mostTicks);
    } catch (error) {
      if (!(error instanceof HitconfirmError)) throw error;
      this.fault = 'malformed-stream';
    }
  }

  dropHead(): void {
    this.segments[0].records.shift();
    this.#waiting--;
  }

  dropSegment(): void {
    this.#waiting -= this.segments.shift()?.records.length ?? 0;
  }

  #take(record: MatchRecord, mostTicks: number): StreamFault | undefined {
    if (record.type === 'start') {
      if (!this.#rules.fitsTerms(record)) return 'other-terms';
      this.#needsKey = this.start !== undefined;
      this.start ??= record;
      return undefined;
    }
    const follows = !this.#needsKey && record.tick === this.lastTick;
    if (!this.start || (!follows && record.type !== 'key')) return 'malformed-stream';
    if (record.type === 'end') {
      // Without a digest the page was only closed, and the next may come back.
      if (record.digest !== undefined) this.end = record;
      return undefined;
    }
    const end = record.type === 'ticks' ? record.end : record.tick;
    if (end > mostTicks) return 'stream-too-fast';
    if (record.type === 'ticks' && !this.#hasItsChecksums(record)) return 'malformed-stream';
    if (!follows) this.segments.push({ records: [], end, reloaded: this.#needsKey });
    const segment = this.segments[this.segments.length - 1];
    // A player's state proves nothing, so it is never kept.
    segment.records.push(record.type === 'key' ? { ...record, state: undefined } : record);
    segment.end = end;
    this.#waiting++;
    this.#needsKey = false;
    return undefined;
  }

  #hasItsChecksums({ tick, end, checksums }: TicksRecord): boolean {
    const interval = this.#rules.checksumInterval;
    return checksums.length === checksumsBefore(end, interval) - checksumsBefore(tick, interval);
  }
}
