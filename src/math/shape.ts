// Two shapes overlap when the centre of one is inside their sum, which is a box with rounded corners. So one
// calculation serves every pair.
import { HitconfirmError, show } from '../base/error.js';
import { add, checked, type Fixed, fx, isFixed, neg, outOfDomain, ZERO } from './fixed.js';
import type { Vec2 } from './vec2.js';

/** Upright, and given by its centre, so that mirroring is exact. */
export interface Box extends Vec2 {
  /** From the centre to either side. */
  readonly halfWidth: Fixed;
  /** From the centre to the top or the bottom. */
  readonly halfHeight: Fixed;
}

export interface Circle extends Vec2 {
  /** From the centre to the edge. */
  readonly radius: Fixed;
}

export type Shape = Box | Circle;

/** 1 is toward positive x. */
export type Facing = 1 | -1;

/** From plain numbers: the centre, and the whole width and height. */
export function box(x: number, y: number, width: number, height: number): Box {
  return valid({ x: fx(x), y: fx(y), halfWidth: fx(width / 2), halfHeight: fx(height / 2) });
}

/** From plain numbers. */
export function circle(x: number, y: number, radius: number): Circle {
  return valid({ x: fx(x), y: fx(y), radius: fx(radius) });
}

const isSize = (size: unknown): boolean => isFixed(size) && size >= 0;

function valid<S extends Shape>(shape: S): S {
  const { x, y, radius, halfWidth, halfHeight } = (shape ?? {}) as Partial<Box & Circle>;
  const sized = radius === undefined ? isSize(halfWidth) && isSize(halfHeight) : isSize(radius);
  if (sized && isFixed(x) && isFixed(y)) return shape;
  const kinds = '{ x, y, halfWidth, halfHeight } or { x, y, radius }';
  throw new HitconfirmError('invalid-shape', `A shape must be ${kinds}, all Fixed, with no size below 0`);
}

function checkFacing(facing: Facing): void {
  if (facing !== 1 && facing !== -1) throw outOfDomain(`A facing must be 1 or -1, not ${show(facing)}`);
}

const radiusOf = (shape: Shape): number => (shape as Circle).radius ?? 0;
const gapX = (a: Shape, b: Shape): number =>
  Math.abs(a.x - b.x) - ((a as Box).halfWidth ?? 0) - ((b as Box).halfWidth ?? 0);
const gapY = (a: Shape, b: Shape): number =>
  Math.abs(a.y - b.y) - ((a as Box).halfHeight ?? 0) - ((b as Box).halfHeight ?? 0);

/** Has the sign of x² + y² - radius², exactly. */
function beyond(x: number, y: number, radius: number): number {
  const reach = radius * radius;
  const excess = x * x + y * y - reach;
  // Doubles are exact for a radius under 1,024, and above that they settle all but the very closest calls.
  if (radius < 0x4000000 || Math.abs(excess) > reach * 1e-15) return excess;
  return Number(BigInt(x) * BigInt(x) + BigInt(y) * BigInt(y) - BigInt(radius) * BigInt(radius));
}

/** Takes a shape drawn for a character at the origin who faces right to where the character is. */
export function place<S extends Shape>(shape: S, position: Vec2, facing: Facing = 1): S {
  checkFacing(facing);
  return { ...shape, x: add(position.x, facing < 0 ? neg(shape.x) : shape.x), y: add(position.y, shape.y) };
}

/** Exact. Shapes that only touch do not overlap. */
export function overlaps(a: Shape, b: Shape): boolean {
  const x = gapX(valid(a), valid(b));
  const y = gapY(a, b);
  return (x < 0 && y < 0) || beyond(Math.max(x, 0), Math.max(y, 0), radiusOf(a) + radiusOf(b)) < 0;
}

/** Exact. The edge counts as inside. */
export function contains(shape: Shape, point: Vec2): boolean {
  const dot = valid({ x: point.x, y: point.y, radius: ZERO });
  return beyond(Math.max(gapX(valid(shape), dot), 0), Math.max(gapY(shape, dot), 0), radiusOf(shape)) <= 0;
}

/** Signs a move of `a` so that it leads away from `b`. */
function away(a: Shape, b: Shape, x: number, y: number, facing: Facing): Vec2 {
  const side = Math.sign(a.x - b.x) || -facing;
  return { x: checked(side * x, 'A push-out'), y: checked(a.y < b.y ? -y : y, 'A push-out') };
}

/**
 * The shortest move that takes `a` clear of `b`, or null if it is clear. Where their centres are level, `a` goes
 * backward from its `facing`, or toward positive y.
 */
export function pushOut(a: Shape, b: Shape, facing: Facing = 1): Vec2 | null {
  checkFacing(facing);
  if (!overlaps(a, b)) return null;
  const x = gapX(a, b);
  const y = gapY(a, b);
  const radius = radiusOf(a) + radiusOf(b);
  if (x <= 0 || y <= 0) return x >= y ? away(a, b, radius - x, 0, facing) : away(a, b, 0, radius - y, facing);
  const factor = radius / Math.sqrt(x * x + y * y);
  const clearX = Math.ceil(x * factor);
  const clearY = Math.ceil(y * factor);
  const spare = beyond(clearX, clearY, radius) < 0 ? 1 : 0;
  return away(a, b, clearX + spare - x, clearY + spare - y, facing);
}

/** Like `pushOut`, but sideways only, as fighters push each other. 0 if `a` is clear. */
export function pushOutX(a: Shape, b: Shape, facing: Facing = 1): Fixed {
  checkFacing(facing);
  if (!overlaps(a, b)) return ZERO;
  const y = Math.max(gapY(a, b), 0);
  const radius = radiusOf(a) + radiusOf(b);
  let clear = Math.ceil(Math.sqrt((radius - y) * (radius + y)));
  if (beyond(clear, y, radius) < 0) clear++;
  return away(a, b, clear - gapX(a, b), 0, facing).x;
}
