import { type Options, Packr } from 'msgpackr';
import { HitconfirmError } from '../base/error.js';

export const MAX_NESTING: number = 16;
/** One byte can stand for a whole object, so a limit on size alone would not bound memory. */
const MAX_VALUES: number = 250_000;

// Plain MessagePack only: records and other extensions would let a stranger choose what the decoder builds.
const OPTIONS: Options = {
  useRecords: false,
  mapsAsObjects: true,
  variableMapSize: true,
  encodeUndefinedAsNil: true,
  copyBuffers: true,
  int64AsType: 'number',
};
const packr: Packr = /* @__PURE__ */ new Packr(OPTIONS);
/** For `decodeExactly`: it gives maps as `Map`s, and binary data as views into its input. */
let exactPackr: Packr | undefined;
const STR_8: number = 0xd9;
const BIN_8: number = 0xc4;

interface Walk {
  valuesLeft: number;
  mayHoldProtoKey: boolean;
  /** Long strings that begin with a byte order mark: where the text of each starts, and where its type byte is. */
  readonly markedStrings: Map<number, number>;
}

/**
 * The result owns its memory, unlike msgpackr's, which is a view into a shared buffer. UTF-8 has no bytes for half of a
 * surrogate pair, so that becomes U+FFFD.
 */
export function encode(value: unknown): Uint8Array {
  try {
    return new Uint8Array(packr.pack(value));
  } catch {
    // msgpackr takes a record with the key `constructor` for a class's instance, and calls its `toJSON`.
    return new Uint8Array(packr.pack(recordsToMaps(value)));
  }
}

/** Decodes untrusted bytes. Anything but one plain, whole, shallow value throws `malformed`. */
export function decode(bytes: Uint8Array, maxValues: number = MAX_VALUES): unknown {
  const walk: Walk = { valuesLeft: maxValues, mayHoldProtoKey: false, markedStrings: new Map() };
  if (skipValue(bytes, 0, 0, walk) !== bytes.length) throw malformed('its length is wrong');
  try {
    // A copy, because msgpackr hangs a DataView on its input.
    const copy = new Uint8Array(bytes);
    return walk.mayHoldProtoKey || walk.markedStrings.size ? decodeExactly(copy, walk) : packr.unpack(copy);
  } catch {
    throw malformed('it is not MessagePack');
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A map has the same bytes as a record, and none of its keys means anything to msgpackr. */
function recordsToMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(recordsToMaps);
  if (!value || !(isRecord(value) || Object.getPrototypeOf(value) === null)) return value;
  return new Map(Object.entries(value).map(([key, item]) => [key, recordsToMaps(item)]));
}

/**
 * The slower way, for what msgpackr would alter. It renames the key `__proto__` in an object. And without its native
 * module, as in a browser, it drops the byte order mark of a long string, so such a string is read as binary data.
 */
function decodeExactly(bytes: Uint8Array, { markedStrings }: Walk): unknown {
  for (const typeAt of markedStrings.values()) bytes[typeAt] += BIN_8 - STR_8;
  const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
  const toPlain = (value: unknown): unknown => {
    if (value instanceof Uint8Array) return markedStrings.has(value.byteOffset) ? utf8.decode(value) : value.slice();
    if (Array.isArray(value)) return value.map(toPlain);
    if (!(value instanceof Map)) return value;
    const entries = [...value].map((entry) => entry.map(toPlain));
    if (entries.some(([key]) => key instanceof Object)) throw malformed('a key is not a name');
    // It defines its keys, so none sets a prototype.
    return Object.fromEntries(entries);
  };
  exactPackr ??= new Packr({ ...OPTIONS, mapsAsObjects: false, copyBuffers: false });
  return toPlain(exactPackr.unpack(bytes));
}

function malformed(why: string): HitconfirmError {
  return new HitconfirmError('malformed', `The message cannot be read: ${why}`);
}

/** Walks one value without building it, so that declared sizes and nesting are refused before any allocation. */
function skipValue(bytes: Uint8Array, start: number, depth: number, walk: Walk): number {
  if (walk.valuesLeft-- === 0) throw malformed('it holds too many values');
  if (start >= bytes.length) throw malformed('it is cut short');
  const type = bytes[start];
  let at = start + 1;
  const size = (width: number): number => {
    let value = 0;
    for (let i = 0; i < width; i++) value = value * 256 + (bytes[at++] ?? 0);
    return value;
  };
  if (type < 0x80 || type >= 0xe0 || type === 0xc0 || type === 0xc2 || type === 0xc3) return at;
  // A string of nine bytes that begins with two underscores.
  if (type === 0xa9 && bytes[at] === 0x5f && bytes[at + 1] === 0x5f) walk.mayHoldProtoKey = true;
  if (type >= 0xa0 && type < 0xc0) return at + (type & 31);
  if (type >= 0xc4 && type <= 0xc6) return size(1 << (type - 0xc4)) + at;
  if (type >= 0xd9 && type <= 0xdb) {
    const length = size(1 << (type - 0xd9));
    if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) walk.markedStrings.set(at, start);
    return at + length;
  }
  if (type >= 0xca && type <= 0xd3) return at + (1 << (type & 3));
  if (type >= 0xc0 && type < 0xdc) throw malformed('it holds something other than plain data');
  if (depth === MAX_NESTING) throw malformed(`it nests deeper than ${MAX_NESTING} levels`);
  const isMap = type < 0x90 || type >= 0xde;
  const count = type < 0xa0 ? type & 15 : size(type & 1 ? 4 : 2);
  for (let left = isMap ? 2 * count : count; left > 0; left--) at = skipValue(bytes, at, depth + 1, walk);
  return at;
}
