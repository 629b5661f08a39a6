import { checked, type Fixed, nearest, outOfDomain, SCALE } from './fixed.js';
import { arctangent, cosine, sine } from './series.js';

export const PI = 205887 as Fixed;
export const HALF_PI = 102944 as Fixed;
export const TWO_PI = 411775 as Fixed;

export function sin(angle: Fixed): Fixed {
  return nearest(sine(checked(angle, 'sin') / SCALE) * SCALE, 'sin');
}

export function cos(angle: Fixed): Fixed {
  return nearest(cosine(checked(angle, 'cos') / SCALE) * SCALE, 'cos');
}

export function tan(angle: Fixed): Fixed {
  const x = checked(angle, 'tan') / SCALE;
  return nearest((sine(x) / cosine(x)) * SCALE, 'tan');
}

/** The third side of a right triangle whose longest is 1. */
function otherSide(side: Fixed, operation: string): number {
  if (Math.abs(checked(side, operation)) <= SCALE) return Math.sqrt(SCALE * SCALE - side * side);
  throw outOfDomain(`${operation} takes a value from -1 to 1, not ${side / SCALE}`);
}

export function asin(value: Fixed): Fixed {
  return nearest(arctangent(value, otherSide(value, 'asin')) * SCALE, 'asin');
}

export function acos(value: Fixed): Fixed {
  return nearest(arctangent(otherSide(value, 'acos'), value) * SCALE, 'acos');
}

export function atan(value: Fixed): Fixed {
  return nearest(arctangent(checked(value, 'atan'), SCALE) * SCALE, 'atan');
}

/** The angle of the point (x, y), from `-PI` to `PI`. 0 at the origin. */
export function atan2(y: Fixed, x: Fixed): Fixed {
  return nearest(arctangent(checked(y, 'atan2'), checked(x, 'atan2')) * SCALE, 'atan2');
}

export function toRadians(degrees: Fixed): Fixed {
  return nearest(checked(degrees, 'toRadians') * (Math.PI / 180), 'toRadians');
}

export function toDegrees(radians: Fixed): Fixed {
  return nearest(checked(radians, 'toDegrees') * (180 / Math.PI), 'toDegrees');
}
