import { isWhole } from '../../base/error.js';
import { decode, encode } from '../../bytes/msgpack.js';
import { checkSaved, checkStateSize, MAX_STATE_VALUES } from '../state-limits.js';
import {
  ALIAS,
  ARRAY,
  DICTIONARY,
  HOLE,
  isNodeBuffer,
  Marker,
  OBJECT,
  Tape,
  TYPED,
  type TypedArray,
  typeName,
} from './tape.js';

const MARKERS: readonly Marker[] = [OBJECT, DICTIONARY, ARRAY, TYPED, ALIAS];
/** What MessagePack would lose, and has no operand. They are written like markers, after those. */
const SPECIAL: readonly unknown[] = [undefined, -0, HOLE];
const TYPES = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];
/** Text that UTF-8 decoders alter: half of a surrogate pair, as `slice` can leave, or a byte order mark. */
const FRAGILE_TEXT: RegExp = /\p{Cs}|^\ufeff/u;
const DEEPEST: number = 200;
const LONGEST_BIGINT: number = 2000;

/**
 * Writes a tape that has no constants. A list of one item stands for a marker, a special value, a BigInt or the code
 * units of fragile text.
 */
export function serializeTape({ cells, buffers }: Tape): Uint8Array {
  const items = cells.map((cell) => {
    if (cell === HOLE || cell === undefined || Object.is(cell, -0)) return [MARKERS.length + SPECIAL.indexOf(cell)];
    if (cell instanceof Marker) return [MARKERS.indexOf(cell)];
    if (typeof cell === 'string' && FRAGILE_TEXT.test(cell)) return [cell.split('').map((unit) => unit.charCodeAt(0))];
    if (typeof cell === 'bigint') {
      checkStateSize(`${cell}`.replace('-', '').length, LONGEST_BIGINT, 'digits in one BigInt');
      return [`${cell}`];
    }
    return cell;
  });
  checkStateSize(countValues(items) + 2 + 3 * buffers.length, MAX_STATE_VALUES, 'values');
  checkStateSize(depthOf(cells), DEEPEST, 'levels of nesting');
  const nameOf = (array: TypedArray): string => (isNodeBuffer(array) ? 'Buffer' : typeName(array));
  return encode([items, buffers.map((array) => [nameOf(array), new Uint8Array(array.buffer)])]);
}

/** As the decoder counts them. */
function countValues(item: unknown): number {
  return Array.isArray(item) ? item.reduce((sum: number, inner) => sum + countValues(inner), 1) : 1;
}

function depthOf(cells: readonly unknown[]): number {
  let at = 0;
  const depthOfNext = (): number => {
    const marker = cells[at++];
    if (!(marker instanceof Marker) || marker === HOLE) return 0;
    const operand = cells[at++] as number;
    const children = marker === TYPED || marker === ALIAS ? 0 : marker === ARRAY ? operand : 2 * operand;
    let deepest = 0;
    for (let i = 0; i < children; i++) deepest = Math.max(deepest, depthOfNext());
    return deepest + 1;
  };
  return depthOfNext();
}

export function deserializeTape(bytes: Uint8Array): Tape {
  const parts = decode(bytes, MAX_STATE_VALUES) as unknown[][];
  checkSaved(Array.isArray(parts) && Array.isArray(parts[0]) && Array.isArray(parts[1]));
  const [items, arrays] = parts;
  const tape = new Tape();
  for (const entry of arrays) {
    const [name, data] = Array.isArray(entry) ? entry : [];
    const Type = TYPES.find((type) => type.name === (name === 'Buffer' ? 'Uint8Array' : name)) as typeof Int8Array;
    checkSaved(Type && data instanceof Uint8Array && data.length % Type.BYTES_PER_ELEMENT === 0);
    const { buffer } = new Uint8Array(data);
    // A page has no Buffer, unless its bundler has added one.
    tape.buffers.push((name === 'Buffer' && globalThis.Buffer?.from(buffer)) || new Type(buffer));
  }
  const { cells } = tape;
  const finished = new Set<number>();
  let usedBuffers = 0;
  const next = (): unknown => {
    checkSaved(cells.length < items.length);
    const item = items[cells.length];
    const code = Array.isArray(item) ? item[0] : undefined;
    if (Array.isArray(code)) {
      checkSaved(code.every(Number.isInteger));
      cells.push(code.map((unit) => String.fromCharCode(unit)).join(''));
      return cells.at(-1);
    }
    const isBig = typeof code === 'string' && /^-?\d+$/.test(code) && code.replace('-', '').length <= LONGEST_BIGINT;
    checkSaved(
      typeof item !== 'object' || item === null || isBig || isWhole(code, 0, MARKERS.length + SPECIAL.length - 1),
    );
    cells.push(code === undefined ? item : isBig ? BigInt(code) : (MARKERS[code] ?? SPECIAL[code - MARKERS.length]));
    return cells.at(-1);
  };
  const value = (depth: number, isItem: boolean): void => {
    const start = cells.length;
    const marker = next();
    checkSaved(isItem || marker !== HOLE);
    if (!(marker instanceof Marker) || marker === HOLE) return;
    const operand = next() as number;
    checkSaved(depth < DEEPEST && isWhole(operand, 0, items.length));
    if (marker === TYPED) checkSaved(operand === usedBuffers++ && operand < arrays.length);
    else if (marker === ALIAS) checkSaved(finished.has(operand));
    else {
      for (let left = operand; left > 0; left--) {
        if (marker !== ARRAY) checkSaved(typeof next() === 'string');
        value(depth + 1, marker === ARRAY);
      }
    }
    if (marker === ALIAS) tape.hasAliases = true;
    else finished.add(start);
  };
  value(0, false);
  checkSaved(cells.length === items.length && cells[0] instanceof Marker);
  tape.hasHoles = cells.includes(HOLE);
  return tape;
}
