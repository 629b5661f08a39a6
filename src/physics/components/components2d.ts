import { type Fixed, ONE, ZERO } from '../../math/fixed.js';
import type { Vec2 } from '../../math/vec2.js';
import type { SyncedList } from '../../world/fields/collections.js';
import { synced } from '../../world/fields/synced.js';
import type { Dimension2D } from '../types.js';
import {
  amount,
  CharacterController,
  Collider,
  DrivenJoint,
  type FieldTypes,
  Joint,
  RigidBody,
  RopeJoint,
  SpringJoint,
} from './shared.js';

const ANCHORS: FieldTypes = { anchor: synced.vec2, connectedAnchor: synced.vec2 };
const AXIS: unknown = synced.vec2.initially({ x: ONE, y: ZERO });
const SIZE: unknown = synced.vec2.initially({ x: ONE, y: ONE });

export class RigidBody2D extends RigidBody<Dimension2D> {
  static override fields: FieldTypes = {
    velocity: synced.vec2,
    angularVelocity: synced.fixed,
    force: synced.vec2,
    torque: synced.fixed,
    impulse: synced.vec2,
    angularImpulse: synced.fixed,
  };
}

class Collider2D extends Collider<Dimension2D> {
  static override fields: FieldTypes = { offset: synced.vec2, rotation: synced.fixed, oneWay: synced.boolean };

  declare oneWay: boolean;
}

export class BoxCollider2D extends Collider2D {
  /** @internal */
  static override readonly shape = 'box';
  static override fields: FieldTypes = { size: SIZE };

  /** The whole extent along each axis. Default 1. */
  declare size: Vec2;
}

export class CircleCollider2D extends Collider2D {
  /** @internal */
  static override readonly shape = 'circle';
  static override fields: FieldTypes = { radius: amount(0.5) };

  /** In metres. Default 0.5. */
  declare radius: Fixed;
}

export class CapsuleCollider2D extends Collider2D {
  /** @internal */
  static override readonly shape = 'capsule';
  static override fields: FieldTypes = { radius: amount(0.5), height: amount(2) };

  /** Of its round ends. Default 0.5. */
  declare radius: Fixed;
  /** The whole height, ends included. Default 2. */
  declare height: Fixed;
}

export class PolygonCollider2D extends Collider2D {
  /** @internal */
  static override readonly shape = 'polygon';
  static override fields: FieldTypes = { points: synced.list(synced.vec2, 16) };

  /** 3 to 16 points, of which the convex hull is used. */
  declare points: SyncedList<Vec2>;
}

export class FixedJoint2D extends Joint<Dimension2D> {
  /** @internal */
  static override readonly joint = 'fixed';
  static override fields: FieldTypes = ANCHORS;
}

export class HingeJoint2D extends DrivenJoint<Dimension2D> {
  /** @internal */
  static override readonly joint = 'hinge';
  static override fields: FieldTypes = ANCHORS;
}

export class SliderJoint2D extends DrivenJoint<Dimension2D> {
  /** @internal */
  static override readonly joint = 'slider';
  static override fields: FieldTypes = { ...ANCHORS, axis: AXIS };

  /** The direction that it slides in. By default x. */
  declare axis: Vec2;
}

export class SpringJoint2D extends SpringJoint<Dimension2D> {
  static override fields: FieldTypes = ANCHORS;
}

export class RopeJoint2D extends RopeJoint<Dimension2D> {
  static override fields: FieldTypes = ANCHORS;
}

export class CharacterController2D extends CharacterController<Dimension2D> {
  static override fields: FieldTypes = { delta: synced.vec2, dropThrough: synced.boolean };

  /** While true, it falls through `oneWay` colliders. */
  declare dropThrough: boolean;
}
