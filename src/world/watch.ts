import { Behaviour, type Fields } from './behaviour.js';
import type { AnyBehaviour, BehaviourClass } from './entity.js';
import type { SyncedList, SyncedMap } from './fields/collections.js';
import { invalid } from './invalid.js';
import { LiveEntity } from './live-entity.js';
import { LiveWorld } from './live-world.js';
import { unknownName } from './suggest.js';

/** What a watcher needs of a `Match`. */
export interface Watchable {
  readonly state: unknown;
  readonly status: string;
  readonly tick: number;
  readonly confirmedTick: number;
  readonly players: readonly { readonly local: boolean }[];
  on(name: 'updated', listener: () => void): () => void;
}

/** A copy that stays as it was: a list becomes an array, and a map a Map. */
type Copy<Value> =
  Value extends SyncedList<infer Item>
    ? Item[]
    : Value extends SyncedMap<infer Key, infer Item>
      ? Map<Key, Item>
      : Value;

export interface Change<Value> {
  /** Undefined the first time that an entity is heard of. */
  readonly previous: Value | undefined;
  /** The id of the entity. */
  readonly entity: number;
  /** Whose it is: the behaviour's tracked `player` field if it has one, and otherwise its owner. */
  readonly player: number | null;
}

export interface WatchOptions {
  /** Hear only what can no longer change, a little later. By default changes are heard at once, guesses included. */
  readonly confirmed?: boolean;
  /** Hear only of what belongs to a local player. */
  readonly local?: boolean;
}

interface Reading {
  words: Int32Array;
  /** A reference can become null while its words stay, so with another set of entities it is read again. */
  census: object;
  readonly value: unknown;
  readonly player: number | null;
}

type Readings = ReadonlyMap<number, Reading>;

/**
 * Tells UI code of a tracked field's first value, and then of each change, on every behaviour of a class. It goes on
 * through rematches. Returns the function that stops it.
 */
export function watch<Instance extends AnyBehaviour, Name extends keyof Fields<Instance> & keyof Instance & string>(
  match: Watchable,
  type: BehaviourClass<Instance>,
  field: Name,
  listener: (value: Copy<Instance[Name]>, change: Change<Copy<Instance[Name]>>) => void,
  { confirmed = false, local = false }: WatchOptions = {},
): () => void {
  let world: LiveWorld<unknown> | undefined;
  let told: Readings = new Map();
  let latest: Readings = told;
  /** By tick. A resimulation writes over its guesses. */
  const unconfirmed = new Map<number, Readings>();
  let nextTick = 0;
  /** What the listener threw in this update. It is thrown on once every change has been told. */
  const thrown: unknown[] = [];

  const read = (): Readings => {
    const mine = (world?.all(type) ?? []).filter(
      (behaviour) => !local || match.players[playerOf(behaviour) ?? -1]?.local,
    );
    const entries = mine.map(
      (behaviour) => [behaviour.entity.id, readingOf(behaviour, field, latest.get(behaviour.entity.id))] as const,
    );
    if (entries.length !== latest.size || entries.some(([id, reading]) => latest.get(id) !== reading))
      latest = new Map(entries);
    return latest;
  };
  // After a jump forward, as when a player rejoins, no resimulation comes to correct the guesses from before it.
  const reach = (tick: number): void => {
    if (tick > nextTick) unconfirmed.clear();
    nextTick = tick;
  };
  const note = (tick: number): void => {
    reach(tick);
    unconfirmed.set(nextTick++, read());
  };
  const tell = (readings: Readings): void => {
    const before = told;
    told = readings;
    if (readings === before) return;
    for (const [entity, { value, player }] of readings) {
      const old = before.get(entity);
      const previous = old?.player === player ? old : undefined;
      if (previous && isSame(value, previous.value)) continue;
      try {
        listener(value as never, { previous: previous?.value as never, entity, player });
      } catch (error) {
        thrown.push(error);
      }
    }
  };

  const stop = match.on('updated', () => {
    if (match.state !== world && match.state !== undefined) {
      if (!(match.state instanceof LiveWorld)) throw invalid('watch needs a match of a game that defineWorld made');
      world?.observers.delete(note);
      world = match.state;
      told = latest = new Map();
      unconfirmed.clear();
      if (confirmed) world.observers.add(note);
    }
    reach(match.tick);
    for (const [tick, readings] of [...unconfirmed].sort(([a], [b]) => a - b)) {
      if (tick >= match.confirmedTick) break;
      unconfirmed.delete(tick);
      tell(readings);
    }
    // Without this, a seek or a watcher that starts after the end would wait for a tick that never comes.
    const settled = match.confirmedTick >= match.tick || (match.status === 'ended' && !told.size);
    if (!confirmed || settled) tell(read());
    if (thrown.length) throw thrown.splice(0)[0];
  });
  return (): void => {
    stop();
    world?.observers.delete(note);
  };
}

function playerOf(behaviour: AnyBehaviour): number | null {
  const { player } = behaviour as { player?: unknown };
  return (behaviour as Behaviour).$layout.fields.has('player') && typeof player === 'number' ? player : behaviour.owner;
}

function readingOf(behaviour: AnyBehaviour, field: string, last: Reading | undefined): Reading {
  const { $layout, $arena, $at, world } = behaviour as Behaviour;
  const member = $layout.fields.get(field);
  if (!member) throw invalid(`In ${$layout.name} ${unknownName('tracked field', field, $layout.fields.keys())}`);
  const at = $at + member.offset;
  const player = playerOf(behaviour);
  const { census } = (world as LiveWorld<unknown>).population;
  const kept = last?.player === player ? last : undefined;
  if (kept?.census === census && kept.words.every((word, i) => $arena.ints[at + i] === word)) return kept;
  const words = $arena.ints.slice(at, at + member.codec.words);
  const value = member.codec.read($arena, at);
  return kept && isSame(value, kept.value) ? Object.assign(kept, { words, census }) : { words, census, value, player };
}

/** Entities and behaviours compare by id, since a rollback may give one new objects. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const [ours, theirs] = [partsOf(a), partsOf(b)];
  return ours.length === theirs.length && ours.every((part, i) => isSame(part, theirs[i]));
}

function partsOf(value: object): unknown[] {
  if (value instanceof Behaviour) return [value.entity];
  if (value instanceof LiveEntity) return [value.id, value.tag];
  return value instanceof Map ? [...value] : Object.values(value);
}
