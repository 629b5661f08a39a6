import { checkKeys } from '../base/error.js';
import type { Fixed } from '../math/fixed.js';
import { push, removeBody, setBody, setMotion } from './bodies.js';
import { moveCharacter } from './character.js';
import { removeJoint, setJoint } from './joints.js';
import { fromVector, toFixed, toVector } from './numbers.js';
import { Queries } from './queries.js';
import { describeMotion } from './saved.js';
import type { Simulation } from './simulation.js';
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
  readonly $simulation: Simulation;
  private readonly queries: Queries;

  /** @internal */
  constructor(simulation: Simulation, queries: Queries = new Queries(simulation)) {
    this.$simulation = simulation;
    this.queries = queries;
  }

  get gravity(): D['vector'] {
    return fromVector(this.$simulation.engine.space.axes, this.$simulation.ledger.gravity);
  }

  set gravity(gravity: D['vector']) {
    const { engine, ledger, world } = this.$simulation;
    ledger.gravity = toVector(engine.space.axes, 'gravity', gravity);
    for (const { type, handle } of ledger.tables.bodies.values())
      if (type === 'dynamic') world.getRigidBody(handle).wakeUp();
  }

  /** The pairs that touched in the last step, in order of id. */
  get touching(): readonly Pair[] {
    return this.$simulation.ledger.pairs.map((pair) => ({ ...pair }));
  }

  /** Adds a body, or replaces its settings and colliders. Of its motion, what is not given stays. */
  setBody(id: number, spec: BodySpec<D> = {}): void {
    setBody(this.$simulation, id, spec, { name: `Body#${id}`, source: [] });
  }

  /** Its joints go with it, and the next step reports its exits. */
  removeBody(id: number): void {
    removeBody(this.$simulation, id);
  }

  hasBody(id: number): boolean {
    return this.$simulation.ledger.tables.bodies.has(id);
  }

  motion(id: number): Motion<D> {
    const { engine, motions } = this.$simulation;
    return describeMotion(engine.space, motions, this.$simulation.recordOf(id).at, toFixed) as Motion<D>;
  }

  setMotion(id: number, motion: Partial<Motion<D>>): void {
    checkKeys('part of a motion', motion, Object.keys(this.$simulation.engine.space.sizes));
    setMotion(this.$simulation, id, motion);
  }

  push(id: number, pushes: Push<D>): void {
    checkKeys('push', pushes, ['force', 'torque', 'impulse', 'angularImpulse']);
    push(this.$simulation, id, pushes);
  }

  setJoint(id: number, spec: JointSpec<D>): void {
    setJoint(this.$simulation, id, spec, { name: `Joint#${id}`, source: [] });
  }

  /** Does nothing if the joint has already gone with a body. */
  removeJoint(id: number): void {
    removeJoint(this.$simulation, id);
  }

  /** The next step makes the move. */
  moveCharacter(id: number, delta: D['vector'], options: CharacterOptions = {}): CharacterMove<D> {
    checkKeys('character option', options, ['skin', 'maxSlope', 'stepHeight', 'snapDistance', 'dropThrough']);
    return moveCharacter(this.$simulation, id, delta, options) as CharacterMove<D>;
  }

  /** Advances one tick, and returns the pairs that began or ceased to touch. */
  step(): readonly PairEvent[] {
    return this.$simulation.step();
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
    const { vertices, colors } = this.$simulation.world.debugRender();
    return { vertices, colors };
  }

  /** Releases Rapier's memory now, rather than when this is collected. */
  free(): void {
    this.$simulation.free();
  }
}
