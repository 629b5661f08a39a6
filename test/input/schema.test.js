import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { defineInput } from '../../src/index.js';
import { codecOf } from '../../src/input/schema.js';

const input = defineInput({
  punch: 'button',
  stick: 'axis',
  coarse: { type: 'axis', steps: 2 },
  aim: { type: 'int', min: -5, max: 100 },
  wide: { type: 'int', min: -(2 ** 31), max: 2 ** 31 - 1 },
  stance: { type: 'enum', values: ['stand', 'crouch', 'air'] },
  say: { type: 'string', maxLength: 4 },
  raw: { type: 'bytes', maxLength: 3 },
});
const codec = codecOf(input);

test('unset fields read as zero or empty', () => {
  const empty = { punch: false, stick: 0, coarse: 0, aim: 0, wide: 0, stance: 'stand', say: '', raw: new Uint8Array() };
  expect({ ...input.create() }).toEqual(empty);
  expect(input.create({ aim: undefined }).aim).toBe(0);
});

test('every value survives packing, on the sender and on a fresh receiver', () => {
  const values = fc.record({
    punch: fc.boolean(),
    aim: fc.integer({ min: -5, max: 100 }),
    wide: fc.integer(),
    stance: fc.constantFrom('stand', 'crouch', 'air'),
    say: fc.oneof(fc.string({ unit: 'binary', maxLength: 4 }), fc.constantFrom('🥊🥊🥊🥊', '\ud83e', '\0', '\ufeffa')),
    raw: fc.uint8Array({ maxLength: 3 }),
  });
  const receiver = codecOf(defineInput(input.fields));
  fc.assert(
    fc.property(values, (sent) => {
      expect({ ...receiver.unpack(codec.pack(sent, 0).bytes).data }).toEqual({ ...sent, stick: 0, coarse: 0 });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('buttons take a bit each', () => {
  const buttons = Object.fromEntries(Array.from({ length: 13 }, (_, i) => [`b${i}`, 'button']));
  expect(codecOf(defineInput(buttons)).size).toBe(2);
});

test('axes round alike on both sides of zero, and never give -0', () => {
  expect([-1, -0.25, -0.1, 0.1, 0.25, 1].map((coarse) => input.create({ coarse }).coarse)).toEqual([
    -1, -0.5, 0, 0, 0.5, 1,
  ]);
});

test('equality is by value', () => {
  expect(
    input.equals({ raw: Uint8Array.of(1), stick: 0.5001 }, { stick: 0.5002, raw: Uint8Array.of(1), punch: false }),
  ).toBe(true);
  expect(input.equals({ raw: Uint8Array.of(0) }, {})).toBe(false);
  expect(input.equals({ say: 'a' }, { say: 'b' })).toBe(false);
});

test('a game cannot change an input that others share', () => {
  const data = input.create({ raw: Uint8Array.of(7) });
  data.raw[0] = 9;
  expect(data.raw[0]).toBe(7);
  expect(() => Object.assign(data, { punch: true })).toThrow(TypeError);
});

test.each([
  [{ aim: 101 }, /"aim" must be a whole number from -5 to 100, not 101/],
  [{ aim: 1.5 }, /"aim"/],
  [{ stick: Number.NaN }, /"stick" must be a number from -1 to 1, not NaN/],
  [{ stick: 1.01 }, /"stick"/],
  [{ punch: 'yes' }, /"punch" must be true or false/],
  [{ stance: 'fly' }, /"stance" must be one of "stand", "crouch", "air"/],
  [{ say: 'hello' }, /"say" must be a string of at most 4/],
  [{ raw: [1] }, /"raw" must be a Uint8Array/],
  [{ pnuch: true }, /no field "pnuch".*punch/],
  [null, /must be an object/],
])('%j is refused by name', (values, message) => {
  expect(() => input.create(values)).toThrow(message);
});

test.each([
  [{}, /1 to 128 fields/],
  [{ a: 'buton' }, /"a": its type must be/],
  [{ a: { type: 'int', min: 1, max: 5 } }, /"a": min must be/],
  [{ a: { type: 'enum', values: ['x', 'x'] } }, /different strings/],
  [{ a: { type: 'string' } }, /maxLength/],
  [{ a: { type: 'button', predict: 'decay' } }, /predict must be/],
  [{ a: { type: 'string', maxLength: 1000 } }, /may take 1024 bytes/],
  [{ a: { type: 'axis', step: 4 } }, /"a": it takes type, predict, steps, not "step"/],
  [{ constructor: 'button' }, /choose another/],
])('the schema %j is refused', (fields, message) => {
  expect(() => defineInput(fields)).toThrow(message);
});

test('bytes from a peer are accepted only if they are exactly what packing gives', () => {
  const small = codecOf(
    defineInput({ n: { type: 'int', min: -1, max: 1 }, e: { type: 'enum', values: ['a', 'b', 'c'] } }),
  );
  const accepted = Array.from({ length: 256 }, (_, byte) => small.unpack(Uint8Array.of(byte))).filter(Boolean);
  expect(accepted).toHaveLength(7 * 3 * 3);
  fc.assert(
    fc.property(fc.uint8Array({ minLength: codec.size, maxLength: codec.size }), (bytes) => {
      const read = codec.unpack(bytes);
      return !read || Buffer.compare(codec.pack(read.data, read.command).bytes, bytes) === 0;
    }),
    { seed: 1, numRuns: 2000 },
  );
});

describe('prediction', () => {
  const guessed = codecOf(
    defineInput({
      hold: 'button',
      tap: { type: 'button', predict: 'reset' },
      stick: { type: 'axis', steps: 100, predict: 'decay' },
      charge: { type: 'int', min: 0, max: 9, predict: (last, age) => Math.min(9, last + age) },
    }),
  );
  const last = guessed.pack({ hold: true, tap: true, stick: -1, charge: 3 }, 1);

  test('follows each field, and never repeats a command', () => {
    expect(guessed.predict(last, 1)).toMatchObject({
      command: 0,
      data: { hold: true, tap: false, stick: -0.8, charge: 4 },
    });
    expect(guessed.predict(last, 2).data).toEqual({ hold: true, tap: false, stick: -0.64, charge: 5 });
    expect(guessed.predict(last, 40).data.stick).toBe(0);
  });

  test('a longer delay is bridged by what is held, without the one-shots', () => {
    expect(guessed.sustain(last)).toMatchObject({ command: 0, data: { hold: true, tap: false, stick: -1, charge: 3 } });
  });
});
