import { decode, encode, isRecord } from '../bytes/msgpack.js';
import { PROTOCOL_VERSION } from './control.js';
import { Budget, MAX_MESSAGE_BYTES } from './limits.js';

const MAGIC: number = 0x69;
const HEADER: number = 6;
const PIECE: number = 15_000;
const LARGEST_PARCEL: number = 17 * 2 ** 20;
const MOST_BUFFERED_BYTES: number = 32_768;
/** With the small buffer, this leaves room on the link for the inputs. */
const PIECES_A_TURN: number = 2;
/** Of senders who are not in the match, all together. */
const STRANGERS_PER_SECOND: number = 300;

export type Parcel = Readonly<Record<string, unknown>>;

export interface Road {
  send(to: string, bytes: Uint8Array, reliable: boolean): void;
  buffered?(peer: string): number;
}

interface Outbox {
  readonly parcels: Uint8Array[];
  bytes: number;
  piece: number;
}

export function isPiece(bytes: Uint8Array): boolean {
  return bytes[0] === MAGIC;
}

/**
 * Messages of any size to one peer, who need not be a player: snapshots, and the stream for spectators. They go in
 * pieces, under back-pressure. One that loses a piece to a broken link is dropped, and whoever needs it asks again.
 */
export class Courier {
  private readonly road: Road;
  private readonly outboxes: Map<string, Outbox> = new Map();
  private readonly arriving: Map<string, Uint8Array[]> = new Map();
  private readonly strangers: Budget = new Budget(STRANGERS_PER_SECOND, STRANGERS_PER_SECOND);

  constructor(road: Road) {
    this.road = road;
  }

  send(to: string, parcel: Parcel): void {
    const outbox = this.outboxes.get(to) ?? { parcels: [], bytes: 0, piece: 0 };
    const bytes = encode(parcel);
    outbox.parcels.push(bytes);
    outbox.bytes += bytes.length;
    this.outboxes.set(to, outbox);
  }

  /** Sends a small parcel at once or not at all, so that strangers who ask take up no memory. */
  reply(to: string, parcel: Parcel): void {
    if (!this.outboxes.has(to) && this.hasRoom(to)) this.road.send(to, pieceOf(encode(parcel), 0), true);
  }

  /** Bytes that have not been handed to the transport yet. */
  waiting(to: string): number {
    return this.outboxes.get(to)?.bytes ?? 0;
  }

  forget(peer: string): void {
    this.outboxes.delete(peer);
    this.arriving.delete(peer);
  }

  /** `last` sends everything, whatever the back-pressure: there will be no other chance. */
  sendDue(last: boolean = false): void {
    if (!this.outboxes.size) return;
    for (const [to, outbox] of this.outboxes) {
      for (let turn = 0; outbox.parcels.length && (last || (turn < PIECES_A_TURN && this.hasRoom(to))); turn++) {
        const [parcel] = outbox.parcels;
        this.road.send(to, pieceOf(parcel, outbox.piece++), true);
        if (outbox.piece * PIECE < parcel.length) continue;
        outbox.parcels.shift();
        outbox.bytes -= parcel.length;
        outbox.piece = 0;
      }
      if (!outbox.parcels.length) this.outboxes.delete(to);
    }
  }

  /** Returns the parcel that this piece completes. Only `trusted` senders may send large ones, or many. */
  receive(from: string, bytes: Uint8Array, trusted: boolean, now: number): Parcel | undefined {
    if (bytes.length <= HEADER || bytes.length > MAX_MESSAGE_BYTES || bytes[1] !== PROTOCOL_VERSION) return undefined;
    const index = bytes[2] | (bytes[3] << 8);
    const count = bytes[4] | (bytes[5] << 8);
    if (trusted ? count * PIECE > LARGEST_PARCEL : count !== 1 || !this.strangers.spend(now, bytes.length))
      return undefined;
    const pieces = index ? this.arriving.get(from) : [];
    this.arriving.delete(from);
    if (pieces?.length !== index || index >= count) return undefined;
    pieces.push(new Uint8Array(bytes.subarray(HEADER)));
    if (pieces.length < count) {
      this.arriving.set(from, pieces);
      return undefined;
    }
    try {
      const parcel = decode(joined(pieces));
      return isRecord(parcel) ? parcel : undefined;
    } catch {
      return undefined;
    }
  }

  private hasRoom(to: string): boolean {
    return (this.road.buffered?.(to) ?? 0) < MOST_BUFFERED_BYTES;
  }
}

function pieceOf(parcel: Uint8Array, index: number): Uint8Array {
  const count = Math.ceil(parcel.length / PIECE);
  return joined([
    Uint8Array.of(MAGIC, PROTOCOL_VERSION, index, index >> 8, count, count >> 8),
    parcel.subarray(index * PIECE, (index + 1) * PIECE),
  ]);
}

export function joined(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
