import { divide, extra, scale, sumError } from './exact.js';
import { STEP, STEP_POWERS, STEP_TAIL } from './steps.js';

/** e^(x + tail) as a head near 1, for x up to 750 either way. Leaves the tail, and the count of doublings for both. */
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
  extra.count = steps >> 7;
  return head;
}

/** e^(x + tail) times 2 to a whole power. */
export function scaledExp(x: number, tail: number, exponent: number): number {
  if (!(Math.abs(x) < 750)) return x < 0 ? 0 : x * Infinity;
  return scale(expParts(x, tail) + extra.tail, extra.count + exponent);
}

export const exp = (x: number): number => scaledExp(+x, 0, 0);

export function expm1(x: number): number {
  x = +x;
  if (!(Math.abs(x) < 40)) return exp(x) - 1;
  const head = expParts(x, 0);
  const one = scale(1, -extra.count);
  return x && scale(head - one + (sumError(head, -one) + extra.tail), extra.count);
}

/** (e^x + sign e^-x) / 2, for x of 0 or more. */
function hyperbolic(x: number, sign: number): number {
  const half = scaledExp(x, 0, -1);
  return half + sign / 4 / half;
}

export function sinh(x: number): number {
  x = +x;
  if (!(Math.abs(x) < 1)) return Math.sign(x) * hyperbolic(Math.abs(x), -1);
  return x + x * sineSeries(x * x);
}

export const cosh = (x: number): number => hyperbolic(Math.abs(x), 1);

export function tanh(x: number): number {
  x = +x;
  const grown = expm1(2 * Math.min(Math.abs(x), 20));
  return Math.sign(x) * divide(grown, 0, grown + 2, sumError(grown, 2));
}

/** sinh(x) / x - 1 for z = x², and sin(x) / x - 1 for z = -x², by Taylor's series, for x up to 1. */
export function sineSeries(z: number): number {
  const w = z * z;
  const late = 1 / 39916800 + z * (1 / 6227020800) + w * (1 / 1307674368000 + z * (1 / 355687428096000));
  return z * (1 / 6 + (z * (1 / 120) + w * (1 / 5040 + z * (1 / 362880) + w * late)));
}
