import { hashText, mix } from '../bytes/hash.js';

/** Numbers from 0 up to 1. Each label gives its own stream, so that adding a link does not disturb the others. */
export function seededRandom(seed: number, label: string): () => number {
  const key = mix(hashText(label), seed);
  let counter = 0;
  return (): number => (mix(mix(key, counter++), key) >>> 0) / 2 ** 32;
}
