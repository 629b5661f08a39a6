import { hashText, mix, mixNumber } from '../../bytes/hash.js';
import { hashTypedArray } from '../../rollback/plain/hash.js';
import { contentsOf, type ObjectSnapshot, pairsOf, Skipped } from './snapshot.js';
import { Tracked } from './tracked.js';

/** What is skipped differs among peers, and may be missing on some. So it counts as undefined, and that as absent. */
function isAbsent(cell: unknown): boolean {
  return cell === undefined || cell instanceof Skipped;
}

/** Covers the values, the classes, the order of keys, and which objects are shared. */
export function hashGraph(snapshot: ObjectSnapshot): number {
  const numbers = new Map(snapshot.nodes.map((node, number) => [node, number]));
  let hash = 0;
  const add = (cell: unknown): void => {
    if (typeof cell === 'number') hash = mixNumber(mix(hash, 1), cell);
    else if (typeof cell === 'string') hash = mix(mix(hash, 2), hashText(cell));
    else if (cell instanceof Tracked) hash = mix(mix(hash, 3), numbers.get(cell) ?? -2 - cell.origin);
    else hash = mix(mix(hash, 4), hashText(isAbsent(cell) ? '' : `${cell}`));
  };
  for (const { node, items, properties, buffer } of contentsOf(snapshot)) {
    hash = mix(hash, buffer ? hashTypedArray(buffer) : hashText(node.type));
    if (node.kind === 'map') {
      for (const pair of pairsOf(items)) if (!isAbsent(pair[0])) pair.forEach(add);
    } else for (const item of items) if (node.kind !== 'set' || !isAbsent(item)) add(item);
    hash = mix(hash, 5);
    for (const pair of properties) if (!isAbsent(pair[1])) pair.forEach(add);
  }
  return hash;
}
