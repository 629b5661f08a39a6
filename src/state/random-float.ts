import { invalid, isWhole, show } from '../base/error.js';
import { mix } from '../bytes/hash.js';

/** Odd, so that the seed takes every 32-bit value before it repeats. */
const STRIDE: number = 0x9e3779b9;

/**
 * A number from 0 up to, but not including, 1, from a sequence of its own that `Math.random` does not disturb. It
 * advances `generator.seed`, so keep that object in the game's state.
 */
export function randomFloat(generator: { seed: number }): number {
  const seed = generator?.seed;
  if (!isWhole(seed, 0, 2 ** 32 - 1)) {
    const rule = 'randomFloat takes an object whose seed is a whole number from 0 to 2^32 - 1';
    throw invalid(`${rule}, and this seed is ${show(seed)}`);
  }
  generator.seed = (seed + STRIDE) >>> 0;
  return (mix(mix(generator.seed, 1), 2) >>> 0) / 2 ** 32;
}
