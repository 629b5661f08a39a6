// Whether a peer's contents can be written to one of our objects. A load that threw half way would leave a ruin.
import { HOLE } from '../../rollback/plain/tape.js';
import type { Catalogue } from './catalogue.js';
import { savedKeysOf } from './classify.js';
import { valueIn } from './snapshot.js';
import type { Tracked } from './tracked.js';

export function itemsFit({ kind, value }: Tracked, cells: readonly unknown[]): boolean {
  if (kind !== 'array' || Object.isExtensible(value)) return true;
  const array = value as unknown[];
  const isFrozen = Object.isFrozen(array);
  const fits = (cell: unknown, at: number): boolean =>
    cell === HOLE ? !(at in array) : at in array && (!isFrozen || Object.is(valueIn(cell), array[at]));
  return cells.length === array.length && cells.every(fits);
}

export function propertiesFit(local: Tracked, pairs: readonly unknown[][], catalogue: Catalogue): boolean {
  if (local.only) return pairs.length === local.only.length && local.only.every((key, at) => key === pairs[at][0]);
  if (local.kind === 'bytes' && local.keys === 'none') return true;
  const object = local.value as Record<PropertyKey, unknown>;
  const saved = new Set<unknown>(savedKeysOf(local));
  const given = new Map(pairs.map(([key, cell]) => [valueIn(key) as PropertyKey, valueIn(cell)]));
  for (const [key, value] of given) {
    if (typeof key !== 'string' && typeof key !== 'symbol') return false;
    const own = Object.getOwnPropertyDescriptor(object, key);
    // What is never saved, such as a function's prototype, would not be put back for the next match.
    const isWritable = own ? saved.has(key) && (own.writable || own.set) : Object.isExtensible(object);
    if (!isWritable && !(own && Object.is(own.value, value))) return false;
  }
  return [...(saved as Set<PropertyKey>)].every(
    (key) =>
      given.has(key) ||
      Object.getOwnPropertyDescriptor(object, key)?.configurable ||
      catalogue.isSkipped(object[key], key, object),
  );
}
