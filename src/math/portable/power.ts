import { extra, productError, scale, signOf, sumError } from './exact.js';
import { scaledExp } from './exponential.js';
import { logHead } from './logarithm.js';
import { STEP_POWERS, stepsTo } from './steps.js';

/** By squaring, with twice a double's digits, so that 10 to any power is the number that its literal is. */
function wholePower(base: number, power: number): number {
  const count = Math.abs(power);
  let head = base;
  let tail = 0;
  for (let bit = 30 - Math.clz32(count); bit >= 0; bit--) {
    tail = productError(head, head) + 2 * head * tail;
    head *= head;
    if ((count >> bit) & 1) {
      tail = productError(head, base) + base * tail;
      head *= base;
    }
  }
  if (power > 0) return head + tail;
  const inverse = 1 / head;
  return inverse + inverse * (1 - inverse * head - productError(inverse, head) - inverse * tail);
}

/** For x of 0 or more, and y other than 0. */
function positivePower(x: number, y: number): number {
  // NaN for an endless y.
  if (x === 1) return 1 + 0 * y;
  if (Math.floor(y) === y && x > 0 && x < Infinity) {
    const exponent = stepsTo(x) >> 7;
    const inRange = Math.abs(y) * (Math.abs(exponent) + 2) < 1900;
    if (inRange) return scale(wholePower(scale(x, -exponent), y), exponent * y);
  }
  const head = logHead(x);
  return scaledExp(y * head, productError(y, head) + y * extra.tail, 0);
}

export function pow(x: number, y: number): number {
  x = +x;
  y = +y;
  if (y === 2) return x * x;
  if (y === 0.5 && x > 0) return Math.sqrt(x);
  if (y === 0) return 1;
  if (y === -1) return 1 / x;
  const size = positivePower(Math.abs(x), y);
  if (signOf(x) > 0) return size;
  if (Math.floor(y) !== y) return x === 0 || x === -Infinity ? size : NaN;
  return Math.abs(y % 2) === 1 ? -size : size;
}

export function cbrt(x: number): number {
  x = +x;
  if (!(Math.abs(x) > 0 && Math.abs(x) < Infinity)) return x;
  const steps = Math.floor(stepsTo(Math.abs(x)) * (1 / 3) + 0.5);
  const cube = scale(Math.abs(x), -3 * (steps >> 7));
  // The better guess is short, so that its square is exact, and a perfect cube's root is met exactly.
  const guess = Math.fround(improveCubeRoot(STEP_POWERS[2 * (steps & 127)], cube));
  return Math.sign(x) * scale(improveCubeRoot(guess, cube), steps >> 7);
}

/** A step of Halley's method, which triples the count of right digits. */
function improveCubeRoot(root: number, cube: number): number {
  const guessed = root * root * root;
  return root + (root * (cube - guessed)) / (2 * guessed + cube);
}

export function hypot(...sides: number[]): number {
  let longest = 0;
  for (let i = 0; i < sides.length; i++) {
    sides[i] = Math.abs(sides[i]);
    if (sides[i] > longest) longest = sides[i];
  }
  if (longest === Infinity) return longest;
  // Squares must neither overflow nor vanish.
  const unit = scale(1, longest > 1e100 ? -600 : longest < 1e-100 ? 600 : 0);
  let sum = 0;
  let tail = 0;
  for (let side of sides) {
    side *= unit;
    tail += productError(side, side) + sumError(sum, side * side);
    sum += side * side;
  }
  const root = Math.sqrt(sum);
  return root && (root + (sum - root * root - productError(root, root) + tail) / (2 * root)) / unit;
}
