import { checkKeys } from '../base/error.js';
import type { Fixed } from '../math/fixed.js';
import type { ColliderRecord } from './ledger.js';
import { fromVector, notNegative, refuse, toFixed, toUnit, toVector } from './numbers.js';
import type { Collider } from './rapier.js';
import type { Scene } from './scene.js';
import { makerOf } from './space.js';
import type { Contact, Dimension, Hit, QueryFilter, Shape } from './types.js';

/** Rapier's own filters are left out: its groups would hide a layer that meets nothing. */
const NO_FILTERS = [undefined, undefined, undefined, undefined] as const;

/** Asks a scene what is where. No query changes it. */
export class Queries<D extends Dimension = Dimension> {
  /** @internal */
  readonly $scene: Scene;
  private readonly exists: (id: number) => boolean;

  /** @internal `exists` hides bodies that the next step will remove. */
  constructor(scene: Scene, exists: (id: number) => boolean = (): boolean => true) {
    this.$scene = scene;
    this.exists = exists;
  }

  /** The nearest hit of a ray. Like every query, it sees the colliders as of the last step. */
  raycast(origin: D['vector'], direction: D['vector'], distance: Fixed, filter?: QueryFilter): Hit<D> | undefined {
    return this.raycastAll(origin, direction, distance, filter)[0];
  }

  /** One hit for each collider on a ray, by distance and then by id. */
  raycastAll(origin: D['vector'], direction: D['vector'], distance: Fixed, filter: QueryFilter = {}): Hit<D>[] {
    const { axes, rapier } = this.$scene.engine.space;
    const ray = new rapier.Ray(toVector(axes, 'origin', origin), toUnit(axes, 'direction', direction));
    const hits: Hit<D>[] = [];
    this.$scene.world.intersectionsWithRay(
      ray,
      notNegative('distance', distance),
      true,
      ({ collider, normal, timeOfImpact }) => {
        hits.push(this.hitOn(collider, ray.pointAt(timeOfImpact), normal, timeOfImpact));
        return true;
      },
      ...NO_FILTERS,
      this.predicate(filter),
    );
    return hits.sort((a, b) => a.distance - b.distance || a.id - b.id);
  }

  /** The first hit of a shape that moves along a line. */
  shapeCast(
    shape: Shape<D>,
    origin: D['vector'],
    direction: D['vector'],
    distance: Fixed,
    filter: QueryFilter = {},
  ): Hit<D> | undefined {
    const { space } = this.$scene.engine;
    const { axes } = space;
    const made = makerOf(space, 'shape', shape).make('shape', shape).shape;
    const hit = this.$scene.world.castShape(
      toVector(axes, 'origin', origin),
      space.rotation('shape.rotation', shape.rotation),
      toUnit(axes, 'direction', direction),
      made,
      0,
      notNegative('distance', distance),
      true,
      ...NO_FILTERS,
      this.predicate(filter),
    );
    return hit ? this.hitOn(hit.collider, hit.witness1, hit.normal1, hit.time_of_impact) : undefined;
  }

  /** The ids of the bodies that a shape overlaps, in order. */
  overlap(shape: Shape<D>, position: D['vector'], filter: QueryFilter = {}): number[] {
    const { space } = this.$scene.engine;
    const made = makerOf(space, 'shape', shape).make('shape', shape).shape;
    const ids = new Set<number>();
    this.$scene.world.intersectionsWithShape(
      toVector(space.axes, 'position', position),
      space.rotation('shape.rotation', shape.rotation),
      made,
      (collider) => Boolean(ids.add(this.idOf(collider))),
      ...NO_FILTERS,
      this.predicate(filter),
    );
    return [...ids].sort((a, b) => a - b);
  }

  /** Where two bodies touch, as the first sees it. */
  contacts(id: number, otherId: number): readonly Contact<D>[] {
    const { world, ledger, engine } = this.$scene;
    const { axes } = engine.space;
    const contacts: Contact<D>[] = [];
    for (const { a, b, trigger, first, second } of ledger.touches) {
      if (trigger || a !== Math.min(id, otherId) || b !== Math.max(id, otherId)) continue;
      const [own, other] = a === id ? [first, second] : [second, first];
      world.contactPair(world.getCollider(own), world.getCollider(other), (manifold, flipped) => {
        const normal = fromVector(axes, manifold.normal(), flipped ? 1 : -1);
        let impulse = 0;
        for (let i = 0; i < manifold.numContacts(); i++) impulse += manifold.contactImpulse(i);
        for (let i = 0; i < manifold.numSolverContacts(); i++) {
          const point = manifold.solverContactPoint(i);
          if (point) contacts.push({ point: fromVector(axes, point), normal, impulse: toFixed(impulse) });
        }
      });
    }
    return contacts;
  }

  private hitOn(collider: Collider, point: object, normal: object, distance: number): Hit<D> {
    const vector = (given: object): D['vector'] => fromVector(this.$scene.engine.space.axes, given);
    return { id: this.idOf(collider), point: vector(point), normal: vector(normal), distance: toFixed(distance) };
  }

  private idOf({ handle }: Collider): number {
    return (this.$scene.ledger.tables.colliders.get(handle) as ColliderRecord).body;
  }

  private predicate(filter: QueryFilter): (collider: Collider) => boolean {
    checkKeys('filter', filter, ['layers', 'triggers', 'exclude']);
    const { layers, triggers = false, exclude } = filter;
    const { engine, ledger } = this.$scene;
    if (layers && !Array.isArray(layers)) throw refuse("A filter's layers must be a list");
    const mask = layers?.reduce((bits, name) => bits | (1 << engine.layers.indexOf("A filter's layer", name)), 0) ?? -1;
    return (collider): boolean => {
      const found = ledger.tables.colliders.get(collider?.handle);
      if (!found || !((mask >> found.layer) & 1)) return false;
      return (triggers || !found.trigger) && found.body !== exclude && this.exists(found.body);
    };
  }
}
