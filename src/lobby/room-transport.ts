import type { PeerId, Transport, TransportListener } from '../transport/transport.js';

/** One transport for the life of a room, although a member who enters again has a new id and new links. */
export class RoomTransport {
  /** A plain object, so that a wrapper may spread it. */
  readonly transport: Transport = {} as Transport;
  readonly #listeners: Set<TransportListener> = new Set();
  /** Peers that listeners have been told of, and whether the link to each is open. */
  readonly #peers: Map<PeerId, boolean> = new Map();

  /** Whether something, such as a match, would lose a working link if the links were replaced. */
  get inUse(): boolean {
    return this.#listeners.size > 0 && [...this.#peers.values()].includes(true);
  }

  /** The earlier links must have been closed. */
  use(links: Transport): void {
    Object.assign(this.transport, links, { listen: this.#listen });
    for (const peer of this.#peers.keys()) this.#tell('peerGone', peer);
    links.listen({
      message: (from: PeerId, bytes: Uint8Array, reliable: boolean, now: number): void => {
        for (const listener of this.#listeners) listener.message(from, bytes, reliable, now);
      },
      peerAdded: (peer: PeerId): void => this.#tell('peerAdded', peer),
      linkDown: (peer: PeerId): void => this.#tell('linkDown', peer),
      peerGone: (peer: PeerId): void => this.#tell('peerGone', peer),
    });
  }

  readonly #listen = (listener: TransportListener): (() => void) => {
    this.#listeners.add(listener);
    return (): void => void this.#listeners.delete(listener);
  };

  #tell(event: 'peerAdded' | 'linkDown' | 'peerGone', peer: PeerId): void {
    if (event === 'peerGone') this.#peers.delete(peer);
    else this.#peers.set(peer, event === 'peerAdded');
    for (const listener of this.#listeners) listener[event](peer);
  }
}
