import { checkKeys } from '../base/error.js';
import { push, removeBody, setBody, setMotion } from './bodies.js';
import { moveCharacter } from './character.js';
import { removeJoint, setJoint } from './joints.js';
import { fromVector, toFixed, toVector } from './numbers.js';
import { Queries } from './queries.js';
import { describeMotion } from './saved.js';
import type {
  BodySpec,
  CharacterMove,
  CharacterOptions,
  DebugLines,
  Dimension,
  JointSpec,
  Motion,
  Pair,
  PairEvent,
  Push,
} from './types.js';

/** Rigid bodies by id, for a game without behaviours. `physics.keeper` rolls it back. */
export class PhysicsWorld<D extends Dimension> extends Queries<D> {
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
