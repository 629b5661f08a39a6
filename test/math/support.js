import fc from 'fast-check';
import { MAX_FIXED } from '../../src/math.js';

/** Fixed values of every magnitude up to 2^bits steps, where a uniform draw would give only huge ones. */
export const fixedUpTo = (bits) =>
  fc.integer({ min: 0, max: bits }).chain((size) => {
    const limit = 2n ** BigInt(size) - 1n;
    return fc.bigInt(-limit, limit).map(Number);
  });
export const anyFixed = fc.oneof(fixedUpTo(47), fixedUpTo(30), fc.constantFrom(0, 65536, MAX_FIXED, -MAX_FIXED));
export const vec2UpTo = (bits) => fc.tuple(fixedUpTo(bits), fixedUpTo(bits)).map(([x, y]) => ({ x, y }));
export const vec3UpTo = (bits) => fc.tuple(vec2UpTo(bits), fixedUpTo(bits)).map(([v, z]) => ({ ...v, z }));

export const forAll = (arbitraries, check, numRuns = 2000) =>
  fc.assert(
    fc.property(...arbitraries, (...values) => void check(...values)),
    { seed: 1, numRuns },
  );

/** The result, or the code of the error. */
export function attempt(run) {
  try {
    return run();
  } catch (error) {
    if (error.name !== 'HitconfirmError') throw error;
    return error.code;
  }
}

/** The largest difference between like parts of two vectors or matrices. */
export const gap = (a, b) => Math.max(...Object.keys(a).map((key) => Math.abs(a[key] - b[key])));
