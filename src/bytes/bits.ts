/** How many bits hold every whole number from 0 to `max`. */
export function bitsFor(max: number): number {
  return 32 - Math.clz32(max);
}

/** With up to 7 bits of a byte in use, this many more still fit a small integer. */
const WORD_BITS: number = 23;

/** Writes values of any width up to 32 bits, lowest bit first. */
export class BitWriter {
  bytes: Uint8Array;
  length: number = 0;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity);
  }

  reset(): this {
    this.length = 0;
    return this;
  }

  /** Wider than 32 bits, the value is padded with zeros. */
  write(value: number, width: number): void {
    if (width > WORD_BITS) {
      this.write(value, WORD_BITS);
      this.write(value >>> WORD_BITS, width - WORD_BITS);
      return;
    }
    const { bytes, length } = this;
    const used = length & 7;
    let at = length >> 3;
    let bits = (bytes[at] & ((1 << used) - 1)) | ((value & ((1 << width) - 1)) << used);
    for (let left = used + width; left > 0; left -= 8, bits >>>= 8) bytes[at++] = bits;
    this.length = length + width;
  }

  flag(value: boolean): boolean {
    this.write(value ? 1 : 0, 1);
    return value;
  }

  /** Exp-Golomb: small counts are cheap, and counts below `2 ** cheapBits` all cost `cheapBits + 1` bits. */
  count(value: number, cheapBits: number = 0): void {
    const shifted = value + (1 << cheapBits);
    const width = bitsFor(shifted) - 1;
    this.write(1 << (width - cheapBits), width - cheapBits + 1);
    this.write(shifted, width);
  }

  signed(value: number, cheapBits: number = 0): void {
    this.count((value << 1) ^ (value >> 31), cheapBits);
  }

  /** A copy of what was written. */
  finish(): Uint8Array {
    return this.bytes.slice(0, (this.length + 7) >> 3);
  }
}

const LONGEST_COUNT: number = 29;

/** Reads what `BitWriter` wrote. Past the end it gives zeros and sets `failed`, so that callers check once. */
export class BitReader {
  failed: boolean = false;
  private bytes: Uint8Array = new Uint8Array(0);
  private at: number = 0;

  open(bytes: Uint8Array): this {
    this.bytes = bytes;
    this.at = 0;
    this.failed = false;
    return this;
  }

  /** Whether all was read, but for the padding of the last byte. */
  get finished(): boolean {
    return !this.failed && (this.at + 7) >> 3 === this.bytes.length;
  }

  read(width: number): number {
    if (width > WORD_BITS) return this.read(WORD_BITS) + this.read(width - WORD_BITS) * 2 ** WORD_BITS;
    const { bytes, at } = this;
    const end = at + width;
    if (end > bytes.length * 8) return this.fail();
    this.at = end;
    let bits = 0;
    for (let i = (end + 7) >> 3; i > at >> 3; ) bits = (bits << 8) | bytes[--i];
    return (bits >> (at & 7)) & ((1 << width) - 1);
  }

  flag(): boolean {
    const { bytes, at } = this;
    if (at >= bytes.length * 8) {
      this.failed = true;
      return false;
    }
    this.at = at + 1;
    return ((bytes[at >> 3] >> (at & 7)) & 1) === 1;
  }

  count(cheapBits: number = 0): number {
    let width = cheapBits;
    while (!this.flag()) if (++width > LONGEST_COUNT) return this.fail();
    return (1 << width) + this.read(width) - (1 << cheapBits);
  }

  signed(cheapBits: number = 0): number {
    const folded = this.count(cheapBits);
    return (folded >>> 1) ^ -(folded & 1);
  }

  private fail(): number {
    this.failed = true;
    return 0;
  }
}

export function sameBytes(a: Uint8Array, b: Uint8Array, length: number): boolean {
  for (let i = 0; i < length; i++) if (a[i] !== b[i]) return false;
  return true;
}
