// What rounding takes from a result, and how to get it back. A head and a much smaller tail stand for their sum.
// `Math.fround` cuts a head to 24 bits, so that the product of two is exact.

/** Where a function leaves its further results, for its caller to read at once. An object for each would be slow. */
export const extra: { tail: number; count: number } = { tail: 0.5, count: 0 };

/** 1 or -1, for a zero too. */
export const signOf = (x: number): number => ((x || 1 / x) < 0 ? -1 : 1);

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

/** (a + aTail) / (b + bTail), for a quotient below 1e38. */
export function divide(a: number, aTail: number, b: number, bTail: number): number {
  const inverse = 1 / (b + bTail);
  const head = Math.fround((a + aTail) * inverse);
  const short = Math.fround(b);
  return head + (a - head * short + aTail - head * (b - short + bTail)) * inverse;
}

function powersOfTwo(): Float64Array {
  const powers = new Float64Array(2047);
  for (let n = 0, power = 1; n < 1024; n++, power *= 2) {
    powers[1023 + n] = power;
    powers[1023 - n] = 1 / power;
  }
  return powers;
}

const POWERS_OF_TWO: Float64Array = /* @__PURE__ */ powersOfTwo();

/** x times 2 to a whole power of at most 2000 either way. */
export function scale(x: number, exponent: number): number {
  return x * POWERS_OF_TWO[1023 + (exponent >> 1)] * POWERS_OF_TWO[1023 + exponent - (exponent >> 1)];
}

/** The head of a BigInt with that many bits after the point. Leaves the tail. */
export function fromBigInt(value: bigint, places: number): number {
  const head = Number(value);
  extra.tail = scale(Number(value - BigInt(head)), -places);
  return scale(head, -places);
}
