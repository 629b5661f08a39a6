import { checkDivisor, checked, type Fixed, nearest, outOfDomain, SCALE } from './fixed.js';
import { exponential, logarithm, wholePower } from './series.js';

/** Up to here, squaring is both quicker and more exact than going by the logarithm. */
const LARGEST_SQUARED_EXPONENT: number = 32;

/** The square root. A negative value is an error. */
export function sqrt(value: Fixed): Fixed {
  if (checked(value, 'sqrt') < 0) throw outOfDomain(`sqrt takes a value of 0 or more, not ${value / SCALE}`);
  return nearest(Math.sqrt(value * SCALE), 'sqrt');
}

/** e to the power of `value`. */
export function exp(value: Fixed): Fixed {
  return nearest(exponential(checked(value, 'exp') / SCALE) * SCALE, 'exp');
}

/** The natural logarithm. */
export function log(value: Fixed): Fixed {
  if (checked(value, 'log') <= 0) throw outOfDomain(`log takes a value above 0, not ${value / SCALE}`);
  return nearest(logarithm(value / SCALE) * SCALE, 'log');
}

/** A negative base needs a whole exponent. Anything to the power of 0 is 1. */
export function pow(base: Fixed, exponent: Fixed): Fixed {
  const x = checked(base, 'pow') / SCALE;
  const y = checked(exponent, 'pow') / SCALE;
  const whole = Number.isInteger(y);
  if (y < 0) checkDivisor(x, 'pow with a negative exponent');
  if (x < 0 && !whole) throw outOfDomain(`pow of a negative base needs a whole exponent, not ${y}`);
  if (whole && Math.abs(y) <= LARGEST_SQUARED_EXPONENT) return nearest(wholePower(x, y) * SCALE, 'pow');
  const size = x === 0 ? 0 : exponential(y * logarithm(Math.abs(x))) * SCALE;
  return nearest(x < 0 && y % 2 !== 0 ? -size : size, 'pow');
}
