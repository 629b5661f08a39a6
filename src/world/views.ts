import type { Entity } from './entity.js';
import type { World } from './world.js';

export interface ViewHandlers<View> {
  /** Makes the sprite for an entity, or returns undefined if it needs none. */
  create(entity: Entity): View | undefined;
  /** Called for each view on every `sync`, to move it to where its entity is. */
  update?(view: View, entity: Entity, alpha: number): void;
  /** The entity was destroyed, or a rollback showed that it never was. Its fields can no longer be read. */
  drop?(view: View): void;
}

export interface ViewBinding {
  /** Call it once per drawn frame. */
  sync(world: World<never> | World, alpha?: number): void;
  /** Drops every view. */
  clear(): void;
}

/**
 * Keeps a renderer's objects in step with a world. It compares once per drawn frame, so an entity that a rollback undid
 * and spawned again keeps its view, and one that came and went in between gets none.
 */
export function bindViews<View>({ create, update, drop }: ViewHandlers<View>): ViewBinding {
  const bound = new Map<number, { entity: Entity; readonly view: View | undefined }>();
  let seen: { readonly world: object; readonly entities: readonly Entity[] } | undefined;

  const dropUnless = (keeps: (entity: Entity) => boolean): void => {
    for (const [id, { entity, view }] of bound) {
      if (keeps(entity)) continue;
      bound.delete(id);
      if (view !== undefined) drop?.(view);
    }
  };
  const clear = (): void => {
    seen = undefined;
    dropUnless(() => false);
  };

  return {
    clear,
    sync(world: World<never> | World, alpha: number = 1): void {
      const { entities } = world;
      if (seen && seen.world !== world) clear();
      if (seen?.entities !== entities) {
        // A rollback can give an id to another spawn.
        dropUnless(({ id, prefab, owner }) => world.entity(id)?.prefab === prefab && world.entity(id)?.owner === owner);
        for (const entity of entities) {
          const binding = bound.get(entity.id) ?? { entity, view: create(entity) };
          binding.entity = entity;
          bound.set(entity.id, binding);
        }
        seen = { world, entities };
      }
      if (update) for (const { entity, view } of bound.values()) if (view !== undefined) update(view, entity, alpha);
    },
  };
}
