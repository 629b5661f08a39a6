import type { Fixed } from '../math/fixed.js';
import type { Quat } from '../math/quat.js';
import type { Vec2 } from '../math/vec2.js';
import type { Vec3 } from '../math/vec3.js';

/** The types in which 2D and 3D differ. */
export interface Dimension {
  readonly vector: Vec2;
  readonly rotation: Fixed | Quat;
  readonly spin: Fixed | Vec3;
  readonly shape: { readonly shape: string };
  readonly locks: object;
}

type Capsule = { readonly shape: 'capsule'; readonly radius: Fixed; readonly height: Fixed };
type Flags<Name extends string> = { readonly [Flag in Name]?: boolean };

export interface Dimension2D extends Dimension {
  readonly rotation: Fixed;
  readonly spin: Fixed;
  readonly shape: Flags<'oneWay'> &
    (
      | { readonly shape: 'box'; readonly size: Vec2 }
      | { readonly shape: 'circle'; readonly radius: Fixed }
      | { readonly shape: 'polygon'; readonly points: Iterable<Vec2> }
      | Capsule
    );
  readonly locks: Flags<'lockX' | 'lockY' | 'lockRotation'>;
}

export interface Dimension3D extends Dimension {
  readonly vector: Vec3;
  readonly rotation: Quat;
  readonly spin: Vec3;
  readonly shape:
    | { readonly shape: 'box'; readonly size: Vec3 }
    | { readonly shape: 'sphere'; readonly radius: Fixed }
    | { readonly shape: 'mesh'; readonly mesh: string; readonly convex?: boolean }
    | { readonly shape: 'heightfield'; readonly heightfield: string; readonly size: Vec3 }
    | Capsule;
  readonly locks: Flags<`lock${'X' | 'Y' | 'Z'}` | `lockRotation${'' | 'X' | 'Y' | 'Z'}`>;
}

export interface PhysicsOptions<D extends Dimension> {
  /** By default 9.81 downwards. */
  readonly gravity?: D['vector'];
  /** Up to 15 names beside `'default'`. */
  readonly layers?: readonly string[];
  /** Pairs of layers that pass through each other. */
  readonly ignore?: readonly (readonly [string, string])[];
}

export type Shape<D extends Dimension> = D['shape'] & { readonly rotation?: D['rotation'] };

export type ColliderSpec<D extends Dimension> = Shape<D> & {
  readonly offset?: D['vector'];
  readonly friction?: Fixed;
  readonly restitution?: Fixed;
  readonly layer?: string;
  readonly trigger?: boolean;
};

export interface Motion<D extends Dimension> {
  readonly position: D['vector'];
  readonly rotation: D['rotation'];
  readonly velocity: D['vector'];
  readonly angularVelocity: D['spin'];
}

export type BodySpec<D extends Dimension> = Partial<Motion<D>> &
  D['locks'] & {
    readonly type?: 'dynamic' | 'kinematic' | 'static' | 'character';
    readonly mass?: Fixed;
    readonly drag?: Fixed;
    readonly angularDrag?: Fixed;
    readonly useGravity?: boolean;
    readonly continuous?: boolean;
    readonly colliders?: readonly ColliderSpec<D>[];
  };

/** A force or a torque acts for one step. */
export interface Push<D extends Dimension> {
  readonly force?: D['vector'];
  readonly torque?: D['spin'];
  readonly impulse?: D['vector'];
  readonly angularImpulse?: D['spin'];
}

export interface JointSpec<D extends Dimension> {
  readonly joint: 'fixed' | 'hinge' | 'slider' | 'spring' | 'rope';
  readonly body: number;
  /** Without one, the body is joined to the world. */
  readonly connected?: number | null;
  readonly anchor?: D['vector'];
  readonly connectedAnchor?: D['vector'];
  readonly collideConnected?: boolean;
  readonly axis?: D['vector'];
  readonly limited?: boolean;
  readonly min?: Fixed;
  readonly max?: Fixed;
  readonly motor?: boolean;
  readonly motorSpeed?: Fixed;
  readonly motorTarget?: Fixed;
  readonly motorStiffness?: Fixed;
  readonly motorDamping?: Fixed;
  readonly motorMaxForce?: Fixed;
  readonly length?: Fixed;
  readonly stiffness?: Fixed;
  readonly damping?: Fixed;
}

export interface CharacterOptions {
  readonly skin?: Fixed;
  readonly maxSlope?: Fixed;
  readonly stepHeight?: Fixed;
  readonly snapDistance?: Fixed;
  readonly dropThrough?: boolean;
}

export interface CharacterMove<D extends Dimension> {
  readonly movement: D['vector'];
  readonly grounded: boolean;
}

/** Two bodies that touch, with `a < b`. */
export interface Pair {
  readonly a: number;
  readonly b: number;
  readonly trigger: boolean;
}

export interface PairEvent extends Pair {
  readonly phase: 'enter' | 'exit';
}

export interface Contact<D extends Dimension> {
  readonly point: D['vector'];
  /** It points away from the other body. */
  readonly normal: D['vector'];
  /** The sum over the points that share this normal. */
  readonly impulse: Fixed;
}

export interface Hit<D extends Dimension> {
  readonly id: number;
  readonly point: D['vector'];
  readonly normal: D['vector'];
  readonly distance: Fixed;
}

export interface QueryFilter<Body = number> {
  /** By default all. */
  readonly layers?: readonly string[];
  /** Whether triggers count. By default they do not. */
  readonly triggers?: boolean;
  readonly exclude?: Body;
}

export interface DebugLines {
  /** Two points for each line. */
  readonly vertices: Float32Array;
  /** RGBA for each point. */
  readonly colors: Float32Array;
}
