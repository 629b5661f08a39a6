import { add, type Fixed, fx } from '../../math/fixed.js';
import { Behaviour } from '../../world/behaviour.js';
import type { Entity } from '../../world/entity.js';
import { synced } from '../../world/fields/synced.js';
import { LONGEST_LAYER } from '../layers.js';
import type { Dimension, JointSpec } from '../types.js';

export type FieldTypes = Readonly<Record<string, unknown>>;

export const amount = (initial: number): unknown => synced.fixed.initially(fx(initial));

class PhysicsComponent extends Behaviour {
  /** @internal */
  static override readonly $needsPhysics = true;
}

export class RigidBody<D extends Dimension> extends PhysicsComponent {
  static override fields: FieldTypes = {
    type: synced.oneOf(['dynamic', 'kinematic', 'static']),
    mass: amount(1),
    drag: synced.fixed,
    angularDrag: synced.fixed,
    useGravity: synced.boolean.initially(true),
    continuous: synced.boolean,
    lockX: synced.boolean,
    lockY: synced.boolean,
    lockRotation: synced.boolean,
  };

  declare type: 'dynamic' | 'kinematic' | 'static';
  declare mass: Fixed;
  declare drag: Fixed;
  declare angularDrag: Fixed;
  declare useGravity: boolean;
  /** Keeps a fast body from passing through others. */
  declare continuous: boolean;
  declare lockX: boolean;
  declare lockY: boolean;
  declare lockRotation: boolean;
  declare velocity: D['vector'];
  declare angularVelocity: D['spin'];
  /** These four hold what has been added in this frame. The step uses and clears them. */
  declare force: D['vector'];
  declare torque: D['spin'];
  declare impulse: D['vector'];
  declare angularImpulse: D['spin'];

  addForce(force: D['vector']): void {
    this.force = sum(this.force, force);
  }

  addTorque(torque: D['spin']): void {
    this.torque = sum(this.torque, torque);
  }

  addImpulse(impulse: D['vector']): void {
    this.impulse = sum(this.impulse, impulse);
  }

  addAngularImpulse(impulse: D['spin']): void {
    this.angularImpulse = sum(this.angularImpulse, impulse);
  }
}

export class Collider<D extends Dimension> extends PhysicsComponent {
  /** @internal */
  declare static readonly shape: string;
  static override fields: FieldTypes = {
    friction: amount(0.5),
    restitution: synced.fixed,
    layer: synced.string(LONGEST_LAYER).initially('default'),
    trigger: synced.boolean,
  };

  declare offset: D['vector'];
  declare rotation: D['rotation'];
  declare friction: Fixed;
  declare restitution: Fixed;
  declare layer: string;
  declare trigger: boolean;
}

export class Joint<D extends Dimension> extends PhysicsComponent {
  /** @internal */
  declare static readonly joint: JointSpec<Dimension>['joint'];
  static override fields: FieldTypes = { connected: synced.ref(), collideConnected: synced.boolean };

  /** Null joins it to the world. */
  declare connected: Entity | null;
  declare anchor: D['vector'];
  declare connectedAnchor: D['vector'];
  declare collideConnected: boolean;
}

/** A hinge or a slider. */
export class DrivenJoint<D extends Dimension> extends Joint<D> {
  static override fields: FieldTypes = {
    limited: synced.boolean,
    min: synced.fixed,
    max: synced.fixed,
    motor: synced.boolean,
    motorSpeed: synced.fixed,
    motorTarget: synced.fixed,
    motorStiffness: synced.fixed,
    motorDamping: amount(100),
    motorMaxForce: amount(1e6),
  };

  declare limited: boolean;
  declare min: Fixed;
  declare max: Fixed;
  declare motor: boolean;
  declare motorSpeed: Fixed;
  declare motorTarget: Fixed;
  declare motorStiffness: Fixed;
  declare motorDamping: Fixed;
  declare motorMaxForce: Fixed;
}

export class RopeJoint<D extends Dimension> extends Joint<D> {
  /** @internal */
  static override readonly joint = 'rope';
  static override fields: FieldTypes = { length: amount(1) };

  declare length: Fixed;
}

export class SpringJoint<D extends Dimension> extends Joint<D> {
  /** @internal */
  static override readonly joint = 'spring';
  static override fields: FieldTypes = { length: amount(1), stiffness: amount(100), damping: amount(1) };

  declare length: Fixed;
  declare stiffness: Fixed;
  declare damping: Fixed;
}

export class CharacterController<D extends Dimension> extends PhysicsComponent {
  static override fields: FieldTypes = {
    skin: amount(0.01),
    maxSlope: amount(Math.PI / 4),
    stepHeight: synced.fixed,
    snapDistance: synced.fixed,
    grounded: synced.boolean,
  };

  declare skin: Fixed;
  declare maxSlope: Fixed;
  declare stepHeight: Fixed;
  declare snapDistance: Fixed;
  declare grounded: boolean;
  /** What `move` has added in this frame. The step uses and clears it. */
  declare delta: D['vector'];

  move(delta: D['vector']): void {
    this.delta = sum(this.delta, delta);
  }
}

function sum<Value extends Fixed | object>(a: Value, b: Value): Value {
  if (typeof a === 'number') return add(a, b as Fixed) as Value;
  const parts = Object.entries(a).map(([axis, part]) => [axis, add(part, (b as Record<string, Fixed>)?.[axis])]);
  return Object.fromEntries(parts) as Value;
}
