import { extra, scale, sumError } from './exact.js';
import { STEP, STEP_POWERS, STEP_TAIL, stepsTo } from './steps.js';

/** The head of the logarithm of that many steps times 1 + left + leftTail. Leaves the tail. */
function logPastSteps(steps: number, left: number, leftTail: number): number {
  const r = left + leftTail;
  const z = r * r;
  const short = Math.fround(r);
  const series = r * z * (1 / 3 - r / 4 + z * (1 / 5 - r * (1 / 6) + z * (1 / 7 - r / 8)));
  const known = steps * STEP;
  const bend = (short * short) / 2;
  const first = known + short;
  const second = first - bend;
  const lost = known - first + short + (first - second - bend);
  const tail = lost + steps * STEP_TAIL + (left - short + leftTail) * (1 - (short + r) / 2) + series;
  const head = second + tail;
  extra.tail = second - head + tail;
  return head;
}

/** The head of the natural logarithm. Leaves the tail, if the head is finite. */
export function logHead(x: number): number {
  if (!(x > 0 && x < Infinity)) return x === 0 ? -Infinity : Math.sqrt(x);
  const steps = stepsTo(x);
  const at = 2 * (-steps & 127);
  const size = scale(x, -steps >> 7);
  const short = Math.fround(size);
  return logPastSteps(
    steps,
    short * STEP_POWERS[at] - 1,
    (size - short) * STEP_POWERS[at] + size * STEP_POWERS[at + 1],
  );
}

/** The logarithm of x + tail. */
const logOfSum = (x: number, tail: number): number => logHead(x) + (extra.tail + tail / x);

/** The natural logarithm times a factor, whose head has 24 bits. */
function scaledLog(x: number, factor: number, factorTail: number): number {
  const head = logHead(x);
  const short = Math.fround(head);
  // An infinite head makes the sum NaN.
  return short * factor + ((head - short + extra.tail) * factor + head * factorTail) || head;
}

export const log = (x: number): number => logHead(+x);
export const log2 = (x: number): number => scaledLog(+x, 1.4426950216293335, 1.925962991e-8);
export const log10 = (x: number): number => scaledLog(+x, 0.4342944920063019, -1.010305005e-8);

export function log1p(x: number): number {
  x = +x;
  if (Math.abs(x) < 1e-9) return x - (x * x) / 2;
  return x > -1 && x < Infinity ? logOfSum(1 + x, sumError(1, x)) : logHead(1 + x);
}

export function asinh(x: number): number {
  x = +x;
  const size = Math.abs(x);
  if (!(size > 1e-8)) return x;
  const past = size + (x * x) / (1 + Math.sqrt(1 + x * x));
  return Math.sign(x) * (size > 1e9 ? logHead(size) + Math.LN2 : logOfSum(1 + past, sumError(1, past)));
}

export function acosh(x: number): number {
  x = +x;
  if (x > 1e9) return logHead(x) + Math.LN2;
  const root = Math.sqrt((x - 1) * (x - 1) + 2 * (x - 1));
  return x >= 1 ? logOfSum(x + root, sumError(x, root)) : NaN;
}

export function atanh(x: number): number {
  x = +x;
  const size = Math.abs(x);
  return size > 1 ? NaN : (Math.sign(x) * log1p(2 * (size + (x * x) / (1 - size)))) / 2;
}
