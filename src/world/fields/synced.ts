import { isWhole, show, wholeOption } from '../../base/error.js';
import { type Fixed, fx } from '../../math/fixed.js';
import type { Quat } from '../../math/quat.js';
import type { Vec2 } from '../../math/vec2.js';
import type { Vec3 } from '../../math/vec3.js';
import type { Entity } from '../entity.js';
import { invalid } from '../invalid.js';
import type { Codec } from './codec.js';
import { list, map, type SyncedList, type SyncedMap } from './collections.js';
import { record, vector2 } from './records.js';
import { boolean, choice, fixed, float, int, reference, text } from './scalars.js';

/** What a field may be given: for a list or a map, any iterable. */
export type Given<Value> =
  Value extends SyncedList<infer Item>
    ? Iterable<Item>
    : Value extends SyncedMap<infer Key, infer Item>
      ? Iterable<readonly [Key, Item]>
      : Value;

/** The type of a tracked field: a decorator for an `accessor`, or an entry of a class's `static fields`. */
export interface FieldType<Value> {
  <This, Declared extends Value>(
    target: ClassAccessorDecoratorTarget<This, Declared>,
    context: ClassAccessorDecoratorContext<This, Declared>,
  ): ClassAccessorDecoratorResult<This, Declared>;
  /** The same type with a default, for `static fields`. */
  initially(value: Given<Value>): FieldType<Value>;
  /** Only carries the type. */
  readonly value?: Value;
}

export interface Declaration {
  readonly codec: Codec;
  readonly initial: unknown;
}

const MOST_ITEMS: number = 65_536;
const declarations: WeakMap<object, Declaration> = new WeakMap();
/** Set only while a class is being examined. Decorator metadata would serve, but compilers disagree about it. */
let examined: Map<string, Declaration> | undefined;

export function declarationOf(type: unknown, where: string): Declaration {
  const declaration = declarations.get(type as object);
  if (declaration) return declaration;
  throw invalid(`${where} must be a type such as synced.int or synced.string(8), not ${show(type)}`);
}

/** Makes an instance, and collects the fields that its decorators declare. */
export function examine<Instance>(make: () => Instance, into: Map<string, Declaration>): Instance {
  examined = into;
  try {
    return make();
  } finally {
    examined = undefined;
  }
}

function fieldType<Value>(codec: Codec, initial?: unknown): FieldType<Value> {
  const decorator = (_: unknown, context: ClassAccessorDecoratorContext): object => {
    if (context?.kind !== 'accessor' || context.private || context.static || typeof context.name !== 'string') {
      const example = 'such as `@synced.int accessor health = 100`, with experimentalDecorators off';
      throw invalid(`A synced decorator goes on a public accessor, ${example}`);
    }
    const { name } = context;
    return {
      init(value: unknown): unknown {
        examined?.set(name, { codec, initial });
        return value;
      },
    };
  };
  declarations.set(decorator, { codec, initial });
  return Object.assign(decorator, {
    initially: (value: unknown): unknown => fieldType(codec, value),
  }) as FieldType<Value>;
}

function part(type: unknown, where: string): Codec {
  const { codec } = declarationOf(type, where);
  if (codec.view) throw invalid(`${where} cannot be a list or a map. Use an entity for each instead`);
  return codec;
}

/** The types of tracked fields. */
export const synced = {
  /** A whole number of 32 bits. */
  int: fieldType<number>(int),
  fixed: fieldType<Fixed>(fixed),
  /** Any finite number. Only `+ - * /` and `Math.sqrt` give the same bits in every engine. */
  float: fieldType<number>(float),
  boolean: fieldType<boolean>(boolean),
  vec2: fieldType<Vec2>(vector2),
  vec3: fieldType<Vec3>(record({ x: fixed, y: fixed, z: fixed })),
  quat: fieldType<Quat>(record({ x: fixed, y: fixed, z: fixed, w: fixed }), { x: 0, y: 0, z: 0, w: fx(1) }),
  /** An enum. That word itself cannot follow an `@` in every compiler. */
  oneOf<const Value extends string>(values: readonly Value[]): FieldType<Value> {
    const distinct = Array.isArray(values) ? [...new Set(values)].filter((value) => typeof value === 'string') : [];
    if (!distinct.length || distinct.length < values.length)
      throw invalid('synced.oneOf takes a list of different strings');
    return fieldType(choice(distinct));
  },
  /** `maxLength` counts Unicode code points. */
  string: (maxLength: number): FieldType<string> => fieldType(text(wholeOption('maxLength', maxLength, 1, MOST_ITEMS))),
  /** Refers to a behaviour of the given class, or with none to an entity. It reads as null once that is destroyed. */
  ref: <Target extends object = Entity>(type?: () => new () => Target): FieldType<Target | null> =>
    fieldType(reference(type)),
  /** A value with named parts, which is read and written whole. */
  record<Parts extends Readonly<Record<string, { readonly value?: unknown }>>>(
    parts: Parts,
  ): FieldType<{ readonly [Name in keyof Parts]: Exclude<Parts[Name]['value'], undefined> }> {
    const entries = Object.entries(parts ?? {});
    if (!isWhole(entries.length, 1, 64)) throw invalid('synced.record takes an object of 1 to 64 types');
    return fieldType(
      record(Object.fromEntries(entries.map(([name, type]) => [name, part(type, `The part ${show(name)}`)]))),
    );
  },
  list: <Item>(item: FieldType<Item>, capacity: number): FieldType<SyncedList<Item>> =>
    fieldType(list(part(item, "A list's item"), wholeOption('capacity', capacity, 1, MOST_ITEMS))),
  map: <Key, Value>(key: FieldType<Key>, value: FieldType<Value>, capacity: number): FieldType<SyncedMap<Key, Value>> =>
    fieldType(
      map(part(key, "A map's key"), part(value, "A map's value"), wholeOption('capacity', capacity, 1, MOST_ITEMS)),
    ),
} as const;
