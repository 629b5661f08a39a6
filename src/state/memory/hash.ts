import { invalid, show } from '../../base/error.js';
import { mix } from '../../bytes/hash.js';
import { viewOf } from './source.js';

/** A fast 32-bit hash, for a game's own `checksum`. It finds accidents, and is no defence against forgery. */
export function hashBytes(data: ArrayBufferLike | ArrayBufferView): number {
  const given = viewOf(data);
  if (!given) throw invalid(`hashBytes takes a buffer or a view of one, not ${show(data)}`);
  // Words can be read only from a multiple of four.
  const bytes = given.byteOffset % 4 ? given.slice() : given;
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  let hash = mix(hashLanes(words), bytes.length);
  for (let at = words.byteLength; at < bytes.length; at++) hash = mix(hash, bytes[at]);
  return hash >>> 0;
}

/** As `hashWords`, whose results replays depend on, but with half the multiplications. */
function hashLanes(words: Int32Array): number {
  let a = 1;
  let b = 2;
  let c = 3;
  let d = 4;
  const whole = words.length & ~7;
  for (let at = 0; at < whole; at += 8) {
    a = stir(stir(a, words[at]), words[at + 4]);
    b = stir(stir(b, words[at + 1]), words[at + 5]);
    c = stir(stir(c, words[at + 2]), words[at + 6]);
    d = stir(stir(d, words[at + 3]), words[at + 7]);
  }
  return [a, b, c, d, ...words.subarray(whole)].reduce(mix, 0);
}

/** One-to-one in each argument, so one changed word always changes the hash. */
function stir(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}
