import type { PeerId, Transport, TransportListener } from '../transport.js';
import { Link, type LinkState, type WebRtc } from './link.js';
import type { Signal } from './signal.js';

export interface MeshOptions {
  id: PeerId;
  wrtc: WebRtc;
  iceServers: RTCIceServer[];
  /** Carry this to the peer's `signal`, by any means. */
  onSignal(to: PeerId, signal: Signal): void;
}

/** A link to each other peer. It knows nothing of rooms or of how signals travel. */
export class Mesh {
  /** A plain object, so that a wrapper may spread it. */
  readonly transport: Required<Transport>;
  readonly #options: MeshOptions;
  readonly #links: Map<PeerId, Link> = new Map();
  readonly #listeners: Set<TransportListener> = new Set();

  constructor(options: MeshOptions) {
    this.#options = options;
    this.transport = {
      id: options.id,
      send: (to: PeerId, bytes: Uint8Array, reliable: boolean): void => this.#links.get(to)?.send(bytes, reliable),
      listen: (listener: TransportListener): (() => void) => {
        this.#listeners.add(listener);
        return (): void => void this.#listeners.delete(listener);
      },
      buffered: (peer: PeerId): number => this.#links.get(peer)?.buffered ?? 0,
      relayed: (peer: PeerId): boolean | undefined => this.#links.get(peer)?.relayed,
    };
  }

  state(peer: PeerId): LinkState {
    return this.#links.get(peer)?.state ?? 'closed';
  }

  /** Both ends call this, in either order. Their ids decide which one offers, so offers never cross. */
  connect(peer: PeerId): void {
    const { id, wrtc, iceServers, onSignal } = this.#options;
    if (peer === id || this.#links.has(peer)) return;
    const link = new Link({
      wrtc,
      iceServers,
      offers: id < peer,
      onSignal: (signal: Signal): void => onSignal(peer, signal),
      onMessage: (bytes: Uint8Array, reliable: boolean): void => {
        const now = performance.now();
        for (const listener of this.#listeners) listener.message(peer, bytes, reliable, now);
      },
      onState: (state: LinkState): void => {
        if (state === 'closed') this.#links.delete(peer);
        for (const listener of this.#listeners) {
          if (state === 'open') listener.peerAdded(peer);
          else if (state === 'down') listener.linkDown(peer);
          else listener.peerGone(peer);
        }
      },
    });
    this.#links.set(peer, link);
  }

  signal(from: PeerId, signal: unknown): void {
    this.#links.get(from)?.signal(signal);
  }

  probe(peer: PeerId, alive: () => void): void {
    this.#links.get(peer)?.probe(alive);
  }

  disconnect(peer: PeerId): void {
    this.#links.get(peer)?.close();
  }

  /** Listeners hear nothing more. Resolves when what was sent reliably has been read, or given up on. */
  async close(): Promise<void> {
    this.#listeners.clear();
    const links = [...this.#links.values()];
    for (const link of links) link.close();
    for (const link of links) await link.released;
  }
}
