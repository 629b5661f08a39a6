import { Demultiplexer } from '../transport/demultiplexer.js';
import type { PeerId, Transport, TransportListener } from '../transport/transport.js';

/** Long, since a program may send any bytes of its own through `room.transport`. The lane's number follows it. */
const MAGIC: readonly number[] = [0x6a, 0xf1, 0x72, 0x6f, 0x6f, 0x6d];
const MOST_BUFFERED_BYTES: number = 2 ** 20;

export const CHANNELS_LANE: number = 0;
export const PAIRING_LANE: number = 1;

export type LaneSend = (peer: PeerId, bytes: Uint8Array) => void;

/**
 * One transport for the life of a room, although a member who enters again has a new id and new links. The room's own
 * messages share the links in lanes, which the transport's listeners never see.
 */
export class RoomTransport {
  /** A plain object, so that a wrapper may spread it. */
  readonly transport: Transport = {} as Transport;
  readonly #lanes: Demultiplexer = new Demultiplexer(isInLane);
  readonly #rest: Demultiplexer = new Demultiplexer((...message): boolean => !isInLane(...message));

  /** Whether something, such as a match, would lose a working link if the links were replaced. */
  get inUse(): boolean {
    return this.#rest.listeners.size > 0 && [...this.#rest.peers.values()].includes(true);
  }

  /** The earlier links must have been closed. */
  use(links: Transport): void {
    Object.assign(this.transport, links, { listen: this.#rest.listen });
    for (const part of [this.#lanes, this.#rest]) {
      for (const peer of part.peers.keys()) part.peerGone(peer);
      links.listen(part);
    }
  }

  hasLink(peer: PeerId): boolean {
    return this.#lanes.peers.has(peer);
  }

  /** What it returns drops a message if the peer has long stopped reading, so that such a peer takes no more memory. */
  openLane(lane: number, listener: Partial<TransportListener>): LaneSend {
    const prefix = [...MAGIC, lane];
    this.#lanes.listen({
      ...listener,
      message(from: PeerId, bytes: Uint8Array, reliable: boolean, now: number): void {
        if (bytes[MAGIC.length] === lane) listener.message?.(from, bytes.subarray(prefix.length), reliable, now);
      },
    });
    return (peer: PeerId, bytes: Uint8Array): void => {
      if ((this.transport.buffered?.(peer) ?? 0) > MOST_BUFFERED_BYTES) return;
      this.transport.send(peer, Uint8Array.from([...prefix, ...bytes]), true);
    };
  }
}

function isInLane(_from: PeerId, bytes: Uint8Array, reliable: boolean): boolean {
  return reliable && MAGIC.every((byte, at) => bytes[at] === byte);
}
