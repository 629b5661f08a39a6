// What rounding takes from a result, and how to get it back. A head and a much smaller tail stand for their sum.
// `Math.fround` cuts a head to 24 bits, so that the product of two is exact.

/** The second and third results of whichever function last said that it leaves them here, which allocates nothing. */
export const extra: { tail: number; exponent: number; quarters: number } = { tail: 0.5, exponent: 0, quarters: 0 };

/** What `a + b` loses by rounding. */
export function sumError(a: number, b: number): number {
  const sum = a + b;
  const fromB = sum - a;
  return a - (sum - fromB) + (b - fromB);
}

/** What `a * b` loses by rounding, found by cutting each into halves of 26 bits. */
export function productError(a: number, b: number): number {
  const aHead = a * 134217729 - (a * 134217729 - a);
  const bHead = b * 134217729 - (b * 134217729 - b);
  return aHead * bHead - a * b + aHead * (b - bHead) + (a - aHead) * bHead + (a - aHead) * (b - bHead);
}

/** (a + aTail) / (b + bTail), rounded once. */
export function divide(a: number, aTail: number, b: number, bTail: number): number {
  const inverse = 1 / (b + bTail);
  const head = (a + aTail) * inverse;
  return head + (a - head * b - productError(head, b) + aTail - head * bTail) * inverse;
}

/** What `root` lacks of the square root of `square + tail`, where it is that of `square`. */
export function rootError(root: number, square: number, tail: number): number {
  return root && (square - root * root - productError(root, root) + tail) / (2 * root);
}

function powersOfTwo(): Float64Array {
  const powers = new Float64Array(2001).fill(1);
  for (let n = 1; n <= 1000; n++) {
    powers[1000 + n] = powers[999 + n] * 2;
    powers[1000 - n] = powers[1001 - n] / 2;
  }
  return powers;
}

const POWERS_OF_TWO: Float64Array = /* @__PURE__ */ powersOfTwo();

/** x times 2 to a whole power of at most 2000 either way. */
export function scale(x: number, exponent: number): number {
  return x * POWERS_OF_TWO[1000 + (exponent >> 1)] * POWERS_OF_TWO[1000 + exponent - (exponent >> 1)];
}

const bits: DataView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The exponent of the power of two at or just below a finite x above 0. */
export function exponentOf(x: number): number {
  const tiny = x < 1e-300;
  bits.setFloat64(0, tiny ? scale(x, 64) : x, true);
  return (bits.getInt32(4, true) >> 20) - (tiny ? 1087 : 1023);
}

/** The head of a BigInt with that many bits after the point. Leaves the tail. */
export function fromBigInt(value: bigint, places: number): number {
  const head = Number(value);
  extra.tail = scale(Number(value - BigInt(head)), -places);
  return scale(head, -places);
}
