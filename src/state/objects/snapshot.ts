import { HitconfirmError } from '../../base/error.js';
import type { TypedArray } from '../../rollback/plain/tape.js';
import { Tracked } from './tracked.js';

/** Stands for a value that is left alone. `place` says where `init` put it, so that another peer can find its own. */
export class Skipped {
  readonly value: unknown;
  readonly place: string | undefined;

  constructor(value: unknown, place: string | undefined) {
    this.value = value;
    this.place = place;
  }
}

/** A graph of objects, flattened so that the next snapshot can be written over it without allocating. */
export class ObjectSnapshot {
  /** The graph that it was saved from. Undefined if it has come from another peer. */
  owner: object | undefined;
  /** The containers, breadth first: the state, the further roots, and all that they lead to. */
  readonly nodes: Tracked[] = [];
  /**
   * For each node the number of its items and the items, then the number of its properties and each key and value. A
   * Map's items are keys and values in turn, and a Date's is its time. A cell is a primitive, `Tracked` or `Skipped`.
   */
  readonly cells: unknown[] = [];
  /** The contents of the nodes of the kind `bytes`, in order. */
  readonly buffers: TypedArray[] = [];
}

/** One node of a snapshot, for the work that is not done on every tick. */
export interface NodeContents {
  readonly node: Tracked;
  readonly items: readonly unknown[];
  readonly properties: readonly (readonly [key: unknown, cell: unknown])[];
  readonly buffer: TypedArray | undefined;
}

export function contentsOf({ nodes, cells, buffers }: ObjectSnapshot): NodeContents[] {
  let at = 0;
  let buffer = 0;
  const take = (width: number): unknown[] => {
    const start = at + 1;
    at = start + width * (cells[at] as number);
    return cells.slice(start, at);
  };
  return nodes.map((node) => {
    const [items, properties] = [take(1), pairsOf(take(2))];
    return { node, items, properties, buffer: node.kind === 'bytes' ? buffers[buffer++] : undefined };
  });
}

export function pairsOf(cells: readonly unknown[]): [unknown, unknown][] {
  const pairs: [unknown, unknown][] = [];
  for (let at = 0; at < cells.length; at += 2) pairs.push([cells[at], cells[at + 1]]);
  return pairs;
}

/** Every cell of a node, with the step that leads to it, such as `.health` or `[2]`. */
export function stepsFrom({ node, items, properties }: NodeContents): [step: string, cell: unknown][] {
  const stepTo = (key: unknown, index: number): string => {
    if (typeof key === 'string') return /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
    return key instanceof Object ? `[key ${index}]` : `[${key}]`;
  };
  const entries = [...(node.kind === 'map' ? pairsOf(items) : items.entries()), ...properties];
  return entries.flatMap(([key, cell], index): [string, unknown][] => [
    [stepTo(key, index), key],
    [stepTo(key, index), cell],
  ]);
}

const LONGEST_PATH: number = 300;

/** The shortest path to each value of a snapshot. */
export function pathsIn(contents: readonly NodeContents[]): Map<Tracked, string> {
  const paths = new Map([
    [contents[0].node, 'state'],
    [contents[1].node, 'roots'],
  ]);
  for (const content of contents) {
    const path = paths.get(content.node) ?? '';
    for (const [step, cell] of stepsFrom(content)) {
      if (!(cell instanceof Tracked) || paths.has(cell)) continue;
      paths.set(cell, path.length > LONGEST_PATH ? `…${step}` : path + step);
    }
  }
  return paths;
}

export function invalidAt(snapshot: ObjectSnapshot, value: Tracked, problem: string): HitconfirmError {
  return new HitconfirmError('invalid-state', `${pathsIn(contentsOf(snapshot)).get(value)} ${problem}`);
}
