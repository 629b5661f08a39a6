import { show } from '../../base/error.js';
import { Behaviour } from '../behaviour.js';
import { ancestry, buildLayout } from '../build-layout.js';
import type { BehaviourClass } from '../entity.js';
import { invalid } from '../invalid.js';
import type { Layout } from '../layout.js';

/** Worlds that share a class share its layout, so that the engine sees one kind of object in its methods. */
const layouts: WeakMap<object, Layout> = /* @__PURE__ */ new WeakMap();

/** A world's behaviour classes by name. Names are given, not read off the classes, since minifiers rename those. */
export class Registry {
  /** In order of registration, which is the order of the components in every entity. */
  readonly byName: Map<string, Layout> = new Map();
  private readonly byType: Map<unknown, Layout> = new Map();

  has(type: unknown): boolean {
    return this.byType.has(type);
  }

  add(behaviours: Readonly<Record<string, BehaviourClass>>): void {
    for (const [name, type] of Object.entries(behaviours)) {
      if (!/^[a-z_][\w-]{0,99}$/i.test(name)) {
        throw invalid(`Register behaviours by name, as in { Fighter, Fireball }: ${show(name)} is not a name`);
      }
      const twin = this.byName.get(name) ?? this.byType.get(type);
      if (twin?.type === type && twin?.name === name) continue;
      if (twin)
        throw invalid(
          twin.type === type ? `${twin.name} is registered again as ${name}` : `Two behaviours are named ${name}`,
        );
      const known = layouts.get(type);
      const layout = known?.name === name ? known : buildLayout(name, type);
      layouts.set(type, layout);
      this.byName.set(name, layout);
      this.byType.set(type, layout);
    }
  }

  /** Adds what the registered classes say that they use, unless the game has given it a name of its own. */
  addUsed(): void {
    for (const { type } of this.byName.values()) {
      const used = ancestry(type).flatMap((level) => Object.entries(level.uses ?? {}));
      this.add(Object.fromEntries(used.filter(([, other]) => !this.has(other))));
    }
  }

  layoutOf(type: unknown): Layout {
    const layout = this.byType.get(type);
    if (layout) return layout;
    checkNeedsNoPhysics(type);
    const isBehaviour = typeof type === 'function' && type.prototype instanceof Behaviour;
    throw invalid(
      isBehaviour
        ? `${type.name} is not registered: add it to the world's behaviours`
        : `${show(type)} is not a behaviour`,
    );
  }
}

export function checkNeedsNoPhysics(type: unknown): void {
  if (!(type as typeof Behaviour | undefined)?.$needsPhysics) return;
  const advice = 'Give defineWorld the physics of its dimension, and register any subclass among the behaviours';
  throw invalid(`${(type as typeof Behaviour).name} needs a world with physics. ${advice}`);
}
