import { add, checked, type Fixed, ONE, mul as times, ZERO } from './fixed.js';
import { determinantOf, inverseOf, multiply, transposed } from './matrix.js';
import { rotate, type Vec2 } from './vec2.js';

/** Nine values, column after column. As a transform, it moves, turns and scales the plane. */
export type Mat3 = readonly Fixed[] & { readonly length: 9 };

/** The transform that changes nothing. */
export const IDENTITY: Mat3 = /* @__PURE__ */ Object.freeze([65536, 0, 0, 0, 65536, 0, 0, 0, 65536]) as unknown as Mat3;

/** Scales, then turns, then moves. */
export function compose(position: Vec2, radians: Fixed = ZERO, scale: Vec2 = { x: ONE, y: ONE }): Mat3 {
  const x = rotate({ x: scale.x, y: ZERO }, radians);
  const y = rotate({ x: ZERO, y: scale.y }, radians);
  const entries = [x.x, x.y, 0, y.x, y.y, 0, position.x, position.y, ONE];
  return entries.map((entry) => checked(entry, 'mat3.compose')) as unknown as Mat3;
}

/** The transform `b`, followed by `a`. */
export function mul(a: Mat3, b: Mat3): Mat3 {
  return multiply(a, b, 3, 'mat3.mul') as unknown as Mat3;
}

/** Swaps rows and columns. */
export function transpose(m: Mat3): Mat3 {
  return transposed(m, 3) as unknown as Mat3;
}

/** Exact, then cut toward zero. */
export function determinant(m: Mat3): Fixed {
  return determinantOf(m, 3, 'mat3.determinant');
}

/** The transform that undoes `m`. It is an error if the determinant is 0. */
export function invert(m: Mat3): Mat3 {
  return inverseOf(m, 3, 'mat3.invert') as unknown as Mat3;
}

/** Turns and scales, but does not move. */
export function transformDirection(m: Mat3, { x, y }: Vec2): Vec2 {
  return { x: add(times(m[0], x), times(m[3], y)), y: add(times(m[1], x), times(m[4], y)) };
}

/** Scales, turns and moves a point. */
export function transformPoint(m: Mat3, point: Vec2): Vec2 {
  const { x, y } = transformDirection(m, point);
  return { x: add(x, m[6]), y: add(y, m[7]) };
}
