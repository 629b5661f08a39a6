import { HitconfirmError, isWhole, show } from '../base/error.js';
import { type BitReader, type BitWriter, bitsFor } from '../bytes/bits.js';
import { hashText } from '../bytes/hash.js';
import type { Fixed } from '../math/fixed.js';
import type { Vec2 } from '../math/vec2.js';
import type { Vec3 } from '../math/vec3.js';

/**
 * How a field is guessed until its real value arrives: the last real value again (`'repeat'`, the default), unset
 * (`'reset'`), or your own function of the last real value and its age in ticks, from 1.
 */
export type Prediction<Value> = 'repeat' | 'reset' | ((last: Value, age: number) => Value);

/** A Fixed, or a vector of them, each from `min` to `max` (default -1 to 1). The range must include 0. */
type FixedSpec<Type, Value> = {
  readonly type: Type;
  readonly min?: Fixed;
  readonly max?: Fixed;
  /** Values are rounded to a multiple of this, which saves bits. By default they are sent exactly. */
  readonly step?: Fixed;
  readonly predict?: Prediction<Value> | 'decay';
};

export type FieldSpec =
  | 'button'
  | 'axis'
  | 'fixed'
  | 'vec2'
  | 'vec3'
  | FixedSpec<'fixed', Fixed>
  | FixedSpec<'vec2', Vec2>
  | FixedSpec<'vec3', Vec3>
  | { readonly type: 'button'; readonly predict?: Prediction<boolean> }
  /** A whole number. The range must include 0, which is what an unset field reads as. */
  | {
      readonly type: 'int';
      readonly min: number;
      readonly max: number;
      readonly predict?: Prediction<number> | 'decay';
    }
  /** From -1 to 1, rounded to `steps` (default 127) positions on each side of 0. */
  | { readonly type: 'axis'; readonly steps?: number; readonly predict?: Prediction<number> | 'decay' }
  /** Unset, it reads as the first value. */
  | { readonly type: 'enum'; readonly values: readonly string[]; readonly predict?: Prediction<string> }
  /** `maxLength` counts Unicode code points. */
  | { readonly type: 'string'; readonly maxLength: number; readonly predict?: Prediction<string> }
  | { readonly type: 'bytes'; readonly maxLength: number; readonly predict?: Prediction<Uint8Array> };

/** One field's place in a packed input. All zero bits always mean unset. */
export interface FieldCodec {
  readonly bits: number;
  /** Compared in the handshake. */
  readonly signature: string;
  /** The values it takes, for error messages. */
  readonly expects: string;
  /** False if the value does not fit. */
  write(writer: BitWriter, value: unknown): boolean;
  read(reader: BitReader): unknown;
}

export interface Field extends FieldCodec {
  readonly name: string;
  /** Absent for fields that repeat. */
  readonly predict: ((last: unknown, age: number) => unknown) | undefined;
  readonly oneShot: boolean;
  /** Whether it changes in steps that a hand makes one at a time. Only such a field is hinted. */
  readonly digital: boolean;
}

type Spec = Readonly<Record<string, unknown>>;
type Complain = (problem: string) => never;

const CODE_POINT_BITS: number = 21;
const DECAY_PER_TICK: number = 0.8;
const DECAYING_TYPES: readonly unknown[] = ['axis', 'int', 'fixed', 'vec2', 'vec3'];
const DIGITAL_TYPES: readonly unknown[] = ['button', 'int', 'enum'];
const FIXED_OPTIONS: readonly string[] = ['min', 'max', 'step'];
const OPTIONS: Readonly<Record<string, readonly string[]>> = {
  int: ['min', 'max'],
  axis: ['steps'],
  fixed: FIXED_OPTIONS,
  vec2: FIXED_OPTIONS,
  vec3: FIXED_OPTIONS,
  enum: ['values'],
  string: ['maxLength'],
  bytes: ['maxLength'],
};
/** Stated here, so that games without fixed point carry none of its code. */
const FIXED_ONE: number = 65536;
const FIXED_LIMIT: number = 140737488355327;

const button: FieldCodec = {
  bits: 1,
  signature: 'button',
  expects: 'true or false',
  write(writer: BitWriter, value: unknown): boolean {
    writer.write(value ? 1 : 0, 1);
    return typeof value === 'boolean' || value === 0 || value === 1;
  },
  read: (reader: BitReader): boolean => reader.flag(),
};

function int(min: number, max: number): FieldCodec {
  const size = max - min + 1;
  const bits = bitsFor(size - 1);
  return {
    bits,
    signature: `int ${min}..${max}`,
    expects: `a whole number from ${min} to ${max}`,
    write(writer: BitWriter, value: unknown): boolean {
      if (!isWhole(value, min, max)) return false;
      writer.write(value < 0 ? value + size : value, bits);
      return true;
    },
    read(reader: BitReader): number {
      const stored = reader.read(bits);
      // Bits that `write` never makes must still read as a value that fits, for `unpack` to refuse them quietly.
      return stored > max ? Math.min(stored - size, 0) : stored;
    },
  };
}

function axis(steps: number): FieldCodec {
  const position = int(-steps, steps);
  return {
    bits: position.bits,
    signature: `axis of ${steps} steps`,
    expects: 'a number from -1 to 1',
    // Rounds away from zero, so that a mirrored stick gives a mirrored value.
    write: (writer: BitWriter, value: unknown): boolean =>
      typeof value === 'number' &&
      Math.abs(value) <= 1 &&
      position.write(writer, Math.sign(value) * Math.round(Math.abs(value) * steps)),
    read: (reader: BitReader): number => (position.read(reader) as number) / steps,
  };
}

function fixed(min: number, max: number, step: number, complain: Complain): FieldCodec {
  const lowest = Math.trunc(min / step);
  const highest = Math.trunc(max / step);
  if (!isWhole(highest - lowest, 1, 2 ** 32 - 1)) complain('from min to max must be 1 to 2^32 - 1 times its step');
  const position = int(lowest, highest);
  return {
    bits: position.bits,
    signature: `fixed ${min}..${max} by ${step}`,
    expects: `a Fixed from fx(${min / FIXED_ONE}) to fx(${max / FIXED_ONE})`,
    write(writer: BitWriter, value: unknown): boolean {
      if (!isWhole(value, min, max)) return false;
      const rounded = Math.sign(value) * Math.round(Math.abs(value) / step);
      return position.write(writer, Math.min(Math.max(rounded, lowest), highest));
    },
    read: (reader: BitReader): number => (position.read(reader) as number) * step,
  };
}

function vector(axes: readonly string[], part: FieldCodec): FieldCodec {
  const build = (read: () => unknown): Spec => Object.freeze(Object.fromEntries(axes.map((name) => [name, read()])));
  // Every zero vector is this one object, so that `frame.pressed` knows an unset field by identity.
  const zero = build(() => 0);
  return {
    bits: axes.length * part.bits,
    signature: `${axes.length} of ${part.signature}`,
    expects: `{ ${axes.join(', ')} }, each ${part.expects}`,
    write: (writer: BitWriter, value: unknown): boolean =>
      axes.every((name) => part.write(writer, (value as Spec | null)?.[name])),
    read(reader: BitReader): Spec {
      const value = build(() => part.read(reader));
      return axes.some((name) => value[name] !== 0) ? value : zero;
    },
  };
}

function choice(values: readonly string[]): FieldCodec {
  const index = int(0, values.length - 1);
  return {
    bits: index.bits,
    signature: `enum of ${values.length} values (hash ${hashText(JSON.stringify(values)) >>> 0})`,
    expects: `one of ${values.map(show).join(', ')}`,
    write: (writer: BitWriter, value: unknown): boolean => index.write(writer, values.indexOf(value as string)),
    read: (reader: BitReader): string => values[index.read(reader) as number] ?? values[0],
  };
}

function sequence(isText: boolean, maxLength: number): FieldCodec {
  const lengthBits = bitsFor(maxLength);
  const itemBits = isText ? CODE_POINT_BITS : 8;
  const itemsOf = (value: unknown): ArrayLike<number> | undefined => {
    if (!isText) return value instanceof Uint8Array ? value : undefined;
    if (typeof value !== 'string' || value.length > 2 * maxLength) return undefined;
    return Array.from(value, (character) => character.codePointAt(0) as number);
  };
  return {
    bits: lengthBits + maxLength * itemBits,
    signature: `${isText ? 'string' : 'bytes'} up to ${maxLength}`,
    expects: isText ? `a string of at most ${maxLength} characters` : `a Uint8Array of at most ${maxLength} bytes`,
    write(writer: BitWriter, value: unknown): boolean {
      const items = itemsOf(value);
      if (!items || items.length > maxLength) return false;
      writer.write(items.length, lengthBits);
      for (let i = 0; i < maxLength; i++) writer.write(i < items.length ? items[i] : 0, itemBits);
      return true;
    },
    read(reader: BitReader): string | Uint8Array {
      const length = reader.read(lengthBits);
      const items = Array.from({ length: maxLength }, () => Math.min(reader.read(itemBits), 0x10ffff)).slice(0, length);
      return isText ? String.fromCodePoint(...items) : Uint8Array.from(items);
    },
  };
}

function codecOf(spec: Spec, complain: Complain): FieldCodec {
  const whole = (key: string, min: number, max: number, value: unknown = spec[key]): number =>
    isWhole(value, min, max)
      ? value
      : complain(`${key} must be a whole number from ${min} to ${max}, not ${show(value)}`);
  switch (spec.type) {
    case 'button':
      return button;
    case 'int':
      return int(whole('min', -(2 ** 31), 0), whole('max', 0, 2 ** 32 - 1 + (spec.min as number)));
    case 'axis':
      return axis(whole('steps', 1, 32767, spec.steps ?? 127));
    case 'fixed':
    case 'vec2':
    case 'vec3': {
      const { min = -FIXED_ONE, max = FIXED_ONE, step = 1 } = spec;
      if (!isWhole(min, -FIXED_LIMIT, 0) || !isWhole(max, 0, FIXED_LIMIT) || !isWhole(step, 1, FIXED_LIMIT)) {
        complain('min, max and step must come from fx(), with min <= 0 <= max and step > 0');
      }
      const part = fixed(min, max, step, complain);
      return spec.type === 'fixed' ? part : vector(spec.type === 'vec2' ? ['x', 'y'] : ['x', 'y', 'z'], part);
    }
    case 'enum': {
      const values: unknown[] = Array.isArray(spec.values) ? spec.values : [];
      const distinct = [...new Set(values)].filter((value) => typeof value === 'string');
      if (!values.length || distinct.length < values.length) complain('values must be a list of different strings');
      return choice(distinct);
    }
    case 'string':
    case 'bytes':
      return sequence(spec.type === 'string', whole('maxLength', 1, 1024));
    default:
      return complain(
        `its type must be button, ${DECAYING_TYPES.join(', ')}, enum, string or bytes, not ${show(spec.type)}`,
      );
  }
}

function predictorOf({ type, predict = 'repeat' }: Spec, complain: Complain): Field['predict'] {
  if (typeof predict === 'function') return predict as Field['predict'];
  if (predict === 'repeat') return undefined;
  if (predict === 'reset') return (): undefined => undefined;
  if (predict !== 'decay' || !DECAYING_TYPES.includes(type)) {
    complain(
      `predict must be 'repeat', 'reset', a function or (for numbers and vectors) 'decay', not ${show(predict)}`,
    );
  }
  const decay = (last: unknown, age: number): unknown => {
    if (typeof last !== 'number') {
      return Object.fromEntries(Object.entries(last as Spec).map(([name, part]) => [name, decay(part, age)]));
    }
    const decayed = last * DECAY_PER_TICK ** age;
    return type === 'axis' ? decayed : Math.trunc(decayed);
  };
  return decay;
}

export function compileField(name: string, declared: FieldSpec): Field {
  const complain: Complain = (problem) => {
    throw new HitconfirmError('invalid-schema', `Input field ${show(name)}: ${problem}`);
  };
  if (name in Object.prototype) complain('every object has that name already, so choose another');
  const spec: Spec = typeof declared === 'object' && declared ? declared : { type: declared };
  const predict = predictorOf(spec, complain);
  const codec = codecOf(spec, complain);
  const known = ['type', 'predict', ...(OPTIONS[spec.type as string] ?? [])];
  for (const key in spec) if (!known.includes(key)) complain(`it takes ${known.join(', ')}, not ${show(key)}`);
  // An int that decays stands for a stick.
  const digital = DIGITAL_TYPES.includes(spec.type) && spec.predict !== 'decay';
  return { name, predict, oneShot: spec.predict === 'reset', digital, ...codec };
}
