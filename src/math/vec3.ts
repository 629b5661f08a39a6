import * as fixed from './fixed.js';
import { checked, type Fixed, nearest, outOfDomain, SCALE } from './fixed.js';

export interface Vec3 {
  readonly x: Fixed;
  readonly y: Fixed;
  /** The coordinate along the z axis. */
  readonly z: Fixed;
}

export const ZERO: Vec3 = /* @__PURE__ */ Object.freeze({ x: 0 as Fixed, y: 0 as Fixed, z: 0 as Fixed });

/** From plain numbers. From Fixed values, write `{ x, y, z }`. */
export function fromNumbers(x: number, y: number, z: number): Vec3 {
  return { x: fixed.fx(x), y: fixed.fx(y), z: fixed.fx(z) };
}

export function equals(a: Vec3, b: Vec3): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z;
}

export function add(a: Vec3, b: Vec3): Vec3 {
  return { x: fixed.add(a.x, b.x), y: fixed.add(a.y, b.y), z: fixed.add(a.z, b.z) };
}

export function sub(a: Vec3, b: Vec3): Vec3 {
  return { x: fixed.sub(a.x, b.x), y: fixed.sub(a.y, b.y), z: fixed.sub(a.z, b.z) };
}

export function neg(v: Vec3): Vec3 {
  return { x: fixed.neg(v.x), y: fixed.neg(v.y), z: fixed.neg(v.z) };
}

export function scale(v: Vec3, factor: Fixed): Vec3 {
  return { x: fixed.mul(v.x, factor), y: fixed.mul(v.y, factor), z: fixed.mul(v.z, factor) };
}

export function lerp(from: Vec3, to: Vec3, t: Fixed): Vec3 {
  return { x: fixed.lerp(from.x, to.x, t), y: fixed.lerp(from.y, to.y, t), z: fixed.lerp(from.z, to.z, t) };
}

export function dot(a: Vec3, b: Vec3): Fixed {
  return checked(fixed.mul(a.x, b.x) + fixed.mul(a.y, b.y) + fixed.mul(a.z, b.z), 'vec3.dot');
}

/** The right-handed cross product, which is perpendicular to both. */
export function cross(a: Vec3, b: Vec3): Vec3 {
  return {
    x: fixed.sub(fixed.mul(a.y, b.z), fixed.mul(a.z, b.y)),
    y: fixed.sub(fixed.mul(a.z, b.x), fixed.mul(a.x, b.z)),
    z: fixed.sub(fixed.mul(a.x, b.y), fixed.mul(a.y, b.x)),
  };
}

// In doubles, so that long vectors do not overflow and short ones do not vanish.
const norm = ({ x, y, z }: Vec3): number => Math.sqrt(x * x + y * y + z * z);

export function length(v: Vec3): Fixed {
  return nearest(norm(v), 'vec3.length');
}

export function distance(a: Vec3, b: Vec3): Fixed {
  return length(sub(a, b));
}

/** The same direction at another length. Zero stays zero. */
export function withLength(v: Vec3, wanted: Fixed): Vec3 {
  const factor = wanted / (norm(v) || 1);
  const name = 'vec3.withLength';
  return { x: nearest(v.x * factor, name), y: nearest(v.y * factor, name), z: nearest(v.z * factor, name) };
}

/** Zero stays zero. */
export function normalize(v: Vec3): Vec3 {
  return withLength(v, fixed.ONE);
}

export function clampLength(v: Vec3, longest: Fixed): Vec3 {
  if (longest < 0) throw outOfDomain(`vec3.clampLength needs a length of 0 or more, not ${longest / SCALE}`);
  return norm(v) <= longest ? v : withLength(v, longest);
}

/** Bounces `v` off a surface with the given unit normal. */
export function reflect(v: Vec3, normal: Vec3): Vec3 {
  return sub(v, scale(normal, checked(2 * dot(v, normal), 'vec3.reflect')));
}

/** Left for right. */
export function mirror(v: Vec3): Vec3 {
  return { x: fixed.neg(v.x), y: v.y, z: v.z };
}
