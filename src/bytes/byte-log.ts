/** Bytes that only ever grow at the end. */
export class ByteLog {
  length: number = 0;
  #bytes: Uint8Array = new Uint8Array(256);

  /** Adds what is new of the bytes that belong at `offset`. Returns false if some before them are missing. */
  write(offset: number, bytes: Uint8Array): boolean {
    const end = offset + bytes.length;
    if (offset > this.length) return false;
    if (end <= this.length) return true;
    if (end > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(end, 2 * this.#bytes.length));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(offset < this.length ? bytes.subarray(this.length - offset) : bytes, this.length);
    this.length = end;
    return true;
  }

  /** Fills `target` from `offset`, which for a few bytes is much quicker than a copy or a view. */
  readInto(target: Uint8Array, offset: number): Uint8Array {
    for (let at = 0; at < target.length; at++) target[at] = this.#bytes[offset + at];
    return target;
  }

  /** A copy of so many bytes from `offset`, or of as many as there are. */
  read(offset: number, most: number = this.length): Uint8Array {
    return this.#bytes.slice(offset, Math.min(this.length, offset + most));
  }
}
