import type { Custody } from '../../rollback/custody.js';
import type { Baseline } from '../modules/baseline.js';
import { turn, VARIABLES } from '../modules/variables.js';
import { Timers } from '../timers.js';
import type { Catalogue } from './catalogue.js';
import { auditNode, compareGraphs } from './changes.js';
import { Graph } from './graph.js';
import type { GraphHasher } from './hash.js';
import { ObjectSnapshot } from './snapshot.js';
import { travelsWhole } from './travel.js';

/** About a millisecond of saving. */
const MOST_SMALL_CELLS: number = 100_000;
/** All that any `init` has left in a state. */
const inUse: WeakSet<object> = /* @__PURE__ */ new WeakSet();

interface Parts {
  readonly catalogue: Catalogue;
  readonly baseline: Baseline;
  readonly hasher: GraphHasher;
  /** By state, the graph that the game's `save` and `load` work on. */
  readonly graphs: WeakMap<object, Graph>;
  readonly now: () => number;
}

/** The part that `objectState` plays in one match. A game may wrap the snapshots, and those are then left alone. */
export class GraphCustody implements Custody<object> {
  readonly timers: Timers = new Timers();
  readonly turn: { holder?: unknown } = turn;
  readonly #parts: Parts;
  #own: { readonly state: object; readonly graph: Graph } | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    trackTimers(parts.catalogue, this.timers);
  }

  takeTurn(): void {
    const { baseline, graphs, now } = this.#parts;
    turn.now = now;
    baseline.takeTurn();
    // Every `init` may return the same object.
    if (this.#own) graphs.set(this.#own.state, this.#own.graph);
    else baseline.reset();
  }

  adopt(state: object): boolean {
    const { catalogue } = this.#parts;
    this.#own = { state, graph: new Graph(state, catalogue) };
    this.takeTurn();
    const { roots } = catalogue.options;
    const made = catalogue.origins.filter(({ kind, value }) => kind !== 'constant' && value !== roots);
    const overlaps = made.some(({ value }) => inUse.has(value as object));
    for (const { value } of made) inUse.add(value as object);
    return overlaps || VARIABLES.length > 0 || Reflect.ownKeys(roots).length > 0;
  }

  leave(): void {
    turn.now = undefined;
  }

  isSmall(snapshot: unknown): boolean {
    return snapshot instanceof ObjectSnapshot && snapshot.work <= MOST_SMALL_CELLS;
  }

  compare(before: unknown, after: unknown): string | undefined {
    return compareGraphs(before as ObjectSnapshot, after as ObjectSnapshot, this.#parts.hasher);
  }

  audit(snapshot: unknown): void {
    if (!(snapshot instanceof ObjectSnapshot)) return;
    for (const node of [...snapshot.nodes, ...this.#parts.baseline.claimed]) auditNode(snapshot, node, true);
  }

  travelsWhole(snapshot: unknown): boolean {
    return !(snapshot instanceof ObjectSnapshot) || travelsWhole(snapshot);
  }
}

/** Until a timer is set, they are at rest, and a snapshot is as if there were none. */
export function trackTimers(catalogue: Catalogue, { saved }: Timers): void {
  const cells = [0, 2, ...Object.entries(saved).flat()];
  catalogue.timers = Object.assign(catalogue.track(saved).setName('timers'), { rest: { cells }, isClaimed: true });
}
