import { HitconfirmError } from '../../base/error.js';
import type { TypedArray } from '../../rollback/plain/tape.js';
import { type Rest, Tracked } from './tracked.js';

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
   * Map's items are keys and values in turn, and a Date's is its time. A cell is a primitive, `HOLE`, `Tracked` or
   * `Skipped`.
   */
  readonly cells: unknown[] = [];
  /** The contents of the nodes of the kind `bytes`, in order. */
  readonly buffers: TypedArray[] = [];
  /** The functions that it refers to, and that had no properties. */
  readonly resting: Tracked[] = [];
  /** The nodes that had a property which is skipped by its name. */
  readonly omits: Tracked[] = [];
  /** About how many cells the save went through, those that it left out included. */
  work: number = 0;
}

/** One node of a snapshot, for the work that is not done on every tick. */
export interface NodeContents {
  readonly node: Tracked;
  readonly items: readonly unknown[];
  readonly properties: readonly (readonly [key: unknown, cell: unknown])[];
  readonly buffer: TypedArray | undefined;
}

interface Layout {
  readonly nodes: readonly Tracked[];
  readonly cells: readonly unknown[];
  readonly buffers: readonly (TypedArray | undefined)[];
}

export function restOf(node: Tracked): NodeContents {
  const { cells, buffer } = node.rest as Rest;
  return contentsOf({ nodes: [node], cells, buffers: [buffer] })[0];
}

export function valueIn(cell: unknown): unknown {
  return isReference(cell) ? cell.value : cell;
}

function isReference(cell: unknown): cell is Tracked | Skipped {
  return cell instanceof Tracked || cell instanceof Skipped;
}

export function contentsOf({ nodes, cells, buffers }: Layout): NodeContents[] {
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

/** Stored states name places with these steps, so they never change. */
export function stepTo(key: unknown, index: number): string {
  if (typeof key === 'string') return /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return Object(key) === key || typeof key === 'symbol' ? `[key ${index}]` : `[${key}]`;
}

/** The holder of a module's variable, whose one property has the holder's own path. */
export const VARIABLE: string = 'variable';

/** Every cell of a node, with the step that leads to it, such as `.health` or `[2]`. */
export function stepsFrom({ node, items, properties }: NodeContents): [step: string, cell: unknown][] {
  const entries = [...(node.kind === 'map' ? pairsOf(items) : items.entries()), ...properties];
  return entries.flatMap(([key, cell], index): [string, unknown][] => {
    if (!isReference(key) && !isReference(cell)) return [];
    const step = node.type === VARIABLE ? '' : stepTo(key, index);
    return [
      [step, key],
      [step, cell],
    ];
  });
}

const LONGEST_PATH: number = 300;

export function pathAfter(path: string, step: string): string {
  return path.length > LONGEST_PATH ? `…${step}` : path + step;
}

/** The shortest path to each value of a snapshot. */
export function pathsIn(contents: readonly NodeContents[]): Map<unknown, string> {
  const paths = new Map<unknown, string>(contents.slice(0, 2).map(({ node }, at) => [node, ['state', 'roots'][at]]));
  for (const content of contents) {
    const path = paths.get(content.node) ?? content.node.name?.trimEnd() ?? '';
    paths.set(content.node, path);
    for (const [step, cell] of stepsFrom(content)) {
      if (isReference(cell) && !paths.has(cell)) paths.set(cell, pathAfter(path, step));
    }
  }
  return paths;
}

/** The plugin makes a property of a private field, and tells one class's from another's by a suffix. */
const PRIVATE_STEP: RegExp = /\["(#[^"@]+)@\w+"]/g;

export function invalidAt(snapshot: ObjectSnapshot, value: Tracked | Skipped, problem: string): HitconfirmError {
  const path = (value as Tracked).name?.trimEnd() ?? pathsIn(contentsOf(snapshot)).get(value);
  return new HitconfirmError('invalid-state', `${path?.replace(PRIVATE_STEP, '.$1')} ${problem}`);
}
