import { checkKeys } from '../base/error.js';
import type { Fixed } from '../math/fixed.js';
import { push, removeBody, setBody, setMotion } from './bodies.js';
import { moveCharacter } from './character.js';
import { removeJoint, setJoint } from './joints.js';
import { fromVector, toFixed, toVector } from './numbers.js';
import { Queries } from './queries.js';
import { describeMotion } from './saved.js';
import type { Scene } from './scene.js';
import type {
  BodySpec,
  CharacterMove,
  CharacterOptions,
  Contact,
  DebugLines,
  Dimension,
  Hit,
  JointSpec,
  Motion,
  Pair,
  PairEvent,
  Push,
  QueryFilter,
  Shape,
} from './types.js';

/** Rigid bodies by id, for a game without behaviours. `physics.keeper` rolls it back. */
export class PhysicsWorld<D extends Dimension> {
  /** @internal */
  readonly $scene: Scene;
  private readonly queries: Queries;

  /** @internal */
  constructor(scene: Scene, queries: Queries = new Queries(scene)) {
    this.$scene = scene;
    this.queries = queries;
  }

  /** In metres a second squared. Setting it wakes every dynamic body. */
  get gravity(): D['vector'] {
    return fromVector(this.$scene.engine.space.axes, this.$scene.ledger.gravity);
  }

  set gravity(gravity: D['vector']) {
    const { engine, ledger, world } = this.$scene;
    ledger.gravity = toVector(engine.space.axes, 'gravity', gravity);
    for (const { type, handle } of ledger.tables.bodies.values())
      if (type === 'dynamic') world.getRigidBody(handle).wakeUp();
  }

  /** The pairs that touched in the last step, in order of id. */
  get touching(): readonly Pair[] {
    return this.$scene.ledger.pairs.map((pair) => ({ ...pair }));
  }

  /** Adds a body, or replaces its settings and colliders. Of its motion, what is not given stays. */
  setBody(id: number, spec: BodySpec<D> = {}): void {
    setBody(this.$scene, id, spec, { name: `Body#${id}`, source: [] });
  }

  /** Its joints go with it, and the next step reports its exits. */
  removeBody(id: number): void {
    removeBody(this.$scene, id);
  }

  /** Whether there is a body with this id. */
  hasBody(id: number): boolean {
    return this.$scene.ledger.tables.bodies.has(id);
  }

  /** Where a body is, and how it moves. */
  motion(id: number): Motion<D> {
    const { engine, motions } = this.$scene;
    return describeMotion(engine.space, motions, this.$scene.recordOf(id).at, toFixed) as Motion<D>;
  }

  /** Teleports a body or sets its velocities. What is not given stays. */
  setMotion(id: number, motion: Partial<Motion<D>>): void {
    checkKeys('part of a motion', motion, Object.keys(this.$scene.engine.space.sizes));
    setMotion(this.$scene, id, motion);
  }

  /** Gives a body a sudden impulse, or a force or a torque for the next step. */
  push(id: number, pushes: Push<D>): void {
    checkKeys('push', pushes, ['force', 'torque', 'impulse', 'angularImpulse']);
    push(this.$scene, id, pushes);
  }

  /** Adds a joint, or replaces the one with this id. */
  setJoint(id: number, spec: JointSpec<D>): void {
    setJoint(this.$scene, id, spec, { name: `Joint#${id}`, source: [] });
  }

  /** Does nothing if the joint has already gone with a body. */
  removeJoint(id: number): void {
    removeJoint(this.$scene, id);
  }

  /** The next step makes the move. */
  moveCharacter(id: number, delta: D['vector'], options: CharacterOptions = {}): CharacterMove<D> {
    checkKeys('character option', options, ['skin', 'maxSlope', 'stepHeight', 'snapDistance', 'dropThrough']);
    return moveCharacter(this.$scene, id, delta, options) as CharacterMove<D>;
  }

  /** Advances one tick, and returns the pairs that began or ceased to touch. */
  step(): readonly PairEvent[] {
    return this.$scene.step();
  }

  /** Where two bodies touch, as the first sees it. */
  contacts(id: number, otherId: number): readonly Contact<D>[] {
    return this.queries.contacts(id, otherId) as Contact<D>[];
  }

  /** The nearest hit of a ray. Like every query, it sees the colliders as of the last step. */
  raycast(origin: D['vector'], direction: D['vector'], distance: Fixed, filter?: QueryFilter): Hit<D> | undefined {
    return this.raycastAll(origin, direction, distance, filter)[0];
  }

  /** One hit for each collider on a ray, by distance and then by id. */
  raycastAll(origin: D['vector'], direction: D['vector'], distance: Fixed, filter: QueryFilter = {}): Hit<D>[] {
    return this.queries.raycastAll(origin, direction, distance, filter) as Hit<D>[];
  }

  /** The first hit of a shape that moves along a line. */
  shapeCast(
    shape: Shape<D>,
    origin: D['vector'],
    direction: D['vector'],
    distance: Fixed,
    filter: QueryFilter = {},
  ): Hit<D> | undefined {
    return this.queries.shapeCast(shape, origin, direction, distance, filter) as Hit<D> | undefined;
  }

  /** The ids of the bodies that a shape overlaps, in order. */
  overlap(shape: Shape<D>, position: D['vector'], filter: QueryFilter = {}): number[] {
    return this.queries.overlap(shape, position, filter);
  }

  /** The outlines of the colliders, to draw over the game. */
  debugLines(): DebugLines {
    const { vertices, colors } = this.$scene.world.debugRender();
    return { vertices, colors };
  }

  /** Releases Rapier's memory now, rather than when this is collected. */
  free(): void {
    this.$scene.free();
  }
}
