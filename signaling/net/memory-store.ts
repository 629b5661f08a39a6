import type { Ticket } from '../rooms/matchmaker.js';
import {
  type Commit,
  type CommitResult,
  type Delivery,
  INDEXES,
  type Index,
  type Store,
  type StoreListener,
  splitKey,
} from './store.js';

/** The store of a service that is one process. */
export class MemoryStore implements Store {
  readonly process: string = '';
  readonly available: boolean = true;
  readonly #rooms: Map<string, { room: string; expiresAt: number }> = new Map();
  /** Sorted names, by index and game. */
  readonly #indexes: Map<string, string[]> = new Map();
  readonly #tickets: Map<string, Ticket> = new Map();
  #listener?: StoreListener;

  listen(listener: StoreListener): void {
    this.#listener = listener;
  }

  async read(key: string): Promise<string | null> {
    return this.#read(key);
  }

  async commit({ key, before, after, indexes, ttlMs, maxRooms, tickets, deliveries }: Commit): Promise<CommitResult> {
    if (this.#read(key) !== before || !tickets.every((ticket): boolean => this.#tickets.has(ticket))) return 'conflict';
    if (before === null && after !== null && this.#rooms.size >= maxRooms) return 'full';
    for (const ticket of tickets) this.#tickets.delete(ticket);
    // Deleted first, so that the map keeps the copy of the key that the room's connections hold, not one of its own.
    this.#rooms.delete(key);
    if (after !== null) this.#rooms.set(key, { room: inOnePiece(after), expiresAt: Date.now() + ttlMs });
    this.#index(key, indexes);
    for (const delivery of deliveries) this.send(delivery);
    return 'done';
  }

  async page(index: Index, game: string, after: string, limit: number): Promise<[string, string][]> {
    const names = this.#indexes.get(`${index}:${game}`) ?? [];
    const page: [string, string][] = [];
    for (let at = firstAfter(names, after); at < names.length && page.length < limit; at++) {
      const room = this.#read(`${game}:${names[at]}`);
      if (room !== null) page.push([names[at], room]);
    }
    return page;
  }

  send(delivery: Delivery): void {
    this.#listener?.deliver(delivery);
  }

  async enqueue(ticket: Ticket): Promise<void> {
    this.#tickets.set(ticket.connection, ticket);
  }

  async dequeue(connection: string): Promise<void> {
    this.#tickets.delete(connection);
  }

  async tickets(): Promise<Ticket[]> {
    return [...this.#tickets.values()];
  }

  async sweep(): Promise<number> {
    for (const key of this.#rooms.keys()) {
      if (this.#read(key) !== null) continue;
      this.#rooms.delete(key);
      this.#index(key, []);
    }
    return this.#rooms.size;
  }

  close(): void {
    this.#listener = undefined;
  }

  #read(key: string): string | null {
    const entry = this.#rooms.get(key);
    return entry && entry.expiresAt > Date.now() ? entry.room : null;
  }

  #index(key: string, wanted: Index[]): void {
    const [game, name] = splitKey(key);
    for (const index of INDEXES) {
      const names = this.#indexes.get(`${index}:${game}`) ?? [];
      const at = firstAfter(names, name);
      const isIn = names[at - 1] === name;
      if (isIn === wanted.includes(index)) continue;
      if (isIn) names.splice(at - 1, 1);
      else names.splice(at, 0, name);
      if (names.length === 0) this.#indexes.delete(`${index}:${game}`);
      else this.#indexes.set(`${index}:${game}`, names);
    }
  }
}

/** V8 leaves what `JSON.stringify` returns as a chain of pieces, which takes half as much memory again. */
function inOnePiece(json: string): string {
  return Buffer.from(json).toString();
}

function firstAfter(sorted: string[], name: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= name) low = middle + 1;
    else high = middle;
  }
  return low;
}
