import { HitconfirmError, isWhole } from '../../base/error.js';
import { Loader } from '../../rollback/plain/load.js';
import { Catalogue, Saver } from '../../rollback/plain/save.js';
import { deserializeTape, serializeTape } from '../../rollback/plain/serialize.js';
import { Tape, type TypedArray, typeName } from '../../rollback/plain/tape.js';
import type { GraphOptions } from './catalogue.js';
import { ObjectSnapshot, Skipped } from './snapshot.js';
import { CONTAINERS, Tracked } from './tracked.js';
import { canBeMade, checkTravels } from './travel.js';

/** Replays hold these bytes, so a change of their layout needs a new number, and must still read this one. */
const FORMAT: number = 1;

/**
 * As plain state, the list: the format, the number of nodes, a table of kind, type and origin for the nodes and then the
 * constants, the cells, and the buffers. A cell that is a list holds an index in the table, or a skipped value's place.
 */
export function serializeGraph(snapshot: ObjectSnapshot): Uint8Array {
  checkTravels(snapshot);
  const table = new Map(snapshot.nodes.map((node, index) => [node, index]));
  const cells = snapshot.cells.map((cell) => {
    if (!(cell instanceof Tracked)) return cell instanceof Skipped ? [cell.place ?? ''] : cell;
    if (!table.has(cell)) table.set(cell, table.size);
    return [table.get(cell)];
  });
  const rows = [...table.keys()].flatMap(({ kind, type, origin }) => [kind, type, origin]);
  const data = [FORMAT, snapshot.nodes.length, rows, cells, snapshot.buffers];
  return serializeTape(new Saver(new Catalogue(), false).save(data, new Tape()));
}

/** It builds nothing of the game's yet, and takes memory in proportion to the bytes. */
export function deserializeGraph(bytes: Uint8Array, options: GraphOptions): ObjectSnapshot {
  const tape = deserializeTape(bytes);
  check(!tape.hasAliases);
  const data = new Loader(new Catalogue()).load(tape, undefined);
  check(Array.isArray(data));
  const [format, nodes, rows, cells, buffers] = data;
  check(format === FORMAT && Array.isArray(rows) && Array.isArray(cells) && Array.isArray(buffers));
  check(rows.length % 3 === 0 && isWhole(nodes, 2, rows.length / 3));
  const table = Array.from({ length: rows.length / 3 }, (_, index) => {
    const [kind, type, origin] = rows.slice(3 * index, 3 * index + 3);
    check(index < nodes ? CONTAINERS.includes(kind) : kind === 'constant');
    check(typeof type === 'string' && isWhole(origin, -1, 2 ** 31) && (index > 1 || origin === index));
    const tracked = Object.assign(new Tracked(undefined, kind, type), { origin });
    check(origin >= 0 || canBeMade(tracked, options), `${JSON.stringify(type.slice(0, 60))} is not among the classes`);
    return tracked;
  });
  const snapshot = new ObjectSnapshot();
  for (const cell of cells) {
    const [reference] = Array.isArray(cell) ? cell : [];
    const read = typeof reference === 'string' ? new Skipped(undefined, reference || undefined) : table[+reference];
    check(!(cell instanceof Object) || (read && !(reference instanceof Object)));
    snapshot.cells.push(read ?? cell);
  }
  let at = 0;
  for (const node of table.slice(0, nodes)) {
    snapshot.nodes.push(node);
    at = endOfNode(node, snapshot.cells, at);
    if (node.kind !== 'bytes') continue;
    const buffer = buffers[snapshot.buffers.length] as TypedArray;
    const type = node.type === 'ArrayBuffer' || node.type === 'DataView' ? 'Uint8Array' : node.type;
    check(ArrayBuffer.isView(buffer) && typeName(buffer) === type);
    snapshot.buffers.push(buffer);
  }
  check(at === cells.length && snapshot.buffers.length === buffers.length);
  return snapshot;
}

function endOfNode({ kind }: Tracked, cells: readonly unknown[], start: number): number {
  const items = cells[start];
  check(isWhole(items, 0, kind === 'object' || kind === 'bytes' ? 0 : cells.length));
  check(kind === 'map' ? items % 2 === 0 : kind !== 'date' || (items === 1 && typeof cells[start + 1] === 'number'));
  const first = start + items + 2;
  const properties = cells[first - 1];
  check(isWhole(properties, 0, kind === 'bytes' ? 0 : (cells.length - first) / 2));
  for (let at = first; at < first + 2 * properties; at += 2) {
    const key = cells[at];
    check(typeof key === 'string' || (key instanceof Tracked && key.kind === 'constant' && key.origin >= 0));
    // Either would let a few bytes make an array of any length.
    check(kind !== 'array' || typeof key !== 'string' || !/^(length|\d+)$/.test(key));
  }
  return first + 2 * properties;
}

function check(holds: unknown, why: string = 'it is damaged'): asserts holds {
  if (!holds) throw new HitconfirmError('malformed', `The saved state cannot be read: ${why}`);
}
