import { copyOf, sameLayout, type TypedArray } from '../../rollback/plain/tape.js';
import type { Catalogue } from './catalogue.js';
import { invalidAt, ObjectSnapshot, Skipped } from './snapshot.js';
import { keysOf, Tracked } from './tracked.js';

type Fields = Record<PropertyKey, unknown>;

/** Writes a graph of objects to a snapshot. It goes breadth first, so that no chain is too long for it. */
export class GraphSaver {
  readonly #catalogue: Catalogue;
  #snapshot: ObjectSnapshot = new ObjectSnapshot();
  #pass: number = 0;
  #at: number = 0;
  #nodes: number = 0;
  #hidden: Tracked | undefined;

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  save(state: object, into: ObjectSnapshot | undefined): ObjectSnapshot {
    const catalogue = this.#catalogue;
    const snapshot = into?.owner === catalogue ? into : new ObjectSnapshot();
    const { nodes, cells, buffers } = snapshot;
    snapshot.owner = catalogue;
    this.#snapshot = snapshot;
    this.#pass++;
    this.#at = this.#nodes = 0;
    this.#hidden = undefined;
    for (const root of [state, catalogue.options.roots]) this.#enqueue(catalogue.track(root));
    let buffer = 0;
    for (let next = 0; next < this.#nodes; next++) {
      const node = nodes[next];
      if (node.kind === 'bytes') saveBytes(buffers, buffer++, contentOf(node.value));
      if (node.kind === 'object') cells[this.#at++] = 0;
      else this.#items(node);
      this.#properties(node);
    }
    if (nodes.length > this.#nodes) nodes.length = this.#nodes;
    if (cells.length > this.#at) cells.length = this.#at;
    if (buffers.length > buffer) buffers.length = buffer;
    const hidden = this.#hidden as Tracked | undefined;
    if (hidden) throw invalidAt(snapshot, hidden, hidden.problem);
    return snapshot;
  }

  #enqueue(node: Tracked): void {
    if (node.kind === 'hidden') this.#hidden ??= node;
    node.pass = this.#pass;
    this.#snapshot.nodes[this.#nodes++] = node;
  }

  #items({ kind, value }: Tracked): void {
    const { cells } = this.#snapshot;
    const start = this.#at++;
    cells[start] = 0;
    if (kind === 'array') {
      const array = value as unknown[];
      for (let i = 0; i < array.length; i++) this.#item(array[i], i);
    } else if (kind === 'map') {
      for (const [key, item] of value as Map<unknown, unknown>) {
        this.#item(key, '');
        this.#item(item, typeof key === 'string' ? key : '');
      }
    } else if (kind === 'set') for (const item of value as Set<unknown>) this.#item(item, '');
    else if (kind === 'date') cells[this.#at++] = (value as Date).getTime();
    cells[start] = this.#at - start - 1;
  }

  #item(value: unknown, key: PropertyKey): void {
    this.#write(value, value instanceof Object && this.#catalogue.options.skip?.(value, key));
  }

  #properties({ keys, value: holder }: Tracked): void {
    const { cells } = this.#snapshot;
    const { skip } = this.#catalogue.options;
    const object = holder as Fields;
    const start = this.#at++;
    cells[start] = 0;
    if (keys === 'descriptors') {
      for (const key of keysOf(object)) if (isSaved(object, key)) this.#property(key, object[key]);
    } else if (keys !== 'none') {
      for (const key in object) {
        if (keys === 'inherited' && !Object.hasOwn(object, key)) continue;
        const value = object[key];
        // The commonest case, with no call.
        if (typeof value === 'number' && !skip?.(value, key)) {
          cells[this.#at++] = key;
          cells[this.#at++] = value;
        } else this.#property(key, value);
      }
    }
    cells[start] = (this.#at - start - 1) / 2;
  }

  #property(key: string | symbol, value: unknown): void {
    const skipped = this.#catalogue.options.skip?.(value, key);
    if (skipped && this.#catalogue.isSkippedByName(value, key)) return;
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
    const old = cells[at];
    const tracked =
      old instanceof Tracked && old.value === value ? old : skipped || this.#catalogue.track(value as object);
    if (skipped || !(tracked instanceof Tracked) || tracked.kind === 'host') {
      cells[at] =
        old instanceof Skipped && old.value === value ? old : new Skipped(value, this.#catalogue.places.get(value));
      return;
    }
    cells[at] = tracked;
    if (tracked.pass !== this.#pass && tracked.kind !== 'constant') this.#enqueue(tracked);
  }
}

/** A getter alone is worked out from other state. With a setter it may stand for a variable that nothing else shows. */
export function isSaved(object: object, key: PropertyKey): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
  return 'value' in descriptor || Boolean(descriptor.get && descriptor.set);
}

/** A typed array, a DataView or an ArrayBuffer, as a typed array over the same memory. */
export function contentOf(value: unknown): TypedArray {
  if (value instanceof DataView) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return ArrayBuffer.isView(value) ? (value as TypedArray) : new Uint8Array(value as ArrayBuffer);
}

function saveBytes(buffers: TypedArray[], index: number, content: TypedArray): void {
  if (buffers[index] && sameLayout(buffers[index], content)) buffers[index].set(content);
  else buffers[index] = copyOf(content);
}
