// The parts that the schemas of all messages are made of. Every message, from a peer, a server or a file, is checked by
// a valibot schema, which keeps the known fields only.
import * as v from 'valibot';
import { isWhole } from '../base/error.js';
import { decode, isRecord } from './msgpack.js';

export function whole(min: number, max: number): v.GenericSchema<number> {
  return v.custom<number>((value: unknown): boolean => isWhole(value, min, max));
}

export function text(min: number, max: number): v.GenericSchema<string> {
  return v.custom<string>((value: unknown): boolean => typeof value === 'string' && isWhole(value.length, min, max));
}

export function list<Item>(
  item: v.GenericSchema<unknown, Item>,
  most: number,
): v.GenericSchema<unknown, readonly Item[]> {
  return v.pipe(v.array(item), v.maxLength(most));
}

/** An absent value travels as nil, and is read as undefined. */
export function optional<Value>(schema: v.GenericSchema<unknown, Value>): v.GenericSchema<unknown, Value | undefined> {
  const orUndefined = (value: Value | null): Value | undefined => value ?? undefined;
  return v.pipe(v.nullish(schema, null), v.transform(orUndefined));
}

export const UINT32: v.GenericSchema<number> = /* @__PURE__ */ whole(0, 2 ** 32 - 1);
export const BYTES: v.GenericSchema<Uint8Array> = /* @__PURE__ */ v.instance(Uint8Array);
/** A map with any keys. `v.record` would silently drop keys such as "constructor". */
export const RECORD: v.GenericSchema<Readonly<Record<string, unknown>>> = /* @__PURE__ */ v.custom(isRecord);

/** Undefined unless the value fits. */
export function readValue<Value>(schema: v.GenericSchema<unknown, Value>, value: unknown): Value | undefined {
  const result = v.safeParse(schema, value, { abortEarly: true });
  return result.success ? result.output : undefined;
}

/** Undefined unless the bytes are MessagePack, and what they hold fits. It never throws. */
export function readMessage<Value>(
  schema: v.GenericSchema<unknown, Value>,
  bytes: Uint8Array,
  maxValues?: number,
): Value | undefined {
  try {
    return readValue(schema, decode(bytes, maxValues));
  } catch {
    return undefined;
  }
}
