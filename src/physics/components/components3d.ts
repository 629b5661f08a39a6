import { type Fixed, ONE, ZERO } from '../../math/fixed.js';
import type { Vec3 } from '../../math/vec3.js';
import { synced } from '../../world/fields/synced.js';
import type { Dimension3D } from '../types.js';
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

const ANCHORS: FieldTypes = { anchor: synced.vec3, connectedAnchor: synced.vec3 };
const AXIS: unknown = synced.vec3.initially({ x: ONE, y: ZERO, z: ZERO });
const SIZE: unknown = synced.vec3.initially({ x: ONE, y: ONE, z: ONE });

export class RigidBody3D extends RigidBody<Dimension3D> {
  static override fields: FieldTypes = {
    velocity: synced.vec3,
    angularVelocity: synced.vec3,
    force: synced.vec3,
    torque: synced.vec3,
    impulse: synced.vec3,
    angularImpulse: synced.vec3,
    lockZ: synced.boolean,
    lockRotationX: synced.boolean,
    lockRotationY: synced.boolean,
    lockRotationZ: synced.boolean,
  };

  /** Keeps it from moving along z. */
  declare lockZ: boolean;
  /** Keeps it from turning about x. */
  declare lockRotationX: boolean;
  /** Keeps it from turning about y. */
  declare lockRotationY: boolean;
  /** Keeps it from turning about z. */
  declare lockRotationZ: boolean;
}

class Collider3D extends Collider<Dimension3D> {
  static override fields: FieldTypes = { offset: synced.vec3, rotation: synced.quat };
}

export class BoxCollider3D extends Collider3D {
  /** @internal */
  static override readonly shape = 'box';
  static override fields: FieldTypes = { size: SIZE };

  declare size: Vec3;
}

export class SphereCollider3D extends Collider3D {
  /** @internal */
  static override readonly shape = 'sphere';
  static override fields: FieldTypes = { radius: amount(0.5) };

  declare radius: Fixed;
}

export class CapsuleCollider3D extends Collider3D {
  /** @internal */
  static override readonly shape = 'capsule';
  static override fields: FieldTypes = { radius: amount(0.5), height: amount(2) };

  declare radius: Fixed;
  declare height: Fixed;
}

export class MeshCollider3D extends Collider3D {
  /** @internal */
  static override readonly shape = 'mesh';
  static override fields: FieldTypes = { mesh: synced.string(32), convex: synced.boolean };

  /** A name from the `meshes` of `loadPhysics3D`. */
  declare mesh: string;
  /** True uses the mesh's convex hull, which suits dynamic bodies. */
  declare convex: boolean;
}

export class HeightfieldCollider3D extends Collider3D {
  /** @internal */
  static override readonly shape = 'heightfield';
  static override fields: FieldTypes = { heightfield: synced.string(32), size: SIZE };

  /** A name from the `heightfields` of `loadPhysics3D`. */
  declare heightfield: string;
  /** Its extent in x and z, and in y the factor for its heights. */
  declare size: Vec3;
}

export class FixedJoint3D extends Joint<Dimension3D> {
  /** @internal */
  static override readonly joint = 'fixed';
  static override fields: FieldTypes = ANCHORS;
}

export class HingeJoint3D extends DrivenJoint<Dimension3D> {
  /** @internal */
  static override readonly joint = 'hinge';
  static override fields: FieldTypes = { ...ANCHORS, axis: AXIS };

  /** The direction that it turns about. By default x. */
  declare axis: Vec3;
}

export class SliderJoint3D extends DrivenJoint<Dimension3D> {
  /** @internal */
  static override readonly joint = 'slider';
  static override fields: FieldTypes = { ...ANCHORS, axis: AXIS };

  declare axis: Vec3;
}

export class SpringJoint3D extends SpringJoint<Dimension3D> {
  static override fields: FieldTypes = ANCHORS;
}

export class RopeJoint3D extends RopeJoint<Dimension3D> {
  static override fields: FieldTypes = ANCHORS;
}

export class CharacterController3D extends CharacterController<Dimension3D> {
  static override fields: FieldTypes = { delta: synced.vec3 };
}
