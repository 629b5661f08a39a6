import { isObject } from '../../base/error.js';
import { type Fixed, isFixed } from '../../math/fixed.js';
import type { Vec2 } from '../../math/vec2.js';
import { type Arena, even } from '../arena.js';
import { unknownName } from '../suggest.js';
import { type Codec, inside, Misfit, misfit } from './codec.js';
import { fixed } from './scalars.js';

type Entries = Record<string, unknown>;

export interface PlacedField {
  readonly name: string;
  readonly codec: Codec;
  readonly offset: number;
}

/** Places members from word `start` on, the wide ones first so that at most one word is padding. */
export function arrange(
  codecs: Iterable<readonly [string, Codec]>,
  start: number,
): { members: PlacedField[]; end: number } {
  let end = start;
  const members = [...codecs]
    .sort(([a, first], [b, second]) => +second.wide - +first.wide || (a < b ? -1 : 1))
    .map(([name, codec]) => {
      const offset = codec.wide ? even(end) : end;
      end = offset + codec.words;
      return { name, codec, offset };
    });
  return { members, end };
}

/** A value with named parts, which is read and written whole. */
export function record<Value>(codecs: Readonly<Record<string, Codec>>): Codec<Value> {
  const { members, end } = arrange(Object.entries(codecs), 0);
  const names = Object.keys(codecs);
  const inOrder = names.map((name) => members.find((member) => member.name === name) as PlacedField);
  const wide = members.some(({ codec }) => codec.wide);
  const gather = (part: (member: PlacedField) => unknown): Entries => {
    const value: Entries = {};
    for (const member of inOrder) value[member.name] = part(member);
    return value;
  };
  const entriesOf = (value: unknown): Entries => {
    if (!isObject(value)) throw misfit(`{ ${names.join(', ')} }`, value);
    for (const key in value as Entries)
      if (!names.includes(key)) throw new Misfit(`is wrong: ${unknownName('part', key, names)}`);
    return value as Entries;
  };
  return {
    words: wide ? even(end) : end,
    wide,
    signature: `{${members.map(({ name, codec }) => `${name}:${codec.signature}`)}}`,
    jsonSchema: {
      type: 'object',
      properties: gather(({ codec }) => codec.jsonSchema),
      required: names,
      additionalProperties: false,
    },
    read(arena: Arena, at: number): Value {
      const value = gather(({ codec, offset }) => codec.read(arena, at + offset));
      return (arena.freezes ? Object.freeze(value) : value) as Value;
    },
    write(arena: Arena, at: number, value: unknown): void {
      const entries = entriesOf(value);
      for (const { name, codec, offset } of members)
        inside(`.${name}`, () => codec.write(arena, at + offset, entries[name]));
    },
    fromJson(json: unknown): Entries {
      const entries = entriesOf(json);
      return gather(({ name, codec }) => inside(`.${name}`, () => codec.fromJson(entries[name])));
    },
    toJson: (arena: Arena, at: number): Entries => gather(({ codec, offset }) => codec.toJson(arena, at + offset)),
  };
}

/** Positions are read and written on every tick, so this has a path of its own. */
export const vector2: Codec<Vec2> = /* @__PURE__ */ quickVector();

function quickVector(): Codec<Vec2> {
  const general = record<Vec2>({ x: fixed, y: fixed });
  return {
    ...general,
    read({ floats, freezes }: Arena, at: number): Vec2 {
      const value = { x: floats[at >> 1] as Fixed, y: floats[(at >> 1) + 1] as Fixed };
      return freezes ? Object.freeze(value) : value;
    },
    write(arena: Arena, at: number, value: unknown): void {
      const { x, y, z } = (value ?? {}) as Entries;
      if (isFixed(x) && isFixed(y) && z === undefined) {
        arena.floats[at >> 1] = x + 0;
        arena.floats[(at >> 1) + 1] = y + 0;
      } else general.write(arena, at, value);
    },
  };
}
