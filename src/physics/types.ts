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
  /** In metres, with y pointing up. */
  readonly position: D['vector'];
  /** Radians in 2D, and a quaternion in 3D. */
  readonly rotation: D['rotation'];
  /** In metres a second. */
  readonly velocity: D['vector'];
  /** In radians a second: one number in 2D, and a vector in 3D. */
  readonly angularVelocity: D['spin'];
}

export type BodySpec<D extends Dimension> = Partial<Motion<D>> &
  D['locks'] & {
    /** By default `'dynamic'`. A kinematic body moves by its velocity alone, and a character by `moveCharacter`. */
    readonly type?: 'dynamic' | 'kinematic' | 'static' | 'character';
    /** In kilograms, shared equally by its solid colliders. Default 1. */
    readonly mass?: Fixed;
    /** How quickly it slows down by itself. Default 0. */
    readonly drag?: Fixed;
    /** How quickly it stops turning by itself. Default 0. */
    readonly angularDrag?: Fixed;
    /** Whether it falls. Default true. */
    readonly useGravity?: boolean;
    /** Keeps a fast body from passing through others. Default false. */
    readonly continuous?: boolean;
    /** The shapes that it is made of. */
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
  /** The kind of joint. */
  readonly joint: 'fixed' | 'hinge' | 'slider' | 'spring' | 'rope';
  /** The id of the body that it holds. */
  readonly body: number;
  /** Without one, the body is joined to the world. */
  readonly connected?: number | null;
  /** Where it is attached, as a point local to `body`. */
  readonly anchor?: D['vector'];
  /** Where its other end is attached, as a point local to `connected`. */
  readonly connectedAnchor?: D['vector'];
  /** Whether the two bodies collide with each other. Default false. */
  readonly collideConnected?: boolean;
  /** What a slider moves along, or a 3D hinge turns about. By default x. */
  readonly axis?: D['vector'];
  /** Whether a hinge or a slider stays between `min` and `max`. */
  readonly limited?: boolean;
  /** The least angle of a limited hinge, or position of a limited slider. */
  readonly min?: Fixed;
  /** The greatest angle of a limited hinge, or position of a limited slider. */
  readonly max?: Fixed;
  /** Whether a motor drives the hinge or the slider. */
  readonly motor?: boolean;
  /** The speed that the motor drives towards. */
  readonly motorSpeed?: Fixed;
  /** The angle or position that the motor drives towards, if it has a stiffness. */
  readonly motorTarget?: Fixed;
  /** How hard the motor pulls towards `motorTarget`. Default 0. */
  readonly motorStiffness?: Fixed;
  /** How hard the motor pulls towards `motorSpeed`. Default 100. */
  readonly motorDamping?: Fixed;
  /** The most force that the motor uses. Default 1,000,000. */
  readonly motorMaxForce?: Fixed;
  /** A spring's length at rest, or a rope's when it is taut. Default 1. */
  readonly length?: Fixed;
  /** How hard a spring pulls back to its length. Default 100. */
  readonly stiffness?: Fixed;
  /** How quickly a spring comes to rest. Default 1. */
  readonly damping?: Fixed;
}

export interface CharacterOptions {
  /** The gap that it keeps from what is solid. Default 0.01. */
  readonly skin?: Fixed;
  /** The steepest slope that it climbs, in radians. Default π/4. */
  readonly maxSlope?: Fixed;
  /** The highest step that it climbs. Default 0. */
  readonly stepHeight?: Fixed;
  /** How far down it sticks to the ground. Default 0. */
  readonly snapDistance?: Fixed;
  /** In 2D, true lets it fall through `oneWay` colliders. */
  readonly dropThrough?: boolean;
}

export interface CharacterMove<D extends Dimension> {
  readonly movement: D['vector'];
  readonly grounded: boolean;
}

/** Two bodies that touch, with `a < b`. */
export interface Pair {
  /** The lower of the two bodies' ids. */
  readonly a: number;
  /** The higher of the two bodies' ids. */
  readonly b: number;
  /** Whether they touch by a trigger, which blocks nothing. */
  readonly trigger: boolean;
}

export interface PairEvent extends Pair {
  /** Whether they began or ceased to touch. */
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
  /** A body to leave out, such as the one that asks. */
  readonly exclude?: Body;
}

export interface DebugLines {
  /** Two points for each line. */
  readonly vertices: Float32Array;
  /** RGBA for each point. */
  readonly colors: Float32Array;
}
