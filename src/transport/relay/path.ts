import type { RelayFrame } from '../../wire/relay.js';
import { MAX_DATAGRAM_BACKLOG, type Path, type Payload } from '../path.js';
import type { PeerId } from '../transport.js';
import type { RelaySocket } from './socket.js';

// The bits of a frame's kind. With neither it is a datagram, which the server drops first.
const TEXT: number = 1;
const RELIABLE: number = 2;
/** Inputs share one TCP stream with whatever is in flight, so a large transfer must not get far ahead of them. */
const WINDOW_BYTES: number = 64 * 1024;

/** The way to one peer through the server's relay. */
export class RelayPath implements Path {
  /** The socket is shared, and `window` already holds back what would add to its backlog. */
  readonly buffered: number = 0;
  readonly socket: RelaySocket;
  readonly #peer: PeerId;
  readonly #read: (frame: RelayFrame) => void;

  constructor(socket: RelaySocket, peer: PeerId, receive: (payload: Payload, reliable: boolean) => void) {
    this.socket = socket;
    this.#peer = peer;
    this.#read = ({ kind, payload }: RelayFrame): void => {
      if (kind > (TEXT | RELIABLE)) return;
      receive(kind & TEXT ? new TextDecoder().decode(payload) : payload.slice(), (kind & RELIABLE) !== 0);
    };
    socket.readers.set(peer, this.#read);
  }

  get window(): number {
    return this.socket.buffered < MAX_DATAGRAM_BACKLOG / 2 ? WINDOW_BYTES : 0;
  }

  send(payload: Payload, reliable: boolean): void {
    if (!reliable && this.socket.buffered >= MAX_DATAGRAM_BACKLOG) return;
    const isText = typeof payload === 'string';
    const kind = (isText ? TEXT : 0) | (reliable ? RELIABLE : 0);
    this.socket.send({ member: this.#peer, kind, payload: isText ? new TextEncoder().encode(payload) : payload });
  }

  /** Stops taking the peer's frames. */
  release(): void {
    if (this.socket.readers.get(this.#peer) === this.#read) this.socket.readers.delete(this.#peer);
  }
}
