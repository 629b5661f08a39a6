/** How many bits hold every whole number from 0 to `max`. */
export function bitsFor(max: number): number {
  return 32 - Math.clz32(max);
}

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

  write(value: number, width: number): void {
    const { bytes } = this;
    let at = this.length;
    this.length += width;
    for (let left = width, rest = value; left > 0; ) {
      const used = at & 7;
      const taken = Math.min(8 - used, left);
      const bits = (rest & ((1 << taken) - 1)) << used;
      bytes[at >> 3] = used ? bytes[at >> 3] | bits : bits;
      rest >>>= taken;
      left -= taken;
      at += taken;
    }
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
    const { bytes } = this;
    let { at } = this;
    if (at + width > bytes.length * 8) return this.fail();
    this.at += width;
    let value = 0;
    for (let done = 0; done < width; ) {
      const taken = Math.min(8 - (at & 7), width - done);
      value |= ((bytes[at >> 3] >> (at & 7)) & ((1 << taken) - 1)) << done;
      done += taken;
      at += taken;
    }
    return value >>> 0;
  }

  flag(): boolean {
    return this.read(1) === 1;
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
