import type { Behaviour } from '../../world/behaviour.js';
import type { Entity } from '../../world/entity.js';
import type { Population } from '../../world/population.js';
import { comparePairs } from '../ledger.js';
import type { Queries } from '../queries.js';
import type { Contact, Dimension, Pair, PairEvent } from '../types.js';

/** What the collision and trigger callbacks receive. */
export interface Collision<D extends Dimension> {
  /** Null if it was destroyed before this pair's turn came. */
  readonly other: Entity | null;
  /** The other entity's id, which is there even when `other` is null. */
  readonly otherId: number;
  /** Empty for triggers and exits. Read it during the callback. */
  readonly contacts: readonly Contact<D>[];
}

const CALLBACKS = {
  enter: ['onCollisionEnter', 'onTriggerEnter'],
  stay: ['onCollisionStay', 'onTriggerStay'],
  exit: ['onCollisionExit', 'onTriggerExit'],
} as const;

type ContactPhase = keyof typeof CALLBACKS;
type Callback = (typeof CALLBACKS)[ContactPhase][number];
type Listener = Behaviour & { [Name in Callback]?: (collision: Collision<Dimension>) => void };

const NAMES: readonly Callback[] = /* @__PURE__ */ Object.values(CALLBACKS).flat();

/** Contact points cost calls into Rapier, so they are fetched only for a callback that asks. */
class LazyCollision implements Collision<Dimension> {
  readonly other: Entity | null;
  readonly otherId: number;
  private readonly id: number;
  private readonly queries: Queries | undefined;
  private found: readonly Contact<Dimension>[] | undefined;

  constructor(id: number, otherId: number, other: Entity | null, queries: Queries | undefined) {
    this.id = id;
    this.otherId = otherId;
    this.other = other;
    this.queries = queries;
  }

  get contacts(): readonly Contact<Dimension>[] {
    this.found ??= this.queries?.contacts(this.id, this.otherId) ?? [];
    return this.found;
  }
}

/** @internal Tells behaviours what their entity touches. */
export class Dispatcher {
  private readonly population: Population;
  private readonly queries: Queries;
  private readonly listenersOf: WeakMap<Entity, Listener[]> = new WeakMap();
  private readonly listeners: Map<number, Listener[]> = new Map();
  private wantsStays: boolean = false;

  constructor(population: Population, queries: Queries) {
    this.population = population;
    this.queries = queries;
  }

  follow(bodies: readonly { readonly entity: Entity }[]): void {
    this.listeners.clear();
    this.wantsStays = false;
    for (const { entity } of bodies) {
      let listeners = this.listenersOf.get(entity);
      if (!listeners) {
        listeners = (entity.behaviours as Listener[]).filter((behaviour) => NAMES.some((name) => behaviour[name]));
        this.listenersOf.set(entity, listeners);
      }
      if (!listeners.length) continue;
      this.listeners.set(entity.id, listeners);
      this.wantsStays ||= listeners.some((listener) => listener.onCollisionStay ?? listener.onTriggerStay);
    }
  }

  /** Both lists are in order, so one walk merges the stays in. */
  dispatch(events: readonly PairEvent[], pairs: readonly Pair[]): void {
    if (!this.listeners.size) return;
    const staying = this.wantsStays ? pairs : [];
    let next = 0;
    for (const event of events) {
      while (next < staying.length && comparePairs(staying[next], event) < 0) this.tellBoth(staying[next++], 'stay');
      if (event.phase === 'enter') next++;
      this.tellBoth(event, event.phase);
    }
    while (next < staying.length) this.tellBoth(staying[next++], 'stay');
  }

  private tellBoth({ a, b, trigger }: Pair, phase: ContactPhase): void {
    if (!this.listeners.has(a) && !this.listeners.has(b)) return;
    const callback = CALLBACKS[phase][+trigger];
    const queries = trigger || phase === 'exit' ? undefined : this.queries;
    // Both are found first, so that what each sees does not depend on which has the lower id.
    const first = this.population.entity(a) ?? null;
    const second = this.population.entity(b) ?? null;
    this.tell(a, b, second, callback, queries);
    this.tell(b, a, first, callback, queries);
  }

  private tell(
    id: number,
    otherId: number,
    other: Entity | null,
    callback: Callback,
    queries: Queries | undefined,
  ): void {
    const listeners = this.listeners.get(id);
    if (!listeners) return;
    for (const listener of listeners)
      if (listener.enabled) listener[callback]?.(new LazyCollision(id, otherId, other, queries));
  }
}
