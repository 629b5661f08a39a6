import { encode } from '../bytes/msgpack.js';
import { BEATS_A_SECOND } from '../transport/beat.js';
import { MemberSocket, type Patience } from '../transport/member-socket.js';
import type { RelayServer } from '../transport/relay/socket.js';
import {
  type RankedClientMessage,
  type RankedLogin,
  type RankedServerMessage,
  rankedUrl,
  readRankedServerMessage,
} from '../wire/ranked.js';

const PATIENCE: Patience = { connect: 6000, ping: 500, silence: 3000 };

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
  readonly #events: RankedSocketEvents;
  readonly #socket: MemberSocket;
  /** Beats without a message on any connection. */
  #silentBeats: number = 0;

  constructor({ Socket, url }: RelayServer, events: RankedSocketEvents) {
    this.#events = events;
    this.#socket = new MemberSocket((): WebSocket => new Socket(rankedUrl(url)), PATIENCE, {
      opened: (): void => {
        this.send(events.login());
        events.opened();
      },
      message: (bytes: Uint8Array): void => this.#receive(bytes),
      ping: (): void => this.send({ type: 'ping' }),
      beat: (): void => events.beat((++this.#silentBeats * 1000) / BEATS_A_SECOND),
    });
    this.#socket.open();
  }

  get isOpen(): boolean {
    return this.#socket.isOpen;
  }

  get buffered(): number {
    return this.#socket.buffered;
  }

  /** The message is dropped if there is no connection. */
  send(message: RankedClientMessage): void {
    this.#socket.send(encode(message));
  }

  close(): void {
    this.#socket.close();
  }

  #receive(bytes: Uint8Array): void {
    const message = readRankedServerMessage(bytes);
    if (!message) return;
    if (message.type === 'error') this.#socket.drop();
    else {
      this.heardAt = performance.now();
      this.#silentBeats = 0;
    }
    this.#events.message(message);
  }
}
