import { show } from '../base/error.js';
import { type Axes, positive, refuse } from './numbers.js';
import type { ColliderDesc, JointData, Rapier, RigidBody, Rotation, Vector } from './rapier.js';
import type { Dimension, Motion } from './types.js';

export type Loose = Readonly<Record<string, unknown>>;

/** All that depends on the dimension. */
export interface Space {
  readonly rapier: Rapier;
  readonly axes: Axes;
  /** How many numbers each part of a motion takes, in the order in which they are stored. */
  readonly sizes: Readonly<Record<keyof Motion<Dimension>, number>>;
  readonly locks: readonly string[];
  /** For each shape, its fields and how it is made. */
  readonly shapes: Readonly<Record<string, ShapeMaker>>;
  /** Undefined gives no rotation. */
  rotation(name: string, value: unknown): Rotation;
  spin(name: string, value: unknown, scale: number): Vector;
  /** The rotation that turns `from` into `to`, as `from` sees it. */
  between(from: Rotation, to: Rotation): Rotation;
  hinge(anchor: Vector, connectedAnchor: Vector, axis: Vector): JointData;
  lock(body: RigidBody, spec: Loose): void;
  /** Stores the parts of each value in alphabetical order, as the arena does. */
  readMotion(body: RigidBody, into: Float32Array, at: number): void;
}

export interface ShapeMaker {
  readonly fields: readonly string[];
  make(name: string, spec: Loose): ColliderDesc;
}

export function makerOf({ shapes }: Space, name: string, spec: Loose): ShapeMaker {
  if (Object.hasOwn(shapes, spec?.shape as string)) return shapes[spec.shape as string];
  throw refuse(`${name}.shape must be one of ${Object.keys(shapes).join(', ')}, not ${show(spec?.shape)}`);
}

export function ball({ ColliderDesc }: Rapier): ShapeMaker {
  return { fields: ['radius'], make: (name, { radius }) => ColliderDesc.ball(positive(`${name}.radius`, radius)) };
}

export function capsule({ ColliderDesc }: Rapier): ShapeMaker {
  return {
    fields: ['radius', 'height'],
    make(name, spec): ColliderDesc {
      const radius = positive(`${name}.radius`, spec.radius);
      const straight = positive(`${name}.height`, spec.height) / 2 - radius;
      if (straight < 0) throw refuse(`${name}.height must be at least twice its radius`);
      return straight ? ColliderDesc.capsule(straight, radius) : ColliderDesc.ball(radius);
    },
  };
}

/** Whether the points fill a plane or a space, rather than lie on one line or plane. Rapier traps on those. */
export function hasVolume(points: ArrayLike<number>, dimensions: number): boolean {
  const basis: number[][] = [];
  const dot = (a: number[], b: number[]): number => a.reduce((sum, part, i) => sum + part * b[i], 0);
  for (let at = dimensions; at < points.length && basis.length < dimensions; at += dimensions) {
    let rest = Array.from({ length: dimensions }, (_, i) => points[at + i] - points[i]);
    for (const known of basis) {
      const along = dot(rest, known) / dot(known, known);
      rest = rest.map((part, i) => part - along * known[i]);
    }
    if (dot(rest, rest) > 1e-8) basis.push(rest);
  }
  return basis.length === dimensions;
}
