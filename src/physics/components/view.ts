import type { Fixed } from '../../math/fixed.js';
import type { Entity } from '../../world/entity.js';
import type { Population } from '../../world/population.js';
import type { PhysicsWorld } from '../physics-world.js';
import type { DebugLines, Dimension, Hit, QueryFilter, Shape } from '../types.js';

export interface EntityHit<D extends Dimension> extends Hit<D> {
  readonly entity: Entity;
}

type Filter = QueryFilter<Entity>;

/** A world's physics, as of its last step. */
export interface PhysicsView<D extends Dimension> {
  gravity: D['vector'];
  raycast(origin: D['vector'], direction: D['vector'], distance: Fixed, filter?: Filter): EntityHit<D> | undefined;
  /** By distance, and then by id. */
  raycastAll(origin: D['vector'], direction: D['vector'], distance: Fixed, filter?: Filter): EntityHit<D>[];
  shapeCast(
    shape: Shape<D>,
    origin: D['vector'],
    direction: D['vector'],
    distance: Fixed,
    filter?: Filter,
  ): EntityHit<D> | undefined;
  /** By id. */
  overlap(shape: Shape<D>, position: D['vector'], filter?: Filter): Entity[];
  debugLines(): DebugLines;
}

/** @internal */
export function viewOf<D extends Dimension>(physics: PhysicsWorld<D>, population: Population): PhysicsView<D> {
  const entityOf = (id: number): Entity => population.entity(id) as Entity;
  const withEntity = (hit: Hit<D>): EntityHit<D> => ({ ...hit, entity: entityOf(hit.id) });
  const byId = (filter: Filter = {}): QueryFilter => ({ ...filter, exclude: filter.exclude?.id });
  const raycastAll: PhysicsView<D>['raycastAll'] = (origin, direction, distance, filter) =>
    physics.raycastAll(origin, direction, distance, byId(filter)).map(withEntity);
  return {
    get gravity(): D['vector'] {
      return physics.gravity;
    },
    set gravity(gravity: D['vector']) {
      population.arena.checkWritable('Gravity was written');
      physics.gravity = gravity;
    },
    raycast: (...query) => raycastAll(...query)[0],
    raycastAll,
    shapeCast(shape, origin, direction, distance, filter): EntityHit<D> | undefined {
      const hit = physics.shapeCast(shape, origin, direction, distance, byId(filter));
      return hit && withEntity(hit);
    },
    overlap: (shape, position, filter) => physics.overlap(shape, position, byId(filter)).map(entityOf),
    debugLines: () => physics.debugLines(),
  };
}
