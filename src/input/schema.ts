import { HitconfirmError, isObject, show } from '../base/error.js';
import type { Fixed } from '../math/fixed.js';
import type { Vec2 } from '../math/vec2.js';
import type { Vec3 } from '../math/vec3.js';
import { Command, InputCodec, sameInput } from './codec.js';
import { compileField, type FieldSpec } from './fields.js';

const MAX_FIELDS: number = 128;
const MAX_INPUT_BYTES: number = 1024;

interface MathValues {
  fixed: Fixed;
  vec2: Vec2;
  vec3: Vec3;
}

type ValueOf<Spec> = Spec extends 'button' | { type: 'button' }
  ? boolean
  : Spec extends { type: 'enum'; values: readonly (infer Value)[] }
    ? Value
    : Spec extends { type: 'string' }
      ? string
      : Spec extends { type: 'bytes' }
        ? Uint8Array
        : Spec extends keyof MathValues
          ? MathValues[Spec]
          : Spec extends { type: infer Type extends keyof MathValues }
            ? MathValues[Type]
            : number;

export interface InputSchema<Input> {
  /** The fields as they were declared. */
  readonly fields: Readonly<Record<string, FieldSpec>>;
  /** The whole, frozen input that the game would see: unset fields filled in and axes rounded. */
  create(values?: Partial<Input>): Input;
  /** Whether the game would see the two as the same. */
  equals(a: Partial<Input>, b: Partial<Input>): boolean;
}

/** One player's input for one tick: `InputData<typeof input>`. */
export type InputData<Schema> = Schema extends InputSchema<infer Input> ? Input : never;

/** A shared symbol, so that the command line can verify a game that was bundled with its own copy of the library. */
const CODEC: unique symbol = /* @__PURE__ */ Symbol.for('hitconfirm.input.1');

/** Declares what a player can do in one tick. */
export function defineInput<const Fields extends Readonly<Record<string, FieldSpec>>>(
  fields: Fields,
): InputSchema<{ readonly [Name in keyof Fields]: ValueOf<Fields[Name]> }> {
  // Sorted, so that the order of declaration does not matter between builds.
  const names = isObject(fields) ? Object.keys(fields).sort() : [];
  if (names.length < 1 || names.length > MAX_FIELDS) {
    const example = "such as { punch: 'button' }";
    throw new HitconfirmError('invalid-schema', `defineInput needs an object of 1 to ${MAX_FIELDS} fields, ${example}`);
  }
  const codec = new InputCodec(names.map((name) => compileField(name, fields[name])));
  if (codec.size > MAX_INPUT_BYTES) {
    const problem = `An input may take ${MAX_INPUT_BYTES} bytes, and this one takes ${codec.size}`;
    throw new HitconfirmError('invalid-schema', `${problem}. Lower a maxLength, or use match.channel for long text`);
  }
  return Object.freeze({
    [CODEC]: codec,
    fields,
    create: (values: object = {}): never => codec.pack(values, Command.none).data as never,
    equals: (a: object, b: object): boolean => sameInput(codec.pack(a, Command.none), codec.pack(b, Command.none)),
  });
}

export function codecOf(schema: unknown): InputCodec {
  const codec = (schema as { [CODEC]?: InputCodec } | undefined)?.[CODEC];
  if (codec) return codec;
  throw new HitconfirmError('invalid-game', `A game's input must come from defineInput, and this is ${show(schema)}`);
}

/** What peers and replays must agree on. */
export function signatureOf(schema: unknown): Record<string, string> {
  return Object.fromEntries(codecOf(schema).fields.map(({ name, signature }) => [name, signature]));
}
