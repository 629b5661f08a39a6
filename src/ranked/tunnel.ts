import { TokenBucket } from '../base/token-bucket.js';
import { isPiece, joined } from '../protocol/bulk-channel.js';
import type { PeerId, Route, Transport, TransportListener } from '../transport/transport.js';
import type { RankedPacket } from '../wire/ranked.js';
import type { RefereeLink } from './referee-link.js';

/** Short of the default `interruptTimeout`, so that a dead link is bridged before the game is told of it. */
const QUIET_MS: number = 300;
/** How long one request for packets holds, and one stall. */
const LINGER_MS: number = 2000;
const MOST_BUFFERED_BYTES: number = 65_536;

/**
 * Passes the match's packets through the referee while the link does not carry them. So whoever the server counts as
 * present can be played with, and a firewall is no way out of a match. The first byte of a packet says whether its
 * sender wants the other's packets this way too.
 */
export class Tunnel {
  /** For the match to use in place of the link. */
  readonly transport: Transport;
  readonly #link: Transport;
  readonly #peer: PeerId;
  readonly #referee: RefereeLink;
  readonly #listeners: Set<TransportListener> = new Set();
  /** With the stream, these stay within the protocol's limit on rate. */
  readonly #datagrams: TokenBucket = new TokenBucket(120, 20);
  readonly #messages: TokenBucket = new TokenBucket(50, 20);
  #linkHeardAt: number = performance.now();
  #stalledAt: number = Number.NEGATIVE_INFINITY;
  #askedAt: number = Number.NEGATIVE_INFINITY;
  #isLinkGone: boolean = false;

  constructor(link: Transport, peer: PeerId, referee: RefereeLink) {
    this.#link = link;
    this.#peer = peer;
    this.#referee = referee;
    this.transport = {
      id: link.id,
      send: (to, bytes, reliable): void => this.#send(to, bytes, reliable),
      listen: (listener): (() => void) => this.#listen(listener),
      buffered: (to): number => (to === peer && this.#replacesLink ? this.#buffered : (link.buffered?.(to) ?? 0)),
      relayed: (to): boolean | undefined => (to === peer && this.#replacesLink) || link.relayed?.(to),
      route: (to): Route | undefined => (to === peer && this.#replacesLink ? 'relay' : link.route?.(to)),
    };
    referee.onPacket = (packet: RankedPacket): void => this.#receive(packet);
    void referee.verdict.then((): void => {
      if (this.#isLinkGone) for (const listener of this.#listeners) listener.peerGone(peer);
    });
  }

  /** For a link that is heard, and still does not bring what the match needs. */
  noteStall(): void {
    this.#stalledAt = performance.now();
  }

  get #replacesLink(): boolean {
    return performance.now() - this.#linkHeardAt > QUIET_MS && this.#referee.socket.isOpen;
  }

  /** Holds a large message back while its pieces would be dropped. */
  get #buffered(): number {
    return this.#messages.available(performance.now()) < 2 ? MOST_BUFFERED_BYTES : this.#referee.socket.buffered;
  }

  #send(to: PeerId, bytes: Uint8Array, reliable: boolean): void {
    const now = performance.now();
    const replacesLink = this.#replacesLink;
    const asks = replacesLink || now - this.#stalledAt < LINGER_MS;
    // The pieces of a large message must come once and in order, so they take one way. All else may come twice.
    const takesOneWay = reliable && isPiece(bytes);
    const isTunnelled = to === this.#peer && (takesOneWay ? replacesLink : asks || now - this.#askedAt < LINGER_MS);
    const hasRoom = this.#referee.socket.buffered < MOST_BUFFERED_BYTES;
    if (isTunnelled && hasRoom && (reliable ? this.#messages : this.#datagrams).take(now)) {
      this.#referee.sendPacket(joined([Uint8Array.of(asks ? 1 : 0), bytes]), reliable);
    }
    if (!isTunnelled || !takesOneWay) this.#link.send(to, bytes, reliable);
  }

  #receive({ data, reliable }: RankedPacket): void {
    const now = performance.now();
    if (data[0]) this.#askedAt = now;
    for (const listener of this.#listeners) listener.message(this.#peer, data.subarray(1), reliable, now);
  }

  /** The match sends nothing to a peer that is gone, so it is not told of that while there is a tunnel. */
  #listen(listener: TransportListener): () => void {
    const stop = this.#link.listen({
      message: (from, bytes, reliable, now): void => {
        if (from === this.#peer) this.#linkHeardAt = performance.now();
        listener.message(from, bytes, reliable, now);
      },
      peerAdded: (peer): void => {
        if (peer === this.#peer) this.#isLinkGone = false;
        listener.peerAdded(peer);
      },
      linkDown: (peer): void => listener.linkDown(peer),
      peerGone: (peer): void => {
        if (peer === this.#peer && !this.#referee.isOver) this.#isLinkGone = true;
        else listener.peerGone(peer);
      },
    });
    this.#listeners.add(listener);
    return (): void => {
      this.#listeners.delete(listener);
      stop();
    };
  }
}
