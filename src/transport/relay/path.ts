import type { RelayFrame } from '../../wire/relay.js';
import { MAX_DATAGRAM_BACKLOG, type Path, type Payload } from '../path.js';
import type { PeerId } from '../transport.js';
import type { RelaySocket } from './socket.js';

export interface RelayEvents {
  receive(payload: Payload, reliable: boolean): void;
  /** Reliable payloads may have been lost before the next one. */
  gap(): void;
}

// The bits of a frame's kind. With neither it is a datagram, which the server drops first.
const TEXT: number = 1;
/** The payload begins with a serial number, by which the reader sees a gap. */
const RELIABLE: number = 2;
const SERIAL_BYTES: number = 4;
/** Inputs share one TCP stream with whatever is in flight, so a large transfer must not get far ahead of them. */
const WINDOW_BYTES: number = 64 * 1024;

/** The way to one peer through the server's relay. */
export class RelayPath implements Path {
  readonly lossy: boolean = true;
  readonly #socket: RelaySocket;
  readonly #peer: PeerId;
  readonly #events: RelayEvents;
  /** From a random start, so that the frames of a page that has reloaded do not seem to follow on. */
  #sentSerial: number = crypto.getRandomValues(new Uint32Array(1))[0];
  #nextSerial: number | undefined;

  constructor(socket: RelaySocket, peer: PeerId, events: RelayEvents) {
    this.#socket = socket;
    this.#peer = peer;
    this.#events = events;
    socket.readers.set(peer, this.#read);
  }

  /** Whether the signaling server has a relay now. */
  get offered(): boolean {
    return this.#socket.offered;
  }

  /** The socket is shared, and `window` already holds back what would add to its backlog. */
  get buffered(): number {
    return 0;
  }

  get window(): number {
    return this.#socket.buffered < MAX_DATAGRAM_BACKLOG / 2 ? WINDOW_BYTES : 0;
  }

  send(payload: Payload, reliable: boolean): void {
    if (!reliable && this.#socket.buffered >= MAX_DATAGRAM_BACKLOG) return;
    const isText = typeof payload === 'string';
    let bytes = isText ? new TextEncoder().encode(payload) : payload;
    if (reliable) {
      const numbered = new Uint8Array(SERIAL_BYTES + bytes.length);
      new DataView(numbered.buffer).setUint32(0, this.#sentSerial++);
      numbered.set(bytes, SERIAL_BYTES);
      bytes = numbered;
    }
    this.#socket.send({ member: this.#peer, kind: (isText ? TEXT : 0) | (reliable ? RELIABLE : 0), payload: bytes });
  }

  /** Connects to the relay, if this page has not, so that the peer's frames can arrive. */
  open(): void {
    this.#socket.want();
  }

  /** Stops taking the peer's frames. */
  release(): void {
    if (this.#socket.readers.get(this.#peer) === this.#read) this.#socket.readers.delete(this.#peer);
  }

  readonly #read = ({ kind, payload }: RelayFrame): void => {
    const reliable = (kind & RELIABLE) !== 0;
    if (kind > (TEXT | RELIABLE) || (reliable && payload.length < SERIAL_BYTES)) return;
    if (reliable) {
      const serial = new DataView(payload.buffer, payload.byteOffset).getUint32(0);
      if (serial !== this.#nextSerial) this.#events.gap();
      this.#nextSerial = (serial + 1) >>> 0;
    }
    const bytes = payload.slice(reliable ? SERIAL_BYTES : 0);
    this.#events.receive(kind & TEXT ? new TextDecoder().decode(bytes) : bytes, reliable);
  };
}
