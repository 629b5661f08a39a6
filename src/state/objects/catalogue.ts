import { type Class, classify, classifyStatics, type Tracked } from './tracked.js';

/** The options of `objectState`, checked. */
export interface GraphOptions {
  /** By type, which is `class ` and the registered name, and the other way round by prototype. */
  readonly classes: ReadonlyMap<string, Class>;
  readonly types: ReadonlyMap<object, string>;
  readonly skip: ((value: unknown, key: PropertyKey) => unknown) | undefined;
  readonly roots: object;
}

/** All the values that have been met in one match's state. */
export class Catalogue {
  readonly options: GraphOptions;
  /** What `init` made, by `Tracked.origin`. */
  readonly origins: Tracked[] = [];
  /** The skipped values that `init` made, by their place, and the other way round. */
  readonly skipped: Map<string, unknown> = new Map();
  readonly places: Map<unknown, string> = new Map();
  readonly #objects: WeakMap<object, Tracked> = new WeakMap();
  readonly #symbols: Map<symbol, Tracked> = new Map();

  constructor(options: GraphOptions) {
    this.options = options;
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(options.roots))) {
      if (typeof value === 'function') this.#objects.set(value, classifyStatics(value));
    }
  }

  track(value: object | symbol): Tracked {
    const known = (typeof value === 'symbol' ? this.#symbols : this.#objects) as Map<unknown, Tracked>;
    let tracked = known.get(value);
    if (!tracked) {
      tracked = classify(value, this.options.types);
      known.set(value, tracked);
    }
    return tracked;
  }

  isSkipped(value: unknown, key: PropertyKey): boolean {
    if (this.options.skip?.(value, key)) return true;
    return typeof value === 'object' && value !== null && this.track(value).kind === 'host';
  }

  /** Such a property is no part of the state at all, while a value that is skipped is still put back in its place. */
  isSkippedByName(value: unknown, key: PropertyKey): boolean {
    return !(value instanceof Object) || Boolean(this.options.skip?.(undefined, key));
  }
}
