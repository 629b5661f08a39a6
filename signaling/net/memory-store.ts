import type { Bus } from './bus.js';
import type { Change, CommitResult, Entry, Publication, Store } from './store.js';

type Stored = { text: string; expiresAt: number; scores: Change['scores'] };
type Place = [score: number, key: string];

const SWEEP_MS: number = 1000;

/** The store of a service that is one process. */
export class MemoryStore implements Store {
  readonly available: boolean = true;
  readonly #bus: Bus;
  readonly #tables: Map<string, Map<string, Stored>> = new Map();
  /** Each is sorted. */
  readonly #indexes: Map<string, Place[]> = new Map();
  readonly #timer: NodeJS.Timeout = setInterval((): void => this.#sweep(), SWEEP_MS).unref();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  async read(table: string, key: string): Promise<string | null> {
    return this.#read(table, key);
  }

  async commit(changes: Change[], news: Publication[] = []): Promise<CommitResult> {
    for (const { table, key, before, after, most = Infinity } of changes) {
      const text = this.#read(table, key);
      if (before !== undefined && text !== before) return 'conflict';
      if (text === null && after !== null && this.#table(table).size >= most) return 'full';
    }
    for (const change of changes) this.#apply(change);
    for (const [channel, message] of news) this.#bus.publish(channel, message);
    return 'done';
  }

  async range(table: string, index: string, above: number, upTo: number, limit: number): Promise<Entry[]> {
    const places = this.#indexes.get(index) ?? [];
    const entries: Entry[] = [];
    for (let at = firstAfter(places, above, '\uffff'); places[at]?.[0] <= upTo && entries.length < limit; at++) {
      const [score, key] = places[at];
      const text = this.#read(table, key);
      if (text !== null) entries.push([key, text, score]);
    }
    return entries;
  }

  async count(table: string): Promise<number> {
    return this.#table(table).size;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #table(name: string): Map<string, Stored> {
    if (!this.#tables.has(name)) this.#tables.set(name, new Map());
    return this.#tables.get(name) as Map<string, Stored>;
  }

  #read(table: string, key: string): string | null {
    const stored = this.#table(table).get(key);
    return stored && stored.expiresAt > Date.now() ? stored.text : null;
  }

  #apply({ table: name, key, after, ttlMs = Infinity, scores = {} }: Change): void {
    const table = this.#table(name);
    for (const [index, score] of Object.entries(table.get(key)?.scores ?? {})) {
      const places = this.#indexes.get(index) as Place[];
      places.splice(firstAfter(places, score as number, key) - 1, 1);
      if (places.length === 0) this.#indexes.delete(index);
    }
    // Deleted first, so that the map keeps the copy of the key that the caller holds, and not one of its own.
    table.delete(key);
    if (after === null) return;
    const listed = Object.entries(scores).filter((entry): entry is [string, number] => entry[1] !== null);
    for (const [index, score] of listed) {
      const places = this.#indexes.get(index) ?? [];
      places.splice(firstAfter(places, score, key), 0, [score, key]);
      this.#indexes.set(index, places);
    }
    // V8 leaves what `JSON.stringify` returns as a chain of pieces, which takes half as much memory again.
    const text = Buffer.from(after).toString();
    table.set(key, { text, expiresAt: Date.now() + ttlMs, scores: listed[0] && Object.fromEntries(listed) });
  }

  #sweep(): void {
    const now = Date.now();
    for (const [table, keys] of this.#tables) {
      for (const [key, { expiresAt }] of keys) if (expiresAt <= now) this.#apply({ table, key, after: null });
    }
  }
}

function firstAfter(places: Place[], score: number, key: string): number {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (places[middle][0] < score || (places[middle][0] === score && places[middle][1] <= key)) low = middle + 1;
    else high = middle;
  }
  return low;
}
