import type { Catalogue } from './save.js';
import {
  ALIAS,
  ARRAY,
  CONSTANT,
  copyOf,
  HOLE,
  Marker,
  OBJECT,
  sameLayout,
  Tape,
  TYPED,
  type TypedArray,
} from './tape.js';

type Entries = Record<string, unknown>;

/** Builds plain data from a tape, in the objects of an older state where their shape allows. */
export class Loader {
  private readonly catalogue: Catalogue;
  private tape: Tape = new Tape();
  private at: number = 0;
  private built: Map<number, unknown> | undefined;

  constructor(catalogue: Catalogue) {
    this.catalogue = catalogue;
  }

  /** Returns `old` itself if an earlier load made it. */
  load(tape: Tape, old: unknown): unknown {
    this.catalogue.pass++;
    this.tape = tape;
    this.at = 0;
    this.built = tape.hasAliases ? new Map() : undefined;
    return this.value(old);
  }

  private value(old: unknown): unknown {
    const { cells, buffers } = this.tape;
    const start = this.at++;
    const marker = cells[start];
    if (!(marker instanceof Marker)) return marker;
    const operand = cells[this.at++] as number;
    if (marker === ALIAS) return this.built?.get(operand);
    if (marker === CONSTANT) return cells[this.at++ - 1];
    const spare = this.claim(old, marker);
    let value: object;
    if (marker === TYPED) value = this.typed(buffers[operand], spare as TypedArray | undefined);
    else if (marker === ARRAY) value = this.items(operand, (spare ?? []) as unknown[]);
    else value = this.entries(operand, spare ?? (marker === OBJECT ? {} : Object.create(null)), start === 0);
    if (value !== spare) this.catalogue.add(value, marker, true).pass = this.catalogue.pass;
    this.built?.set(start, value);
    return value;
  }

  /** An old object may be overwritten once in a load, however many places the game has put it in. */
  private claim(old: unknown, marker: Marker): object | undefined {
    const known = this.catalogue.known.get(old as object);
    if (!known?.owned || known.marker !== marker || known.pass === this.catalogue.pass) return undefined;
    known.pass = this.catalogue.pass;
    return Object.isExtensible(old) ? (old as object) : undefined;
  }

  private typed(saved: TypedArray, spare: TypedArray | undefined): TypedArray {
    if (!spare || !sameLayout(spare, saved)) return copyOf(saved);
    spare.set(saved);
    return spare;
  }

  private items(length: number, array: unknown[]): unknown[] {
    if (array.length > length) array.length = length;
    if (this.tape.hasHoles) return this.itemsAndHoles(length, array);
    for (let i = 0; i < length; i++) array[i] = this.value(array[i]);
    return array;
  }

  /** Apart, since looking for holes slows the loop over a dense array by half. */
  private itemsAndHoles(length: number, array: unknown[]): unknown[] {
    for (let i = 0; i < length; i++) {
      if (this.tape.cells[this.at] !== HOLE) array[i] = this.value(array[i]);
      else {
        this.at++;
        if (i in array) delete array[i];
      }
    }
    array.length = length;
    return array;
  }

  /** Restores the order of the keys too, because a game that loops over them depends on it. */
  private entries(count: number, old: Entries, isRoot: boolean): Entries {
    const { cells } = this.tape;
    let object = old;
    let done = 0;
    let strays = false;
    for (const key in old) {
      strays = done === count || cells[this.at] !== key;
      if (strays) break;
      const current = old[key];
      const saved = cells[this.at + 1];
      // Most fields have not changed, and a store by a variable key is slow. Zero may have changed its sign.
      if (saved === current && saved !== 0) this.at += 2;
      else {
        this.at++;
        old[key] = this.value(current);
      }
      done++;
    }
    // Deleting keys makes an object slow for good, so only the root, which must stay the same object, has it done.
    if (strays && isRoot) for (const key of Object.keys(old).slice(done)) delete old[key];
    else if (strays) {
      object = Object.create(Object.getPrototypeOf(old));
      for (const key of Object.keys(old).slice(0, done)) put(object, key, old[key]);
    }
    for (; done < count; done++) put(object, cells[this.at++] as string, this.value(undefined));
    return object;
  }
}

function put(object: Entries, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
}
