import { isWhole, show } from '../../base/error.js';
import { Loader } from '../../rollback/plain/load.js';
import { Catalogue, Saver } from '../../rollback/plain/save.js';
import { deserializeTape, serializeTape } from '../../rollback/plain/serialize.js';
import { HOLE, Tape, type TypedArray, typeName } from '../../rollback/plain/tape.js';
import { checkSaved } from '../../rollback/state-limits.js';
import type { Catalogue as GraphCatalogue } from './catalogue.js';
import { NO_PROPERTIES } from './classify.js';
import { ObjectSnapshot, Skipped } from './snapshot.js';
import { CONTAINERS, Tracked } from './tracked.js';
import { canBeMade, checkTravels } from './travel.js';

/** Replays hold these bytes, so a change of their layout needs a new number, and must still read this one. */
const FORMAT: number = 1;

/**
 * As plain state, the list: the format, the number of nodes, a table of kind, type and origin for the nodes and then the
 * constants, the cells, and the buffers. A name may stand for an origin. A cell that is a list holds an index in the
 * table, a skipped value's place, or nothing for a hole.
 */
export function serializeGraph(snapshot: ObjectSnapshot): Uint8Array {
  checkTravels(snapshot);
  const table = new Map(snapshot.nodes.map((node, index) => [node, index]));
  const cells = snapshot.cells.map((cell) => {
    if (cell === HOLE) return [];
    if (!(cell instanceof Tracked)) return cell instanceof Skipped ? [cell.place ?? ''] : cell;
    if (!table.has(cell)) table.set(cell, table.size);
    return [table.get(cell)];
  });
  const rows = [...table.keys()].flatMap(({ kind, type, origin, name }) => [kind, type, name ?? origin]);
  const data = [FORMAT, snapshot.nodes.length, rows, cells, snapshot.buffers];
  return serializeTape(new Saver(new Catalogue(), false).save(data, new Tape()));
}

/** It builds nothing of the game's yet, and takes memory in proportion to the bytes. */
export function deserializeGraph(bytes: Uint8Array, catalogue: GraphCatalogue): ObjectSnapshot {
  const tape = deserializeTape(bytes);
  checkSaved(!tape.hasAliases);
  const data = new Loader(new Catalogue()).load(tape, undefined);
  checkSaved(Array.isArray(data));
  const [format, nodes, rows, cells, buffers] = data;
  checkSaved(format === FORMAT && Array.isArray(rows) && Array.isArray(cells) && Array.isArray(buffers));
  checkSaved(rows.length % 3 === 0 && isWhole(nodes, 2, rows.length / 3));
  const table = Array.from({ length: rows.length / 3 }, (_, index) => {
    const [kind, type, origin] = rows.slice(3 * index, 3 * index + 3);
    if (typeof origin === 'string') {
      const own = catalogue.named(origin);
      checkSaved(own?.kind === kind && own && (own.rest || index >= nodes), `there is no ${show(origin)} here`);
      return Object.assign(new Tracked(undefined, kind, own.type).setName(origin), { rest: own.rest });
    }
    checkSaved(
      kind === 'constant' ? index > 1 && (index >= nodes || origin >= 0) : index < nodes && CONTAINERS.includes(kind),
    );
    checkSaved(typeof type === 'string' && isWhole(origin, -1, 2 ** 31) && (index > 1 || origin === index));
    const rest = kind === 'constant' ? NO_PROPERTIES : undefined;
    const tracked = Object.assign(new Tracked(undefined, kind, type), { origin, rest });
    checkSaved(origin >= 0 || canBeMade(tracked, catalogue.options), `${show(type)} is not among the classes`);
    return tracked;
  });
  checkSaved(new Set(table.flatMap(({ name }) => name ?? [])).size === table.filter(({ name }) => name).length);
  const snapshot = new ObjectSnapshot();
  for (const cell of cells) {
    if (Array.isArray(cell) && !cell.length) {
      snapshot.cells.push(HOLE);
      continue;
    }
    const [reference] = Array.isArray(cell) ? cell : [];
    const read = typeof reference === 'string' ? new Skipped(undefined, reference || undefined) : table[+reference];
    checkSaved(!(cell instanceof Object) || (read && !(reference instanceof Object)));
    snapshot.cells.push(read ?? cell);
  }
  let at = 0;
  for (const node of table.slice(0, nodes)) {
    snapshot.nodes.push(node);
    at = endOfNode(node, snapshot.cells, at);
    if (node.kind !== 'bytes') continue;
    const buffer = buffers[snapshot.buffers.length] as TypedArray;
    const type = node.type === 'ArrayBuffer' || node.type === 'DataView' ? 'Uint8Array' : node.type;
    checkSaved(ArrayBuffer.isView(buffer) && typeName(buffer) === type);
    snapshot.buffers.push(buffer);
  }
  checkSaved(at === cells.length && snapshot.buffers.length === buffers.length);
  return snapshot;
}

function endOfNode({ kind }: Tracked, cells: readonly unknown[], start: number): number {
  const items = cells[start];
  checkSaved(isWhole(items, 0, kind === 'object' || kind === 'bytes' || kind === 'constant' ? 0 : cells.length));
  checkSaved(
    kind === 'map' ? items % 2 === 0 : kind !== 'date' || (items === 1 && typeof cells[start + 1] === 'number'),
  );
  const first = start + items + 2;
  const properties = cells[first - 1];
  checkSaved(isWhole(properties, 0, (cells.length - first) / 2));
  checkSaved(!cells.slice(kind === 'array' ? first : start, first + 2 * properties).includes(HOLE));
  for (let at = first; at < first + 2 * properties; at += 2) {
    const key = cells[at];
    checkSaved(
      typeof key === 'string' || (key instanceof Tracked && key.kind === 'constant' && (key.origin >= 0 || key.name)),
    );
    // Either would let a few bytes make an array of any length.
    checkSaved((kind !== 'array' && kind !== 'bytes') || typeof key !== 'string' || !/^(length|\d+)$/.test(key));
  }
  return first + 2 * properties;
}
