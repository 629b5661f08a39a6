import { divide, exponentOf, extra, fromBigInt, productError, rootError, scale, sumError } from './exact.js';

// A step is a 128th of a doubling. Its logarithm's head has an exact product with any count of steps.
const STEP: number = 0.0054152123482253955;
const STEP_TAIL: number = -1.0082281460997769e-13;

/** 2^(n/128) for n from 0 to 128, each as a head of 24 bits and a tail. */
function stepPowers(): Float64Array {
  const table = new Float64Array(258);
  for (let at = 0, power = 1n << 96n; at < 256; at += 2, power = (power * 79658363602065864296602447411n) >> 96n) {
    const head = fromBigInt(power, 96);
    table[at] = Math.fround(head);
    table[at + 1] = head - table[at] + extra.tail;
  }
  table[256] = 2;
  return table;
}

const STEP_POWERS: Float64Array = /* @__PURE__ */ stepPowers();

/** About how many steps lead from 1 to a number between 1 and 2. */
const stepsTo = (x: number): number => (((20 * x - 133.9) * x + 389.7) * x - 275.3) | 0;

/** e^(x + tail) as a head near 1, for x up to 750 either way. Leaves the tail, and the exponent that scales both. */
function expParts(x: number, tail: number): number {
  const steps = Math.floor(x * 184.665 + 0.5) | 0;
  const left = x - steps * STEP;
  const leftTail = tail - steps * STEP_TAIL;
  const r = left + leftTail;
  const z = r * r;
  const short = Math.fround(r);
  const rest = left - short + leftTail + z * (1 / 2 + r * (1 / 6) + z * (1 / 24 + r * (1 / 120) + z * (1 / 720)));
  const at = 2 * (steps & 127);
  const power = STEP_POWERS[at];
  const head = power + power * short;
  extra.tail = power - head + power * short + (power * rest + STEP_POWERS[at + 1] * (1 + short + rest));
  extra.exponent = steps >> 7;
  return head;
}

/** e^(x + tail) times 2 to a whole power. */
export function scaledExp(x: number, tail: number, exponent: number): number {
  if (!(Math.abs(x) < 750)) return x < 0 ? 0 : x * Infinity;
  return scale(expParts(x, tail) + extra.tail, extra.exponent + exponent);
}

/** The head of e^x, for x up to 40 either way. Leaves the tail. */
function expHead(x: number): number {
  const head = expParts(x, 0);
  const unit = scale(1, extra.exponent);
  extra.tail *= unit;
  return head * unit;
}

export const exp = (x: number): number => scaledExp(+x, 0, 0);

export function expm1(x: number): number {
  x = +x;
  if (Math.abs(x) < 1e-9) return x && x + (x * x) / 2;
  if (!(Math.abs(x) < 40)) return exp(x) - 1;
  const head = expHead(x);
  return head - 1 + (sumError(head, -1) + extra.tail);
}

/** (e^x + sign e^-x) / 2, for x of 0 or more. */
function hyperbolic(x: number, sign: number): number {
  if (!(x < 40)) return scaledExp(x, 0, -1);
  const head = expHead(x);
  return (head + (extra.tail + sign / (head + extra.tail))) / 2;
}

export function sinh(x: number): number {
  x = +x;
  if (!(Math.abs(x) < 1)) return Math.sign(x) * hyperbolic(Math.abs(x), -1);
  return x + x * sineSeries(x * x);
}

export const cosh = (x: number): number => hyperbolic(Math.abs(x), 1);

export function tanh(x: number): number {
  x = +x;
  const size = Math.abs(x);
  if (!(size > 1e-8)) return x;
  const head = expHead(2 * Math.min(size, 20));
  return Math.sign(x) * divide(head - 1, sumError(head, -1) + extra.tail, head + 1, sumError(head, 1) + extra.tail);
}

/** sinh(x) / x - 1 for z = x², and sin(x) / x - 1 for z = -x², by Taylor's series, for x up to 1. */
export function sineSeries(z: number): number {
  const w = z * z;
  const late = 1 / 39916800 + z * (1 / 6227020800) + w * (1 / 1307674368000 + z * (1 / 355687428096000));
  return z * (1 / 6 + (z * (1 / 120) + w * (1 / 5040 + z * (1 / 362880) + w * late)));
}

/** The head of the natural logarithm. Leaves the tail. */
export function logHead(x: number): number {
  if (!(x > 0 && x < Infinity)) {
    extra.tail = 0;
    return x === 0 ? -Infinity : x > 0 ? x : NaN;
  }
  const exponent = exponentOf(x);
  const half = scale(x, -1 - exponent);
  const within = stepsTo(2 * half);
  const inverse = STEP_POWERS[256 - 2 * within];
  // x is a whole number of steps times 1 + r.
  const halfHead = Math.fround(half);
  const left = halfHead * inverse - 1;
  const leftTail = (half - halfHead) * inverse + half * STEP_POWERS[257 - 2 * within];
  const r = left + leftTail;
  const z = r * r;
  const short = Math.fround(r);
  const series = r * z * (1 / 3 - r / 4 + z * (1 / 5 - r * (1 / 6) + z * (1 / 7 - r / 8)));
  const steps = exponent * 128 + within;
  const first = steps * STEP + short;
  const second = first - (short * short) / 2;
  const lost = steps * STEP - first + short + (first - second - (short * short) / 2);
  const tail = lost + steps * STEP_TAIL + (left - short + leftTail) * (1 - (short + r) / 2) + series;
  const head = second + tail;
  extra.tail = second - head + tail;
  return head;
}

/** The logarithm of x + tail. */
const logOfSum = (x: number, tail: number): number => logHead(x) + (extra.tail + tail / x);

/** The natural logarithm times a factor, whose head has 24 bits. */
function scaledLog(x: number, factor: number, factorTail: number): number {
  const head = logHead(x);
  if (!Number.isFinite(head)) return head;
  const short = Math.fround(head);
  return short * factor + ((head - short + extra.tail) * factor + head * factorTail);
}

export const log = (x: number): number => logHead(+x);
export const log2 = (x: number): number => scaledLog(+x, 1.4426950216293335, 1.9259629911266175e-8);
export const log10 = (x: number): number => scaledLog(+x, 0.4342944920063019, -1.0103050052231683e-8);

export function log1p(x: number): number {
  x = +x;
  if (Math.abs(x) < 1e-9) return x - (x * x) / 2;
  return x > -1 && x < Infinity ? logOfSum(1 + x, sumError(1, x)) : logHead(1 + x);
}

/** log(x + √(x² + sign)), for x above 0. */
function inverseHyperbolic(x: number, sign: number): number {
  if (x > 1e9) return logHead(x) + (extra.tail + Math.LN2);
  const square = x * x + sign;
  const root = Math.sqrt(square);
  return logOfSum(x + root, sumError(x, root) + rootError(root, square, productError(x, x) + sumError(x * x, sign)));
}

export function asinh(x: number): number {
  x = +x;
  return Math.abs(x) > 1e-8 ? Math.sign(x) * inverseHyperbolic(Math.abs(x), 1) : x;
}

export function acosh(x: number): number {
  x = +x;
  return x >= 1 ? inverseHyperbolic(x, -1) : NaN;
}

export function atanh(x: number): number {
  x = +x;
  const size = Math.abs(x);
  if (!(size > 1e-8)) return x;
  if (size >= 1) return size > 1 ? NaN : x * Infinity;
  const above = 1 + size;
  const below = 1 - size;
  const ratio = above / below;
  const lost = above - ratio * below - productError(ratio, below) + (1 - above + size) - ratio * (1 - below - size);
  return (Math.sign(x) * logOfSum(ratio, lost / below)) / 2;
}

export function cbrt(x: number): number {
  x = +x;
  if (x === 0 || !Number.isFinite(x)) return x;
  const size = Math.abs(x);
  const exponent = exponentOf(size);
  const steps = (((exponent * 128 + stepsTo(scale(size, -exponent)) + 384001) / 3) | 0) - 128000;
  const cube = scale(size, -3 * (steps >> 7));
  // The better guess is short, so that its square is exact, and a perfect cube's root is met exactly.
  const guess = Math.fround(improveCubeRoot(STEP_POWERS[2 * (steps & 127)], cube));
  return Math.sign(x) * scale(improveCubeRoot(guess, cube), steps >> 7);
}

/** A step of Halley's method, which triples the count of right digits. */
function improveCubeRoot(root: number, cube: number): number {
  const guessed = root * root * root;
  return root + (root * (cube - guessed)) / (2 * guessed + cube);
}
