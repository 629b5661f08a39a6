import { expect, test } from 'vitest';
import { defineInput } from '../../src/index.js';
import { codecOf } from '../../src/input/schema.js';
import { fx, ONE, vec2, vec3 } from '../../src/math.js';
import { FrameContext } from '../../src/rollback/frame.js';
import { randomInput } from '../../src/testing.js';

const input = defineInput({
  charge: { type: 'fixed', min: 0, max: fx(10), predict: 'decay' },
  stick: { type: 'vec2', step: fx(1 / 8), predict: 'decay' },
  look: 'vec3',
});
const codec = codecOf(input);

test('values arrive exactly, or rounded alike on both sides to their step', () => {
  const look = vec3.fromNumbers(0.1, -1, 1);
  const made = input.create({ charge: fx(3.3), stick: vec2.fromNumbers(1 / 16, -1 / 16), look });
  expect(made).toEqual({ charge: fx(3.3), stick: vec2.fromNumbers(1 / 8, -1 / 8), look });
  expect(Object.isFrozen(made.look)).toBe(true);
  expect(input.create({ stick: { x: -1, y: 0 } })).toEqual({ charge: 0, stick: vec2.ZERO, look: vec3.ZERO });
  expect(defineInput({ a: { type: 'fixed', step: fx(0.6) } }).create({ a: ONE }).a).toBe(fx(0.6));
});

test('they decay toward zero', () => {
  const last = codec.pack({ charge: fx(10), stick: vec2.fromNumbers(1, -1) }, 0);
  expect(codec.predict(last, 1).data).toMatchObject({ charge: fx(8), stick: vec2.fromNumbers(0.75, -0.75) });
  expect(codec.predict(last, 100).data).toEqual(input.create());
});

test('a vector is pressed when it leaves zero, and released when it is back', () => {
  const frame = new FrameContext(1, codec.neutral.data);
  const edges = [0, 1, -1, 0, 0].map((y, tick) => {
    frame.before[0] = frame.inputs[0];
    frame.inputs[0] = input.create({ charge: tick, stick: vec2.fromNumbers(0, y) });
    return frame.pressed(0, 'stick') ? 'pressed' : frame.released(0, 'stick') ? 'released' : '';
  });
  expect(edges).toEqual(['', 'pressed', '', 'released', '']);
});

test('randomInput gives values that fit', () => {
  const source = randomInput(input);
  const made = Array.from({ length: 2000 }, () => input.create(source(0)));
  for (const name in input.fields)
    expect(new Set(made.map((data) => JSON.stringify(data[name]))).size).toBeGreaterThan(5);
});

test.each([
  [{ type: 'int', min: -5, max: 0 }],
  [{ type: 'vec2', min: -2, max: 0 }],
  [{ type: 'fixed', min: -4, max: 1 }],
])('no byte from a peer makes %j throw', (spec) => {
  const small = codecOf(defineInput({ a: spec }));
  const read = Array.from({ length: 256 }, (_, byte) => small.unpack(Uint8Array.of(byte)));
  const values = new Set(read.filter(Boolean).map(({ data }) => JSON.stringify(data)));
  expect(values.size).toBe(spec.type === 'vec2' ? 9 : 6);
});

test.each([
  [() => input.create({ charge: 0.5 }), /"charge" must be a Fixed from fx\(0\) to fx\(10\), not 0.5/],
  [() => input.create({ look: vec2.ZERO }), /"look" must be \{ x, y, z \}, each a Fixed/],
  [() => input.create({ stick: null }), /"stick" must be/],
  [() => defineInput({ a: { type: 'fixed', min: ONE } }), /min <= 0 <= max/],
  [() => defineInput({ a: { type: 'vec2', max: fx(1e6) } }), /times its step/],
])('%s names its cause', (run, message) => expect(run).toThrow(message));
