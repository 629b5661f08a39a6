import { checked, type Fixed, nearest, neg, outOfDomain, SCALE } from './fixed.js';
import { arctangent, cosine, sine } from './series.js';
import type { Vec3 } from './vec3.js';

/** A right-handed rotation. Every function here that makes one gives it unit length, so that none drifts. */
export interface Quat {
  /** The axis's x, times the sine of half the angle. */
  readonly x: Fixed;
  /** The axis's y, times the sine of half the angle. */
  readonly y: Fixed;
  /** The axis's z, times the sine of half the angle. */
  readonly z: Fixed;
  /** The cosine of half the angle. */
  readonly w: Fixed;
}

/** The rotation that turns nothing. */
export const IDENTITY: Quat = /* @__PURE__ */ Object.freeze({ x: 0, y: 0, z: 0, w: 65536 }) as Quat;

function squaredLength(x: number, y: number, z: number, w: number, operation: string): number {
  const squared = x * x + y * y + z * z + w * w;
  if (squared === 0) throw outOfDomain(`${operation} was given a quaternion of length 0. Start from quat.IDENTITY`);
  return squared;
}

function unit(x: number, y: number, z: number, w: number, operation: string): Quat {
  const factor = SCALE / Math.sqrt(squaredLength(x, y, z, w, operation));
  return {
    x: nearest(x * factor, operation),
    y: nearest(y * factor, operation),
    z: nearest(z * factor, operation),
    w: nearest(w * factor, operation),
  };
}

/** The axis may have any length but 0. */
export function fromAxisAngle({ x, y, z }: Vec3, radians: Fixed): Quat {
  const length = Math.sqrt(x * x + y * y + z * z);
  if (length === 0) throw outOfDomain('quat.fromAxisAngle was given an axis of length 0');
  const half = checked(radians, 'quat.fromAxisAngle') / (2 * SCALE);
  const sin = sine(half);
  return unit(x * sin, y * sin, z * sin, length * cosine(half), 'quat.fromAxisAngle');
}

/** Turns about the fixed z axis, then x, then y: roll, pitch and yaw where y is up. */
export function fromEuler(radians: Vec3): Quat {
  const [x, y, z] = [radians.x / (2 * SCALE), radians.y / (2 * SCALE), radians.z / (2 * SCALE)];
  const [sx, sy, sz, cx, cy, cz] = [sine(x), sine(y), sine(z), cosine(x), cosine(y), cosine(z)];
  return unit(
    sx * cy * cz + cx * sy * sz,
    cx * sy * cz - sx * cy * sz,
    cx * cy * sz - sx * sy * cz,
    cx * cy * cz + sx * sy * sz,
    'quat.fromEuler',
  );
}

/** Compares parts. A quaternion and its negative differ, though they turn alike. */
export function equals(a: Quat, b: Quat): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z && a.w === b.w;
}

/** The same rotation at unit length. A length of 0 is an error. */
export function normalize(q: Quat): Quat {
  return unit(q.x, q.y, q.z, q.w, 'quat.normalize');
}

/** The opposite rotation. */
export function invert(q: Quat): Quat {
  return { x: neg(q.x), y: neg(q.y), z: neg(q.z), w: q.w };
}

/** The rotation `b`, followed by `a`. */
export function mul(a: Quat, b: Quat): Quat {
  return unit(
    a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
    a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
    a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    'quat.mul',
  );
}

/** Turns a vector by the rotation. */
export function rotate({ x, y, z, w }: Quat, v: Vec3): Vec3 {
  // Dividing by the squared length keeps the rounding of the quaternion from stretching the vector.
  const factor = 2 / squaredLength(x, y, z, w, 'quat.rotate');
  const tx = factor * (y * v.z - z * v.y);
  const ty = factor * (z * v.x - x * v.z);
  const tz = factor * (x * v.y - y * v.x);
  return {
    x: nearest(v.x + (w * tx + y * tz - z * ty), 'quat.rotate'),
    y: nearest(v.y + (w * ty + z * tx - x * tz), 'quat.rotate'),
    z: nearest(v.z + (w * tz + x * ty - y * tx), 'quat.rotate'),
  };
}

/** Turns at a steady rate, the short way round. */
export function slerp(from: Quat, to: Quat, t: Fixed): Quat {
  const name = 'quat.slerp';
  const lengths = squaredLength(from.x, from.y, from.z, from.w, name) * squaredLength(to.x, to.y, to.z, to.w, name);
  const dot = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w;
  const angle = arctangent(Math.sqrt(Math.max(lengths - dot * dot, 0)), Math.abs(dot));
  const share = checked(t, name) / SCALE;
  const a = angle === 0 ? 1 : sine((1 - share) * angle);
  const b = dot < 0 ? -sine(share * angle) : sine(share * angle);
  return unit(a * from.x + b * to.x, a * from.y + b * to.y, a * from.z + b * to.z, a * from.w + b * to.w, name);
}
