import { expect, test } from 'vitest';
import { stateFromKey } from '../../src/math/random.js';
import { createRandom, fx, ONE, Random } from '../../src/math.js';

const draws = (count, draw) => Array.from({ length: count }, draw);
const words = (state, count) => draws(count, () => new Random(state).next());
const shareOf = (count, happens) => draws(count, happens).filter(Boolean).length / count;

test('it is MT19937: the values of the C++ standard and of the reference implementation', () => {
  const standard = words(createRandom(5489), 10_000);
  expect([standard[0], standard[9999]]).toEqual([3499211612, 4123659995]);
  const reference = words(stateFromKey([0x123, 0x234, 0x345, 0x456]), 1000);
  expect(reference.slice(0, 5)).toEqual([1067595299, 955945823, 477289528, 4107218783, 4228976476]);
  expect(reference[999]).toBe(3460025646);
});

test('restoring the array restores the sequence', () => {
  const state = createRandom(7);
  const random = new Random(state);
  words(state, 600);
  const saved = state.slice();
  const first = draws(100, () => random.int(0, 999));
  state.set(saved);
  expect(draws(100, () => random.int(0, 999))).toEqual(first);
});

test('streams share no run of values', () => {
  const all = [undefined, 0, 1, '', 'loot', 'loou'].flatMap((stream) => words(createRandom(1, stream), 200));
  expect(new Set(all).size).toBe(all.length);
});

test.each([3, 3 * 2 ** 30, 3 * 2 ** 51])('int has no bias over %d values', (count) => {
  const random = new Random(createRandom(1));
  expect(shareOf(30_000, () => random.int(0, count - 1) < count / 3)).toBeCloseTo(1 / 3, 1.7);
});

test('ranges have the stated ends', () => {
  const random = new Random(createRandom(2));
  expect(new Set(draws(200, () => random.int(-1, 1)))).toEqual(new Set([-1, 0, 1]));
  expect(new Set(draws(200, () => random.fixed(-1, 1)))).toEqual(new Set([-1, 0]));
  expect(new Set(draws(200, () => random.pick('ab')))).toEqual(new Set('ab'));
  expect([0, ONE].map((probability) => shareOf(1000, () => random.chance(probability)))).toEqual([0, 1]);
  expect(shareOf(30_000, () => random.chance(fx(0.3)))).toBeCloseTo(0.3, 1.7);
});

test('every order of a shuffle is as likely', () => {
  const random = new Random(createRandom(3));
  const orders = draws(60_000, () => random.shuffle([1, 2, 3]).join(''));
  expect(new Set(orders).size).toBe(6);
  for (const order of new Set(orders)) expect(orders.filter((o) => o === order).length / 10_000).toBeCloseTo(1, 1);
});

test.each([
  ['inUnitCircle', 1 / 4],
  ['inUnitSphere', 1 / 8],
])('%s fills its shape evenly', (method, innerShare) => {
  const random = new Random(createRandom(4));
  const lengths = draws(30_000, () => Math.hypot(...Object.values(random[method]())));
  expect(lengths.every((length) => length <= ONE)).toBe(true);
  expect(lengths.filter((length) => length < ONE / 2).length / 30_000).toBeCloseTo(innerShare, 1.7);
});

test.each([
  [() => createRandom(0.5), /A seed must be/],
  [() => createRandom(1, {}), /A stream must be/],
  [() => new Random(1), /createRandom/],
  [() => new Random(new Uint32Array(625)).inUnitCircle(), /blank state/],
  [() => new Random(createRandom(1)).int(2, 1), /min <= max/],
  [() => new Random(createRandom(1)).fixed(ONE, ONE), /min < max/],
  [() => new Random(createRandom(1)).pick([]), /at least one/],
])('%s names its cause', (run, message) => expect(run).toThrow(message));
