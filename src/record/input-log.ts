import { ByteLog } from '../bytes/byte-log.js';
import type { InputCodec, PackedInput } from '../input/codec.js';
import { damaged } from './records.js';

/** One player's inputs since the start, as their packed bytes one after another. */
export class InputLog extends ByteLog {
  readonly #codec: InputCodec;
  readonly #one: Uint8Array;

  constructor(codec: InputCodec) {
    super();
    this.#codec = codec;
    this.#one = new Uint8Array(codec.size);
  }

  /** How many ticks it holds. */
  get end(): number {
    return Math.floor(this.length / this.#codec.size);
  }

  real(tick: number): PackedInput {
    const { size, neutral } = this.#codec;
    const input = tick < 0 ? neutral : this.#codec.unpack(this.readInto(this.#one, tick * size));
    if (input) return input;
    throw damaged('an input is impossible');
  }

  add(input: PackedInput): void {
    this.write(this.length, input.bytes);
  }
}
