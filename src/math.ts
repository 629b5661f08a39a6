export {
  abs,
  add,
  ceil,
  clamp,
  div,
  EPSILON,
  type Fixed,
  floor,
  fx,
  HALF,
  isFixed,
  lerp,
  MAX_FIXED,
  max,
  min,
  moveToward,
  mul,
  neg,
  ONE,
  rem,
  round,
  sign,
  smoothstep,
  sub,
  toNumber,
  trunc,
  ZERO,
} from './math/fixed.js';
export type { Mat3 } from './math/mat3.js';
export * as mat3 from './math/mat3.js';
export type { Mat4 } from './math/mat4.js';
export * as mat4 from './math/mat4.js';
export { exp, log, pow, sqrt } from './math/powers.js';
export type { Quat } from './math/quat.js';
export * as quat from './math/quat.js';
export { createRandom, Random } from './math/random.js';
export type { Box, Circle, Facing, Shape } from './math/shape.js';
export * as shape from './math/shape.js';
export * as spline from './math/spline.js';
export { acos, asin, atan, atan2, cos, HALF_PI, PI, sin, TWO_PI, tan, toDegrees, toRadians } from './math/trig.js';
export type { Vec2 } from './math/vec2.js';
export * as vec2 from './math/vec2.js';
export type { Vec3 } from './math/vec3.js';
export * as vec3 from './math/vec3.js';
