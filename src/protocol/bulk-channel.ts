import { encode } from '../bytes/msgpack.js';
import { type BulkMessage, decodeBulkMessage } from './bulk-messages.js';
import { PROTOCOL_VERSION } from './control.js';
import { MAX_MESSAGE_BYTES } from './limits.js';

/** These begin every piece in every version, so that any two can tell each other that they differ. */
const MAGIC: readonly number[] = [0x69, 1];
const HEADER: number = 6;
const PIECE: number = 15_000;
/** The largest state, and what goes with it. */
const LARGEST_MESSAGE: number = 17 * 2 ** 20;
const MOST_BUFFERED_BYTES: number = 32_768;
/** With the small buffer, this leaves room on the link for the inputs. */
const PIECES_A_TURN: number = 2;

/** The part of a transport that sends. */
export interface Sender {
  send(to: string, bytes: Uint8Array, reliable: boolean): void;
  buffered?(peer: string): number;
}

/** How far a large message has come, in bytes, or a rebuild from the inputs, in ticks. */
export interface Transfer {
  readonly received: number;
  readonly total: number;
  readonly unit?: 'ticks' | undefined;
}

interface Outbox {
  readonly messages: Uint8Array[];
  piece: number;
}

export function isPiece(bytes: Uint8Array): boolean {
  return bytes[0] === MAGIC[0];
}

/**
 * Messages of any size to one peer, who need not be a player: states, and the stream for spectators. They go in pieces,
 * under back-pressure. One that loses a piece to a broken link is dropped, and whoever needs it asks again.
 */
export class BulkChannel {
  readonly #sender: Sender;
  readonly #outboxes: Map<string, Outbox> = new Map();
  readonly #arriving: Map<string, { readonly pieces: Uint8Array[]; readonly count: number }> = new Map();

  constructor(sender: Sender) {
    this.#sender = sender;
  }

  send(to: string, message: BulkMessage): void {
    const outbox = this.#outboxes.get(to) ?? { messages: [], piece: 0 };
    outbox.messages.push(encodeMessage(message));
    this.#outboxes.set(to, outbox);
  }

  /** Sends a small message at once or not at all, so that strangers who ask take up no memory. */
  reply(to: string, message: BulkMessage): void {
    if (!this.isSending(to) && this.#hasRoom(to)) this.#sender.send(to, pieceOf(encodeMessage(message), 0), true);
  }

  /** Whether something has not been handed to the transport yet. */
  isSending(to: string): boolean {
    return this.#outboxes.has(to);
  }

  /** Undefined unless a message from this peer has partly arrived. */
  transferFrom(peer: string): Transfer | undefined {
    const arriving = this.#arriving.get(peer);
    return arriving && { received: arriving.pieces.length * PIECE, total: arriving.count * PIECE };
  }

  cancel(to: string): void {
    this.#outboxes.delete(to);
  }

  forget(peer: string): void {
    this.cancel(peer);
    this.#arriving.delete(peer);
  }

  /** `last` sends everything, whatever the back-pressure: there will be no other chance. */
  sendDue(last: boolean = false): void {
    if (!this.#outboxes.size) return;
    for (const [to, outbox] of this.#outboxes) {
      for (let turn = 0; outbox.messages.length && (last || (turn < PIECES_A_TURN && this.#hasRoom(to))); turn++) {
        const [message] = outbox.messages;
        this.#sender.send(to, pieceOf(message, outbox.piece++), true);
        if (outbox.piece * PIECE < message.length) continue;
        outbox.messages.shift();
        outbox.piece = 0;
      }
      if (!outbox.messages.length) this.cancel(to);
    }
  }

  /** Returns the message that this piece completes. A sender who may not send `large` ones may send single pieces. */
  receive(from: string, bytes: Uint8Array, large: boolean): BulkMessage | 'incomplete' | 'rejected' {
    if (bytes.length <= HEADER || bytes.length > MAX_MESSAGE_BYTES || bytes[1] !== MAGIC[1]) return 'rejected';
    const index = bytes[2] | (bytes[3] << 8);
    const count = bytes[4] | (bytes[5] << 8);
    const arriving = index ? this.#arriving.get(from) : { pieces: [], count };
    this.#arriving.delete(from);
    if (count * PIECE > (large ? LARGEST_MESSAGE : PIECE) || index >= count) return 'rejected';
    if (arriving?.pieces.length !== index || arriving.count !== count) return 'rejected';
    if (arriving.pieces.push(new Uint8Array(bytes.subarray(HEADER))) === count) {
      return decodeBulkMessage(joined(arriving.pieces)) ?? 'rejected';
    }
    this.#arriving.set(from, arriving);
    return 'incomplete';
  }

  #hasRoom(to: string): boolean {
    return (this.#sender.buffered?.(to) ?? 0) < MOST_BUFFERED_BYTES;
  }
}

function encodeMessage(message: BulkMessage): Uint8Array {
  return encode({ ...message, protocol: PROTOCOL_VERSION });
}

function pieceOf(message: Uint8Array, index: number): Uint8Array {
  const count = Math.ceil(message.length / PIECE);
  return joined([
    Uint8Array.of(...MAGIC, index, index >> 8, count, count >> 8),
    message.subarray(index * PIECE, (index + 1) * PIECE),
  ]);
}

export function joined(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
