import { add, checked, type Fixed, ONE, mul as times, ZERO } from './fixed.js';
import { determinantOf, inverseOf, multiply, transposed } from './matrix.js';
import { IDENTITY as NO_TURN, type Quat, rotate } from './quat.js';
import type { Vec3 } from './vec3.js';

/** Sixteen values, column after column. As a transform, it moves, turns and scales space. */
export type Mat4 = readonly Fixed[] & { readonly length: 16 };

export const IDENTITY: Mat4 = /* @__PURE__ */ Object.freeze([
  65536, 0, 0, 0, 0, 65536, 0, 0, 0, 0, 65536, 0, 0, 0, 0, 65536,
]) as unknown as Mat4;

/** Scales, then turns, then moves. */
export function compose(position: Vec3, rotation: Quat = NO_TURN, scale: Vec3 = { x: ONE, y: ONE, z: ONE }): Mat4 {
  const x = rotate(rotation, { x: scale.x, y: ZERO, z: ZERO });
  const y = rotate(rotation, { x: ZERO, y: scale.y, z: ZERO });
  const z = rotate(rotation, { x: ZERO, y: ZERO, z: scale.z });
  const entries = [x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, position.x, position.y, position.z, ONE];
  return entries.map((entry) => checked(entry, 'mat4.compose')) as unknown as Mat4;
}

/** The transform `b`, followed by `a`. */
export function mul(a: Mat4, b: Mat4): Mat4 {
  return multiply(a, b, 4, 'mat4.mul') as unknown as Mat4;
}

export function transpose(m: Mat4): Mat4 {
  return transposed(m, 4) as unknown as Mat4;
}

export function determinant(m: Mat4): Fixed {
  return determinantOf(m, 4, 'mat4.determinant');
}

export function invert(m: Mat4): Mat4 {
  return inverseOf(m, 4, 'mat4.invert') as unknown as Mat4;
}

const along = (m: Mat4, row: number, { x, y, z }: Vec3): Fixed =>
  checked(times(m[row], x) + times(m[row + 4], y) + times(m[row + 8], z), 'A mat4 transform');

/** Turns and scales, but does not move. */
export function transformDirection(m: Mat4, direction: Vec3): Vec3 {
  return { x: along(m, 0, direction), y: along(m, 1, direction), z: along(m, 2, direction) };
}

/** The bottom row is not read: there is no perspective. */
export function transformPoint(m: Mat4, point: Vec3): Vec3 {
  const { x, y, z } = transformDirection(m, point);
  return { x: add(x, m[12]), y: add(y, m[13]), z: add(z, m[14]) };
}
