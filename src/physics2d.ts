import { checkKeys } from './base/error.js';
import {
  BoxCollider2D,
  CapsuleCollider2D,
  CharacterController2D,
  CircleCollider2D,
  FixedJoint2D,
  HingeJoint2D,
  PolygonCollider2D,
  RigidBody2D,
  RopeJoint2D,
  SliderJoint2D,
  SpringJoint2D,
} from './physics/components/components2d.js';
import type { Collision } from './physics/components/dispatch.js';
import type { PhysicsState } from './physics/keeper.js';
import { createPhysics, type Physics } from './physics/physics.js';
import type { PhysicsWorld } from './physics/physics-world.js';
import { loadSpace2D } from './physics/space2d.js';
import type { BodySpec, ColliderSpec, Dimension2D, JointSpec, PhysicsOptions, Shape } from './physics/types.js';

export * from './physics/components/components2d.js';
export type { CharacterOptions, DebugLines, Pair, PairEvent, QueryFilter } from './physics/types.js';

export type PhysicsOptions2D = PhysicsOptions<Dimension2D>;
export type PhysicsState2D<Data = unknown> = PhysicsState<Dimension2D, Data>;
export type Physics2D = Physics<Dimension2D>;
export type PhysicsWorld2D = PhysicsWorld<Dimension2D>;
export type Collision2D = Collision<Dimension2D>;
export type BodySpec2D = BodySpec<Dimension2D>;
export type ColliderSpec2D = ColliderSpec<Dimension2D>;
export type JointSpec2D = JointSpec<Dimension2D>;
export type Shape2D = Shape<Dimension2D>;

/** Imports and starts Rapier. Call it once, before you define the game. */
export async function loadPhysics2D(options: PhysicsOptions2D = {}): Promise<Physics2D> {
  checkKeys('physics option', options, ['gravity', 'layers', 'ignore']);
  const components = {
    RigidBody2D,
    BoxCollider2D,
    CircleCollider2D,
    CapsuleCollider2D,
    PolygonCollider2D,
    FixedJoint2D,
    HingeJoint2D,
    SliderJoint2D,
    SpringJoint2D,
    RopeJoint2D,
    CharacterController2D,
  };
  return createPhysics(await loadSpace2D(), components, options);
}
