import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as math from '../../src/math.js';
import { anyFixed, attempt, fixedUpTo, forAll } from './support.js';

const { fx, ONE, MAX_FIXED } = math;
const byName = { ...math };

// References in BigInt, with 200 fraction bits.
const UNIT = 1n << 200n;
const wide = (steps) => BigInt(steps) << 184n;
const times = (a, b) => (a * b) / UNIT;
const over = (a, b) => (a * UNIT) / b;
function series(first, next) {
  let sum = 0n;
  for (let term = first, n = 1n; term; term = next(term, n++)) sum += term;
  return sum;
}
const oddPowers = (x, square) => series(x, (term, n) => (times(term, square) * (2n * n - 1n)) / (2n * n + 1n));
const PI = 16n * oddPowers(UNIT / 5n, -UNIT / 25n) - 4n * oddPowers(UNIT / 239n, -UNIT / 57121n);
const LN2 = 2n * oddPowers(UNIT / 3n, UNIT / 9n);
function sin(angle) {
  const x = angle % (2n * PI);
  return series(x, (term, n) => -times(term, times(x, x)) / (2n * n * (2n * n + 1n)));
}
const cos = (x) => sin(x + PI / 2n);
const exp = (x) => series(UNIT, (term, n) => times(term, x) / n);
function log(x) {
  const shift = BigInt(x.toString(2).length - 201);
  const t = over((x >> shift) - UNIT, (x >> shift) + UNIT);
  return shift * LN2 + 2n * oddPowers(t, times(t, t));
}
const stepsOff = (result, exact) => Math.abs(Number(wide(result) - exact) / 2 ** 184);

const positive = anyFixed.map((value) => Math.abs(value) || 1);
const unit = fc.integer({ min: -ONE, max: ONE });

test.each([
  ['sin', anyFixed, sin],
  ['cos', anyFixed, cos],
  ['log', positive, log],
  ['toRadians', fixedUpTo(36), (x) => times(x, PI) / 180n],
  ['toDegrees', fixedUpTo(30), (x) => over(x * 180n, PI)],
])('%s is within 0.501 steps', (name, values, exact) => {
  forAll([values], (x) => expect(stepsOff(byName[name](x), exact(wide(x)))).toBeLessThan(0.501));
});

test('exp is within 0.6 steps, up to the end of the range', () => {
  forAll([fc.integer({ min: fx(-20), max: fx(21.48) })], (x) => {
    expect(stepsOff(math.exp(x), exp(wide(x)))).toBeLessThan(0.6);
  });
  expect([math.exp(0), math.exp(-MAX_FIXED)]).toEqual([ONE, 0]);
});

test('tan is within 0.6 steps, next to its poles too', () => {
  const nearPole = fc.integer({ min: 0, max: 1000 }).map((n) => fx((n + 0.5) * Math.PI));
  forAll([fc.oneof(fixedUpTo(32), nearPole)], (x) => {
    expect(stepsOff(math.tan(x), over(sin(wide(x)), cos(wide(x))))).toBeLessThan(0.6);
  });
});

test('pow is within half a step and one part in 10^14', () => {
  const exponents = fc.oneof(fixedUpTo(22), fc.integer({ min: -40, max: 40 }).map(fx));
  forAll([positive, exponents], (x, y) => {
    const power = times(log(wide(x)), wide(y));
    const result = attempt(() => math.pow(x, y));
    if (power >= 31n * LN2 - UNIT / 10n ** 15n) expect([MAX_FIXED, 'math-overflow']).toContain(result);
    else if (power < -20n * UNIT) expect(result).toBe(0);
    else expect(stepsOff(result, exp(power))).toBeLessThan(0.501 + result * 1e-14);
  });
  const powers = [math.pow(fx(-2), fx(3)), math.pow(-ONE, fx(33)), math.pow(0, 0), math.pow(0, fx(0.5))];
  expect(powers).toEqual([fx(-8), -ONE, ONE, 0]);
});

test('sqrt is within 0.501 steps', () => {
  forAll([positive], (x) => {
    const root = BigInt(math.sqrt(x)) * 1000n;
    const square = BigInt(x) * 65536n * 1000000n;
    expect((root - 501n) ** 2n < square && square < (root + 501n) ** 2n).toBe(true);
  });
});

test('the true angle is within 0.501 steps of each inverse function', () => {
  const margin = (wide(1) * 501n) / 1000n;
  const brackets = (angle, miss) =>
    expect(miss(wide(angle) - margin) * miss(wide(angle) + margin)).toBeLessThanOrEqual(0n);
  forAll([anyFixed, anyFixed], (y, x) => {
    brackets(math.atan2(y, x), (angle) => sin(angle) * BigInt(x) - cos(angle) * BigInt(y));
    expect(Math.abs(math.atan2(y, x) - Math.atan2(y, x) * ONE)).toBeLessThan(0.501);
    expect(math.atan(y)).toBe(math.atan2(y, ONE));
  });
  forAll([unit.filter((x) => Math.abs(x) < ONE)], (x) => {
    brackets(math.asin(x), (angle) => sin(angle) - wide(x));
    brackets(math.acos(x), (angle) => cos(angle) - wide(x));
  });
  expect([math.asin(ONE), math.acos(ONE), math.acos(-ONE)]).toEqual([math.HALF_PI, 0, math.PI]);
  expect([math.HALF_PI, math.PI, math.TWO_PI]).toEqual([0.5, 1, 2].map((n) => fx(n * Math.PI)));
});

test('mirrored angles give mirrored results', () => {
  forAll([fixedUpTo(32), unit], (x, u) => {
    for (const odd of [math.sin, math.tan, math.atan]) expect(odd(math.neg(x))).toBe(math.neg(odd(x)));
    expect(math.asin(math.neg(u))).toBe(math.neg(math.asin(u)));
    expect(math.cos(math.neg(x))).toBe(math.cos(x));
  });
});

test('the source uses only those parts of Math that every engine must get exactly right', () => {
  const folder = new URL('../../src/math/', import.meta.url);
  const code = readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(new URL(file, folder), 'utf8').replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, ''))
    .join('\n');
  const exact = /^Math\.(abs|ceil|clz32|floor|fround|imul|max|min|round|sign|sqrt|trunc|[A-Z_\d]+)$/;
  expect(code.match(/Math\.\w+|\*\*/g).filter((use) => !exact.test(use))).toEqual([]);
});

test('smoothstep is within 0.501 steps', () => {
  forAll([anyFixed, anyFixed, anyFixed], (...values) => {
    const [from, value, to] = values.sort((a, b) => a - b);
    if (from === to) return;
    const t = over(wide(value - from), wide(to - from));
    expect(stepsOff(math.smoothstep(from, to, value), times(times(t, t), 3n * UNIT - 2n * t))).toBeLessThan(0.501);
  });
});
