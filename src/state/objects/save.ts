import { copyOf, HOLE, sameLayout, type TypedArray } from '../../rollback/plain/tape.js';
import type { Catalogue } from './catalogue.js';
import { savedKeysOf } from './classify.js';
import { invalidAt, ObjectSnapshot, Skipped } from './snapshot.js';
import { nextPass, type Rest, Tracked } from './tracked.js';

type Fields = Record<PropertyKey, unknown>;

/** Each takes a cell of every snapshot. */
const MOST_HOLES: number = 2 ** 20;
const BYTES_A_CELL: number = 64;

/** Writes a graph of objects to a snapshot. It goes breadth first, so that no chain is too long for it. */
export class GraphSaver {
  readonly #catalogue: Catalogue;
  #snapshot: ObjectSnapshot = new ObjectSnapshot();
  #pass: number = 0;
  #at: number = 0;
  #nodes: number = 0;
  #hidden: Tracked | undefined;
  /** The cells that the next are likely to be the same as, from `#guideAt` on. */
  #guide: readonly unknown[] = [];
  #guideAt: number = 0;

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  save(state: object, into: ObjectSnapshot | undefined): ObjectSnapshot {
    const catalogue = this.#catalogue;
    const { modules, timers, options } = catalogue;
    const claimed = modules?.claimed;
    const snapshot = this.#begin(into?.owner === catalogue ? into : new ObjectSnapshot());
    this.#enqueue(catalogue.track(state));
    this.#enqueue(catalogue.track(options.roots));
    if (timers) this.#enqueue(timers);
    if (claimed) for (const node of claimed) if (node.pass !== this.#pass) this.#enqueue(node);
    this.#walk(2);
    // The state has led to more of a module, which belongs at its place in the order.
    if (modules?.claimed !== claimed) return this.save(state, snapshot);
    const hidden = this.#hidden;
    if (hidden) throw invalidAt(snapshot, hidden, hidden.problem);
    return snapshot;
  }

  /** Saves all that these lead to and that has no name yet, whether it is at rest or not, and refuses nothing. */
  saveUnnamed(roots: readonly Tracked[]): ObjectSnapshot {
    const snapshot = this.#begin(new ObjectSnapshot());
    for (const root of roots) this.#enqueue(root);
    this.#walk(Number.POSITIVE_INFINITY);
    return snapshot;
  }

  #begin(snapshot: ObjectSnapshot): ObjectSnapshot {
    snapshot.owner = this.#catalogue;
    snapshot.work = 0;
    if (snapshot.resting.length) snapshot.resting.length = 0;
    if (snapshot.omits.length) snapshot.omits.length = 0;
    this.#snapshot = snapshot;
    this.#pass = nextPass();
    this.#at = this.#nodes = 0;
    this.#hidden = undefined;
    return snapshot;
  }

  /** The first so many nodes are `kept` even at rest. */
  #walk(alwaysKept: number): void {
    const snapshot = this.#snapshot;
    const { nodes, cells, buffers } = snapshot;
    let kept = 0;
    let buffer = 0;
    for (let next = 0; next < this.#nodes; next++) {
      const node = nodes[next];
      const { kind, rest } = node;
      const start = this.#at;
      this.#guide = rest ? rest.cells : cells;
      this.#guideAt = rest ? start : 0;
      if (kind === 'object') cells[this.#at++] = 0;
      else this.#items(node);
      this.#properties(node);
      const content = kind === 'bytes' ? contentOf(node.value) : undefined;
      if (content) snapshot.work += content.byteLength / BYTES_A_CELL;
      if (rest && next >= alwaysKept && this.#isAtRest(rest, start, content)) {
        if (node.name === undefined) snapshot.resting.push(node);
        snapshot.work += this.#at - start;
        this.#at = start;
        continue;
      }
      if (content) saveBytes(buffers, buffer++, content);
      nodes[kept++] = node;
    }
    snapshot.work += this.#at;
    if (nodes.length > kept) nodes.length = kept;
    if (cells.length > this.#at) cells.length = this.#at;
    if (buffers.length > buffer) buffers.length = buffer;
  }

  #isAtRest(rest: Rest, start: number, content: TypedArray | undefined): boolean {
    const { cells } = this.#snapshot;
    if (this.#at - start !== rest.cells.length) return false;
    for (let i = 0; i < rest.cells.length; i++) if (!Object.is(cells[start + i], rest.cells[i])) return false;
    return !content || haveSameItems(content, rest.buffer as TypedArray);
  }

  #enqueue(node: Tracked): void {
    if (node.kind === 'hidden') this.#hidden ??= node;
    if (node.name !== undefined && !node.isClaimed) this.#catalogue.modules?.claim(node);
    node.pass = this.#pass;
    this.#snapshot.nodes[this.#nodes++] = node;
  }

  #items(node: Tracked): void {
    const { kind, value } = node;
    const { cells } = this.#snapshot;
    const start = this.#at++;
    cells[start] = 0;
    if (kind === 'array') this.#array(node, value as unknown[]);
    else if (kind === 'map') {
      for (const [key, item] of value as Map<unknown, unknown>) {
        this.#item(key, '', value);
        this.#item(item, typeof key === 'string' ? key : '', value);
      }
    } else if (kind === 'set') for (const item of value as Set<unknown>) this.#item(item, '', value);
    else if (kind === 'date') cells[this.#at++] = (value as Date).getTime();
    cells[start] = this.#at - start - 1;
  }

  #array(node: Tracked, array: unknown[]): void {
    const start = this.#at;
    let holes = 0;
    for (let i = 0; i < array.length && holes <= MOST_HOLES; i++) {
      const item = array[i];
      if (item !== undefined || i in array) this.#item(item, i, array);
      else {
        this.#snapshot.cells[this.#at++] = HOLE;
        holes++;
      }
    }
    if (holes <= MOST_HOLES) return;
    this.#at = start;
    node.kind = 'hidden';
    node.problem = `has a length of ${array.length}, and more than ${MOST_HOLES} empty slots. Use a Map for it`;
    this.#hidden ??= node;
  }

  #item(value: unknown, key: PropertyKey, owner: unknown): void {
    this.#write(value, value instanceof Object && this.#catalogue.options.skip?.(value, key, owner));
  }

  #properties(node: Tracked): void {
    const { cells } = this.#snapshot;
    const { skip } = this.#catalogue.options;
    const { keys } = node;
    const object = node.value as Fields;
    const start = this.#at++;
    cells[start] = 0;
    if (keys === 'descriptors') {
      for (const key of savedKeysOf(node)) this.#property(key, object[key], node);
    } else if (keys !== 'none') {
      for (const key in object) {
        if (keys === 'inherited' && !Object.hasOwn(object, key)) continue;
        const value = object[key];
        // The commonest case, with no call.
        if (typeof value === 'number' && !skip?.(value, key, object)) {
          cells[this.#at++] = key;
          cells[this.#at++] = value;
        } else this.#property(key, value, node);
      }
    }
    cells[start] = (this.#at - start - 1) / 2;
  }

  #property(key: string | symbol, value: unknown, node: Tracked): void {
    const skipped = this.#catalogue.options.skip?.(value, key, node.value);
    if (skipped && this.#catalogue.isSkippedByName(value, key, node.value)) {
      if (value !== undefined) this.#snapshot.omits.push(node);
      return;
    }
    this.#write(key, false);
    this.#write(value, skipped);
  }

  #write(value: unknown, skipped: unknown): void {
    const { cells } = this.#snapshot;
    const at = this.#at++;
    const type = typeof value;
    if (value === null || (type !== 'object' && type !== 'function' && type !== 'symbol')) {
      cells[at] = value;
      return;
    }
    // One save mostly puts the same value in the same cell as the last, which is quicker to check than a WeakMap.
    const old = this.#guide[at - this.#guideAt];
    const tracked =
      old instanceof Tracked && old.value === value ? old : skipped || this.#catalogue.track(value as object);
    if (skipped || !(tracked instanceof Tracked) || tracked.kind === 'host') {
      const isKnown = old instanceof Skipped && old.value === value;
      cells[at] = isKnown ? old : new Skipped(value, this.#catalogue.placeOf(value));
      return;
    }
    cells[at] = tracked;
    if (tracked.pass === this.#pass) return;
    if (tracked.name === undefined) {
      if (tracked.kind !== 'constant' || tracked.rest) this.#enqueue(tracked);
    } else if (!tracked.isClaimed) this.#catalogue.modules?.claim(tracked);
  }
}

/** A typed array, a DataView or an ArrayBuffer, as a typed array over the same memory. */
export function contentOf(value: unknown): TypedArray {
  if (value instanceof DataView) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return ArrayBuffer.isView(value) ? (value as TypedArray) : new Uint8Array(value as ArrayBuffer);
}

export function haveSameItems(a: TypedArray, b: TypedArray): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !Object.is(a[i], b[i])) return false;
  return a.length === b.length;
}

function saveBytes(buffers: TypedArray[], index: number, content: TypedArray): void {
  if (buffers[index] && sameLayout(buffers[index], content)) buffers[index].set(content);
  else buffers[index] = copyOf(content);
}
