import { expect, test } from 'vitest';
import * as math from '../../src/math.js';
import { anyFixed, attempt, fixedUpTo, forAll } from './support.js';

const { fx, MAX_FIXED, ONE } = math;
const byName = { ...math };
const S = 65536n;
const size = (n) => (n < 0n ? -n : n);
const signOf = (n) => (n < 0n ? -1n : n > 0n ? 1n : 0n);
const floored = (a) => a - (((a % S) + S) % S);
const inRange = (exact) => (size(exact) > BigInt(MAX_FIXED) ? 'math-overflow' : Number(exact));

test.each(
  Object.entries({
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => (a * b) / S,
    div: (a, b) => (b ? (a * S) / b : null),
    rem: (a, b) => (b ? a % b : null),
    min: (a, b) => (a + b - size(a - b)) / 2n,
    max: (a, b) => (a + b + size(a - b)) / 2n,
    neg: (a) => -a,
    abs: size,
    sign: (a) => signOf(a) * S,
    floor: floored,
    ceil: (a) => -floored(-a),
    trunc: (a) => (a / S) * S,
    round: (a) => signOf(a) * floored(size(a) + S / 2n),
    lerp: (a, b, t) => a + ((b - a) * t) / S,
  }),
)('%s equals BigInt arithmetic, errors included, and never gives -0', (name, exact) => {
  forAll([anyFixed, anyFixed, anyFixed], (...values) => {
    const expected = exact(...values.map(BigInt));
    expect(attempt(() => byName[name](...values))).toBe(expected === null ? 'division-by-zero' : inRange(expected));
  });
});

test('division is exact next to a whole quotient, where a double would round up', () => {
  forAll([fixedUpTo(23), fixedUpTo(24)], (quotient, divisor) => {
    for (const a of [-1, 0, 1].map((offset) => quotient * divisor + offset)) {
      if (divisor) expect(attempt(() => math.div(a, divisor))).toBe(inRange((BigInt(a) * S) / BigInt(divisor)));
    }
  });
});

test('fx rounds alike on both sides of zero, and undoes toNumber', () => {
  expect([fx(1.5 / 65536), fx(-1.5 / 65536), fx(-1e-9), fx(-0)]).toEqual([2, -2, 0, 0]);
  forAll([anyFixed], (value) => expect(fx(math.toNumber(value))).toBe(value));
});

test('clamp, moveToward and smoothstep stop at their ends', () => {
  const values = [-9, 1, 2, 9].map(fx);
  expect(values.map((value) => math.clamp(value, 0, fx(4)))).toEqual([0, 1, 2, 4].map(fx));
  expect(values.map((value) => math.moveToward(0, value, fx(3)))).toEqual([-3, 1, 2, 3].map(fx));
  expect(values.map((value) => math.smoothstep(0, fx(4), value))).toEqual([0, 0.15625, 0.5, 1].map(fx));
});

test.each([
  [() => fx(2 ** 31), /fx overflowed/],
  [() => fx(Number.NaN), /fx takes a number, not NaN/],
  [() => fx('1'), /fx takes a number, not "1"/],
  [() => math.mul(ONE, 0.5), /mul was given something that is not a Fixed/],
  [() => math.add(ONE, undefined), /add was given something that is not a Fixed/],
  [() => math.div(ONE, 0), /div cannot divide by zero/],
  [() => math.clamp(0, ONE, 0), /low <= high/],
  [() => math.moveToward(0, ONE, -1), /distance of 0 or more/],
  [() => math.smoothstep(ONE, ONE, 0), /equal edges/],
  [() => math.sqrt(-ONE), /sqrt takes a value of 0 or more, not -1/],
  [() => math.log(0), /log takes a value above 0/],
  [() => math.asin(ONE + 1), /asin takes a value from -1 to 1/],
  [() => math.exp(fx(22)), /exp overflowed/],
  [() => math.pow(fx(1e9), fx(32)), /pow overflowed/],
  [() => math.pow(-ONE, fx(0.5)), /whole exponent/],
  [() => math.pow(0, -ONE), /cannot divide by zero/],
])('%s names its cause', (run, message) => expect(run).toThrow(message));
