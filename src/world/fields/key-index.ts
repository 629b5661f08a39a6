/** A key's words, in a form that a Map compares by value. */
export type Spelling = number | string;

export function spell(ints: Int32Array, at: number, words: number): Spelling {
  return words === 1 ? ints[at] : ints.subarray(at, at + words).join();
}

/** Finds a map's entries by key. It is no part of the state: the arena's words say all that it knows. */
export class KeyIndex {
  /** Every load throws the index away, so it is filled only for a map that is searched often. */
  searches: number = 0;
  /** Entries are numbered as they come, so that removing one renumbers none. */
  private readonly serialOf: Map<Spelling, number> = new Map();
  /** By position, and so ascending. */
  private readonly serials: number[] = [];

  /** How many entries it has been told of, from the first on. */
  get length(): number {
    return this.serials.length;
  }

  /** Only a damaged state has a key twice. */
  get hasTwins(): boolean {
    return this.serialOf.size < this.serials.length;
  }

  push(key: Spelling): void {
    const serial = (this.serials.at(-1) ?? 0) + 1;
    this.serials.push(serial);
    if (!this.serialOf.has(key)) this.serialOf.set(key, serial);
  }

  remove(key: Spelling, position: number): void {
    this.serialOf.delete(key);
    this.serials.splice(position, 1);
  }

  positionOf(key: Spelling): number {
    const { serials } = this;
    const serial = this.serialOf.get(key);
    if (serial === undefined) return -1;
    if (serials[serial - 1] === serial) return serial - 1;
    let low = 0;
    for (let high = serials.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (serials[middle] < serial) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
