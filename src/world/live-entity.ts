import type { Arena } from './arena.js';
import type { Behaviour } from './behaviour.js';
import type { AnyBehaviour, BehaviourClass, Entity } from './entity.js';
import { ownerIn } from './heap.js';
import { invalid } from './invalid.js';
import type { Template } from './prefabs/templates.js';
import type { World } from './world.js';

export interface EntityHost {
  readonly arena: Arena;
  readonly world: World;
  destroy(entity: LiveEntity): void;
}

/** The objects through which one entity's words are seen. They hold no state of the game. */
export class LiveEntity implements Entity {
  readonly id: number;
  readonly tag: number;
  readonly owner: number | null;
  readonly template: Template;
  readonly host: EntityHost;
  readonly behaviours: readonly Behaviour[];
  at: number = 0;
  alive: boolean = true;
  /** How many of its behaviours have started. */
  started: number = 0;
  dying: boolean = false;
  /** Whether `onSyncedStartLocalPlayer` has run. It outlives a rollback, as that must not run it again. */
  greeted: boolean = false;

  constructor(host: EntityHost, id: number, tag: number, template: Template) {
    const { arena, world } = host;
    this.host = host;
    this.id = id;
    this.tag = tag;
    this.owner = ownerIn(tag);
    this.template = template;
    this.behaviours = template.parts.map(({ layout }) => {
      const view: { -readonly [Key in keyof Behaviour]: Behaviour[Key] } = layout.construct() as Behaviour;
      view.$arena = arena;
      view.world = world;
      view.entity = this;
      return view as Behaviour;
    });
  }

  get prefab(): string {
    return this.template.name;
  }

  moveTo(at: number): void {
    const { buffer } = this.host.arena.ints;
    this.at = at;
    for (let i = 0; i < this.behaviours.length; i++) {
      const behaviour = this.behaviours[i];
      const { layout, offset } = this.template.parts[i];
      behaviour.$at = at + offset;
      behaviour.$ints = new Int32Array(buffer, 4 * behaviour.$at, layout.words);
      if (layout.hasFloats) behaviour.$floats = new Float64Array(buffer, 4 * behaviour.$at, layout.words >> 1);
    }
  }

  /** Points its behaviours at spare words, so that one kept by mistake cannot touch another entity. */
  detach(spare: Pick<Behaviour, '$at' | '$ints' | '$floats'>): void {
    this.alive = false;
    this.at = 0;
    for (const behaviour of this.behaviours) {
      behaviour.$at = spare.$at;
      behaviour.$ints = spare.$ints;
      behaviour.$floats = spare.$floats;
    }
  }

  find<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): Instance | undefined {
    const { parts } = this.template;
    // Before any `instanceof`, which is slow where it meets many classes.
    for (let i = 0; i < parts.length; i++)
      if (parts[i].layout.type === type) return this.behaviours[i] as unknown as Instance;
    return this.behaviours.find((behaviour) => behaviour instanceof type) as Instance | undefined;
  }

  get<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): Instance {
    const found = this.find(type);
    if (found) return found;
    throw invalid(`${this.prefab}#${this.id} has no ${type.name}. Use entity.find where it may be missing`);
  }

  destroy(): void {
    this.host.destroy(this);
  }
}
