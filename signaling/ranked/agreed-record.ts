import type { InputCodec, PackedInput } from '../../src/input/codec.js';
import { joined } from '../../src/protocol/bulk-channel.js';
import {
  type KeyRecord,
  MOST_TICKS_A_RECORD,
  packTicks,
  type StartRecord,
  type TicksRecord,
  unpackTicks,
} from '../../src/record/records.js';
import { fileHeader, framed } from '../../src/replay/replay-file.js';

/** A record of ticks with its inputs unpacked, a row for each of the two players. */
export interface OpenTicks {
  readonly record: TicksRecord;
  readonly rows: readonly (readonly PackedInput[])[];
}

/** Throws `malformed` if an input is impossible. */
export function openTicks(codec: InputCodec, record: TicksRecord): OpenTicks {
  return { record, rows: unpackTicks(codec, record, 2) };
}

/** How many ticks before this one have a checksum. */
export function checksumsBefore(tick: number, interval: number): number {
  return Math.ceil(tick / interval);
}

export function checksumsIn(record: TicksRecord, from: number, to: number, interval: number): number[] {
  const first = checksumsBefore(record.tick, interval);
  return record.checksums.slice(checksumsBefore(from, interval) - first, checksumsBefore(to, interval) - first);
}

export function cutsIn({ cuts }: TicksRecord, from: number, to: number): TicksRecord['cuts'] {
  return cuts.length ? cuts.filter(([, tick]) => tick >= from && tick < to) : cuts;
}

/** The ticks that both players vouch for, kept as a replay file. */
export class AgreedRecord {
  /** The first tick that is not agreed. */
  tick: number = 0;
  readonly #codec: InputCodec;
  readonly #start: StartRecord;
  #pieces: Uint8Array[];
  #rows: PackedInput[][] = [[], []];
  #cuts: TicksRecord['cuts'][number][] = [];
  #checksums: number[] = [];

  constructor(codec: InputCodec, start: StartRecord) {
    this.#codec = codec;
    this.#start = start;
    this.#pieces = [fileHeader(), framed(start)];
  }

  /** Goes on up to `end` with ticks from this record. */
  addTicks({ record, rows }: OpenTicks, end: number): void {
    const from = this.tick;
    const cuts = cutsIn(record, from, end);
    // A record has room for few cuts.
    if (this.#rows[0].length + end - from > MOST_TICKS_A_RECORD || (cuts.length && this.#cuts.length)) this.#flush();
    for (let i = from - record.tick; i < end - record.tick; i++) {
      this.#rows[0].push(rows[0][i]);
      this.#rows[1].push(rows[1][i]);
    }
    this.#cuts.push(...cuts);
    this.#checksums.push(...checksumsIn(record, from, end, this.#start.checksumInterval));
    this.tick = end;
  }

  addKey(key: KeyRecord): void {
    this.#flush();
    this.#pieces.push(framed(key));
  }

  bytes(): Uint8Array {
    this.#flush();
    return joined(this.#pieces);
  }

  copy(): AgreedRecord {
    const copy = new AgreedRecord(this.#codec, this.#start);
    copy.#pieces = [this.bytes()];
    copy.tick = this.tick;
    return copy;
  }

  #flush(): void {
    const tick = this.tick - this.#rows[0].length;
    if (tick === this.tick) return;
    const inputs = packTicks(this.#codec, this.#rows);
    this.#pieces.push(
      framed({ type: 'ticks', tick, end: this.tick, inputs, cuts: this.#cuts, checksums: this.#checksums }),
    );
    this.#rows = [[], []];
    this.#cuts = [];
    this.#checksums = [];
  }
}
