import { randomId } from './random-id.js';

/** Carries an outbox's frames in order. It may lose any of them. */
export interface Carrier {
  /** How many unacknowledged bytes it may be given now. */
  readonly window: number;
  send(frame: Uint8Array, reliable: true): void;
}

/** The last item of a stream. */
export const GOODBYE: Uint8Array = /* @__PURE__ */ new Uint8Array();

// The kinds of frame. A `PROBE` has the number of the next item, and is answered with `AGAIN` if any before it is missing.
const ITEM: number = 0;
const LAST: number = 1;
const PROBE: number = 2;
const ACK: number = 3;
const AGAIN: number = 4;
/** The stream, its oldest item that is kept, the frame's number, its kind and `MARK`. */
const TRAILER_BYTES: number = 16;
const MARK: number = 0xf16a0b00;

export function isOutboxFrame(bytes: Uint8Array): boolean {
  return bytes.length >= TRAILER_BYTES && (trailerOf(bytes).getUint32(12) ^ MARK) >>> 0 <= AGAIN;
}

export function carriesItem(frame: Uint8Array): boolean {
  return frame.length > TRAILER_BYTES;
}

/**
 * One end of a stream that is whole, single and in order, although its carrier loses frames or is replaced. It numbers
 * what it sends and keeps that until it is acknowledged, and it acknowledges what the other end's outbox sends.
 */
export class Outbox {
  /** Random, so that the other end can tell when this one has begun anew, as after a reload. */
  readonly #stream: number = randomId();
  /** Numbered from `#first`. The first `#written` of them have been given to the carrier. */
  readonly #items: Uint8Array[] = [];
  #carrier: Carrier | undefined;
  #first: number = 0;
  #written: number = 0;
  #writtenBytes: number = 0;
  #keptBytes: number = 0;
  #mustResend: boolean = false;

  #peerStream: number | undefined;
  #delivered: number = 0;

  get unacknowledged(): number {
    return this.#items.length;
  }

  get unwrittenBytes(): number {
    return this.#keptBytes - this.#writtenBytes;
  }

  send(item: Uint8Array): void {
    this.#items.push(item);
    this.#keptBytes += item.length;
    this.#write();
  }

  /** Goes on over this carrier, beginning with whatever is not acknowledged. */
  moveTo(carrier: Carrier | undefined): void {
    this.#carrier = carrier;
    this.#written = this.#writtenBytes = 0;
    this.#mustResend = false;
    this.#write();
  }

  /** Call it regularly. Resending waits for it, so that a peer cannot have that done at any rate it likes. */
  beat(): void {
    if (this.#mustResend) this.moveTo(this.#carrier);
    else if (this.#written > 0) this.#carrier?.send(this.#frame(PROBE, this.#first + this.#written), true);
    this.#write();
  }

  /** Takes a frame, and answers it on the carrier that it came by. Returns its item if that is the next one. */
  receive(frame: Uint8Array, carrier: Carrier): Uint8Array | undefined {
    if (!isOutboxFrame(frame)) return undefined;
    const trailer = trailerOf(frame);
    const [stream, first, number] = [0, 4, 8].map((at) => trailer.getUint32(at));
    const kind = trailer.getUint8(15);
    if (kind >= ACK) {
      if (stream !== this.#stream) return undefined;
      this.forget(number - this.#first);
      this.#mustResend ||= kind === AGAIN;
      this.#write();
      return undefined;
    }
    this.#delivered = stream === this.#peerStream ? Math.max(this.#delivered, first) : first;
    this.#peerStream = stream;
    const isNext = kind !== PROBE && number === this.#delivered;
    if (isNext) this.#delivered++;
    const isMissing = kind === PROBE && number > this.#delivered;
    if (isNext || kind === PROBE) carrier.send(this.#frame(isMissing ? AGAIN : ACK, this.#delivered, stream), true);
    if (!isNext) return undefined;
    return kind === LAST ? GOODBYE : frame.slice(0, -TRAILER_BYTES);
  }

  /** Stops keeping the oldest items, and returns them. The other end skips those that it has not had. */
  forget(count: number): Uint8Array[] {
    const forgotten = this.#items.splice(0, count);
    for (const { length } of forgotten) {
      this.#first++;
      this.#keptBytes -= length;
      if (this.#written === 0) continue;
      this.#written--;
      this.#writtenBytes -= length;
    }
    return forgotten;
  }

  #write(): void {
    const carrier = this.#carrier;
    while (carrier && !this.#mustResend && this.#written < this.#items.length && this.#writtenBytes < carrier.window) {
      const number = this.#first + this.#written;
      const item = this.#items[this.#written++];
      this.#writtenBytes += item.length;
      carrier.send(this.#frame(item === GOODBYE ? LAST : ITEM, number, this.#stream, item), true);
    }
  }

  /** The item comes first, so that a match of any release finds its version where it looks for it. */
  #frame(kind: number, number: number, stream: number = this.#stream, item: ArrayLike<number> = []): Uint8Array {
    const frame = new Uint8Array(item.length + TRAILER_BYTES);
    const trailer = trailerOf(frame);
    frame.set(item);
    for (const [at, word] of [stream, this.#first, number, MARK + kind].entries()) trailer.setUint32(4 * at, word);
    return frame;
  }
}

function trailerOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset + length - TRAILER_BYTES, TRAILER_BYTES);
}
