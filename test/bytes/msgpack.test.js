import fc from 'fast-check';
import { pack } from 'msgpackr';
import { describe, expect, it } from 'vitest';
import { decode, encode, isRecord, MAX_NESTING } from '../../src/bytes/msgpack.js';

const RUNS = { seed: 1, numRuns: 3000 };
const malformed = expect.objectContaining({ name: 'HitconfirmError', code: 'malformed' });

const text = fc.string({ unit: 'binary', maxLength: 300, size: 'max' });
const key = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'toJSON', 'hasOwnProperty'));
const { plain } = fc.letrec((tie) => ({
  plain: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    fc.maxSafeInteger(),
    fc.integer({ min: -300, max: 70_000 }),
    fc.double().filter((value) => !Object.is(value, -0)),
    text,
    fc.uint8Array({ maxLength: 300, size: 'max' }),
    fc.array(tie('plain'), { maxLength: 20, size: 'max' }),
    fc.dictionary(key, tie('plain'), { maxKeys: 20, noNullPrototype: true }),
  ),
}));

function isPlain(value) {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).every(isPlain);
  return value === null || value instanceof Uint8Array || ['boolean', 'number', 'string'].includes(typeof value);
}

function expectPlainOrMalformed(bytes) {
  let value;
  try {
    value = decode(bytes);
  } catch (error) {
    expect(error).toEqual(malformed);
    return;
  }
  expect(isPlain(value)).toBe(true);
}

const nested = (depth) => Uint8Array.from([...Array(depth).fill(0x91), 0]);

describe('encode and decode', () => {
  it('give back any plain value', () => {
    fc.assert(
      fc.property(plain, (value) => void expect(decode(encode(value))).toEqual(value)),
      RUNS,
    );
  });

  it('handle the widest length fields', () => {
    const wide = {
      text: 'x'.repeat(70_000),
      bytes: new Uint8Array(70_000),
      list: Array(70_000).fill(1),
      map: Object.fromEntries(Array.from({ length: 70_000 }, (_, at) => [`k${at}`, at])),
    };
    expect(decode(encode(wide))).toEqual(wide);
  });

  it('treat the names that objects inherit like any other', () => {
    const json = '[{"constructor":"a","toJSON":"b","__proto__":{"constructor":1,"toJSON":true},"__proto_":[4]}]';
    expect(JSON.stringify(decode(encode(JSON.parse(json))))).toBe(json);
  });

  it("still write an instance as its class's toJSON gives it", () => {
    const value = [new URL('https://game.example/'), { constructor: 1, toJSON: 2 }];
    expect(JSON.stringify(decode(encode(value)))).toBe(JSON.stringify(value));
  });

  it('share no memory with their callers', () => {
    const bytes = encode({ data: Uint8Array.of(1, 2, 3) });
    expect(bytes.buffer.byteLength).toBe(bytes.length);
    const { data } = decode(bytes);
    bytes.fill(0);
    expect([...data]).toEqual([1, 2, 3]);
  });
});

describe('decode', () => {
  it('gives plain data or `malformed` for random bytes', () => {
    fc.assert(fc.property(fc.uint8Array({ maxLength: 12 }), expectPlainOrMalformed), { ...RUNS, numRuns: 20_000 });
  });

  it('gives plain data or `malformed` for a damaged message, and is unharmed', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(plain, edits, (value, changes) => {
        const bytes = encode(value);
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        expectPlainOrMalformed(bytes);
        expect(decode(encode(value))).toEqual(value);
      }),
      RUNS,
    );
  });

  it('refuses a message that is cut short or runs on', () => {
    fc.assert(
      fc.property(plain, fc.nat(), (value, cut) => {
        const bytes = encode(value);
        expect(() => decode(bytes.subarray(0, cut % bytes.length))).toThrow(malformed);
        expect(() => decode(Uint8Array.from([...bytes, 0]))).toThrow(malformed);
      }),
      RUNS,
    );
  });

  it.each([0xc6, 0xdb, 0xdd, 0xdf])('refuses 20 bytes of type %i that declare 4 GB', (type) => {
    expect(() => decode(Uint8Array.from([type, 255, 255, 255, 255, ...Array(15).fill(0)]))).toThrow(malformed);
  });

  it('refuses nesting past the limit', () => {
    expect(decode(nested(MAX_NESTING)).flat(Infinity)).toEqual([0]);
    expect(() => decode(nested(MAX_NESTING + 1))).toThrow(/nests deeper/);
    expect(() => decode(nested(100_000))).toThrow(/nests deeper/);
  });

  it('refuses extensions', () => {
    expect(() => decode(pack(new Date(0)))).toThrow(/other than plain data/);
    expect(() => decode(pack(undefined))).toThrow(/other than plain data/);
  });

  it('does not let a key set the prototype', () => {
    const value = decode(Uint8Array.from([0x81, ...encode('__proto__'), ...encode({ admin: true })]));
    expect(isRecord(value)).toBe(true);
    expect(value.admin).toBeUndefined();
  });
});

it('a great many tiny values are refused before they are built', () => {
  const bytes = new Uint8Array(5 + 2 ** 24).fill(0x90);
  bytes.set([0xdd, 1, 0, 0, 0]);
  expect(() => decode(bytes)).toThrow(/too many values/);
});
