import { HitconfirmError, show } from '../base/error.js';
import { type Fixed, isFixed, SCALE } from '../math/fixed.js';
import type { Vec2 } from '../math/vec2.js';
import type { Vector } from './rapier.js';

export type Axes = readonly ('x' | 'y' | 'z' | 'w')[];

export function refuse(problem: string): HitconfirmError {
  return new HitconfirmError('invalid-physics', problem);
}

/** Exact in every engine. Unlike `Math.round`, it needs no branch and gives no negative zero. */
export function toFixed(value: number): Fixed {
  if (Math.abs(value) < 2 ** 31) return Math.floor(value * SCALE + 0.5) as Fixed;
  throw refuse(`Physics reached ${value}, which fixed point cannot hold. Look for a huge force or a tiny mass`);
}

export function toFloat(name: string, value: unknown, fallback?: number): number {
  if (value === undefined && fallback !== undefined) return fallback;
  if (isFixed(value)) return value / SCALE + 0;
  throw refuse(`${name} must be a fixed-point value such as fx(1.5), not ${show(value)}`);
}

export function positive(name: string, value: unknown, fallback?: number): number {
  const float = toFloat(name, value, fallback);
  if (float > 0) return float;
  throw refuse(`${name} must be more than 0, not ${float}`);
}

export function notNegative(name: string, value: unknown, fallback?: number): number {
  const float = toFloat(name, value, fallback);
  if (float >= 0) return float;
  throw refuse(`${name} must be 0 or more, not ${float}`);
}

export function toVector(axes: Axes, name: string, value: unknown, read: typeof toFloat = toFloat): Vector {
  const vector = { x: 0, y: 0, z: 0, w: 0 };
  for (const axis of axes) vector[axis] = read(`${name}.${axis}`, (value as Record<string, unknown> | null)?.[axis]);
  return vector;
}

export function toUnit(axes: Axes, name: string, value: unknown): Vector {
  const vector = toVector(axes, name, value) as Vector & { w: number };
  const length = Math.sqrt(axes.reduce((sum, axis) => sum + vector[axis] * vector[axis], 0));
  if (!length) throw refuse(`${name} must not be all zeros`);
  for (const axis of axes) vector[axis] /= length;
  return vector;
}

export function fromVector(axes: Axes, vector: object, scale: number = 1): Vec2 {
  const result: Record<string, Fixed> = {};
  for (const axis of axes) result[axis] = toFixed(scale * (vector as Record<string, number>)[axis]);
  return result as unknown as Vec2;
}

export const ORIGIN = { x: 0, y: 0, z: 0 } as unknown as Vec2;
