// A state that goes to another peer: what `init` made is found there by its origin, and the rest is made anew.
import { HitconfirmError } from '../../base/error.js';
import { copyOf, type TypedArray, typeName } from '../../rollback/plain/tape.js';
import type { Catalogue, GraphOptions } from './catalogue.js';
import { DICTIONARY } from './classify.js';
import { itemsFit, propertiesFit } from './fit.js';
import { contentOf } from './save.js';
import { contentsOf, invalidAt, type NodeContents, ObjectSnapshot, pairsOf, Skipped } from './snapshot.js';
import { Tracked } from './tracked.js';

const BASES: Partial<Record<string, new () => object>> = {
  object: Object,
  array: Array,
  map: Map,
  set: Set,
  date: Date,
};

/** Throws an error that names the first value that another peer could neither find nor make. */
export function checkTravels(snapshot: ObjectSnapshot): void {
  if (!snapshot.owner) return;
  const { classes } = (snapshot.owner as Catalogue).options;
  const bound = boundMethods(contentsOf(snapshot));
  const refuse = (value: Tracked, problem: string): never => {
    throw invalidAt(snapshot, value, `${problem}. It was made after init, so it cannot be sent to a peer or stored`);
  };
  for (const cell of snapshot.cells) {
    if (!(cell instanceof Tracked) || !isNew(cell)) continue;
    if (cell.problem) refuse(cell, cell.problem);
    if (cell.type.startsWith('class ') && !classes.has(cell.type))
      refuse(cell, `is of a ${cell.type} that shares its name with another. Rename one, or list both in classes`);
    if (cell.kind === 'constant' && (!bound.has(cell) || Object.keys(cell.value as object).length))
      refuse(cell, `is a ${typeof cell.value}`.replace('object', 'RegExp'));
  }
  const shared = sharesMemory(snapshot.nodes.filter(({ kind }) => kind === 'bytes'));
  if (shared) refuse(shared, 'shares its memory with another view');
}

/** As `Custody.travelsWhole`. What is skipped cannot be sent, and a peer has its own only of what was there after `init`. */
export function travelsWhole(snapshot: ObjectSnapshot): boolean {
  const contents = contentsOf(snapshot);
  const isLost = (cell: unknown): cell is Skipped => cell instanceof Skipped && cell.place === undefined;
  // In a field of an older object the peer keeps its own, which may well be as good.
  const lost = contents.flatMap(({ node, items, properties }) => (isNew(node) ? [items, ...properties] : [items]));
  const first = lost.flat().find(isLost);
  if (first)
    throw invalidAt(snapshot, first, 'is skipped or belongs to the browser, and was not in the state after init');
  // Nothing shows for certain what a method is bound to.
  return !snapshot.cells.some(isLost) && !snapshot.omits.some(isNew) && !boundMethods(contents).size;
}

function isNew({ origin, name }: Tracked): boolean {
  return origin < 0 && name === undefined;
}

export function canBeMade({ kind, type }: Tracked, { classes }: GraphOptions): boolean {
  if (kind === 'constant') return type.startsWith('bound ');
  if (kind === 'bytes' || type === kind || (kind === 'object' && type === DICTIONARY)) return true;
  const prototype = classes.get(type)?.prototype;
  const base = CONTAINER_BASES.find(([, Base]) => prototype instanceof (Base as new () => object))?.[0] ?? 'object';
  return prototype !== undefined && base === kind;
}

const CONTAINER_BASES = Object.entries(BASES).filter(([kind]) => kind !== 'object');

/** The same snapshot in terms of this peer's objects. It changes nothing in the state, so it may still be refused. */
export function localized(foreign: ObjectSnapshot, catalogue: Catalogue): ObjectSnapshot {
  checkTravels(foreign);
  const contents = contentsOf(foreign);
  const locals = new Map(contents.map((content) => [content.node, localNode(content, catalogue)]));
  for (const [method, { node, key }] of boundMethods(contents)) {
    const owner = locals.get(node)?.value;
    const found = methodOf(owner, key);
    if (found) locals.set(method, catalogue.track(found.bind(owner)));
  }
  const snapshot = new ObjectSnapshot();
  const localCell = (cell: unknown, current?: unknown): unknown => {
    if (cell instanceof Skipped) return new Skipped(catalogue.skippedAt(cell.place ?? '') ?? current, cell.place);
    if (!(cell instanceof Tracked)) return cell;
    const local = locals.get(cell) ?? older(cell, catalogue);
    if (local.rest && !locals.has(cell) && local.name === undefined) snapshot.resting.push(local);
    return local;
  };
  const isMissing = (cell: unknown): boolean => cell instanceof Skipped && cell.value === undefined;
  for (const { node, items, properties, buffer } of contents) {
    const local = locals.get(node) as Tracked;
    const own = (key: unknown): unknown => {
      const value = typeof key === 'object' ? undefined : (local.value as never)[key as string];
      return catalogue.isSkipped(value, key as string, local.value) ? value : undefined;
    };
    let cells = items.map((item, index) =>
      localCell(item, item instanceof Skipped && own(index) ? own(index) : undefined),
    );
    if (node.kind === 'set') cells = cells.filter((cell) => !isMissing(cell));
    if (node.kind === 'map') cells = pairsOf(cells).flatMap((pair) => (isMissing(pair[0]) ? [] : pair));
    const pairs = properties.map(([key, cell]) => [
      localCell(key),
      localCell(cell, cell instanceof Skipped ? own(key) : undefined),
    ]);
    for (const cell of [cells.length, ...cells, pairs.length, ...pairs.flat()]) snapshot.cells.push(cell);
    // The slow way, which takes any keys.
    const keys = buffer ? local.keys : 'descriptors';
    const { only, except } = local;
    if (!itemsFit(local, cells) || !propertiesFit(local, pairs, catalogue)) throw misfit();
    snapshot.nodes.push(Object.assign(new Tracked(local.value, local.kind, ''), { keys, only, except }));
    if (buffer) snapshot.buffers.push(buffer);
  }
  return snapshot;
}

function localNode({ node, buffer }: NodeContents, catalogue: Catalogue): Tracked {
  const { kind, type } = node;
  if (!isNew(node)) {
    const local = older(node, catalogue);
    if (local.type !== type || (kind === 'constant' && !local.rest)) throw misfit();
    if (buffer && contentOf(local.value).length !== buffer.length) throw misfit();
    return local;
  }
  if (buffer) return new Tracked(viewOf(type, copyOf(buffer)), kind, type);
  const Base = BASES[kind] as new () => object;
  const Type = catalogue.options.classes.get(type) ?? Base;
  // No constructor of the game's runs.
  return new Tracked(type === DICTIONARY ? Object.create(null) : Reflect.construct(Base, [], Type), kind, type);
}

/** This peer's own of what was there after `init`. */
function older({ kind, origin, name }: Tracked, catalogue: Catalogue): Tracked {
  const local = name === undefined ? catalogue.origins[origin] : catalogue.named(name);
  if (local?.kind !== kind) throw misfit();
  if (name !== undefined) catalogue.modules?.claim(local);
  return local;
}

function viewOf(type: string, content: TypedArray): unknown {
  if (type === typeName(content)) return content;
  return type === 'DataView' ? new DataView(content.buffer) : content.buffer;
}

function methodOf(owner: unknown, key: string): ((...parameters: unknown[]) => unknown) | undefined {
  for (let above = Object.getPrototypeOf(owner); above && Object.getPrototypeOf(above); ) {
    const value = Object.getOwnPropertyDescriptor(above, key)?.value;
    if (typeof value === 'function' && key !== 'constructor') return value;
    above = Object.getPrototypeOf(above);
  }
  return undefined;
}

/** The one closure that can be made anew: `this.hit = this.hit.bind(this)`. */
function boundMethods(contents: readonly NodeContents[]): Map<Tracked, { node: Tracked; key: string }> {
  const found = new Map<Tracked, { node: Tracked; key: string }>();
  const shared: Tracked[] = [];
  for (const { node, properties } of contents) {
    for (const [key, cell] of properties) {
      if (!(cell instanceof Tracked) || !isNew(cell) || typeof key !== 'string' || cell.type !== `bound ${key}`)
        continue;
      if (found.has(cell)) shared.push(cell);
      else if (!node.value || bindsToItself(node.value, key)) found.set(cell, { node, key });
    }
  }
  // It belongs to one of those that hold it, and nothing says which.
  for (const cell of shared) if (cell.value) found.delete(cell);
  return found;
}

/** Only the source of a class shows what it binds a method to. */
function bindsToItself(owner: object, key: string): boolean {
  const above = Object.getPrototypeOf(owner);
  if (!above || !methodOf(owner, key)) return false;
  return `${above.constructor}`.includes(`this.${key}.bind(this)`) || bindsToItself(above, key);
}

/** A view made after `init` that overlaps another, since its copy would have memory of its own. */
function sharesMemory(views: readonly Tracked[]): Tracked | undefined {
  const spans = views.map((node) => ({ node, view: contentOf(node.value) })).filter(({ view }) => view.length);
  const furthest = new Map<unknown, { node: Tracked; end: number }>();
  for (const { node, view } of spans.sort((a, b) => a.view.byteOffset - b.view.byteOffset)) {
    const before = furthest.get(view.buffer);
    const end = view.byteOffset + view.byteLength;
    const later = before && view.byteOffset < before.end && [node, before.node].find(isNew);
    if (later) return later;
    if (!before || end > before.end) furthest.set(view.buffer, { node, end });
  }
  return undefined;
}

function misfit(): HitconfirmError {
  return new HitconfirmError('malformed', 'The saved state does not fit what init has made here');
}
