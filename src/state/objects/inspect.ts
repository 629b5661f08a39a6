import { HOLE } from '../../rollback/plain/tape.js';
import { contentsOf, type ObjectSnapshot, pairsOf, pathsIn, restOf, Skipped, VARIABLE } from './snapshot.js';
import { Tracked } from './tracked.js';

/**
 * A snapshot as a tree of plain data. An object stands at its shortest path, and other references to it name that.
 * `shared` is what modules add to the state, of which the snapshot holds only what has changed.
 */
export function inspectGraph(snapshot: ObjectSnapshot, shared: readonly Tracked[]): unknown {
  // What has come from a peer is known by its name alone.
  const identify = (node: Tracked): unknown => node.name ?? node;
  const saved = contentsOf(snapshot);
  const contents = new Map([...shared.map(restOf), ...saved].map((content) => [identify(content.node), content]));
  const paths = pathsIn(saved);
  const copies = new Map<unknown, object>();
  const waiting: unknown[] = [];
  const copyOf = (cell: unknown): unknown => {
    if (!(cell instanceof Tracked)) return cell instanceof Skipped || cell === HOLE ? undefined : cell;
    const id = identify(cell);
    const content = contents.get(id);
    const isBare = cell.kind === 'constant' && !content?.properties.length;
    if (!content || isBare) return cell.name ?? (cell.origin < 0 ? 'a function' : `constant ${cell.origin}`);
    if (cell.type === VARIABLE) return copyOf(content.properties[0]?.[1]);
    if (copies.has(id)) return `the same as ${cell.name ?? paths.get(cell)}`;
    copies.set(id, content.buffer ?? (cell.kind === 'array' || cell.kind === 'set' ? [] : {}));
    waiting.push(id);
    return copies.get(id);
  };
  const [state, roots] = snapshot.nodes.slice(0, 2).map(copyOf) as object[];
  const others: Record<string, unknown> = {};
  const fill = (): void => {
    for (const id of waiting) {
      const { node, items, properties, buffer } = contents.get(id) as (typeof saved)[number];
      const put = (key: unknown, value: unknown): unknown =>
        value === undefined ||
        Reflect.defineProperty(copies.get(id) as object, `${key}`, { value, enumerable: true, configurable: true });
      const entries = buffer ? [] : [...(node.kind === 'map' ? pairsOf(items) : items.entries()), ...properties];
      for (const [index, [key, cell]] of entries.entries()) {
        if (key instanceof Object) put(`key ${index}`, [copyOf(key), copyOf(cell)]);
        else put(shownKey(key, copies.get(id) as object), copyOf(cell));
      }
    }
    waiting.length = 0;
  };
  for (const { node } of contents.values()) {
    if (node.type !== VARIABLE) fill();
    const copy = node.name === undefined || copies.has(node.name) ? undefined : copyOf(node);
    if (copy !== undefined && copy !== node.name?.trimEnd()) others[(node.name as string).trimEnd()] = copy;
  }
  fill();
  if (Object.keys(roots).length) others.$roots = roots;
  return Object.keys(others).length ? { ...state, ...others } : state;
}

/** A private field goes by the name that it was written with, unless a class further up has one of that name too. */
function shownKey(key: unknown, copy: object): unknown {
  const written = typeof key === 'string' && /^(#[^@]+)@\w+$/.exec(key)?.[1];
  return written && !Object.hasOwn(copy, written) ? written : key;
}
