import { divide, extra, fromBigInt, productError, signOf, sumError } from './exact.js';
import { sineSeries } from './exponential.js';

// A quarter turn in three parts.
const QUARTER: number = Math.PI / 2;
const QUARTER_TAIL: number = 6.123233995736766e-17;
const QUARTER_END: number = -1.4973849048591698e-33;
// The same in two, of which the first has an exact product with a count of up to a million.
const SHORT_QUARTER: number = 1.5707963267341256;
const SHORT_QUARTER_TAIL: number = QUARTER - SHORT_QUARTER + QUARTER_TAIL;

/** atan(n / 32) with that many bits after the point, by Euler's series. */
function bigArctangent(n: bigint, places: bigint): bigint {
  const divisor = 1024n + n * n;
  let sum = 0n;
  for (let k = 2n, term = ((32n * n) << places) / divisor; term; k += 2n) {
    sum += term;
    term = (term * k * n * n) / ((k + 1n) * divisor);
  }
  return sum;
}

let bigEighth: bigint | undefined;

/** As `reduce`, with enough digits of π for the largest double. */
function reduceHuge(x: number): number {
  bigEighth ??= bigArctangent(32n, 1200n);
  const shifted = (BigInt(Math.floor(x)) << 1200n) + (BigInt((x % 1) * 4096) << 1188n) + bigEighth;
  extra.count = Number((shifted / (2n * bigEighth)) & 3n);
  return fromBigInt(((shifted % (2n * bigEighth)) - bigEighth) >> 1000n, 200);
}

/** As `reduce`, with three times a double's digits of π. */
function reduceClosely(x: number, quarters: number): number {
  if (x > 4e12 && x < Infinity) return reduceHuge(x);
  const left = x - quarters * QUARTER - productError(quarters, QUARTER);
  const more = -quarters * QUARTER_TAIL;
  extra.tail = sumError(left, more) - productError(quarters, QUARTER_TAIL) - quarters * QUARTER_END;
  return left + more;
}

/** The head of what an x of 0 or more is past the nearest quarter turn. Leaves the tail and the count of quarters. */
function reduce(x: number): number {
  const quarters = Math.floor(x * (1 / QUARTER) + 0.5);
  const left = x - quarters * SHORT_QUARTER;
  const more = quarters * SHORT_QUARTER_TAIL;
  const head = left - more;
  extra.tail = left - head - more;
  extra.count = quarters & 3;
  return Math.abs(head) > x * 1e-6 ? head : reduceClosely(x, quarters);
}

/** sin(x + tail) - x, for x up to an eighth of a turn. */
const sineTail = (x: number, tail: number): number => x * sineSeries(-x * x) + tail * (1 - (x * x) / 2);

/** The head of cos(x + tail), for x up to an eighth of a turn. */
const cosineHead = (x: number): number => 1 - (x * x) / 2;

function cosineTail(x: number, tail: number): number {
  const z = x * x;
  const w = z * z;
  const late = 1 / 479001600 - z * (1 / 87178291200) + w * (1 / 20922789888000);
  const series = w * (1 / 24 - z * (1 / 720) + w * (1 / 40320 - z * (1 / 3628800) + w * late));
  return 1 - cosineHead(x) - z / 2 + (series - x * tail);
}

function shiftedSine(size: number, quartersAhead: number): number {
  const x = reduce(size);
  const quadrant = extra.count + quartersAhead;
  const value = quadrant & 1 ? cosineHead(x) + cosineTail(x, extra.tail) : x + sineTail(x, extra.tail);
  return (1 - (quadrant & 2)) * value;
}

export function sin(x: number): number {
  x = +x;
  return x && shiftedSine(Math.abs(x), x < 0 ? 2 : 0);
}

export const cos = (x: number): number => shiftedSine(Math.abs(x), 1);

export function tan(x: number): number {
  x = +x;
  const rest = reduce(Math.abs(x));
  const up = sineTail(rest, extra.tail);
  const across = cosineTail(rest, extra.tail);
  const head = cosineHead(rest);
  return Math.sign(x) * (extra.count & 1 ? -divide(head, across, rest, up) : divide(rest, up, head, across));
}

/** atan(n / 32) for n from 0 to 32, each as a head and a tail. */
const arctangents = (): Float64Array =>
  new Float64Array(66).map((_, at) => (at & 1 ? extra.tail : fromBigInt(bigArctangent(BigInt(at / 2), 96n), 96)));

const ARCTANGENTS: Float64Array = /* @__PURE__ */ arctangents();

/** That many quarter turns, plus `head + tail` times `sign`. */
function turn(quarters: number, sign: number, head: number, tail: number): number {
  const sum = quarters * QUARTER + sign * head;
  return sum + (quarters * QUARTER - sum + sign * head + (quarters * QUARTER_TAIL + sign * tail));
}

/** That many quarter turns, plus atan(t) times `sign`, for t from 0 to 1. */
function turnByTangent(quarters: number, sign: number, t: number): number {
  const n = (t * 32) | 0;
  // The tangent of what is left after atan(n / 32) is `past - excess`.
  const past = t - n / 32;
  const excess = (past * t * n) / (32 + t * n);
  const z = (past - excess) * (past - excess);
  const series = (past - excess) * z * (1 / 3 - z * (1 / 5) + z * z * (1 / 7 - z * (1 / 9) + z * z * (1 / 11)));
  const known = ARCTANGENTS[2 * n];
  const head = known + past;
  return turn(quarters, sign, head, known - head + past + (ARCTANGENTS[2 * n + 1] - excess - series));
}

export function atan(x: number): number {
  x = +x;
  const size = Math.abs(x);
  return Math.sign(x) * (size > 1 ? turnByTangent(1, -1, 1 / size) : turnByTangent(0, 1, size));
}

export function atan2(y: number, x: number): number {
  y = +y;
  x = +x;
  const up = Math.abs(y);
  const across = Math.abs(x);
  const facing = signOf(x);
  const steep = up > across;
  // Two zeros lie on the axis, and two infinities on the diagonal.
  const t = up === across ? Math.sign(up) : steep ? across / up : up / across;
  return signOf(y) * turnByTangent(steep ? 1 : 1 - facing, steep ? -facing : facing, t);
}

/** asin(x) / x - 1 for z = x², for x up to a half. */
function arcsineSeries(z: number): number {
  const w = z * z;
  let sum = -0.01074905034 + z * 0.0281692181;
  sum = 0.007802949477 + z * 0.016035514349 + w * sum;
  sum = 0.0139296529023 + z * 0.0118754943826 + w * sum;
  sum = 0.02237204763174 + z * 0.01735525995579 + w * sum;
  sum = 0.044642857103424 + z * 0.030381947367098 + w * sum;
  return z * (0.1666666666666665 + (z * 0.0750000000002076 + w * sum));
}

/** That many quarter turns, plus acos(x) times `sign`, for x from a half to 1. */
function turnByCosine(quarters: number, sign: number, x: number): number {
  const z = (1 - x) / 2;
  const root = Math.sqrt(z);
  const short = Math.fround(root);
  return turn(quarters, 2 * sign, short, root && (z - short * short) / (root + short) + root * arcsineSeries(z));
}

export function asin(x: number): number {
  x = +x;
  return Math.abs(x) > 0.5 ? Math.sign(x) * turnByCosine(1, -1, Math.abs(x)) : x + x * arcsineSeries(x * x);
}

export function acos(x: number): number {
  x = +x;
  const sign = Math.sign(x);
  return Math.abs(x) > 0.5 ? turnByCosine(1 - sign, sign, Math.abs(x)) : turn(1, -1, x, x * arcsineSeries(x * x));
}
