import { checkKeys } from './base/error.js';
import {
  BoxCollider3D,
  CapsuleCollider3D,
  CharacterController3D,
  FixedJoint3D,
  HeightfieldCollider3D,
  HingeJoint3D,
  MeshCollider3D,
  RigidBody3D,
  RopeJoint3D,
  SliderJoint3D,
  SphereCollider3D,
  SpringJoint3D,
} from './physics/components/components3d.js';
import type { Collision } from './physics/components/dispatch.js';
import type { PhysicsState } from './physics/keeper.js';
import { createPhysics, type Physics } from './physics/physics.js';
import type { PhysicsWorld } from './physics/physics-world.js';
import { checkGeometry, type Geometry, loadSpace3D } from './physics/space3d.js';
import type { BodySpec, ColliderSpec, Dimension3D, JointSpec, PhysicsOptions, Shape } from './physics/types.js';

export * from './physics/components/components3d.js';
export type { CharacterOptions, DebugLines, Pair, PairEvent, QueryFilter } from './physics/types.js';

export type PhysicsOptions3D = PhysicsOptions<Dimension3D> & Geometry;
export type PhysicsState3D<Data = unknown> = PhysicsState<Dimension3D, Data>;
export type Physics3D = Physics<Dimension3D>;
export type PhysicsWorld3D = PhysicsWorld<Dimension3D>;
export type Collision3D = Collision<Dimension3D>;
export type BodySpec3D = BodySpec<Dimension3D>;
export type ColliderSpec3D = ColliderSpec<Dimension3D>;
export type JointSpec3D = JointSpec<Dimension3D>;
export type Shape3D = Shape<Dimension3D>;

/** Imports and starts Rapier. Call it once, before you define the game. */
export async function loadPhysics3D(options: PhysicsOptions3D = {}): Promise<Physics3D> {
  checkKeys('physics option', options, ['gravity', 'layers', 'ignore', 'meshes', 'heightfields']);
  const components = {
    RigidBody3D,
    BoxCollider3D,
    SphereCollider3D,
    CapsuleCollider3D,
    MeshCollider3D,
    HeightfieldCollider3D,
    FixedJoint3D,
    HingeJoint3D,
    SliderJoint3D,
    SpringJoint3D,
    RopeJoint3D,
    CharacterController3D,
  };
  const geometry = checkGeometry(options);
  return createPhysics(await loadSpace3D(geometry), components, options, geometry);
}
