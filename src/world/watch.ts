import type { AnyBehaviour, Behaviour, BehaviourClass, Fields } from './behaviour.js';
import type { SyncedList, SyncedMap } from './fields/collections.js';
import { invalid } from './invalid.js';
import { LiveWorld } from './live-world.js';
import { unknownName } from './suggest.js';

/** What a watcher needs of a `Match`. */
export interface Watchable {
  readonly state: unknown;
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
  readonly words: Int32Array;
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
  const note = (tick: number): void => void unconfirmed.set(tick, read());
  const tell = (readings: Readings): void => {
    const before = told;
    told = readings;
    if (readings === before) return;
    for (const [entity, { words, value, player }] of readings) {
      const old = before.get(entity);
      const previous = old?.player === player ? old : undefined;
      if (!previous || !startsWith(words, 0, previous.words))
        listener(value as never, { previous: previous?.value as never, entity, player });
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
    if (!confirmed) tell(read());
    for (const [tick, readings] of [...unconfirmed].sort(([a], [b]) => a - b)) {
      if (tick >= match.confirmedTick) break;
      unconfirmed.delete(tick);
      tell(readings);
    }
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
  const { $layout, $arena, $at } = behaviour as Behaviour;
  const member = $layout.fields.get(field);
  if (!member) throw invalid(`In ${$layout.name} ${unknownName('tracked field', field, $layout.fields.keys())}`);
  const at = $at + member.offset;
  const player = playerOf(behaviour);
  if (last?.player === player && startsWith($arena.ints, at, last.words)) return last;
  return { words: $arena.ints.slice(at, at + member.codec.words), value: member.codec.read($arena, at), player };
}

function startsWith(ints: Int32Array, at: number, words: Int32Array): boolean {
  return words.every((word, i) => ints[at + i] === word);
}
