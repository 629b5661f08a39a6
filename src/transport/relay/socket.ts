import { encode } from '../../bytes/msgpack.js';
import { DATAGRAM, type RelayFrame, type RelayLogin, readFrame, relayUrl, writeFrame } from '../../wire/relay.js';
import { BEATS_A_SECOND, Beat } from '../beat.js';
import type { PeerId } from '../transport.js';

export interface RelayServer {
  readonly Socket: typeof WebSocket;
  readonly url: URL;
  readonly login: RelayLogin;
}

const BEATS_TO_ECHO: number = BEATS_A_SECOND;
/** A change of network kills a socket without closing it. */
const BEATS_TO_REPLACE: number = 2 * BEATS_A_SECOND;
const BEATS_TO_ATTACH: number = 6 * BEATS_A_SECOND;
const MOST_BEATS_TO_RETRY: number = 2 * BEATS_A_SECOND;
const BEATS_TO_CLOSE_UNUSED: number = 10 * BEATS_A_SECOND;

/** A member's one socket to the server's relay. It is open only while some link wants it. */
export class RelaySocket {
  /** Who takes each peer's frames. */
  readonly readers: Map<PeerId, (frame: RelayFrame) => void> = new Map();
  /** Why the relay last could not be used, until it can. */
  problem: string | undefined;
  readonly #id: PeerId;
  readonly #server: () => RelayServer | undefined;
  readonly #beat: Beat = new Beat((beats: number): void => this.#check(beats));
  #socket: (WebSocket & { terminate?(): void }) | undefined;
  #attached: boolean = false;
  #failures: number = 0;
  #silentBeats: number = 0;
  #unusedBeats: number = 0;

  /** `server` gives nothing while the signaling server has no relay. */
  constructor(id: PeerId, server: () => RelayServer | undefined) {
    this.#id = id;
    this.#server = server;
  }

  get offered(): boolean {
    return this.#server() !== undefined;
  }

  get buffered(): number {
    return this.#socket?.bufferedAmount ?? 0;
  }

  /** Opens the socket, or keeps it open. */
  want(): void {
    this.#unusedBeats = 0;
    if (this.#beat.running) return;
    this.#beat.start();
    this.#connect();
  }

  /** The frame is dropped if the socket is not ready. */
  send(frame: RelayFrame): void {
    this.want();
    this.#write(frame);
  }

  close(): void {
    this.#beat.stop();
    this.#disconnect();
  }

  #write(frame: RelayFrame): void {
    const socket = this.#socket;
    if (this.#attached && socket && socket.readyState === socket.OPEN) socket.send(writeFrame(frame));
  }

  #check(beats: number): void {
    // By one at most, so that the server has had the time to answer an echo, however late this timer is.
    this.#silentBeats++;
    this.#unusedBeats += beats;
    if (this.#unusedBeats > BEATS_TO_CLOSE_UNUSED) this.close();
    else if (!this.#socket) {
      if (this.#silentBeats >= Math.min(this.#failures, MOST_BEATS_TO_RETRY)) this.#connect();
    } else if (this.#silentBeats > (this.#attached ? BEATS_TO_REPLACE : BEATS_TO_ATTACH)) this.#fail('no answer');
    else if (this.#silentBeats >= BEATS_TO_ECHO) {
      this.#write({ member: this.#id, kind: DATAGRAM, payload: new Uint8Array() });
    }
  }

  #connect(): void {
    const server = this.#server();
    if (!server) return;
    this.#silentBeats = 0;
    try {
      const socket = new server.Socket(relayUrl(server.url));
      const ifCurrent =
        <E>(handle: (event: E) => void) =>
        (event: E): void => {
          if (socket === this.#socket) handle(event);
        };
      this.#socket = socket;
      socket.binaryType = 'arraybuffer';
      socket.onopen = ifCurrent((): void => socket.send(encode(server.login) as Uint8Array<ArrayBuffer>));
      socket.onmessage = ifCurrent(({ data }: MessageEvent): void => this.#receive(data));
      socket.onerror = socket.onclose = ifCurrent((event: Event): void => this.#fail((event as CloseEvent).reason));
    } catch {
      this.#fail();
    }
  }

  #receive(data: ArrayBuffer | string): void {
    if (typeof data === 'string') return;
    this.#attached = true;
    this.#silentBeats = this.#failures = 0;
    this.problem = undefined;
    const frame = readFrame(new Uint8Array(data));
    if (frame) this.readers.get(frame.member)?.(frame);
  }

  #fail(reason?: string): void {
    this.problem = reason || 'no connection';
    this.#failures++;
    this.#disconnect();
  }

  #disconnect(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#attached = false;
    this.#silentBeats = 0;
    // With the `ws` package, `close` keeps the process alive for 30 s when the server does not answer.
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }
}
