import { HitconfirmError } from '../base/error.js';
import { Arena, type Directory } from './arena.js';
import { Behaviour, DESTROYED } from './behaviour.js';
import { Callbacks, removeFrom } from './callbacks.js';
import type { AnyBehaviour, BehaviourClass } from './entity.js';
import { DEAD, Header, type Snapshot, tagOf, templateIn } from './heap.js';
import { type EntityHost, LiveEntity } from './live-entity.js';
import type { Template, Templates } from './prefabs/templates.js';
import type { World } from './world.js';

/** How many vanished entities keep their objects, in case a rollback brings them back. */
const MOST_IN_LIMBO: number = 4096;

interface Query {
  readonly members: AnyBehaviour[];
  /** What was last handed out, until a member comes or goes. */
  answer: readonly AnyBehaviour[] | undefined;
  /** How many members at the front are known to be destroyed, so that `first` passes each only once. */
  passed: number;
}

/** Keeps the entities in the arena, and their objects in step with it across spawns, destroys and loads. */
export class Population implements EntityHost, Directory {
  readonly arena: Arena;
  readonly world: World;
  readonly callbacks: Callbacks;
  /** A new object whenever an entity comes, goes or moves. */
  census: object = {};
  private readonly templates: Templates;
  private readonly start: number;
  /** Where entities must end, and the spare words for detached behaviours begin. */
  private readonly capacity: number;
  private readonly byId: Map<number, LiveEntity> = new Map();
  private readonly limbo: Map<number, LiveEntity> = new Map();
  private readonly queries: Map<BehaviourClass, Query> = new Map();
  /** In the arena's order. Until `settle`, with those that were destroyed. */
  private members: LiveEntity[] = [];
  private unstarted: LiveEntity[] = [];
  private destroyed: LiveEntity[] = [];
  private readonly spare: Pick<Behaviour, '$at' | '$ints' | '$floats'>;
  private listed: { readonly census: object; readonly entities: readonly LiveEntity[] } | undefined;
  private live: Int32Array = new Int32Array(0);

  constructor(world: World, templates: Templates, start: number, capacity: number) {
    const spare = Math.max(...[...templates.registry.byName.values()].map((layout) => layout.words));
    this.world = world;
    this.templates = templates;
    this.start = start;
    this.capacity = capacity;
    this.callbacks = new Callbacks(world.players.length);
    this.arena = new Arena(capacity + spare);
    this.arena.directory = this;
    this.arena.ints[Header.used] = start;
    this.spare = {
      $at: capacity,
      $ints: this.arena.ints.subarray(capacity),
      $floats: this.arena.floats.subarray(capacity >> 1),
    };
    this.spare.$ints[0] = DESTROYED;
  }

  get entities(): readonly LiveEntity[] {
    if (this.listed?.census !== this.census) {
      this.listed = { census: this.census, entities: Object.freeze(this.members.filter((entity) => entity.alive)) };
    }
    return this.listed.entities;
  }

  entity(id: number): LiveEntity | undefined {
    return this.byId.get(id);
  }

  resolve(id: number, type: (new () => object) | undefined): object | null {
    const entity = this.byId.get(id);
    return (type ? entity?.find(type as BehaviourClass) : entity) ?? null;
  }

  idOf(target: object): number | undefined {
    const entity = target instanceof Behaviour ? target.entity : target;
    return entity instanceof LiveEntity && entity.host === this ? entity.id : undefined;
  }

  all(type: BehaviourClass): readonly AnyBehaviour[] {
    const query = this.queryFor(type);
    query.answer ??= this.destroyed.length ? query.members.filter(({ entity }) => entity.alive) : query.members.slice();
    return query.answer;
  }

  first(type: BehaviourClass): AnyBehaviour | undefined {
    const query = this.queryFor(type);
    const { members } = query;
    while (query.passed < members.length && !members[query.passed].entity.alive) query.passed++;
    return members[query.passed];
  }

  spawn(template: Template, owner: number | null): LiveEntity {
    const { ints } = this.arena;
    const at = ints[Header.used];
    const end = at + template.memory.ints.length;
    if (end > this.capacity) {
      const problem = `There is no room for a ${template.name} beside ${this.byId.size} entities`;
      throw new HitconfirmError(
        'arena-full',
        `${problem}. Raise the world's arenaBytes, which is ${4 * this.capacity}`,
      );
    }
    ints.set(template.memory.ints, at);
    ints[Header.used] = end;
    ints[at] = ++ints[Header.lastId];
    ints[at + 1] = tagOf(this.templates.indexOf(template), owner);
    const entity = this.admit(at);
    entity.started = 0;
    this.members.push(entity);
    this.unstarted.push(entity);
    this.noteChange(entity);
    return entity;
  }

  destroy(entity: LiveEntity): void {
    const { ints } = this.arena;
    this.arena.checkWritable('An entity was destroyed');
    if (!entity.alive || entity.dying) return;
    entity.dying = true;
    for (let i = 0; i < entity.started; i++) entity.behaviours[i].onSyncedDestroy?.();
    entity.alive = false;
    for (const behaviour of entity.behaviours) behaviour.$ints[0] |= DESTROYED;
    ints[entity.at + 1] |= DEAD;
    ints[Header.waste] += entity.template.memory.ints.length;
    this.destroyed.push(entity);
    this.byId.delete(entity.id);
    this.noteChange(entity);
  }

  /** Starts what was spawned, and what that spawns. */
  startSpawned(): void {
    while (this.unstarted.length) {
      const batch = this.unstarted.sort((a, b) => (a.owner ?? -1) - (b.owner ?? -1));
      this.unstarted = [];
      for (const entity of batch) {
        if (!entity.alive) continue;
        this.callbacks.add(entity);
        while (entity.alive && entity.started < entity.behaviours.length)
          entity.behaviours[entity.started++].onSyncedStart?.();
        for (const behaviour of entity.behaviours) behaviour.$remember?.();
      }
    }
  }

  /** Ends a tick: after it every entity is started, and the destroyed are gone from every list. */
  settle(): void {
    this.startSpawned();
    const { destroyed, arena } = this;
    const { ints } = arena;
    if (!destroyed.length) return;
    this.destroyed = [];
    this.callbacks.remove(destroyed);
    const behaviours = destroyed.flatMap((entity) => entity.behaviours);
    for (const [type, query] of this.queries) {
      const leaving = behaviours.filter((behaviour) => behaviour instanceof type);
      removeFrom(query.members, leaving);
      query.passed = 0;
    }
    removeFrom(this.members, destroyed);
    for (const entity of destroyed) this.banish(entity);
    // Waiting until a fifth is waste makes closing the gaps cost a constant for each destroy.
    if (5 * ints[Header.waste] > ints[Header.used] - this.start) this.compact();
  }

  save(into: Snapshot): Snapshot {
    const { ints } = this.arena;
    if (this.live.length !== ints[Header.used]) this.live = ints.subarray(0, ints[Header.used]);
    into.copyFrom(this.live);
    into.census = this.census;
    return into;
  }

  load({ words, census }: Snapshot): void {
    this.arena.load(words);
    if (census === this.census) return;
    this.census = census ?? {};
    const { ints } = this.arena;
    const before = this.members;
    let next = 0;
    this.members = [];
    this.callbacks.clear();
    this.queries.clear();
    this.listed = undefined;
    // Both the old objects and the arena are in order of id, so one walk matches them up.
    for (
      let at = this.start;
      at < words.length;
      at += this.templates.all[templateIn(ints[at + 1])].memory.ints.length
    ) {
      if (ints[at + 1] & DEAD) continue;
      const same = (entity: LiveEntity): boolean => entity.id === ints[at] && entity.tag === ints[at + 1];
      while (next < before.length && before[next].id <= ints[at] && !same(before[next])) this.banish(before[next++]);
      const entity = next < before.length && same(before[next]) ? before[next++] : this.admit(at);
      if (entity.at !== at) entity.moveTo(at);
      this.members.push(entity);
      this.callbacks.add(entity);
    }
    while (next < before.length) this.banish(before[next++]);
  }

  private queryFor(type: BehaviourClass): Query {
    let query = this.queries.get(type);
    if (!query) {
      query = { members: [], answer: undefined, passed: 0 };
      for (const { behaviours } of this.members)
        for (const behaviour of behaviours) if (behaviour instanceof type) query.members.push(behaviour);
      this.queries.set(type, query);
    }
    return query;
  }

  /** Gives the record at `at` its objects: the ones it had before a rollback, if it is the same spawn. */
  private admit(at: number): LiveEntity {
    const id = this.arena.ints[at];
    const tag = this.arena.ints[at + 1];
    const earlier = this.limbo.get(id);
    const entity = earlier?.tag === tag ? earlier : new LiveEntity(this, id, tag, this.templates.all[templateIn(tag)]);
    this.limbo.delete(id);
    this.byId.set(id, entity);
    entity.alive = true;
    entity.started = entity.behaviours.length;
    entity.dying = false;
    entity.moveTo(at);
    return entity;
  }

  private banish(entity: LiveEntity): void {
    entity.detach(this.spare);
    this.byId.delete(entity.id);
    this.limbo.set(entity.id, entity);
    if (this.limbo.size <= MOST_IN_LIMBO) return;
    // Half at a time, since finding the first key of a map that was just emptied from the front is slow.
    for (const id of [...this.limbo.keys()].slice(0, MOST_IN_LIMBO / 2)) this.limbo.delete(id);
  }

  private compact(): void {
    const { ints } = this.arena;
    let end = this.start;
    for (const entity of this.members) {
      const { length } = entity.template.memory.ints;
      if (entity.at !== end) {
        ints.copyWithin(end, entity.at, entity.at + length);
        entity.moveTo(end);
      }
      end += length;
    }
    ints[Header.used] = end;
    ints[Header.waste] = 0;
    this.arena.keyIndexes.clear();
    this.census = {};
  }

  private noteChange(entity: LiveEntity): void {
    this.census = {};
    for (const [type, query] of this.queries) {
      for (const behaviour of entity.behaviours) {
        if (!(behaviour instanceof type)) continue;
        query.answer = undefined;
        if (entity.alive) query.members.push(behaviour);
      }
    }
  }
}
