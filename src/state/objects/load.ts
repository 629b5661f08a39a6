import type { Catalogue } from './catalogue.js';
import { contentOf, isSaved } from './save.js';
import { invalidAt, type ObjectSnapshot, pairsOf, type Skipped } from './snapshot.js';
import { keysOf, type Tracked } from './tracked.js';

type Fields = Record<PropertyKey, unknown>;

/** Puts a snapshot back into the very objects that it was saved from. It writes only what has changed. */
export class GraphLoader {
  readonly #catalogue: Catalogue;
  /** Setters are called last, when all that they may depend on is back. */
  readonly #setters: [object: Fields, key: PropertyKey, value: unknown][] = [];

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  load(snapshot: ObjectSnapshot): void {
    const { nodes, cells, buffers } = snapshot;
    let at = 0;
    let buffer = 0;
    for (const node of nodes) {
      const itemsEnd = at + 1 + (cells[at] as number);
      const end = itemsEnd + 1 + 2 * (cells[itemsEnd] as number);
      if (node.kind === 'bytes') {
        const content = contentOf(node.value);
        if (content.length !== buffers[buffer].length) throw invalidAt(snapshot, node, 'has changed its length');
        content.set(buffers[buffer++]);
      } else if (node.kind !== 'object') loadItems(node, cells, at + 1, itemsEnd);
      const isQuick = node.keys === 'own' || node.keys === 'inherited';
      const done = isQuick ? this.#overwrite(node, cells, itemsEnd + 1, end) : node.keys === 'none';
      if (!done) this.#rebuild(node, pairsOf(cells.slice(itemsEnd + 1, end)));
      at = end;
    }
    for (const [object, key, value] of this.#setters.splice(0)) if (!Object.is(object[key], value)) object[key] = value;
  }

  /** Returns false unless the object has the same keys as it had, in the same order. */
  #overwrite({ keys, value }: Tracked, cells: readonly unknown[], start: number, end: number): boolean {
    const object = value as Fields;
    let at = start;
    for (const key in object) {
      if (keys === 'inherited' && !Object.hasOwn(object, key)) continue;
      const current = object[key];
      if (at < end && cells[at] === key) {
        const saved = valueIn(cells[at + 1]);
        if (!Object.is(saved, current)) object[key] = saved;
        at += 2;
      } else if (!this.#catalogue.isSkipped(current, key)) return false;
    }
    return at === end;
  }

  /** Restores the order of the keys too, because a game that loops over them depends on it. */
  #rebuild({ value: holder }: Tracked, cells: readonly [unknown, unknown][]): void {
    const object = holder as Fields;
    const saved = new Map(cells.map(([key, cell]) => [valueIn(key) as PropertyKey, valueIn(cell)]));
    const order = [...saved.keys()].filter((key) => typeof key === 'string' && isOrdinary(object, key, true));
    const present = keysOf(object).filter(
      (key) => isSaved(object, key) && (saved.has(key) || !this.#catalogue.isSkipped(object[key], key)),
    );
    const movable = present.filter((key) => typeof key === 'string' && isOrdinary(object, key, false));
    const firstStray = movable.findIndex((key, at) => key !== order[at]);
    // Backwards, since engines undo the last additions cheaply.
    for (const key of firstStray < 0 ? [] : movable.slice(firstStray).reverse()) delete object[key];
    for (const key of present) if (!saved.has(key)) delete object[key];
    for (const [key, value] of saved) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key);
      // Defined, not assigned, so that no inherited setter is called, `__proto__` included.
      if (!descriptor)
        Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
      else if (descriptor.set) this.#setters.push([object, key, value]);
      else if (!Object.is(descriptor.value, value)) object[key] = value;
    }
  }
}

function valueIn(cell: unknown): unknown {
  return typeof cell === 'object' && cell !== null ? (cell as Tracked | Skipped).value : cell;
}

/** Whether the property is as an assignment would make it. */
function isOrdinary(object: object, key: string, ifMissing: boolean): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(object, key);
  return descriptor ? Boolean(descriptor.writable && descriptor.enumerable && descriptor.configurable) : ifMissing;
}

function loadItems({ kind, value }: Tracked, cells: readonly unknown[], start: number, end: number): void {
  if (kind === 'array') {
    const array = value as unknown[];
    if (array.length > end - start) array.length = end - start;
    for (let i = 0; i < end - start; i++) {
      const saved = valueIn(cells[start + i]);
      if (i === array.length || !Object.is(saved, array[i])) array[i] = saved;
    }
  } else if (kind === 'date') (value as Date).setTime(cells[start] as number);
  else if (kind === 'map') {
    // The built-in methods, since a subclass's own may do more.
    Map.prototype.clear.call(value);
    for (let at = start; at < end; at += 2) Map.prototype.set.call(value, valueIn(cells[at]), valueIn(cells[at + 1]));
  } else {
    Set.prototype.clear.call(value);
    for (let at = start; at < end; at++) Set.prototype.add.call(value, valueIn(cells[at]));
  }
}
