import type { PeerId, Transport, TransportListener } from '../transport/transport.js';
import { decodeRoomMessage, encodeRoomMessage, isRoomMessage, type RoomMessage } from './room-messages.js';

const MOST_BUFFERED_BYTES: number = 2 ** 20;

/** A part of the room that talks to the other members' rooms. */
export interface RoomListener {
  receive(from: PeerId, message: RoomMessage, bytes: number): void;
  linkChanged(peer: PeerId, open: boolean): void;
}

/**
 * One transport for the life of a room, although a member who enters again has a new id and new links. The room's own
 * messages share the links, and the transport's listeners never see them.
 */
export class RoomTransport {
  /** A plain object, so that a wrapper may spread it. */
  readonly transport: Transport = {} as Transport;
  readonly #listeners: Set<TransportListener> = new Set();
  readonly #roomListeners: RoomListener[] = [];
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
        if (reliable && isRoomMessage(bytes)) this.#receive(from, bytes);
        else for (const listener of this.#listeners) listener.message(from, bytes, reliable, now);
      },
      peerAdded: (peer: PeerId): void => this.#tell('peerAdded', peer),
      linkDown: (peer: PeerId): void => this.#tell('linkDown', peer),
      peerGone: (peer: PeerId): void => this.#tell('peerGone', peer),
    });
  }

  hasLink(peer: PeerId): boolean {
    return this.#peers.has(peer);
  }

  /** Drops the message if the peer has long stopped reading, so that such a peer takes no more memory. */
  sendToRoom(peer: PeerId, message: RoomMessage): void {
    if ((this.transport.buffered?.(peer) ?? 0) > MOST_BUFFERED_BYTES) return;
    this.transport.send(peer, encodeRoomMessage(message), true);
  }

  listenToRooms(listener: RoomListener): void {
    this.#roomListeners.push(listener);
  }

  readonly #listen = (listener: TransportListener): (() => void) => {
    this.#listeners.add(listener);
    return (): void => void this.#listeners.delete(listener);
  };

  #receive(from: PeerId, bytes: Uint8Array): void {
    const message = decodeRoomMessage(bytes);
    if (message) for (const listener of this.#roomListeners) listener.receive(from, message, bytes.length);
  }

  #tell(event: 'peerAdded' | 'linkDown' | 'peerGone', peer: PeerId): void {
    const open = event === 'peerAdded';
    if (event === 'peerGone') this.#peers.delete(peer);
    else this.#peers.set(peer, open);
    if (event !== 'linkDown') for (const listener of this.#roomListeners) listener.linkChanged(peer, open);
    for (const listener of this.#listeners) listener[event](peer);
  }
}
