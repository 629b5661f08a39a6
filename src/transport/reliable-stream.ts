import type { Path, Payload } from './path.js';

/** The last item of a stream. */
export const GOODBYE: string = 'bye';

/**
 * Keeps a link's reliable messages whole, single and in order while its path changes. They are counted, not marked, so
 * they look on the wire as they do to a peer that does not count. Its words are:
 *
 * - `from STREAM N`: what follows on this path is that stream, from message N on.
 * - `ack STREAM N`: the first N messages have been read.
 * - `sync` asks for an `ack`. The answer is `again` if there has been a gap on the path since its last `from`.
 */
export class ReliableStream {
  /** Random, so that a peer can tell when this end has begun anew, as after a reload. */
  readonly #name: string = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  #path: Path | undefined;
  /** The items after the first `#forgotten`. The first `#written` of them have been given to the path. */
  readonly #queue: Payload[] = [];
  #forgotten: number = 0;
  #acknowledged: number = 0;
  #written: number = 0;
  #writtenBytes: number = 0;
  #queuedBytes: number = 0;
  #mustResend: boolean = false;
  /** Whether the peer is known to count. One that uses the relay does, and an earlier release does not. */
  #peerCounts: boolean = false;

  #peerStream: string | undefined;
  #delivered: number = 0;
  /** The number of the next message on each path: NaN after a gap, and absent if the peer does not count. */
  readonly #positions: WeakMap<Path, number> = new WeakMap();

  get buffered(): number {
    return (this.#path?.buffered ?? 0) + this.#queuedBytes - this.#writtenBytes;
  }

  /** Whether the peer has acknowledged all that was sent. */
  get settled(): boolean {
    return this.#acknowledged >= this.#forgotten + this.#queue.length;
  }

  send(item: Payload): void {
    this.#queue.push(item);
    this.#queuedBytes += item.length;
    this.#write();
  }

  /** Goes on over this path, beginning with whatever is not acknowledged. */
  moveTo(path: Path | undefined): void {
    this.#path = path;
    this.#written = this.#writtenBytes = 0;
    this.#mustResend = false;
    if (path?.lossy) this.#peerCounts = true;
    path?.send(`from ${this.#name} ${this.#forgotten}`, true);
    this.#write();
  }

  /** Resending waits for this call, so that a peer cannot have it done at any rate it likes. */
  beat(): void {
    if (this.#mustResend) this.moveTo(this.#path);
    else if (this.#path?.lossy && this.#written > 0) this.#path.send('sync', true);
    this.#write();
  }

  gap(path: Path): void {
    this.#positions.set(path, Number.NaN);
  }

  /** Counts an item that has arrived, and says whether it is the next one to deliver. */
  accept(path: Path): boolean {
    const position = this.#positions.get(path);
    if (position === undefined) return true;
    this.#positions.set(path, position + 1);
    if (position !== this.#delivered) return false;
    this.#delivered++;
    this.#acknowledge(path);
    return true;
  }

  /** Ignores any text but its own words. */
  hear(path: Path, text: string): void {
    if (text === 'again') this.#mustResend = true;
    else if (text === 'sync') this.#acknowledge(path);
    const [, word, stream, digits] = /^(from|ack) (\w{1,8}) (\d{1,15})$/.exec(text) ?? [];
    const count = Number(digits);
    if (word === 'from') {
      this.#delivered = stream === this.#peerStream ? Math.max(this.#delivered, count) : count;
      this.#peerStream = stream;
      this.#peerCounts = true;
      this.#positions.set(path, count);
      if (count < this.#delivered) this.#acknowledge(path);
    } else if (word === 'ack' && stream === this.#name) {
      // It may be ahead of what this path has been given, and then the path's count must skip ahead too.
      const skips = count - this.#forgotten > this.#written;
      this.#forget(count - this.#forgotten);
      this.#acknowledged = Math.max(this.#acknowledged, count);
      if (skips) this.moveTo(this.#path);
      else this.#write();
    }
  }

  #acknowledge(path: Path): void {
    const isInStep = Number.isFinite(this.#positions.get(path));
    path.send(isInStep ? `ack ${this.#peerStream} ${this.#delivered}` : 'again', true);
  }

  #write(): void {
    const path = this.#path;
    while (path && !this.#mustResend && this.#written < this.#queue.length && this.#writtenBytes < path.window) {
      const item = this.#queue[this.#written++];
      this.#writtenBytes += item.length;
      path.send(item, true);
      // Otherwise it might never be acknowledged.
      if (!this.#peerCounts) this.#forget(this.#written);
    }
  }

  #forget(count: number): void {
    for (const { length } of this.#queue.splice(0, count)) {
      this.#forgotten++;
      this.#queuedBytes -= length;
      if (this.#written === 0) continue;
      this.#written--;
      this.#writtenBytes -= length;
    }
  }
}
