import { Catalogue, type GraphOptions, type ModuleGraph } from '../objects/catalogue.js';
import type { Class } from '../objects/classify.js';
import { GraphLoader } from '../objects/load.js';
import { methodsOf } from '../objects/origins.js';
import { GraphSaver } from '../objects/save.js';
import { contentsOf, type NodeContents, pathAfter, Skipped, stepsFrom, VARIABLE } from '../objects/snapshot.js';
import { Tracked } from '../objects/tracked.js';
import { type Binding, boundValue, type Claimant, NAMES, settle, turn, VARIABLES, type Variable } from './variables.js';

/**
 * The modules as they were before a game's first `init`. A part is *claimed* when the rules first use it, and is state
 * from then on. Peers may have claimed different parts, by practice or on a wrong guess, so a snapshot holds only what
 * differs from the baseline.
 */
export class Baseline implements ModuleGraph, Claimant {
  readonly catalogue: Catalogue;
  readonly #loader: GraphLoader;
  readonly #holders: Map<Binding, Tracked> = new Map();
  readonly #named: Map<string, Tracked> = new Map();
  readonly #classNames: Set<string> = new Set();
  /** The variables that are claimed, and the parts that may change. */
  readonly #variables: Tracked[] = [];
  readonly #changeable: Tracked[] = [];
  #claimed: readonly Tracked[] | undefined;

  constructor(options: GraphOptions) {
    this.catalogue = new Catalogue({ ...options, roots: {} });
    this.#loader = new GraphLoader(this.catalogue);
  }

  get claimed(): readonly Tracked[] {
    this.#claimed ??= [...this.#changeable].sort(byName);
    return this.#claimed;
  }

  /** To be shown: the variables first, since the rest is found through them. */
  get parts(): readonly Tracked[] {
    return [...this.#variables.sort(byName), ...this.claimed];
  }

  find(name: string): Tracked | undefined {
    this.#capture();
    return this.#named.get(name);
  }

  /** Takes the modules over from any other game. */
  takeTurn(): void {
    if (turn.claimant !== this) (turn.claimant as Baseline | undefined)?.reset();
    turn.claimant = this;
    this.#capture();
  }

  reset(): void {
    this.#loader.loadRests(this.#changeable);
  }

  use(binding: Binding): void {
    this.#capture();
    const value = boundValue(binding);
    const { imported } = binding;
    const nodes = [this.#holders.get(binding)];
    if (!('name' in binding)) {
      // Whatever leads to the value is used: an import, all of a namespace, or the fields of an object of the glue's.
      const isWrapper = Object(value) === value && !this.catalogue.known(value)?.name && !ArrayBuffer.isView(value);
      const parts: [string, unknown][] = [
        [imported ?? '', value],
        ...(isWrapper ? Object.entries(value as object) : []),
      ];
      for (const [name, part] of parts) {
        const exporters = VARIABLES.filter((each) => each.exports?.includes(name) && Object.is(boundValue(each), part));
        nodes.push(this.catalogue.known(part), ...exporters.map((variable) => this.#holders.get(variable)));
      }
    }
    // The page was free to change it until now, and may have done so on this peer alone.
    for (const node of nodes) if (node?.name !== undefined) this.#loader.loadRests(this.claim(node));
  }

  /** Returns the changeable parts that this adds. */
  claim(root: Tracked): Tracked[] {
    const added: Tracked[] = [];
    const waiting = [root];
    for (const node of waiting) {
      if (node.isClaimed) continue;
      node.isClaimed = true;
      if (node.type === VARIABLE) this.#variables.push(node);
      if (canChange(node)) added.push(node);
      for (const cell of node.rest?.cells ?? []) if (cell instanceof Tracked) waiting.push(cell);
      waiting.push(...this.#prototypesOf(node).filter(({ rest }) => rest));
    }
    if (added.length) this.#claimed = undefined;
    for (const node of added) this.#changeable.push(node);
    return added;
  }

  /** Takes in the modules that have been loaded since the last time. */
  #capture(): void {
    if (this.#holders.size === VARIABLES.length) return;
    let roots: Tracked[] = [];
    // A static field is added to the list as its class settles.
    for (const variable of VARIABLES) {
      if (this.#holders.has(variable) || (!variable.isSettled && boundValue(variable) === undefined)) continue;
      settle(variable);
      const holder = this.#holderOf(variable);
      this.#holders.set(variable, holder);
      roots.push(holder, ...this.#register(variable));
    }
    while (roots.length) {
      const contents = contentsOf(new GraphSaver(this.catalogue).saveUnnamed(roots));
      for (const content of contents) this.#keep(content);
      roots = [];
      for (const { node } of contents) {
        for (const above of this.#prototypesOf(node))
          if (!above.name) roots.push(this.#name(above, `${node.name}'s prototype`));
      }
    }
  }

  /** Those that hold data, which all their heirs share. Their getters would fail on the prototype itself. */
  #prototypesOf({ value, prototype }: Tracked): Tracked[] {
    const found: Tracked[] = [];
    const nearest = typeof value === 'function' ? value.prototype : prototype;
    for (let above = nearest; above; above = Object.getPrototypeOf(above)) {
      const only = Object.keys(above).filter((key) => holdsData(above, key));
      if (!only.length) continue;
      const made = Object.assign(new Tracked(above, 'object', ''), { keys: 'descriptors', only });
      found.push(this.catalogue.known(above) ?? this.catalogue.add(made));
    }
    return found;
  }

  #holderOf({ name, key, get, set, owner }: Variable): Tracked {
    const { catalogue } = this;
    const value = get();
    const isSkipped = catalogue.options.skip?.(value, key, owner) && catalogue.isSkippedByName(value, key, owner);
    // One that is never assigned cannot change, though its value may.
    const holder = set ? Object.defineProperty({}, key, { get, set }) : Object.freeze({ [key]: value });
    const tracked = new Tracked(isSkipped ? Object.freeze({}) : holder, 'object', VARIABLE);
    if (set && !isSkipped) Object.assign(tracked, { keys: 'descriptors', only: [key] });
    else tracked.keys = 'own';
    // The space keeps it apart from its value.
    return this.#name(tracked, `${name} `);
  }

  /** Lets a peer make instances of a class, and find its methods, which a game may keep in a field. */
  #register({ name, key, get, owner }: Variable): Tracked[] {
    const { classes, types } = this.catalogue.options;
    const type = get() as Class;
    if (typeof type !== 'function' || !type.prototype || owner || NAMES.get(type) !== name) return [];
    const className = `class ${key === 'default' ? name : key}`;
    const isTaken = this.#classNames.has(className);
    if (!types.has(type.prototype) && (isTaken || !classes.has(className))) {
      // Peers may load two of one name in either order, so both hash alike, and neither is made from bytes.
      if (isTaken) classes.delete(className);
      else classes.set(className, type);
      types.set(type.prototype, className);
      this.#classNames.add(className);
    }
    return [this.#name(this.catalogue.track(methodsOf(type.prototype)), `${name}.prototype`)];
  }

  #keep(content: NodeContents): void {
    const { node, items, properties, buffer } = content;
    const path = (node.name as string).trimEnd();
    // A loader's promise: the rules cannot read what becomes of it.
    if (node.value instanceof Promise) node.kind = 'constant';
    const placed = new Map<unknown, Skipped>();
    for (const [step, cell] of stepsFrom(content)) {
      if (!(cell instanceof Tracked || cell instanceof Skipped)) continue;
      const name = NAMES.get(cell.value) ?? pathAfter(path, step);
      if (cell instanceof Tracked) this.#name(cell, name);
      else {
        this.catalogue.place(cell.value, name);
        placed.set(cell, new Skipped(cell.value, this.catalogue.placeOf(cell.value)));
      }
    }
    const cells = [items.length, ...items, properties.length, ...properties.flat()];
    node.rest = { cells: cells.map((cell) => placed.get(cell) ?? cell), buffer };
  }

  #name(node: Tracked, wanted: string): Tracked {
    if (node.name !== undefined) return node;
    let name = wanted;
    for (let copy = 2; this.#named.has(name); copy++) name = `${wanted}~${copy}`;
    this.#named.set(name, node);
    return node.setName(name);
  }
}

function holdsData(owner: object, key: string): boolean {
  const field = Object.getOwnPropertyDescriptor(owner, key);
  return Boolean(field?.writable) && typeof field?.value !== 'function';
}

function canChange({ kind, value, rest, keys }: Tracked): boolean {
  if (kind === 'hidden') return true;
  const isFreezable = (kind === 'object' || kind === 'array') && keys !== 'descriptors';
  return rest !== undefined && !(isFreezable && Object.isFrozen(value));
}

function byName(a: Tracked, b: Tracked): number {
  return a.nameHash - b.nameHash || ((a.name as string) < (b.name as string) ? -1 : 1);
}
