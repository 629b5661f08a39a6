import { HitconfirmError, invalid, show } from '../base/error.js';
import { encode } from '../bytes/msgpack.js';
import { type Loss, MemberSocket, type Patience } from '../transport/member-socket.js';
import { type ClientMessage, readServerMessage, type ServerMessage, SIGNALING_VERSION } from '../wire/signaling.js';
import { parseAddress } from './address.js';
import type { FirstRequest } from './connector.js';
import { onUnloading } from './unloading.js';

export interface SignalingEndpoint {
  readonly Socket: typeof WebSocket;
  readonly url: URL;
  /** Nothing is said until it resolves. It rejects with the error that ends the connection. */
  auth(): Promise<string | undefined>;
}

export interface SignalingEvents {
  message(message: ServerMessage, socket: SignalingSocket): void;
  /** The socket is closed, and not by `leave`. Nothing follows. */
  ended(error: HitconfirmError): void;
}

const GOODBYE_MS: number = 1000;
const WAITING_PING_MS: number = 2000;
/** Until the server has named its heartbeat, the caller's own timeout is the limit. */
const ENDLESS: Patience = { connect: Infinity, ping: Infinity, silence: Infinity };

/** One connection to the server: validated messages, heartbeats, and one error for every way it can end. */
export class SignalingSocket {
  /** May be replaced, to hand the socket on without missing a message. */
  events: SignalingEvents;
  /** The latest that the server has handed out. */
  iceServers: RTCIceServer[] = [];
  /** Whether the server has said that it has a relay. */
  hasRelay: boolean = false;
  readonly #socket: MemberSocket;
  readonly #server: string;
  #closed: boolean = false;
  #greeted: boolean = false;
  #heartbeatMs: number = Infinity;
  #iceDueAt: number = Infinity;
  #onHungUp: (() => void) | undefined;

  constructor({ Socket, url, auth }: SignalingEndpoint, firstRequest: FirstRequest, events: SignalingEvents) {
    this.events = events;
    // The origin alone, since the rest may hold a secret.
    this.#server = `the signaling server at ${url.origin}`;
    this.#socket = new MemberSocket((): WebSocket => new Socket(url.href), ENDLESS, {
      opened: (): void =>
        void auth().then(
          (token: string | undefined): void => this.#greet(firstRequest, token),
          (error: HitconfirmError): void => this.#end(error),
        ),
      message: (bytes: Uint8Array): void => this.#receive(bytes),
      ping: (): void => this.send({ type: 'ping' }),
      lost: (loss: Loss): void => this.#lost(loss),
      beat: (): void => this.#renewIce(),
    });
    this.#socket.open();
  }

  send(message: ClientMessage): void {
    this.#socket.send(encode(message));
  }

  checkAlive(): void {
    this.#socket.checkAlive();
  }

  /** A page that waits for others has no link whose failure would show that its network has changed, so it asks often. */
  setWaiting(isWaiting: boolean): void {
    const ping = Math.min(this.#heartbeatMs, isWaiting ? WAITING_PING_MS : Infinity);
    this.#socket.patience = { ...ENDLESS, ping, silence: 2 * ping };
  }

  /** Gives up the seat or the search. Resolves when the server has hung up, and so has freed the seat. */
  async leave(declined?: boolean): Promise<void> {
    if (!this.#closed && this.#greeted && this.#socket.isOpen) {
      this.#closed = true;
      this.send({ type: 'leave', declined });
      let timer: ReturnType<typeof setTimeout> | undefined;
      await new Promise<void>((resolve: () => void): void => {
        this.#onHungUp = resolve;
        timer = setTimeout(resolve, GOODBYE_MS);
      });
      clearTimeout(timer);
    }
    this.close();
  }

  /** Like `leave`, for a page that may be going. If it stays or comes back, it finds the connection lost. */
  abandonSeat(): void {
    if (this.#greeted) this.send({ type: 'leave' });
  }

  /** Hangs up, and leaves any seat held. */
  close(): void {
    this.#closed = true;
    this.#socket.close();
    this.#onHungUp?.();
  }

  #greet({ game, message }: FirstRequest, auth: string | undefined): void {
    this.send({ type: 'hello', version: SIGNALING_VERSION, ...game, auth });
    // From now on the server takes only this page's own word that it is alive, and not its browser's.
    this.send({ type: 'pong' });
    this.#greeted = true;
    this.send(message);
  }

  #receive(bytes: Uint8Array): void {
    if (this.#closed) return;
    let message: ServerMessage;
    try {
      message = readServerMessage(bytes);
    } catch (cause) {
      this.#end(new HitconfirmError('malformed', `Cannot understand ${this.#server}. Is it hitconfirm's?`, { cause }));
      return;
    }
    if (message.type === 'error') this.#end(new HitconfirmError(message.code, message.message));
    // From here and not from a timer, which a hidden tab slows down.
    else if (message.type === 'ping') this.send({ type: 'pong' });
    else if (message.type === 'hello') {
      this.hasRelay = message.relay === true;
      this.#heartbeatMs = message.heartbeatMs;
      this.setWaiting(false);
    } else if (message.type === 'ice') {
      this.iceServers = message.iceServers;
      // The wall clock, since the credentials age while a laptop sleeps.
      this.#iceDueAt = message.ttlMs ? Date.now() + message.ttlMs / 2 : Infinity;
    } else this.events.message(message, this);
  }

  #renewIce(): void {
    if (Date.now() < this.#iceDueAt) return;
    this.#iceDueAt = Date.now() + this.#heartbeatMs;
    this.send({ type: 'ice' });
  }

  /** The seat is regained on another `SignalingSocket`, since that takes a request and its answer. */
  #lost({ wasOpen, cause }: Loss): void {
    if (this.#closed) this.close();
    else if (wasOpen) this.#end(new HitconfirmError('signaling-lost', `Lost the connection to ${this.#server}`));
    else
      this.#end(
        new HitconfirmError('signaling-unreachable', `Cannot reach ${this.#server}. Is it running?`, { cause }),
      );
  }

  #end(error: HitconfirmError): void {
    if (this.#closed) return;
    this.close();
    this.events.ended(error);
  }
}

/**
 * Connects, and resolves to the first thing that `answer` makes of a message. `answer` then owns the socket, and
 * `signal` has no more effect.
 */
export function connectAndAwait<T>(
  endpoint: SignalingEndpoint,
  firstRequest: FirstRequest,
  signal: AbortSignal,
  answer: (message: ServerMessage, socket: SignalingSocket) => T | undefined,
): Promise<T> {
  return new Promise((resolve: (value: T) => void, reject: (error: unknown) => void): void => {
    signal.throwIfAborted();
    // A seat that was held before this try stays held, so that the next try finds it.
    const keepsSeat = firstRequest.message.type === 'resume';
    const stopListening = (): void => {
      signal.removeEventListener('abort', abort);
      ignoreUnloading();
    };
    const fail = (error: unknown): void => {
      stopListening();
      if (keepsSeat) socket.close();
      else void socket.leave();
      reject(error);
    };
    const abort = (): void => fail(signal.reason);
    const socket = new SignalingSocket(endpoint, firstRequest, {
      message(message: ServerMessage): void {
        try {
          if (message.type === 'refused') throw new HitconfirmError(message.code, message.message);
          const value = answer(message, socket);
          if (value === undefined) return;
          stopListening();
          resolve(value);
        } catch (error) {
          fail(error);
        }
      },
      ended: fail,
    });
    signal.addEventListener('abort', abort);
    // The server may have given a seat already, and the game has neither a room to leave nor a token to come back with.
    const ignoreUnloading = onUnloading((): void => {
      if (!keepsSeat) socket.abandonSeat();
    });
  });
}

export function socketUrl(address: string | URL): URL {
  const url = address && parseAddress(address);
  if (url && /^(http|ws)s?:$/.test(url.protocol)) return new URL(url.href.replace(/^http/, 'ws'));
  const given = show(address instanceof URL ? address.href : address);
  throw invalid(`url must be an address such as "ws://localhost:8080", not ${given}`);
}
