import { checkFunction, checkKeys, checkOption, isObject } from '../base/error.js';
import { CUSTODY, type Custody, type CustodyTerms } from '../rollback/custody.js';
import { FIRST_EDITION } from '../rollback/edition.js';
import type { StateKeeper } from '../rollback/game.js';
import { Baseline } from './modules/baseline.js';
import { Catalogue, type GraphOptions } from './objects/catalogue.js';
import { GraphCustody, trackTimers } from './objects/custody.js';
import { Graph } from './objects/graph.js';
import { GraphHasher } from './objects/hash.js';
import { inspectGraph } from './objects/inspect.js';
import { deserializeGraph, serializeGraph } from './objects/serialize.js';
import type { ObjectSnapshot } from './objects/snapshot.js';
import { Timers } from './timers.js';

export interface ObjectStateOptions {
  /** The classes that `step` makes instances of, by names that are the same in every build. They speed up late arrivals. */
  readonly classes?: Readonly<Record<string, abstract new (...parameters: never[]) => unknown>>;
  /** Whether to leave a value alone, or a property of `owner` whatever it holds. `value` may be undefined too. */
  readonly skip?: (value: unknown, key: PropertyKey, owner: unknown) => unknown;
  /** State and tables that live in modules, such as `{ random, MOVES }`. Of a class, its static fields are saved. */
  readonly roots?: object;
}

type MembersFor<State> = Required<Omit<StateKeeper<State, unknown>, 'peek' | 'dispose'>>;

// TypeScript infers from the last overload. With `object` alone, a game's state would lose the type that `init` gives it.
/** What `objectState` and `memoryState` give, to be spread into a game. */
export type SnapshotFunctions = MembersFor<object> & MembersFor<never>;

/** Saves, restores in place, hashes and serialises an ordinary graph of objects. Spread it into `defineGame`. */
export function objectState(options: ObjectStateOptions = {}): SnapshotFunctions {
  const checked = checkedOptions(options);
  const baseline = new Baseline(checked);
  const hasher = new GraphHasher();
  const graphs = new WeakMap<object, Graph>();
  /** For a call that comes from no match. */
  const graphOf = (state: object): Graph => {
    if (!graphs.has(state)) graphs.set(state, new Graph(state, new Catalogue(checked)));
    return graphs.get(state) as Graph;
  };
  /** `deserialize` is given no state, and needs only what all matches have in common. */
  const common = new Catalogue(checked, true, baseline);
  trackTimers(common, new Timers());
  const members: StateKeeper<object, ObjectSnapshot> = {
    save: (state, into) => graphOf(state).save(into),
    load: (state, snapshot) => graphOf(state).load(snapshot),
    checksum: (snapshot) => hasher.hash(snapshot),
    inspect: (snapshot) => inspectGraph(snapshot, baseline.parts),
    serialize: serializeGraph,
    deserialize: (bytes) => deserializeGraph(bytes, common),
  };
  return Object.assign(members as SnapshotFunctions, {
    [CUSTODY]: ({ edition, now }: CustodyTerms): Custody<object> => {
      const seesAll = edition !== FIRST_EDITION;
      return new GraphCustody({ catalogue: new Catalogue(checked, seesAll, baseline), baseline, hasher, graphs, now });
    },
  });
}

function checkedOptions(options: ObjectStateOptions): GraphOptions {
  checkKeys('option of objectState', options, ['classes', 'skip', 'roots']);
  const { classes = {}, skip, roots = {} } = options;
  checkOption('classes', classes, 'an object such as { Fighter, Shot }', isObject(classes));
  if (skip !== undefined) checkFunction('skip', skip);
  checkOption('roots', roots, 'an object such as { random, MOVES }', typeof roots === 'object' && roots !== null);
  const names = Object.keys(classes).sort();
  for (const name of names) checkOption(`classes.${name}`, classes[name], 'a class', !!classes[name]?.prototype);
  return {
    classes: new Map(names.map((name) => [`class ${name}`, classes[name]])),
    types: new Map(names.map((name) => [classes[name].prototype, `class ${name}`])),
    skip,
    roots,
  };
}
