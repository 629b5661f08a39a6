import type { Catalogue } from './catalogue.js';
import { contentsOf, type NodeContents, type ObjectSnapshot, Skipped, stepsFrom } from './snapshot.js';
import { Tracked } from './tracked.js';

/**
 * Numbers all that `init` made, from a snapshot taken straight after it. Every peer has the same in the same places, so a
 * state that travels can refer to it, and closures that hold it stay right.
 */
export function noteOrigins(catalogue: Catalogue, first: ObjectSnapshot): void {
  const contents = contentsOf(first);
  const number = (tracked: Tracked): void => {
    if (tracked.origin < 0 && tracked.name === undefined) tracked.origin = catalogue.origins.push(tracked) - 1;
  };
  for (const [index, node] of first.nodes.entries()) {
    // The state and the roots come first even if a module made them.
    if (index < 2 && node.name !== undefined) catalogue.origins.push(node);
    else number(node);
  }
  for (const content of contents) {
    for (const [step, cell] of stepsFrom(content)) {
      if (cell instanceof Tracked) number(cell);
      if (cell instanceof Skipped) catalogue.place(cell.value, (content.node.name ?? content.node.origin) + step);
    }
  }
  // A game may keep a class or a method in a field, as a state machine does.
  for (const type of catalogue.options.classes.values()) {
    for (const value of [type, ...methodsOf(type.prototype)]) number(catalogue.track(value));
  }
  for (const table of frozenTables(contents)) table.kind = 'constant';
}

export function methodsOf(prototype: object): object[] {
  const above = Object.getPrototypeOf(prototype);
  // Engines differ in the methods of their own classes.
  if (!above || `${prototype.constructor}`.includes('[native code]')) return [];
  const own = Object.values(Object.getOwnPropertyDescriptors(prototype)).map(({ value }) => value);
  return [...own.filter((value) => typeof value === 'function'), ...methodsOf(above)];
}

/** The nodes from which nothing can be reached that may change. */
function frozenTables(contents: readonly NodeContents[]): Tracked[] {
  const holders = new Map(contents.map(({ node }): [unknown, Tracked[]] => [node, []]));
  const changeable = new Set([contents[0].node, contents[1].node]);
  for (const content of contents) {
    const { node } = content;
    const isFixed = (node.kind === 'object' || node.kind === 'array') && node.keys !== 'descriptors';
    if (!isFixed || node.name !== undefined || !Object.isFrozen(node.value)) changeable.add(node);
    for (const [, cell] of stepsFrom(content)) holders.get(cell)?.push(node);
  }
  for (const node of changeable) for (const holder of holders.get(node) ?? []) changeable.add(holder);
  return contents.map(({ node }) => node).filter((node) => !changeable.has(node));
}
