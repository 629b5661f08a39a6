/** Names one machine in a match. A peer may hold several players. */
export type PeerId = string;

/** How a link's packets travel: straight to the peer, through a TURN server, or through the signaling server's relay. */
export type Route = 'direct' | 'turn' | 'relay';

/** What a transport tells the match. */
export interface TransportListener {
  /**
   * `from` must be who really sent it: the match trusts nothing else. `now` is the arrival time in milliseconds, on
   * the clock that `match.update` is given (`performance.now()` in a browser). The bytes are not kept after the call.
   */
  message(from: PeerId, bytes: Uint8Array, reliable: boolean, now: number): void;
  /** Both channels to the peer are open: for the first time, or again after `linkDown`. */
  peerAdded(peer: PeerId): void;
  /** Nothing gets through for now, but the link may come back. */
  linkDown(peer: PeerId): void;
  /** The link is closed for good. */
  peerGone(peer: PeerId): void;
}

/** Two channels to each other peer. Implement it to bring your own network. */
export interface Transport {
  /** This peer. */
  readonly id: PeerId;
  /**
   * Reliable messages arrive whole, once and in order, and are at most 16 kB. The others may be lost, doubled or
   * reordered, and should never be retransmitted. The transport may keep `bytes`. With no link to `to`, it drops them.
   */
  send(to: PeerId, bytes: Uint8Array, reliable: boolean): void;
  /**
   * Adds a listener, and returns the function that removes it. Peers that are connected already need no `peerAdded`,
   * and what arrived before the call may be dropped.
   */
  listen(listener: TransportListener): () => void;
  /** Bytes waiting to go out on the reliable channel. The match holds messages back while this is high. */
  buffered?(peer: PeerId): number;
  /** Whether the link goes through TURN or the server's relay; undefined while unknown. */
  relayed?(peer: PeerId): boolean | undefined;
  /** The way that the link takes now; undefined while unknown. */
  route?(peer: PeerId): Route | undefined;
}
