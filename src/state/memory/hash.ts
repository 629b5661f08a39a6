import { HitconfirmError, show } from '../../base/error.js';
import { hashWords, mix } from '../../bytes/hash.js';
import { viewOf } from './source.js';

/** A fast 32-bit hash, for a game's own `checksum`. It finds accidents, and is no defence against forgery. */
export function hashBytes(data: ArrayBufferLike | ArrayBufferView): number {
  const given = viewOf(data);
  if (!given)
    throw new HitconfirmError('invalid-option', `hashBytes takes a buffer or a view of one, not ${show(data)}`);
  // Words can be read only from a multiple of four.
  const bytes = given.byteOffset % 4 ? given.slice() : given;
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  let hash = mix(hashWords(words), bytes.length);
  for (let at = words.byteLength; at < bytes.length; at++) hash = mix(hash, bytes[at]);
  return hash >>> 0;
}
