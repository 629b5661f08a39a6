import { FEW_ITEMS, isIndex, SHORT_ARRAY } from './properties.js';
import type { Known } from './save.js';
import { ARRAY, TYPED } from './tape.js';

/** Looking at every save would make it half as slow again. */
export const SAVES_PER_SWEEP: number = 16;
/** Listing keys is slower still, so each array has its turn only in some sweeps, and a very long one never. */
const SWEEPS_PER_SHORT_ARRAY: number = 4;
const SWEEPS_PER_LONG_ARRAY: number = 64;
const LONGEST_ARRAY: number = 2 ** 14;

/** Finds an object that has got another prototype since it was first saved, or an array that has got a property. */
export function findAltered(objects: readonly (Known | undefined)[], sweep: number): object | undefined {
  for (let order = 0; order < objects.length; order++) {
    const { marker, value, prototype } = objects[order] as Known;
    if (Object.getPrototypeOf(value) !== prototype) return value;
    if (marker !== ARRAY && marker !== TYPED) continue;
    const { length } = value as unknown[];
    if (length > (marker === ARRAY ? LONGEST_ARRAY : FEW_ITEMS)) continue;
    if ((sweep + order) % (length > SHORT_ARRAY ? SWEEPS_PER_LONG_ARRAY : SWEEPS_PER_SHORT_ARRAY)) continue;
    // Indices come first.
    const last = Object.keys(value).at(-1);
    if (last !== undefined && !isIndex(last, length)) return value;
  }
  return undefined;
}
