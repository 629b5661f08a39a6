import { HitconfirmError, show } from '../../base/error.js';
import type { Catalogue } from './catalogue.js';
import { auditNode } from './changes.js';
import { GraphLoader } from './load.js';
import { noteOrigins } from './origins.js';
import { GraphSaver } from './save.js';
import type { ObjectSnapshot } from './snapshot.js';
import { localized } from './travel.js';

/** A save looks closely at one node, and at one more for every so many. */
const NODES_AN_AUDIT: number = 256;

/** The objects of one match's state, from when `init` has made them. */
export class Graph {
  readonly #state: object;
  readonly #catalogue: Catalogue;
  readonly #saver: GraphSaver;
  readonly #loader: GraphLoader;
  #audits: number = 0;

  constructor(state: object, catalogue: Catalogue) {
    if (typeof state !== 'object' || !state || ['host', 'constant', 'bytes'].includes(catalogue.track(state).kind)) {
      const problem = `For objectState, init must return an object of the game, not ${show(state)}`;
      throw new HitconfirmError('invalid-state', problem);
    }
    this.#state = state;
    this.#catalogue = catalogue;
    this.#saver = new GraphSaver(catalogue);
    this.#loader = new GraphLoader(catalogue);
    noteOrigins(catalogue, this.#saver.save(state, undefined));
  }

  save(into: ObjectSnapshot | undefined): ObjectSnapshot {
    const snapshot = this.#saver.save(this.#state, into);
    const { nodes } = snapshot;
    const { seesAll, modules } = this.#catalogue;
    const shared = modules?.claimed ?? [];
    const count = seesAll ? nodes.length + shared.length : 0;
    for (let left = count / NODES_AN_AUDIT; left > 0; left--) {
      const at = this.#audits++ % count;
      auditNode(snapshot, nodes[at] ?? shared[at - nodes.length], false);
    }
    return snapshot;
  }

  load(snapshot: ObjectSnapshot): void {
    this.#loader.load(snapshot.owner === this.#catalogue ? snapshot : localized(snapshot, this.#catalogue));
  }
}
