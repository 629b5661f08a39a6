import { invalid } from '../base/error.js';
import { TokenBucket } from '../base/token-bucket.js';
import { type BulkChannel, isPiece } from '../protocol/bulk-channel.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import { messageCost } from '../protocol/limits.js';
import type { PeerId, Transport, TransportListener } from '../transport/transport.js';

const MOST_HELD: number = 4096;

export interface Recipient {
  /** Anything but a piece of a bulk message. */
  packet(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void;
  /** Whether to take this piece. A stranger may send small messages only, at a rate that all of them share. */
  admitsPiece(from: PeerId, bytes: number, arrivedAt: number): boolean | 'stranger';
  /** Without a message, a piece or what it completed could not be read. */
  bulkMessage(from: PeerId, message: BulkMessage | undefined): void;
  linkChanged(peer: PeerId, open: boolean): void;
}

/** Listens to the transport for a match, and puts bulk messages together. */
export class Inbox implements TransportListener {
  readonly stop: () => void;
  readonly #bulk: BulkChannel;
  readonly #recipient: Recipient;
  readonly #strangers: TokenBucket = new TokenBucket(300, 300);
  readonly #held: Parameters<TransportListener['message']>[] = [];
  #holding: boolean = true;

  /** It holds what arrives until the first `release`. */
  constructor(transport: Transport, bulk: BulkChannel, recipient: Recipient) {
    this.#recipient = recipient;
    this.#bulk = bulk;
    this.stop = transport.listen(this);
  }

  get holding(): boolean {
    return this.#holding;
  }

  /** While the match is half way through something, packets must wait, since a transport may answer at once. */
  hold(): void {
    this.#holding = true;
  }

  release(): void {
    try {
      for (let next = this.#held.shift(); next; next = this.#held.shift()) this.#take(...next);
    } finally {
      this.#holding = false;
    }
  }

  message(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void {
    if (!ArrayBuffer.isView(bytes)) {
      throw invalid('A transport must deliver a Uint8Array: use new Uint8Array(data)');
    }
    if (this.#holding) {
      if (this.#held.length < MOST_HELD) this.#held.push([from, new Uint8Array(bytes), reliable, arrivedAt]);
      return;
    }
    this.hold();
    try {
      this.#take(from, bytes, reliable, arrivedAt);
    } finally {
      this.release();
    }
  }

  peerAdded(peer: PeerId): void {
    this.#recipient.linkChanged(peer, true);
  }

  /** Only silence counts: a link that reports trouble often carries on. */
  linkDown(): void {}

  peerGone(peer: PeerId): void {
    this.#bulk.forget(peer);
    this.#recipient.linkChanged(peer, false);
  }

  #take(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void {
    if (reliable && isPiece(bytes)) this.#takePiece(from, bytes, arrivedAt);
    else this.#recipient.packet(from, bytes, reliable, arrivedAt);
  }

  #takePiece(from: PeerId, bytes: Uint8Array, arrivedAt: number): void {
    const admitted = this.#recipient.admitsPiece(from, bytes.length, arrivedAt);
    if (!admitted || (admitted === 'stranger' && !this.#strangers.take(arrivedAt, messageCost(bytes.length)))) return;
    const message = this.#bulk.receive(from, bytes, admitted === true);
    if (message !== 'incomplete') this.#recipient.bulkMessage(from, message === 'rejected' ? undefined : message);
  }
}
