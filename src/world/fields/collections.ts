import { isWhole, show } from '../../base/error.js';
import { Arena } from '../arena.js';
import { type Codec, inside, Misfit, misfit, type Place } from './codec.js';
import { KeyIndex, type Spelling, spell } from './key-index.js';
import { record } from './records.js';

/** A map this small is always scanned. */
const SMALL_MAP: number = 32;
/** Indexing a map costs about as much as scanning it this often. */
const SCANS_BEFORE_INDEXING: number = 32;

/** A tracked list with a fixed capacity. Items are values: to change one, `set` it. */
export interface SyncedList<Item> extends Iterable<Item> {
  /** How many items it holds. */
  readonly length: number;
  /** The most that it can hold. */
  readonly capacity: number;
  /** A negative index counts from the end. */
  at(index: number): Item | undefined;
  /** Replaces an item. It is an error if there is none at that index. */
  set(index: number, item: Item): void;
  /** Adds an item at the end. It is an error if the list is full. */
  push(item: Item): void;
  /** Removes an item, by default the last, and closes the gap. */
  removeAt(index?: number): Item | undefined;
  /** Compares by value. */
  indexOf(item: Item): number;
  /** Whether it holds an item of equal value. */
  includes(item: Item): boolean;
  /** Empties it. */
  clear(): void;
}

/** A tracked map with a fixed capacity, in order of insertion. Keys compare by value. */
export interface SyncedMap<Key, Value> extends Iterable<[Key, Value]> {
  /** How many keys it holds. */
  readonly size: number;
  readonly capacity: number;
  /** The key's value, or undefined. To change a value, `set` it. */
  get(key: Key): Value | undefined;
  /** Whether it holds the key. */
  has(key: Key): boolean;
  /** Adds a key, or replaces its value. A new key is an error if the map is full. */
  set(key: Key, value: Value): void;
  /** Removes a key, and returns whether it was there. */
  delete(key: Key): boolean;
  clear(): void;
}

/** The length, then the items. Unused room stays zero. */
export function list<Item>(item: Codec<Item>, capacity: number): Codec<Item[]> {
  const start = item.wide ? 2 : 1;
  const words = start + capacity * item.words;
  const each = <Result>({ ints }: Arena, at: number, part: (at: number) => Result): Result[] =>
    Array.from({ length: Math.min(ints[at], capacity) }, (_, i) => part(at + start + i * item.words));
  const itemsOf = (value: unknown): unknown[] => {
    if (typeof value !== 'object' || !value || !(Symbol.iterator in value)) throw misfit('a list', value);
    const items = [...(value as Iterable<unknown>)];
    if (items.length > capacity) throw new Misfit(`has room for ${capacity} items, not ${items.length}`);
    return items;
  };
  return {
    words,
    wide: item.wide,
    signature: `${item.signature}[${capacity}]`,
    jsonSchema: { type: 'array', items: item.jsonSchema, maxItems: capacity },
    read: (arena: Arena, at: number): Item[] => each(arena, at, (place) => item.read(arena, place)),
    write(arena: Arena, at: number, value: unknown): void {
      const items = itemsOf(value);
      arena.ints.fill(0, at, at + words);
      arena.ints[at] = items.length;
      for (const [i, next] of items.entries())
        inside(`[${i}]`, () => item.write(arena, at + start + i * item.words, next));
    },
    fromJson: (json: unknown): unknown => itemsOf(json).map((next, i) => inside(`[${i}]`, () => item.fromJson(next))),
    toJson: (arena: Arena, at: number): unknown => each(arena, at, (place) => item.toJson(arena, place)),
    view: (place: Place): object => new ListView(place, item, capacity),
  };
}

/** A list of pairs. In a file too, since the order of an object's keys must not matter there. */
export function map<Key, Value>(key: Codec<Key>, value: Codec<Value>, capacity: number): Codec<Map<Key, Value>> {
  const entry = record<{ key: Key; value: Value }>({ key, value });
  const entries = list(entry, capacity);
  return {
    ...entries,
    signature: `map ${entries.signature}`,
    read: (arena: Arena, at: number): Map<Key, Value> =>
      new Map(entries.read(arena, at).map((pair) => [pair.key, pair.value])),
    write(arena: Arena, at: number, given: unknown): void {
      const iterable = typeof given === 'object' && given && Symbol.iterator in given;
      const items = iterable ? [...(given as Iterable<unknown>)] : undefined;
      arena.keyIndexes.delete(at);
      entries.write(
        arena,
        at,
        items?.map((pair) => (Array.isArray(pair) ? { key: pair[0], value: pair[1] } : pair)) ?? given,
      );
      const keys = (entries.toJson(arena, at) as { key: unknown }[]).map((pair) => JSON.stringify(pair.key));
      const seen = new Set<string>();
      const twice = keys.find((text) => seen.has(text) || !seen.add(text));
      if (twice) throw new Misfit(`has the key ${twice} twice`);
    },
    // Wide members come first in a record.
    view: (place: Place): object =>
      new MapView(new ListView(place, entry, capacity), key, value.wide && !key.wide ? value.words : 0),
  };
}

class ListView<Item> implements SyncedList<Item> {
  readonly capacity: number;
  readonly place: Place;
  private readonly item: Codec<Item>;
  private needle: Arena | undefined;

  constructor(place: Place, item: Codec<Item>, capacity: number) {
    this.place = place;
    this.item = item;
    this.capacity = capacity;
  }

  get length(): number {
    return Math.max(0, Math.min(this.place.arena.ints[this.place.at], this.capacity));
  }

  at(index: number): Item | undefined {
    const from = index < 0 ? index + this.length : index;
    return isWhole(from, 0, this.length - 1) ? this.item.read(this.place.arena, this.slot(from)) : undefined;
  }

  set(index: number, item: Item): void {
    this.place.change(() => {
      if (!isWhole(index, 0, this.length - 1)) throw new Misfit(`has ${this.length} items, and none at ${show(index)}`);
      this.item.write(this.place.arena, this.slot(index), item);
    });
  }

  push(item: Item): void {
    const { place, length, capacity } = this;
    place.change(() => {
      if (length === capacity) throw new Misfit(`is full: raise its capacity of ${capacity}`);
      this.item.write(place.arena, this.slot(length), item);
      place.arena.ints[place.at] = length + 1;
    });
  }

  removeAt(index: number = -1): Item | undefined {
    const { place, length } = this;
    const removed = this.at(index);
    place.change(() => {
      if (removed === undefined) return;
      const from = index < 0 ? index + length : index;
      place.arena.ints.copyWithin(this.slot(from), this.slot(from + 1), this.slot(length));
      place.arena.ints.fill(0, this.slot(length - 1), this.slot(length));
      place.arena.ints[place.at] = length - 1;
    });
    return removed;
  }

  indexOf(item: Item): number {
    const words = this.encode(this.item, item);
    return words ? this.scan(words, this.item.words, 0) : -1;
  }

  includes(item: Item): boolean {
    return this.indexOf(item) >= 0;
  }

  clear(): void {
    const { place } = this;
    place.change(() => place.arena.ints.fill(0, place.at, this.slot(this.length)));
  }

  *[Symbol.iterator](): Iterator<Item> {
    for (let i = 0; i < this.length; i++) yield this.at(i) as Item;
  }

  /** The words of `value` until the next call, or undefined if it does not fit. */
  encode(part: Codec, value: unknown): Int32Array | undefined {
    this.needle ??= new Arena(this.item.words);
    const { needle } = this;
    needle.directory = this.place.arena.directory;
    try {
      part.write(needle, 0, value);
    } catch (error) {
      if (error instanceof Misfit) return undefined;
      throw error;
    }
    return needle.ints;
  }

  /** The first item that has the first `count` of `words` at `offset`. */
  scan(words: Int32Array, count: number, offset: number): number {
    const { length, item, place } = this;
    const { ints } = place.arena;
    for (let i = 0, at = this.slot(0) + offset; i < length; i++, at += item.words) {
      let word = 0;
      while (word < count && ints[at + word] === words[word]) word++;
      if (word === count) return i;
    }
    return -1;
  }

  slot(index: number): number {
    return this.place.at + (this.item.wide ? 2 : 1) + index * this.item.words;
  }
}

class MapView<Key, Value> implements SyncedMap<Key, Value> {
  private readonly entries: ListView<{ key: Key; value: Value }>;
  private readonly key: Codec<Key>;
  private readonly keyOffset: number;

  constructor(entries: ListView<{ key: Key; value: Value }>, key: Codec<Key>, keyOffset: number) {
    this.entries = entries;
    this.key = key;
    this.keyOffset = keyOffset;
  }

  get size(): number {
    return this.entries.length;
  }

  get capacity(): number {
    return this.entries.capacity;
  }

  get(key: Key): Value | undefined {
    const index = this.indexOf(key);
    return index < 0 ? undefined : this.entries.at(index)?.value;
  }

  has(key: Key): boolean {
    return this.indexOf(key) >= 0;
  }

  set(key: Key, value: Value): void {
    const index = this.indexOf(key);
    if (index < 0) this.entries.push({ key, value });
    else this.entries.set(index, { key, value });
  }

  delete(key: Key): boolean {
    const position = this.indexOf(key);
    if (position < 0) return false;
    const { arena, at } = this.entries.place;
    const spelling = this.spellingAt(position);
    this.entries.removeAt(position);
    const index = arena.keyIndexes.get(at);
    if (index?.hasTwins) arena.keyIndexes.delete(at);
    else if (index && position < index.length) index.remove(spelling, position);
    return true;
  }

  clear(): void {
    const { arena, at } = this.entries.place;
    this.entries.clear();
    arena.keyIndexes.delete(at);
  }

  *[Symbol.iterator](): Iterator<[Key, Value]> {
    for (const { key, value } of [...this.entries]) yield [key, value];
  }

  private indexOf(key: Key): number {
    const words = this.entries.encode(this.key, key);
    if (!words) return -1;
    const index = this.size > SMALL_MAP ? this.currentIndex() : undefined;
    return index
      ? index.positionOf(spell(words, 0, this.key.words))
      : this.entries.scan(words, this.key.words, this.keyOffset);
  }

  /** Undefined while scanning is cheaper. */
  private currentIndex(): KeyIndex | undefined {
    const { arena, at } = this.entries.place;
    let index = arena.keyIndexes.get(at);
    if (!index) {
      index = new KeyIndex();
      arena.keyIndexes.set(at, index);
    }
    if (++index.searches <= SCANS_BEFORE_INDEXING) return undefined;
    while (index.length < this.size) index.push(this.spellingAt(index.length));
    return index;
  }

  private spellingAt(position: number): Spelling {
    return spell(this.entries.place.arena.ints, this.entries.slot(position) + this.keyOffset, this.key.words);
  }
}
