import { type BitReader, type BitWriter, bitsFor, sameBytes } from '../bytes/bits.js';
import { type InputCodec, type PackedInput, sameInput } from '../input/codec.js';

/** One player's inputs without gaps. Only the last few hundred can be read. */
export interface InputStream {
  readonly end: number;
  real(tick: number): PackedInput;
  add(input: PackedInput): void;
}

export type SectionStatus = 'ok' | 'invalid' | 'rewritten';

/** How far back a section may begin. */
const LONGEST_SECTION: number = 320;

/**
 * Codes a stretch of one player's stream as runs of unchanged ticks and the changes between them. The first change is
 * against the tick before the stretch, which the receiver has.
 */
export class SectionCodec {
  readonly #codec: InputCodec;
  readonly #positionBits: number;
  readonly #work: Uint8Array;

  constructor(codec: InputCodec) {
    this.#codec = codec;
    this.#positionBits = bitsFor(codec.bits - 1);
    this.#work = new Uint8Array(codec.size);
  }

  /** Stops early once the writer holds `maxBits`, but never before the first change, so there is always progress. */
  write(writer: BitWriter, stream: Omit<InputStream, 'add'>, from: number, maxBits: number): void {
    const { end } = stream;
    const start = Math.min(end, Math.max(from, end - LONGEST_SECTION));
    writer.count(end - start, 3);
    let last = stream.real(start - 1);
    let runStart = start;
    for (let tick = start; tick < end; tick++) {
      const input = stream.real(tick);
      if (sameInput(input, last)) continue;
      writer.count(tick - runStart, 2);
      if (runStart > start && writer.length > maxBits) {
        writer.write(0, 2);
        return;
      }
      this.#writeChange(writer, last.bytes, input.bytes);
      last = input;
      runStart = tick + 1;
    }
    if (runStart < end) writer.count(end - runStart, 2);
  }

  /**
   * Reads a section of a stream that its sender holds up to `end`, and appends to `fresh` what `stream` lacks. It
   * changes no stream. Without one, the section is only skipped.
   */
  read(reader: BitReader, end: number, stream: Omit<InputStream, 'add'> | undefined, fresh: InputList): SectionStatus {
    const length = reader.count(3);
    let tick = end - length;
    if (tick < 0 || length > LONGEST_SECTION) return 'invalid';
    const known = stream && tick <= stream.end && tick > stream.end - LONGEST_SECTION ? stream : undefined;
    let input = known?.real(tick - 1);
    let rewritten = false;
    if (input) for (let i = 0; i < this.#work.length; i++) this.#work[i] = input.bytes[i];
    for (let isRun = true; tick < end; isRun = !isRun) {
      const stop = tick + (isRun ? reader.count(2) : 1);
      if (!isRun && !this.#readChange(reader)) break;
      if (stop > end || reader.failed) return 'invalid';
      if (known && !isRun) {
        const held = tick < known.end ? known.real(tick) : undefined;
        input = held && sameBytes(held.bytes, this.#work, this.#work.length) ? held : this.#codec.unpack(this.#work);
      }
      for (; known && tick < stop; tick++) {
        if (!input) return 'invalid';
        if (tick >= known.end) fresh.items[fresh.length++] = input;
        else rewritten ||= !sameInput(input, known.real(tick));
      }
      tick = stop;
    }
    return rewritten ? 'rewritten' : 'ok';
  }

  /** The positions of the bits that flipped, or the whole input if that is shorter. */
  #writeChange(writer: BitWriter, before: Uint8Array, after: Uint8Array): void {
    let flips = 0;
    for (let i = 0; i < after.length; i++) for (let bits = before[i] ^ after[i]; bits; bits &= bits - 1) flips++;
    if (writer.flag(flips * (this.#positionBits + 1) <= this.#codec.bits)) {
      for (let i = 0; i < after.length; i++) {
        for (let bits = before[i] ^ after[i]; bits; bits &= bits - 1) {
          writer.write(8 * i + bitsFor(bits & -bits) - 1, this.#positionBits);
          writer.flag(--flips > 0);
        }
      }
      return;
    }
    writer.flag(true);
    for (let i = 0; i < after.length; i++) writer.write(after[i], Math.min(8, this.#codec.bits - 8 * i));
  }

  /** False at the mark of a section that stops early. */
  #readChange(reader: BitReader): boolean {
    const work = this.#work;
    const codec = this.#codec;
    if (reader.flag()) {
      do {
        const position = reader.read(this.#positionBits);
        if (position >= codec.bits) reader.failed = true;
        else work[position >> 3] ^= 1 << (position & 7);
      } while (reader.flag());
      return true;
    }
    if (!reader.flag()) return false;
    for (let i = 0; i < work.length; i++) work[i] = reader.read(Math.min(8, codec.bits - 8 * i));
    return true;
  }
}

/** A list that keeps its memory when emptied. */
export class InputList {
  readonly items: PackedInput[] = [];
  length: number = 0;

  moveTo(stream: InputStream): void {
    for (let i = 0; i < this.length; i++) stream.add(this.items[i]);
    this.length = 0;
  }
}
