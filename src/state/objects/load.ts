import { HOLE, type TypedArray } from '../../rollback/plain/tape.js';
import type { Catalogue } from './catalogue.js';
import { savedKeysOf } from './classify.js';
import { contentOf } from './save.js';
import { invalidAt, type ObjectSnapshot, pairsOf, valueIn } from './snapshot.js';
import { nextPass, type Rest, type Tracked } from './tracked.js';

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
    const { nodes, cells, buffers, resting } = snapshot;
    const { modules, timers } = this.#catalogue;
    const pass = nextPass();
    for (const node of nodes) node.pass = pass;
    for (const list of [timers ? [timers] : [], resting, modules?.claimed ?? []]) {
      for (const node of list) if (node.pass !== pass) this.#rest(node);
    }
    let at = 0;
    let buffer = 0;
    for (const node of nodes) {
      const content = node.kind === 'bytes' ? buffers[buffer++] : undefined;
      if (content && contentOf(node.value).length !== content.length)
        throw invalidAt(snapshot, node, 'has changed its length');
      at = this.#node(node, cells, at, content);
    }
    this.#callSetters();
  }

  loadRests(nodes: readonly Tracked[]): void {
    for (const node of nodes) this.#rest(node);
    this.#callSetters();
  }

  #rest(node: Tracked): void {
    const { cells, buffer } = node.rest as Rest;
    if (node.kind !== 'hidden') this.#node(node, cells, 0, buffer);
  }

  /** Returns the cell after the node's last. */
  #node(node: Tracked, cells: readonly unknown[], start: number, content: TypedArray | undefined): number {
    const { kind, keys } = node;
    const itemsEnd = start + 1 + (cells[start] as number);
    const end = itemsEnd + 1 + 2 * (cells[itemsEnd] as number);
    if (content) contentOf(node.value).set(content);
    else if (kind !== 'object' && kind !== 'constant') loadItems(node, cells, start + 1, itemsEnd);
    if (keys === 'none' || (keys !== 'descriptors' && this.#overwrite(node, cells, itemsEnd + 1, end))) return end;
    if (node.only) {
      for (let at = itemsEnd + 1; at < end; at += 2)
        this.#setters.push([node.value as Fields, cells[at] as string, valueIn(cells[at + 1])]);
    } else if (end > itemsEnd + 1 || savedKeysOf(node).length)
      this.#rebuild(node, pairsOf(cells.slice(itemsEnd + 1, end)));
    return end;
  }

  #callSetters(): void {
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
      } else if (!this.#catalogue.isSkipped(current, key, object)) return false;
    }
    return at === end;
  }

  /** Restores the order of the keys too, because a game that loops over them depends on it. */
  #rebuild(node: Tracked, cells: readonly [unknown, unknown][]): void {
    const object = node.value as Fields;
    const saved = new Map(cells.map(([key, cell]) => [valueIn(key) as PropertyKey, valueIn(cell)]));
    const order = [...saved.keys()].filter((key) => typeof key === 'string' && isOrdinary(object, key, true));
    const present = savedKeysOf(node).filter(
      (key) => saved.has(key) || !this.#catalogue.isSkipped(object[key], key, object),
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
      if (saved === HOLE) delete array[i];
      else if (!Object.is(saved, array[i]) || (saved === undefined && !(i in array))) array[i] = saved;
    }
    if (array.length < end - start) array.length = end - start;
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
