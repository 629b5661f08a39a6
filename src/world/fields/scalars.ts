import { isWhole, show } from '../../base/error.js';
import { type Fixed, fx, isFixed, MAX_FIXED, toNumber } from '../../math/fixed.js';
import type { Arena } from '../arena.js';
import { unknownName } from '../suggest.js';
import { type Codec, Misfit, misfit } from './codec.js';

type Plain<Value> = Omit<Codec<Value>, 'fromJson' | 'toJson'>;

function sameInJson<Value>(codec: Plain<Value>): Codec<Value> {
  return { ...codec, fromJson: (json: unknown): unknown => json, toJson: codec.read };
}

export const int: Codec<number> = /* @__PURE__ */ sameInJson({
  words: 1,
  wide: false,
  signature: 'int',
  jsonSchema: { type: 'integer', minimum: -(2 ** 31), maximum: 2 ** 31 - 1 },
  read: ({ ints }: Arena, at: number): number => ints[at],
  write({ ints }: Arena, at: number, value: unknown): void {
    if (!isWhole(value, -(2 ** 31), 2 ** 31 - 1)) throw misfit('a whole number that fits 32 bits', value);
    ints[at] = value;
  },
});

export const boolean: Codec<boolean> = /* @__PURE__ */ sameInJson({
  words: 1,
  wide: false,
  signature: 'boolean',
  jsonSchema: { type: 'boolean' },
  read: ({ ints }: Arena, at: number): boolean => ints[at] !== 0,
  write({ ints }: Arena, at: number, value: unknown): void {
    if (typeof value !== 'boolean') throw misfit('true or false', value);
    ints[at] = value ? 1 : 0;
  },
});

// Adding zero turns -0 into 0, which would otherwise hash differently.
export const float: Codec<number> = /* @__PURE__ */ sameInJson({
  words: 2,
  wide: true,
  signature: 'float',
  jsonSchema: { type: 'number' },
  read: ({ floats }: Arena, at: number): number => floats[at >> 1],
  write({ floats }: Arena, at: number, value: unknown): void {
    if (!Number.isFinite(value)) throw misfit('a finite number', value);
    floats[at >> 1] = (value as number) + 0;
  },
});

export const fixed: Codec<Fixed> = {
  words: 2,
  wide: true,
  signature: 'fixed',
  jsonSchema: { type: 'number' },
  read: ({ floats }: Arena, at: number): Fixed => floats[at >> 1] as Fixed,
  write({ floats }: Arena, at: number, value: unknown): void {
    if (!isFixed(value)) throw misfit('a fixed-point value, such as fx(1.5)', value);
    floats[at >> 1] = value + 0;
  },
  fromJson(json: unknown): Fixed {
    const largest = Math.floor(toNumber(MAX_FIXED));
    if (typeof json === 'number' && Math.abs(json) <= largest) return fx(json);
    throw misfit(`a number from -${largest} to ${largest}`, json);
  },
  /** The shortest decimal that reads back as the same value. */
  toJson({ floats }: Arena, at: number): number {
    const raw = floats[at >> 1];
    const exact = toNumber(raw as Fixed);
    const rounded = [0, 1, 2, 3, 4, 5].map((digits) => Number(exact.toFixed(digits)));
    return (
      rounded.find(
        (decimal) => Math.abs(decimal - exact) < 2 ** -16 && Math.abs(decimal) < 2 ** 30 && fx(decimal) === raw,
      ) ?? exact
    );
  },
};

export function choice<Value extends string>(values: readonly Value[]): Codec<Value> {
  return sameInJson({
    words: 1,
    wide: false,
    signature: JSON.stringify(values),
    jsonSchema: { enum: values },
    read: ({ ints }: Arena, at: number): Value => values[ints[at]] ?? values[0],
    write({ ints }: Arena, at: number, value: unknown): void {
      const index = values.indexOf(value as Value);
      if (index >= 0) ints[at] = index;
      else if (typeof value === 'string') throw new Misfit(`is wrong: ${unknownName('choice', value, values)}`);
      else throw misfit(`one of ${values.map(show).join(', ')}`, value);
    },
  });
}

/** The length, then one code point a word. */
export function text(maxLength: number): Codec<string> {
  return sameInJson({
    words: 1 + maxLength,
    wide: false,
    signature: `string ${maxLength}`,
    jsonSchema: { type: 'string', maxLength },
    read({ ints }: Arena, at: number): string {
      let value = '';
      const length = Math.min(ints[at], maxLength);
      for (let i = 1; i <= length; i++) value += String.fromCodePoint(Math.min(ints[at + i] >>> 0, 0x10ffff));
      return value;
    },
    write({ ints }: Arena, at: number, value: unknown): void {
      const characters = typeof value === 'string' && value.length <= 2 * maxLength ? [...value] : undefined;
      if (!characters || characters.length > maxLength)
        throw misfit(`a string of at most ${maxLength} characters`, value);
      ints[at] = characters.length;
      for (let i = 0; i < maxLength; i++) ints[at + 1 + i] = characters[i]?.codePointAt(0) ?? 0;
    },
  });
}

/** An entity's id. Ids are never used twice, so one whose entity is gone finds nothing. */
export function reference<Target>(type: (() => new () => object) | undefined): Codec<Target | null> {
  return {
    words: 1,
    wide: false,
    signature: 'ref',
    jsonSchema: { type: 'null' },
    read: ({ ints, directory }: Arena, at: number): Target | null =>
      ints[at] ? (directory.resolve(ints[at], type?.()) as Target | null) : null,
    write({ ints, directory }: Arena, at: number, value: unknown): void {
      const fits = typeof value === 'object' && value !== null && (!type || value instanceof type());
      const id = value == null ? 0 : fits ? directory.idOf(value) : undefined;
      if (id === undefined) throw misfit(`null or ${type ? `a ${type().name}` : 'an entity'} of this world`, value);
      if (type && (directory.resolve(id, type()) ?? value) !== value)
        throw new Misfit(`holds an entity, and would read back as its other ${type().name}. Refer to the subclass`);
      ints[at] = id;
    },
    fromJson: (json: unknown): unknown => json,
    toJson: ({ ints }: Arena, at: number): string | null => (ints[at] ? `#${ints[at]}` : null),
  };
}
