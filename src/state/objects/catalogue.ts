import { type Class, classify, classifyStatics } from './classify.js';
import type { Tracked } from './tracked.js';

/** The options of `objectState`, checked. */
export interface GraphOptions {
  /** By type, which is `class ` and the registered name, and the other way round by prototype. Modules add to both. */
  readonly classes: Map<string, Class>;
  readonly types: Map<object, string>;
  readonly skip: ((value: unknown, key: PropertyKey, owner: unknown) => unknown) | undefined;
  readonly roots: object;
}

/** What the variables of modules held before the first match. All of it has a name, and a `rest` if it can change. */
export interface ModuleGraph {
  readonly catalogue: Catalogue;
  /** What has become state and may change, in an order that is the same on every peer. Each claim makes a new list. */
  readonly claimed: readonly Tracked[];
  claim(node: Tracked): unknown;
  find(name: string): Tracked | undefined;
}

/** All the values that have been met in one match's state. */
export class Catalogue {
  readonly options: GraphOptions;
  /** See `classify`. */
  readonly seesAll: boolean;
  readonly modules: ModuleGraph | undefined;
  /** What `init` made, by `Tracked.origin`. */
  readonly origins: Tracked[] = [];
  /** The holder of the match's timers. */
  timers: Tracked | undefined;
  /** The skipped values that `init` made, by their place, and the other way round. */
  readonly #skipped: Map<string, unknown> = new Map();
  readonly #places: Map<unknown, string> = new Map();
  readonly #objects: WeakMap<object, Tracked> = new WeakMap();
  readonly #symbols: Map<symbol, Tracked> = new Map();

  constructor(options: GraphOptions, seesAll: boolean = true, modules?: ModuleGraph) {
    this.options = options;
    this.seesAll = seesAll;
    this.modules = modules;
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(options.roots))) {
      if (typeof value === 'function') this.add(classifyStatics(value));
    }
  }

  add(tracked: Tracked): Tracked {
    this.#knownLike(tracked.value).set(tracked.value, tracked);
    return tracked;
  }

  known(value: unknown): Tracked | undefined {
    const shared = this.modules?.catalogue.known(value);
    return this.#knownLike(value).get(value) ?? (shared?.name ? shared : undefined);
  }

  track(value: object | symbol): Tracked {
    return this.known(value) ?? this.add(classify(value, this.options.types, this.seesAll));
  }

  named(name: string): Tracked | undefined {
    return name === this.timers?.name ? this.timers : this.modules?.find(name);
  }

  place(value: unknown, place: string): void {
    this.#skipped.set(place, value);
    if (!this.#places.has(value)) this.#places.set(value, place);
  }

  placeOf(value: unknown): string | undefined {
    return this.modules?.catalogue.placeOf(value) ?? this.#places.get(value);
  }

  skippedAt(place: string): unknown {
    return this.#skipped.get(place) ?? this.modules?.catalogue.skippedAt(place);
  }

  isSkipped(value: unknown, key: PropertyKey, owner: unknown): boolean {
    if (this.options.skip?.(value, key, owner)) return true;
    return typeof value === 'object' && value !== null && this.track(value).kind === 'host';
  }

  /** Such a property is no part of the state at all, while a value that is skipped is still put back in its place. */
  isSkippedByName(value: unknown, key: PropertyKey, owner: unknown): boolean {
    return !(value instanceof Object) || Boolean(this.options.skip?.(undefined, key, owner));
  }

  #knownLike(value: unknown): Map<unknown, Tracked> {
    return (typeof value === 'symbol' ? this.#symbols : this.#objects) as Map<unknown, Tracked>;
  }
}
