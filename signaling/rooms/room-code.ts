import { randomInt } from 'node:crypto';

// Without the look-alikes 0 O, 1 I L, 2 Z, 5 S, 6 G and 8 B.
const ALPHABET: string = 'ACDEFHJKMNPQRTUVWXY3479';

/** Two groups of five, such as `K7QDM-XT4HA`: 45 random bits. */
export function randomRoomCode(): string {
  const group = (): string => Array.from({ length: 5 }, (): string => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return `${group()}-${group()}`;
}
