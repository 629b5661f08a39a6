import { checkKeys, checkOption, HitconfirmError, show } from '../base/error.js';
import type { StateKeeper } from '../rollback/game.js';
import { AFTER_INIT } from '../rollback/state-store.js';
import { Catalogue, type GraphOptions } from './objects/catalogue.js';
import { hashGraph } from './objects/hash.js';
import { inspectGraph } from './objects/inspect.js';
import { GraphLoader } from './objects/load.js';
import { noteOrigins } from './objects/origins.js';
import { GraphSaver } from './objects/save.js';
import { deserializeGraph, serializeGraph } from './objects/serialize.js';
import type { ObjectSnapshot } from './objects/snapshot.js';
import { localized } from './objects/travel.js';

export interface ObjectStateOptions {
  /** The classes whose instances a peer may have to make, under names that are the same in every build. */
  readonly classes?: Readonly<Record<string, abstract new (...parameters: never[]) => unknown>>;
  /** Whether to leave a value alone, or every property of this name. `value` may be anything, undefined included. */
  readonly skip?: (value: unknown, key: PropertyKey) => unknown;
  /** State and tables that live in modules, such as `{ random, MOVES }`. Of a class, its static fields are saved. */
  readonly roots?: object;
}

type MembersFor<State> = Required<Omit<StateKeeper<State, unknown>, 'peek' | 'dispose'>>;

// TypeScript infers from the last overload. With `object` alone, a game's state would lose the type that `init` gives it.
/** What `objectState` and `memoryState` give, to be spread into a game. */
export type SnapshotFunctions = MembersFor<object> & MembersFor<never>;

interface Graph {
  readonly catalogue: Catalogue;
  readonly saver: GraphSaver;
  readonly loader: GraphLoader;
}

/** Saves, restores in place, hashes and serialises an ordinary graph of objects. Spread it into `defineGame`. */
export function objectState(options: ObjectStateOptions = {}): SnapshotFunctions {
  const checked = checkedOptions(options);
  const graphs = new WeakMap<object, Graph>();
  const graphOf = (state: object): Graph => {
    const graph = graphs.get(state) ?? newGraph(state, checked);
    graphs.set(state, graph);
    return graph;
  };
  const members: StateKeeper<object, ObjectSnapshot> = {
    save: (state, into) => graphOf(state).saver.save(state, into),
    load(state: object, snapshot: ObjectSnapshot): void {
      const { catalogue, loader } = graphOf(state);
      loader.load(snapshot.owner === catalogue ? snapshot : localized(snapshot, catalogue));
    },
    checksum: hashGraph,
    inspect: inspectGraph,
    serialize: serializeGraph,
    deserialize: (bytes) => deserializeGraph(bytes, checked),
  };
  return Object.assign(members as SnapshotFunctions, { [AFTER_INIT]: graphOf });
}

function newGraph(state: object, options: GraphOptions): Graph {
  const catalogue = new Catalogue(options);
  if (typeof state !== 'object' || !state || ['host', 'constant', 'bytes'].includes(catalogue.track(state).kind)) {
    throw new HitconfirmError(
      'invalid-state',
      `For objectState, init must return an object of the game, not ${show(state)}`,
    );
  }
  const saver = new GraphSaver(catalogue);
  noteOrigins(catalogue, saver.save(state, undefined));
  return { catalogue, saver, loader: new GraphLoader(catalogue) };
}

function checkedOptions(options: ObjectStateOptions): GraphOptions {
  checkKeys('option of objectState', options, ['classes', 'skip', 'roots']);
  const { classes = {}, skip, roots = {} } = options;
  const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;
  checkOption('classes', classes, 'an object such as { Fighter, Shot }', isObject(classes) && !Array.isArray(classes));
  checkOption('skip', skip, 'a function', skip === undefined || typeof skip === 'function');
  checkOption('roots', roots, 'an object such as { random, MOVES }', isObject(roots));
  const names = Object.keys(classes).sort();
  for (const name of names) checkOption(`classes.${name}`, classes[name], 'a class', !!classes[name]?.prototype);
  return {
    classes: new Map(names.map((name) => [`class ${name}`, classes[name]])),
    types: new Map(names.map((name) => [classes[name].prototype, `class ${name}`])),
    skip,
    roots,
  };
}
