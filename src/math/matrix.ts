// What square matrices of every size share. They are flat lists, column after column, as WebGL takes them.
import { checked, type Fixed, nearest, outOfDomain, product, SCALE } from './fixed.js';

export function multiply(a: readonly Fixed[], b: readonly Fixed[], size: number, operation: string): Fixed[] {
  return a.map((_, at) => {
    const row = at % size;
    let sum = 0;
    for (let k = 0; k < size; k++) sum += checked(product(a[k * size + row], b[at - row + k]), operation);
    return checked(sum, operation);
  });
}

export function transposed(m: readonly Fixed[], size: number): Fixed[] {
  return m.map((_, at) => m[(at % size) * size + Math.floor(at / size)]);
}

/** The signed determinant of what is left without the row and column of one entry. */
function cofactor(m: readonly bigint[], size: number, at: number): bigint {
  const row = at % size;
  const column = Math.floor(at / size);
  const rest = m.filter((_, other) => other % size !== row && Math.floor(other / size) !== column);
  return (row + column) % 2 ? -expand(rest, size - 1) : expand(rest, size - 1);
}

function expand(m: readonly bigint[], size: number): bigint {
  if (size === 2) return m[0] * m[3] - m[1] * m[2];
  return m.slice(0, size).reduce((sum, entry, at) => sum + entry * cofactor(m, size, at), 0n);
}

// Doubles would lose the difference between a singular matrix and a nearly singular one.
const exactly = (m: readonly Fixed[], operation: string): bigint[] =>
  m.map((entry) => BigInt(checked(entry, operation)));

export function determinantOf(m: readonly Fixed[], size: number, operation: string): Fixed {
  return checked(Number(expand(exactly(m, operation), size) / (1n << BigInt(16 * (size - 1)))), operation);
}

export function inverseOf(m: readonly Fixed[], size: number, operation: string): Fixed[] {
  const exact = exactly(transposed(m, size), operation);
  const determinant = Number(expand(exact, size));
  if (determinant === 0) throw outOfDomain(`${operation} was given a matrix whose determinant is 0`);
  return m.map((_, at) => nearest((Number(cofactor(exact, size, at)) / determinant) * SCALE * SCALE, operation));
}
