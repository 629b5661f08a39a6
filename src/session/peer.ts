import { TokenBucket } from '../base/token-bucket.js';
import type { Emit } from '../context/events.js';
import { type PeerCounts, peerTally, type Tally } from '../context/stats.js';
import { MAX_MESSAGE_BYTES, messageCost } from '../protocol/limits.js';
import type { PeerId, Transport } from '../transport/transport.js';

const FALSE_HINTS_AT_ONCE: number = 8;

/** Another machine in the match, for as long as the match object lives: its link, its limits and its counts. */
export class Peer {
  readonly index: number;
  /** Sets of peers are bit masks. */
  readonly bit: number;
  readonly id: PeerId;
  readonly tally: Tally<Required<PeerCounts>> = peerTally();
  readonly #transport: Transport;
  readonly #emit: Emit;
  readonly #messages: TokenBucket = new TokenBucket(600, 2000);
  /** Spent by what no honest peer sends. */
  readonly #patience: TokenBucket = new TokenBucket(50, 5000);
  /** Spent by false hints, each of which shows the other players a move that was never made. */
  readonly #trust: TokenBucket = new TokenBucket(0.25, FALSE_HINTS_AT_ONCE);
  #linkClosed: boolean = false;
  #banned: boolean = false;

  constructor(index: number, id: PeerId, transport: Transport, emit: Emit) {
    this.index = index;
    this.bit = 1 << index;
    this.id = id;
    this.#transport = transport;
    this.#emit = emit;
  }

  get linkClosed(): boolean {
    return this.#linkClosed;
  }

  get banned(): boolean {
    return this.#banned;
  }

  linkChanged(open: boolean): void {
    this.#linkClosed = !open;
  }

  send(bytes: Uint8Array, reliable: boolean): void {
    if (this.#linkClosed) return;
    this.tally.second.packetsSent++;
    this.tally.second.bytesSent += bytes.length;
    this.#transport.send(this.id, bytes, reliable);
  }

  /** Counts a packet, and says whether it is within the limits on size and rate. */
  admit(bytes: number, now: number, cost: number = messageCost(bytes)): boolean {
    this.tally.second.packetsReceived++;
    this.tally.second.bytesReceived += bytes;
    if (bytes > MAX_MESSAGE_BYTES) this.ban('oversized');
    if (!this.#banned && this.#messages.take(now, cost)) return true;
    this.reject(now, true);
    return false;
  }

  /** Counts a packet that was dropped. `blame` is for what an honest peer would not send, or not for long. */
  reject(now: number, blame: boolean): void {
    this.tally.second.packetsRejected++;
    if (blame && !this.#patience.take(now)) this.ban('flooding');
  }

  hintsAreTrusted(awake: number): boolean {
    return this.#trust.available(awake) >= 1;
  }

  noteFalseHint(awake: number): void {
    this.tally.second.falseHints++;
    // It runs into debt, but no further than an honest player whose switch has stopped bouncing can pay off.
    if (this.#trust.available(awake) > -FALSE_HINTS_AT_ONCE) this.#trust.borrow(awake, 1);
  }

  ban(reason: string): void {
    if (!this.#banned) this.#emit('misbehaved', { peer: this.id, reason });
    this.#banned = true;
  }
}

export function maskOf(peers: readonly Peer[], test: (peer: Peer) => unknown): number {
  let mask = 0;
  for (const peer of peers) if (test(peer)) mask |= peer.bit;
  return mask;
}
