import { contentsOf, type ObjectSnapshot, pairsOf, pathsIn, Skipped } from './snapshot.js';
import { Tracked } from './tracked.js';

/** A snapshot as a tree of plain data. An object stands at its shortest path, and other references to it name that. */
export function inspectGraph(snapshot: ObjectSnapshot): unknown {
  const contents = contentsOf(snapshot);
  const paths = pathsIn(contents);
  const copies = new Map(
    contents.map(({ node, buffer }) => [node, buffer ?? (node.kind === 'array' || node.kind === 'set' ? [] : {})]),
  );
  const placed = new Set(snapshot.nodes.slice(0, 2));
  const copyOf = (cell: unknown): unknown => {
    if (!(cell instanceof Tracked)) return cell instanceof Skipped ? undefined : cell;
    if (!copies.has(cell)) return cell.origin < 0 ? 'a function' : `constant ${cell.origin}`;
    if (placed.has(cell)) return `the same as ${paths.get(cell)}`;
    placed.add(cell);
    return copies.get(cell);
  };
  for (const { node, items, properties } of contents) {
    const put = (key: unknown, value: unknown): unknown =>
      value === undefined ||
      Reflect.defineProperty(copies.get(node) as object, `${key}`, { value, enumerable: true, configurable: true });
    const entries = [...(node.kind === 'map' ? pairsOf(items) : items.entries()), ...properties];
    for (const [index, [key, cell]] of entries.entries()) {
      if (key instanceof Object) put(`key ${index}`, [copyOf(key), copyOf(cell)]);
      else put(key, copyOf(cell));
    }
  }
  const [state, roots] = copies.values();
  return Object.keys(roots).length ? { ...state, $roots: roots } : state;
}
