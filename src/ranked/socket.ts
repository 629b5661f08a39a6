import { encode } from '../bytes/msgpack.js';
import { BEATS_A_SECOND, Beat } from '../transport/beat.js';
import type { RelayServer } from '../transport/relay/socket.js';
import {
  type RankedClientMessage,
  type RankedLogin,
  type RankedServerMessage,
  rankedUrl,
  readRankedServerMessage,
} from '../wire/ranked.js';

const BEATS_TO_PING: number = 2;
/** A change of network kills a socket without closing it. */
const BEATS_TO_REPLACE: number = 3 * BEATS_A_SECOND;
const BEATS_TO_CONNECT: number = 6 * BEATS_A_SECOND;
/** Short, since the server takes a player who stays away for one who has left. */
const MOST_BEATS_TO_RETRY: number = BEATS_A_SECOND;

export interface RankedSocketEvents {
  /** Gives the first message of each connection. */
  login(): RankedLogin;
  /** A connection is open, and the login is on its way. */
  opened(): void;
  message(message: RankedServerMessage): void;
  /** Four times a second, with the milliseconds for which this page has been running without a word from the server. */
  beat(silentMs: number): void;
}

/** A player's socket to the referee. It connects again whenever it is lost, until it is closed. */
export class RankedSocket {
  /** When the server last said anything but an error, by `performance.now()`. */
  heardAt: number = Number.NEGATIVE_INFINITY;
  readonly #server: RelayServer;
  readonly #events: RankedSocketEvents;
  readonly #beat: Beat = new Beat((): void => this.#check());
  #socket: (WebSocket & { terminate?(): void }) | undefined;
  #failures: number = 0;
  /** Beats without a message: on this connection, and on any. */
  #idleBeats: number = 0;
  #silentBeats: number = 0;

  constructor(server: RelayServer, events: RankedSocketEvents) {
    this.#server = server;
    this.#events = events;
    this.#beat.start();
    this.#connect();
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === 1;
  }

  get buffered(): number {
    return this.#socket?.bufferedAmount ?? 0;
  }

  /** The message is dropped if there is no connection. */
  send(message: RankedClientMessage): void {
    if (this.isOpen) this.#socket?.send(encode(message) as Uint8Array<ArrayBuffer>);
  }

  close(): void {
    this.#beat.stop();
    this.#disconnect();
  }

  /** Counts beats rather than time, so that a page that was frozen does not take the server for dead. */
  #check(): void {
    this.#idleBeats++;
    if (!this.#socket) {
      if (this.#idleBeats >= Math.min(this.#failures, MOST_BEATS_TO_RETRY)) this.#connect();
    } else if (this.#idleBeats > (this.isOpen ? BEATS_TO_REPLACE : BEATS_TO_CONNECT)) this.#disconnect();
    else if (this.#idleBeats >= BEATS_TO_PING) this.send({ type: 'ping' });
    this.#events.beat((++this.#silentBeats * 1000) / BEATS_A_SECOND);
  }

  #connect(): void {
    this.#idleBeats = 0;
    try {
      const socket = new this.#server.Socket(rankedUrl(this.#server.url));
      const ifCurrent =
        <E>(handle: (event: E) => void) =>
        (event: E): void => {
          if (socket === this.#socket) handle(event);
        };
      this.#socket = socket;
      socket.binaryType = 'arraybuffer';
      socket.onopen = ifCurrent((): void => {
        this.#idleBeats = 0;
        this.send(this.#events.login());
        this.#events.opened();
      });
      socket.onmessage = ifCurrent(({ data }: MessageEvent): void => this.#receive(data));
      socket.onerror = socket.onclose = ifCurrent<Event>((): void => this.#disconnect());
    } catch {
      this.#disconnect();
    }
  }

  /** What cannot be read is left out, so that a later server may add messages. */
  #receive(data: ArrayBuffer | string): void {
    const message = typeof data === 'string' ? undefined : readRankedServerMessage(new Uint8Array(data));
    if (!message) return;
    if (message.type === 'error') this.#disconnect();
    else {
      this.heardAt = performance.now();
      this.#idleBeats = this.#silentBeats = this.#failures = 0;
    }
    this.#events.message(message);
  }

  #disconnect(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#idleBeats = 0;
    this.#failures++;
    // With the `ws` package, `close` keeps the process alive for 30 s when the server does not answer.
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }
}
