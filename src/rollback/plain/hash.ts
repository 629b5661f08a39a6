import { hashEachByte, hashText, hashWords, mix, mixNumber } from '../../bytes/hash.js';
import { ALIAS, ARRAY, CONSTANT, HOLE, type Tape, TYPED, type TypedArray, typeName } from './tape.js';

/** Hashes by value: key order, and which parts are shared or frozen, make no difference. */
export function hashTape({ cells, buffers, hasAliases }: Tape): number {
  const hashAt = hasAliases ? new Map<number, number>() : undefined;
  let at = 0;

  const container = (marker: unknown): number => {
    const operand = cells[at++] as number;
    if (marker === CONSTANT) return cells[at++] as number;
    if (marker === ALIAS) return hashAt?.get(operand) as number;
    if (marker === TYPED) return hashTypedArray(buffers[operand]);
    let hash = marker === ARRAY ? 5 : 6;
    for (let left = operand; left > 0; left--) {
      hash = marker === ARRAY ? mix(hash, next()) : (hash + mix(hashText(cells[at++] as string), next())) | 0;
    }
    return mix(hash, operand);
  };

  const next = (): number => {
    const start = at;
    const cell = cells[at++];
    if (typeof cell === 'number') return mixNumber(2, cell);
    if (typeof cell === 'string') return hashText(cell);
    if (typeof cell !== 'object' || cell === null) return mix(3, hashText(String(cell)));
    if (cell === HOLE) return mix(3, hashText('undefined'));
    const hash = container(cell);
    hashAt?.set(start, hash);
    return hash;
  };

  return next();
}

export function hashTypedArray(array: TypedArray): number {
  const type = typeName(array);
  const { buffer, byteLength } = array;
  const tail = new Uint8Array(buffer, byteLength & ~3);
  let hash = hashText(type);
  if (type.startsWith('Float')) {
    for (let i = 0; i < array.length; i++) hash = mixNumber(hash, array[i]);
    return hash;
  }
  return mix(mix(hash, hashWords(new Int32Array(buffer, 0, byteLength >> 2))), hashEachByte(tail, tail.length));
}
