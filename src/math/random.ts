import { invalid, isWhole, show } from '../base/error.js';
import { checked, type Fixed, ONE, outOfDomain, SCALE, ZERO } from './fixed.js';
import type { Vec2 } from './vec2.js';
import type { Vec3 } from './vec3.js';

const WORDS: number = 624;
const TWIST_OFFSET: number = 397;
const TWO_32: number = 4294967296;
const TWO_53: number = 9007199254740992;

/** The length of a generator's state: the words of MT19937, and then the place of the next draw. */
export const RANDOM_WORDS: number = 625;

const fold = (word: number): number => word ^ (word >>> 30);

/** MT19937's `init_genrand`. */
function stateFromWord(seed: number): Uint32Array {
  const state = new Uint32Array(RANDOM_WORDS);
  state[0] = seed;
  for (let i = 1; i < WORDS; i++) state[i] = Math.imul(fold(state[i - 1]), 1812433253) + i;
  return state;
}

/** MT19937's `init_by_array`. */
export function stateFromKey(key: readonly number[]): Uint32Array {
  const state = stateFromWord(19650218);
  let at = 1;
  const stir = (multiplier: number, addend: number): void => {
    state[at] = (state[at] ^ Math.imul(fold(state[at - 1]), multiplier)) + addend;
    if (++at < WORDS) return;
    state[0] = state[WORDS - 1];
    at = 1;
  };
  for (let i = 0; i < Math.max(WORDS, key.length); i++) stir(1664525, key[i % key.length] + (i % key.length));
  for (let i = 1; i < WORDS; i++) stir(1566083941, -at);
  state[0] = 0x80000000;
  return state;
}

/** A generator's state. Keep it in the game's state, so that it rolls back. Each `stream` is a sequence of its own. */
export function createRandom(seed: number, stream?: string | number): Uint32Array {
  if (!isWhole(seed, 0, TWO_32 - 1)) {
    throw invalid(`A seed must be a whole number from 0 to 2^32 - 1, not ${show(seed)}`);
  }
  if (stream === undefined) return stateFromWord(seed);
  if (typeof stream !== 'string' && !Number.isSafeInteger(stream)) {
    throw invalid(`A stream must be a string or a whole number, not ${show(stream)}`);
  }
  const name = Array.from(String(stream), (character) => character.codePointAt(0) as number);
  return stateFromKey([seed, name.length, ...name]);
}

/** Draws from a Mersenne Twister. All of its state is in the array, so a wrapper is cheap to make and to drop. */
export class Random {
  private readonly state: Uint32Array;

  constructor(state: Uint32Array) {
    if (!(state instanceof Uint32Array) || state.length !== RANDOM_WORDS) {
      throw invalid(`Random takes a state from createRandom(seed), not ${show(state)}`);
    }
    this.state = state;
  }

  /** 32 random bits, from 0 to 2^32 - 1. */
  next(): number {
    // Twisting one word a draw gives the standard sequence, without the pause on every 624th draw.
    const { state } = this;
    const at = state[WORDS];
    const following = (at + 1) % WORDS;
    const joined = (state[at] & 0x80000000) | (state[following] & 0x7fffffff);
    let word = state[(at + TWIST_OFFSET) % WORDS] ^ (joined >>> 1) ^ (-(joined & 1) & 0x9908b0df);
    if (word === 0 && state.every((value) => value === 0)) {
      throw invalid('This Random has a blank state. Fill it from createRandom(seed)');
    }
    state[at] = word;
    state[WORDS] = following;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  /** A whole number from `min` to `max`, both included, without bias. */
  int(min: number, max: number): number {
    if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max) || min > max || max - min >= TWO_53) {
      throw outOfDomain(`random.int needs whole numbers with min <= max, not ${show(min)} and ${show(max)}`);
    }
    return min + this.below(max - min + 1);
  }

  /** From `min` (default 0) up to, but not including, `max` (default 1). */
  fixed(min: Fixed = ZERO, max: Fixed = ONE): Fixed {
    if (checked(min, 'random.fixed') < checked(max, 'random.fixed')) return (min + this.below(max - min)) as Fixed;
    throw outOfDomain(`random.fixed needs min < max, not ${min / SCALE} and ${max / SCALE}`);
  }

  /** True with the given probability, from 0 to 1. */
  chance(probability: Fixed): boolean {
    return checked(probability, 'random.chance') > this.next() >>> 16;
  }

  /** One of the items, each as likely as any other. An empty list is an error. */
  pick<Item>(items: ArrayLike<Item>): Item {
    if (items?.length > 0) return items[this.below(items.length)];
    throw outOfDomain('random.pick needs a list of at least one item');
  }

  /** Shuffles in place, and returns the list. */
  shuffle<List extends { readonly length: number; [index: number]: unknown }>(items: List): List {
    for (let last = items.length - 1; last > 0; last--) {
      const chosen = this.below(last + 1);
      [items[last], items[chosen]] = [items[chosen], items[last]];
    }
    return items;
  }

  /** A point within 1 of the origin, spread evenly over the disc. */
  inUnitCircle(): Vec2 {
    for (;;) {
      const x = this.signedUnit();
      const y = this.signedUnit();
      if (x * x + y * y <= SCALE * SCALE) return { x, y };
    }
  }

  /** A point within 1 of the origin, spread evenly through the ball. */
  inUnitSphere(): Vec3 {
    for (;;) {
      const x = this.signedUnit();
      const y = this.signedUnit();
      const z = this.signedUnit();
      if (x * x + y * y + z * z <= SCALE * SCALE) return { x, y, z };
    }
  }

  private signedUnit(): Fixed {
    return (this.below(2 * SCALE + 1) - SCALE) as Fixed;
  }

  private below(count: number): number {
    const wide = count > TWO_32;
    const span = wide ? TWO_53 : TWO_32;
    // Draws from the last, incomplete run of `count` values are thrown away, since they would favour low results.
    const limit = Math.floor(span / count) * count;
    for (;;) {
      const draw = wide ? (this.next() >>> 11) * TWO_32 + this.next() : this.next();
      if (draw < limit) return draw % count;
    }
  }
}
