import { type BitReader, type BitWriter, bitsFor } from '../bytes/bits.js';

/** More than any hand changes in one tick. It bounds what a hint adds to a datagram. */
const MOST_FLIPS: number = 32;

/** The positions of the bits in which a hint differs from the input before it. None if there are too many. */
export function flipsBetween(before: Uint8Array, hint: Uint8Array, hintable: Uint8Array): number[] {
  const flips: number[] = [];
  for (let i = 0; i < hint.length; i++) {
    for (let bits = (before[i] ^ hint[i]) & hintable[i]; bits; bits &= bits - 1) {
      flips.push(8 * i + bitsFor(bits & -bits) - 1);
    }
  }
  return flips.length > MOST_FLIPS ? [] : flips;
}

export function writeFlips(writer: BitWriter, flips: readonly number[], inputBits: number): void {
  for (const position of flips) {
    writer.flag(true);
    writer.write(position, bitsFor(inputBits - 1));
  }
  writer.flag(false);
}

/** Fills `flips`, and fails the reader if they cannot be right. */
export function readFlips(reader: BitReader, flips: number[], inputBits: number): void {
  flips.length = 0;
  while (!reader.failed && reader.flag()) {
    const position = reader.read(bitsFor(inputBits - 1));
    if (position >= inputBits || flips.push(position) > MOST_FLIPS) reader.failed = true;
  }
}
