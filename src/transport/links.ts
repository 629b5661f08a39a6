import { Link, type LinkState } from './link.js';
import type { PeerId, Transport, TransportListener } from './transport.js';

/** A link to each other member, as a `Transport`. A subclass says how connections are made. */
export abstract class Links {
  /** A plain object, so that a wrapper may spread it. */
  readonly transport: Required<Transport>;
  readonly #links: Map<PeerId, Link> = new Map();
  readonly #listeners: Set<TransportListener> = new Set();
  readonly #goodbyes: Set<Promise<void>> = new Set();
  #closed: boolean = false;

  constructor(id: PeerId) {
    this.transport = {
      id,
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

  /**
   * Makes the peer a member until `disconnect`, and opens the link unless it is open or on its way. Both ends call
   * this, in either order. With `onDemand` the link stays `idle` until either end sends.
   */
  connect(peer: PeerId, { onDemand = false }: { onDemand?: boolean } = {}): void {
    if (peer === this.transport.id || this.#closed) return;
    if (onDemand && this.state(peer) === 'closed') this.#links.delete(peer);
    const link = this.#links.get(peer) ?? this.#add(peer);
    if (!onDemand) link.open();
  }

  /** Calls back if the peer is still there. An open link does not show that: noticing silence takes a while. */
  probe(peer: PeerId, alive: () => void): void {
    this.#links.get(peer)?.probe(alive);
  }

  disconnect(peer: PeerId): void {
    const link = this.#links.get(peer);
    if (!link) return;
    this.#links.delete(peer);
    const goodbye: Promise<void> = link.close().then((): void => void this.#goodbyes.delete(goodbye));
    this.#goodbyes.add(goodbye);
  }

  /** Listeners hear nothing more. Resolves when what was sent reliably has been read, or given up on. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#listeners.clear();
    for (const peer of [...this.#links.keys()]) this.disconnect(peer);
    await Promise.all(this.#goodbyes);
  }

  protected link(peer: PeerId): Link | undefined {
    return this.#links.get(peer);
  }

  /** Starts a connection for the link to adopt, or asks the peer to. Called every second until one opens. */
  protected abstract dial(peer: PeerId, link: Link): void;

  #add(peer: PeerId): Link {
    const link: Link = new Link({
      dial: (): void => this.dial(peer, link),
      message: (bytes: Uint8Array, reliable: boolean): void => {
        const now = performance.now();
        for (const listener of this.#listeners) listener.message(peer, bytes, reliable, now);
      },
      state: (state: LinkState): void => {
        for (const listener of this.#listeners) {
          if (state === 'open') listener.peerAdded(peer);
          else if (state === 'down') listener.linkDown(peer);
          else if (state === 'closed') listener.peerGone(peer);
        }
      },
    });
    this.#links.set(peer, link);
    return link;
  }
}
