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

  hasBody(id: number): boolean {
    return this.$scene.ledger.tables.bodies.has(id);
  }

  motion(id: number): Motion<D> {
    const { engine, motions } = this.$scene;
    return describeMotion(engine.space, motions, this.$scene.recordOf(id).at, toFixed) as Motion<D>;
  }

  setMotion(id: number, motion: Partial<Motion<D>>): void {
    checkKeys('part of a motion', motion, Object.keys(this.$scene.engine.space.sizes));
    setMotion(this.$scene, id, motion);
  }

  push(id: number, pushes: Push<D>): void {
    checkKeys('push', pushes, ['force', 'torque', 'impulse', 'angularImpulse']);
    push(this.$scene, id, pushes);
  }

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

  contacts(id: number, otherId: number): readonly Contact<D>[] {
    return this.queries.contacts(id, otherId) as Contact<D>[];
  }

  raycast(origin: D['vector'], direction: D['vector'], distance: Fixed, filter?: QueryFilter): Hit<D> | undefined {
    return this.raycastAll(origin, direction, distance, filter)[0];
  }

  raycastAll(origin: D['vector'], direction: D['vector'], distance: Fixed, filter: QueryFilter = {}): Hit<D>[] {
    return this.queries.raycastAll(origin, direction, distance, filter) as Hit<D>[];
  }

  shapeCast(
    shape: Shape<D>,
    origin: D['vector'],
    direction: D['vector'],
    distance: Fixed,
    filter: QueryFilter = {},
  ): Hit<D> | undefined {
    return this.queries.shapeCast(shape, origin, direction, distance, filter) as Hit<D> | undefined;
  }

  overlap(shape: Shape<D>, position: D['vector'], filter: QueryFilter = {}): number[] {
    return this.queries.overlap(shape, position, filter);
  }

  debugLines(): DebugLines {
    const { vertices, colors } = this.$scene.world.debugRender();
    return { vertices, colors };
  }

  /** Releases Rapier's memory now, rather than when this is collected. */
  free(): void {
    this.$scene.free();
  }
}
