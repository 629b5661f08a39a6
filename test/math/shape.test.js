import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fx, neg, shape, vec2 } from '../../src/math.js';
import { forAll } from './support.js';

const { box, circle, contains, overlaps, place, pushOut, pushOutX } = shape;
const v2 = vec2.fromNumbers;
const mirrored = (s) => place(s, vec2.ZERO, -1);

function shapesUpTo(limit) {
  const at = fc.bigInt(-limit, limit).map(Number);
  const size = fc.bigInt(1n, limit).map(Number);
  return fc.oneof(
    fc.record({ x: at, y: at, radius: size }),
    fc.record({ x: at, y: at, halfWidth: size, halfHeight: size }),
  );
}

test.each([6n, 2n ** 22n, 2n ** 44n])('up to %s steps, a push-out clears, barely, and mirrors', (limit) => {
  forAll([shapesUpTo(limit), shapesUpTo(limit)], (a, b) => {
    const push = pushOut(a, b);
    const sideways = pushOutX(a, b);
    expect([push !== null, sideways !== 0, overlaps(b, a)]).toEqual(Array(3).fill(overlaps(a, b)));
    expect(pushOut(mirrored(a), mirrored(b), -1)).toEqual(push && vec2.mirror(push));
    expect(pushOutX(mirrored(a), mirrored(b), -1)).toBe(neg(sideways));
    if (!push) return;
    expect(overlaps(place(a, push), b)).toBe(false);
    expect(overlaps(place(a, vec2.withLength(push, Math.max(vec2.length(push) - 4, 0))), b)).toBe(true);
    expect(vec2.length(push)).toBeLessThanOrEqual(Math.abs(sideways) + 3);
    expect(overlaps(place(a, { x: sideways, y: 0 }), b)).toBe(false);
    expect(overlaps(place(a, { x: sideways - 2 * Math.sign(sideways), y: 0 }), b) || Math.abs(sideways) < 2).toBe(true);
  });
});

test('touching is not overlapping, to the step and at any size', () => {
  for (const k of [1, 1e3 + 1, 1e8 + 7, 2e13 + 1]) {
    const dot = { x: 3 * k, y: 4 * k, radius: 0 };
    const around = (radius) => ({ x: 0, y: 0, radius });
    expect([overlaps(around(5 * k), dot), overlaps(around(5 * k + 1), dot)]).toEqual([false, true]);
    expect([contains(around(5 * k), dot), contains(around(5 * k), { x: 5 * k, y: 1 })]).toEqual([true, false]);
  }
  expect([overlaps(box(0, 0, 2, 2), box(2, 0, 2, 2)), overlaps(box(0, 0, 2, 2), box(1.9, 0, 2, 2))]).toEqual([
    false,
    true,
  ]);
  expect([5, 5.1].map((radius) => overlaps(box(0, 0, 2, 2), circle(4, 5, radius)))).toEqual([false, true]);
  expect([v2(1, 1), v2(1, 1.1)].map((point) => contains(box(0, 0, 2, 2), point))).toEqual([true, false]);
});

test('known placements and pushes', () => {
  expect(place(box(30, 5, 10, 4), v2(100, 1), -1)).toEqual(box(70, 6, 10, 4));
  expect(pushOut(box(1, -3, 4, 4), box(0, 0, 4, 4))).toEqual(v2(0, -1));
  expect(pushOut(circle(3, 4, 5), circle(0, 0, 5))).toEqual(v2(3, 4));
  expect([1, -1].map((facing) => pushOutX(box(0, 0, 4, 4), box(0, 3, 4, 4), facing))).toEqual([fx(-4), fx(4)]);
});

test('what is not a shape or a facing is refused', () => {
  expect(() => overlaps({ x: 0, y: 0, width: 1, height: 1 }, circle(0, 0, 1))).toThrow(/A shape must be/);
  expect(() => circle(0, 0, -1)).toThrow(/no size below 0/);
  expect(() => place(circle(0, 0, 1), vec2.ZERO, true)).toThrow(/A facing must be 1 or -1, not true/);
});
