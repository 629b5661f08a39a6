import { checked, type Fixed, nearest, outOfDomain, SCALE } from './fixed.js';
import { arctangent, cosine, sine } from './series.js';

/** Half a turn, in radians. */
export const PI = 205887 as Fixed;
/** A quarter turn, in radians. */
export const HALF_PI = 102944 as Fixed;
/** A whole turn, in radians. */
export const TWO_PI = 411775 as Fixed;

/** The sine of an angle in radians. */
export function sin(angle: Fixed): Fixed {
  return nearest(sine(checked(angle, 'sin') / SCALE) * SCALE, 'sin');
}

/** The cosine of an angle in radians. */
export function cos(angle: Fixed): Fixed {
  return nearest(cosine(checked(angle, 'cos') / SCALE) * SCALE, 'cos');
}

/** The tangent of an angle in radians. */
export function tan(angle: Fixed): Fixed {
  const x = checked(angle, 'tan') / SCALE;
  return nearest((sine(x) / cosine(x)) * SCALE, 'tan');
}

/** The third side of a right triangle whose longest is 1. */
function otherSide(side: Fixed, operation: string): number {
  if (Math.abs(checked(side, operation)) <= SCALE) return Math.sqrt(SCALE * SCALE - side * side);
  throw outOfDomain(`${operation} takes a value from -1 to 1, not ${side / SCALE}`);
}

/** The angle with this sine, from `-HALF_PI` to `HALF_PI`. A value beyond ±1 is an error. */
export function asin(value: Fixed): Fixed {
  return nearest(arctangent(value, otherSide(value, 'asin')) * SCALE, 'asin');
}

/** The angle with this cosine, from 0 to `PI`. A value beyond ±1 is an error. */
export function acos(value: Fixed): Fixed {
  return nearest(arctangent(otherSide(value, 'acos'), value) * SCALE, 'acos');
}

/** The angle with this tangent, from `-HALF_PI` to `HALF_PI`. */
export function atan(value: Fixed): Fixed {
  return nearest(arctangent(checked(value, 'atan'), SCALE) * SCALE, 'atan');
}

/** The angle of the point (x, y), from `-PI` to `PI`. 0 at the origin. */
export function atan2(y: Fixed, x: Fixed): Fixed {
  return nearest(arctangent(checked(y, 'atan2'), checked(x, 'atan2')) * SCALE, 'atan2');
}

/** Turns degrees into radians, which every other function takes. */
export function toRadians(degrees: Fixed): Fixed {
  return nearest(checked(degrees, 'toRadians') * (Math.PI / 180), 'toRadians');
}

/** Turns radians into degrees. */
export function toDegrees(radians: Fixed): Fixed {
  return nearest(checked(radians, 'toDegrees') * (180 / Math.PI), 'toDegrees');
}
