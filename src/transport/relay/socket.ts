import { encode } from '../../bytes/msgpack.js';
import { DATAGRAM, type RelayFrame, type RelayLogin, readFrame, relayUrl, writeFrame } from '../../wire/relay.js';
import { BEATS_A_SECOND } from '../beat.js';
import { type Loss, MemberSocket, type Patience } from '../member-socket.js';
import type { PeerId } from '../transport.js';

export interface RelayServer {
  readonly Socket: typeof WebSocket;
  readonly url: URL;
  readonly login: RelayLogin;
}

const PATIENCE: Patience = { connect: 6000, ping: 500, silence: 2000 };
const BEATS_TO_CLOSE_UNUSED: number = 10 * BEATS_A_SECOND;

/** A member's one socket to the server's relay. It is open only while some link wants it. */
export class RelaySocket {
  /** Who takes each peer's frames. */
  readonly readers: Map<PeerId, (frame: RelayFrame) => void> = new Map();
  /** Why the relay last could not be used, until it can. */
  problem: string | undefined;
  readonly #server: () => RelayServer | undefined;
  readonly #socket: MemberSocket;
  #unusedBeats: number = 0;

  /** `server` gives nothing while the signaling server has no relay. */
  constructor(id: PeerId, server: () => RelayServer | undefined) {
    this.#server = server;
    const create = (): WebSocket => {
      const relay = server();
      if (!relay) throw new Error('There is no relay');
      return new relay.Socket(relayUrl(relay.url));
    };
    this.#socket = new MemberSocket(create, PATIENCE, {
      opened: (): void => this.#socket.send(encode(server()?.login)),
      message: (bytes: Uint8Array): void => {
        this.problem = undefined;
        const frame = readFrame(bytes);
        if (frame) this.readers.get(frame.member)?.(frame);
      },
      // The server sends a frame that is addressed to its sender back.
      ping: (): void => this.#write({ member: id, kind: DATAGRAM, payload: new Uint8Array() }),
      lost: ({ reason }: Loss): void => {
        this.problem = reason || 'no connection';
      },
      beat: (beats: number): void => {
        this.#unusedBeats += beats;
        if (this.#unusedBeats > BEATS_TO_CLOSE_UNUSED) this.close();
      },
    });
  }

  get offered(): boolean {
    return this.#server() !== undefined;
  }

  get buffered(): number {
    return this.#socket.buffered;
  }

  /** Opens the socket, or keeps it open. */
  want(): void {
    this.#unusedBeats = 0;
    this.#socket.open();
  }

  /** The frame is dropped if the socket is not ready. */
  send(frame: RelayFrame): void {
    this.want();
    this.#write(frame);
  }

  close(): void {
    this.#socket.close();
  }

  #write(frame: RelayFrame): void {
    if (this.#socket.answered) this.#socket.send(writeFrame(frame));
  }
}
