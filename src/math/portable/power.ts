import { divide, exponentOf, extra, productError, rootError, scale, sumError } from './exact.js';
import { logHead, scaledExp } from './exponential.js';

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
  return power < 0 ? divide(1, 0, head, tail) : head + tail;
}

/** For x of 0 or more, and y other than 0. */
function positivePower(x: number, y: number): number {
  if (y === 0.5) return Math.sqrt(x);
  if (x === 1) return Number.isFinite(y) ? 1 : NaN;
  if (Number.isInteger(y) && x > 0 && x < Infinity) {
    const exponent = exponentOf(x);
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
  if (y === 0) return 1;
  const size = positivePower(Math.abs(x), y);
  if (x > 0 || Object.is(x, 0)) return size;
  if (Math.floor(y) !== y) return x === 0 || x === -Infinity ? size : NaN;
  return Math.abs(y % 2) === 1 ? -size : size;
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
  for (let i = 0; i < sides.length; i++) {
    const side = sides[i] * unit;
    tail += productError(side, side) + sumError(sum, side * side);
    sum += side * side;
  }
  const root = Math.sqrt(sum);
  return (root + rootError(root, sum, tail)) / unit;
}
