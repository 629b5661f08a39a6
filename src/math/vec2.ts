import * as fixed from './fixed.js';
import { checked, type Fixed, nearest, outOfDomain, SCALE } from './fixed.js';
import { arctangent, cosine, sine } from './series.js';

export interface Vec2 {
  /** The coordinate along the x axis. */
  readonly x: Fixed;
  /** The coordinate along the y axis. */
  readonly y: Fixed;
}

/** The vector of length 0. */
export const ZERO: Vec2 = /* @__PURE__ */ Object.freeze({ x: 0 as Fixed, y: 0 as Fixed });

/** From plain numbers. From Fixed values, write `{ x, y }`. */
export function fromNumbers(x: number, y: number): Vec2 {
  return { x: fixed.fx(x), y: fixed.fx(y) };
}

/** The unit vector at an angle from the x axis toward the y axis. */
export function fromAngle(radians: Fixed): Vec2 {
  return rotate({ x: fixed.ONE, y: fixed.ZERO }, radians);
}

/** Whether every coordinate is exactly equal. */
export function equals(a: Vec2, b: Vec2): boolean {
  return a.x === b.x && a.y === b.y;
}

/** `a + b`, as a new vector. */
export function add(a: Vec2, b: Vec2): Vec2 {
  return { x: fixed.add(a.x, b.x), y: fixed.add(a.y, b.y) };
}

/** `a - b`, which leads from `b` to `a`. */
export function sub(a: Vec2, b: Vec2): Vec2 {
  return { x: fixed.sub(a.x, b.x), y: fixed.sub(a.y, b.y) };
}

/** The same length in the opposite direction. */
export function neg(v: Vec2): Vec2 {
  return { x: fixed.neg(v.x), y: fixed.neg(v.y) };
}

/** Multiplies every coordinate by `factor`. */
export function scale(v: Vec2, factor: Fixed): Vec2 {
  return { x: fixed.mul(v.x, factor), y: fixed.mul(v.y, factor) };
}

/** Exactly `from` at 0 and `to` at 1. `t` is not clamped. */
export function lerp(from: Vec2, to: Vec2, t: Fixed): Vec2 {
  return { x: fixed.lerp(from.x, to.x, t), y: fixed.lerp(from.y, to.y, t) };
}

/** The dot product, which is positive if the two are less than a quarter turn apart. */
export function dot(a: Vec2, b: Vec2): Fixed {
  return fixed.add(fixed.mul(a.x, b.x), fixed.mul(a.y, b.y));
}

/** Positive if `b` is turned from `a` as the y axis is from the x axis. */
export function cross(a: Vec2, b: Vec2): Fixed {
  return fixed.sub(fixed.mul(a.x, b.y), fixed.mul(a.y, b.x));
}

// In doubles, so that long vectors do not overflow and short ones do not vanish.
const norm = ({ x, y }: Vec2): number => Math.sqrt(x * x + y * y);

/** Its length, to the nearest step. */
export function length(v: Vec2): Fixed {
  return nearest(norm(v), 'vec2.length');
}

/** How far apart two points are, to the nearest step. */
export function distance(a: Vec2, b: Vec2): Fixed {
  return length(sub(a, b));
}

/** The same direction at another length. Zero stays zero. */
export function withLength(v: Vec2, wanted: Fixed): Vec2 {
  const factor = wanted / (norm(v) || 1);
  return { x: nearest(v.x * factor, 'vec2.withLength'), y: nearest(v.y * factor, 'vec2.withLength') };
}

/** Zero stays zero. */
export function normalize(v: Vec2): Vec2 {
  return withLength(v, fixed.ONE);
}

/** Shortens it to `longest`, if it is longer. */
export function clampLength(v: Vec2, longest: Fixed): Vec2 {
  if (longest < 0) throw outOfDomain(`vec2.clampLength needs a length of 0 or more, not ${longest / SCALE}`);
  return norm(v) <= longest ? v : withLength(v, longest);
}

/** Bounces `v` off a surface with the given unit normal. */
export function reflect(v: Vec2, normal: Vec2): Vec2 {
  return sub(v, scale(normal, checked(2 * dot(v, normal), 'vec2.reflect')));
}

/** An exact quarter turn, from the x axis toward the y axis. */
export function perpendicular(v: Vec2): Vec2 {
  return { x: fixed.neg(v.y), y: v.x };
}

/** Left for right. */
export function mirror(v: Vec2): Vec2 {
  return { x: fixed.neg(v.x), y: v.y };
}

/** In radians from the x axis toward the y axis, from `-PI` to `PI`. */
export function angle(v: Vec2): Fixed {
  return nearest(arctangent(v.y, v.x) * SCALE, 'vec2.angle');
}

/** Turns it about the origin, from the x axis toward the y axis. */
export function rotate({ x, y }: Vec2, radians: Fixed): Vec2 {
  const turn = checked(radians, 'vec2.rotate') / SCALE;
  const cos = cosine(turn);
  const sin = sine(turn);
  return { x: nearest(x * cos - y * sin, 'vec2.rotate'), y: nearest(x * sin + y * cos, 'vec2.rotate') };
}
