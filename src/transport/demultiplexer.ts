import type { PeerId, TransportListener } from './transport.js';

type Filter = (from: PeerId, bytes: Uint8Array, reliable: boolean) => boolean;

/** One listener that stands for many. They hear all news of links, and the messages that the filter picks for them. */
export class Demultiplexer implements TransportListener {
  readonly listeners: Set<Partial<TransportListener>> = new Set();
  /** The peers that have been heard of and are not gone, and whether the link to each is open. */
  readonly peers: Map<PeerId, boolean> = new Map();
  readonly #picks: Filter;

  constructor(picks: Filter = (): boolean => true) {
    this.#picks = picks;
  }

  readonly listen = (listener: Partial<TransportListener>): (() => void) => {
    this.listeners.add(listener);
    return (): void => void this.listeners.delete(listener);
  };

  message(from: PeerId, bytes: Uint8Array, reliable: boolean, now: number): void {
    if (!this.#picks(from, bytes, reliable)) return;
    for (const listener of this.listeners) listener.message?.(from, bytes, reliable, now);
  }

  peerAdded(peer: PeerId): void {
    this.peers.set(peer, true);
    for (const listener of this.listeners) listener.peerAdded?.(peer);
  }

  linkDown(peer: PeerId): void {
    this.peers.set(peer, false);
    for (const listener of this.listeners) listener.linkDown?.(peer);
  }

  peerGone(peer: PeerId): void {
    this.peers.delete(peer);
    for (const listener of this.listeners) listener.peerGone?.(peer);
  }
}
