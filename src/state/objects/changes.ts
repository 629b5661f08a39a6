// Changes to a graph that are no part of playing: writes from outside the rules, and those that a save would miss.
import { isLong, oddKeyOf } from './classify.js';
import type { GraphHasher } from './hash.js';
import { haveSameItems } from './save.js';
import { invalidAt, type ObjectSnapshot, Skipped, stepTo } from './snapshot.js';
import type { Tracked } from './tracked.js';

/** As `Custody.compare`. Drawing may give an object a skipped value where it had none, which a hash does not see. */
export function compareGraphs(before: ObjectSnapshot, after: ObjectSnapshot, hasher: GraphHasher): string | undefined {
  const { cells } = after;
  const keys = new Set<unknown>();
  let isMoved = false;
  for (let at = 0; at < cells.length && !isMoved; at++) {
    const old = before.cells[at];
    const cell = cells[at];
    if (old === cell || Object.is(old, cell)) continue;
    const areSkipped = old instanceof Skipped && cell instanceof Skipped;
    if (areSkipped && old.value === cell.value) continue;
    // Past a changed count or reference, the cells no longer line up.
    isMoved = !areSkipped && (typeof cells[at - 1] !== 'string' || cell instanceof Object || old instanceof Object);
    keys.add(typeof cells[at - 1] === 'string' ? cells[at - 1] : typeof cell);
  }
  if (after.nodes.some((node, at) => node !== before.nodes[at]) || cells.length !== before.cells.length) isMoved = true;
  else if (!after.buffers.every((buffer, at) => haveSameItems(buffer, before.buffers[at]))) keys.add('bytes');
  if (isMoved ? hasher.hash(before) === hasher.hash(after) : !keys.size) return undefined;
  return [...keys].join();
}

/** Throws if the node has changed in a way that a save does not look for, since that would be too slow. */
export function auditNode(snapshot: ObjectSnapshot, node: Tracked, includesLong: boolean): void {
  if (node.kind === 'constant' || !(node.value instanceof Object)) return;
  if (Object.getPrototypeOf(node.value) !== node.prototype) {
    throw invalidAt(snapshot, node, 'has changed its prototype, which cannot be rolled back. Make a new object');
  }
  const key = node.keys === 'descriptors' || (isLong(node.value) && !includesLong) ? undefined : oddKeyOf(node);
  if (key === undefined) return;
  const name = typeof key === 'symbol' ? String(key) : stepTo(key, 0).replace(/^\./, '');
  const problem = `has gained the property ${name}, which is of a kind that is saved only if it is there from the start`;
  throw invalidAt(snapshot, node, `${problem}. Add it when the object is made`);
}
