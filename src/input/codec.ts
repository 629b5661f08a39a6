import { HitconfirmError, isObject, show } from '../base/error.js';
import { BitReader, BitWriter, sameBytes } from '../bytes/bits.js';
import { hashEachByte } from '../bytes/hash.js';
import type { Field } from './fields.js';

/** Commands ride on a tick of a player's input, so that they take effect on the same tick everywhere. */
export const Command = { none: 0, pause: 1, resume: 2, forfeit: 3, end: 4, ready: 5, halt: 6 } as const;
const COMMAND_BITS: number = 3;
const CACHE_SLOTS: number = 1024;

type Values = Readonly<Record<string, unknown>>;

/** One player's input for one tick. It never changes, so that queues and packets can share it. */
export interface PackedInput {
  readonly bytes: Uint8Array;
  readonly command: number;
  readonly data: Values;
}

export function sameInput(a: PackedInput, b: PackedInput): boolean {
  return a === b || sameBytes(a.bytes, b.bytes, a.bytes.length);
}

/** Turns inputs into bits and back. Recent inputs are cached, so that steady play allocates nothing here. */
export class InputCodec {
  readonly fields: readonly Field[];
  readonly bits: number;
  readonly size: number;
  readonly neutral: PackedInput;
  /** A mask of the bits of the digital fields. */
  readonly hintable: Uint8Array;
  private readonly names: ReadonlySet<string>;
  private readonly repeatsAll: boolean;
  private readonly writer: BitWriter;
  private readonly cache: (PackedInput | undefined)[] = new Array(CACHE_SLOTS).fill(undefined);
  private readonly guess: Record<string, unknown> = {};

  constructor(fields: readonly Field[]) {
    this.fields = fields;
    this.names = new Set(fields.map((field) => field.name));
    this.repeatsAll = fields.every((field) => !field.predict);
    this.bits = fields.reduce((sum, field) => sum + field.bits, COMMAND_BITS);
    this.size = (this.bits + 7) >> 3;
    this.writer = new BitWriter(this.size);
    this.writer.write(0, COMMAND_BITS);
    for (const { bits, digital } of fields) for (let bit = 0; bit < bits; bit++) this.writer.flag(digital);
    this.hintable = this.writer.bytes.slice();
    this.neutral = this.pack({}, Command.none);
  }

  /** Throws an error that names the field if a value does not fit. */
  pack(values: unknown, command: number): PackedInput {
    if (!isObject(values)) throw misfit(`An input must be an object of fields, not ${show(values)}`);
    if (values instanceof Promise) throw misfit('An input source must return its input at once, and cannot be async');
    for (const name in values as Values) {
      if (this.names.has(name)) continue;
      throw misfit(`The input has no field ${show(name)}. Its fields are: ${[...this.names].join(', ')}`);
    }
    const bytes = this.write(values as Values, command);
    const slot = this.slotOf(bytes);
    return this.cached(slot, bytes) ?? this.remember(slot, this.build(bytes.slice()));
  }

  /** Reads bytes from a peer. Undefined unless `pack` could have made them. */
  unpack(bytes: Uint8Array): PackedInput | undefined {
    const slot = this.slotOf(bytes);
    const cached = this.cached(slot, bytes);
    if (cached) return cached;
    const input = this.build(bytes.slice());
    const valid = input.command <= Command.halt && sameBytes(this.write(input.data, input.command), bytes, this.size);
    return valid ? this.remember(slot, input) : undefined;
  }

  /** `last` with the digital fields of `next`, and no command. Undefined if that is no news, or no input. */
  hint(last: PackedInput, next: Uint8Array): PackedInput | undefined {
    const { hintable } = this;
    if (hintable.every((mask, i) => !((last.bytes[i] ^ next[i]) & mask))) return undefined;
    const bytes = last.bytes.map((byte, i) => (byte & ~hintable[i]) | (next[i] & hintable[i]));
    bytes[0] &= -1 << COMMAND_BITS;
    const hint = this.unpack(bytes);
    // That a field which resets will be unset is the guess already.
    const isNews = ({ name, digital, oneShot }: Field): boolean =>
      digital && hint?.data[name] !== last.data[name] && !(oneShot && hint?.data[name] === this.neutral.data[name]);
    return this.fields.some(isNews) ? hint : undefined;
  }

  /** Whether `real` has each change that `hint` made to `last`. A hand may let go on its way to another value. */
  bearsOut(last: PackedInput, hint: PackedInput, real: PackedInput): boolean {
    return this.fields.every(({ name, digital }) => {
      const [before, hinted, after] = [last.data[name], hint.data[name], real.data[name]];
      if (!digital || hinted === before || hinted === after) return true;
      return hinted === this.neutral.data[name] && after !== before;
    });
  }

  /**
   * The guess for `age` ticks after the last real input. A field that the hint changes is guessed as if the hint were
   * the real input of the first of those ticks. Commands are never guessed.
   */
  predict(last: PackedInput, age: number, hint?: PackedInput): PackedInput {
    if (this.repeatsAll && (hint || last.command === Command.none)) return hint ?? last;
    for (const { name, predict, digital } of this.fields) {
      const isHinted = hint && digital && hint.data[name] !== last.data[name];
      const value = isHinted ? hint.data[name] : last.data[name];
      const ticksSince = isHinted ? age - 1 : age;
      this.guess[name] = predict && ticksSince ? predict(value, ticksSince) : value;
    }
    return this.pack(this.guess, Command.none);
  }

  /** What fills the gap when a player's delay grows: held buttons stay held, and one-shots do not fire again. */
  sustain(last: PackedInput): PackedInput {
    for (const { name, oneShot } of this.fields) this.guess[name] = oneShot ? undefined : last.data[name];
    return this.pack(this.guess, Command.none);
  }

  private write(values: Values, command: number): Uint8Array {
    const writer = this.writer.reset();
    writer.write(command, COMMAND_BITS);
    for (const field of this.fields) {
      const value = values[field.name];
      if (value === undefined) writer.write(0, field.bits);
      else if (!field.write(writer, value)) {
        throw misfit(`Input field ${show(field.name)} must be ${field.expects}, not ${show(value)}`);
      }
    }
    return writer.bytes;
  }

  private build(bytes: Uint8Array): PackedInput {
    const reader = new BitReader().open(bytes);
    const command = reader.read(COMMAND_BITS);
    const data: Record<string, unknown> = Object.fromEntries(
      this.fields.map((field) => [field.name, field.read(reader)]),
    );
    for (const [name, value] of Object.entries(data)) {
      // A typed array cannot be frozen, so each read gets its own copy.
      if (value instanceof Uint8Array) Object.defineProperty(data, name, { get: () => value.slice() });
    }
    return { bytes, command, data: Object.freeze(data) };
  }

  private slotOf(bytes: Uint8Array): number {
    return (hashEachByte(bytes, this.size) >>> 16) % CACHE_SLOTS;
  }

  private cached(slot: number, bytes: Uint8Array): PackedInput | undefined {
    const input = this.cache[slot];
    return input && sameBytes(input.bytes, bytes, this.size) ? input : undefined;
  }

  private remember(slot: number, input: PackedInput): PackedInput {
    this.cache[slot] = input;
    return input;
  }
}

function misfit(problem: string): HitconfirmError {
  return new HitconfirmError('invalid-input', problem);
}
