import { HitconfirmError, show } from '../base/error.js';
import { encode } from '../bytes/msgpack.js';
import { type ClientMessage, readServerMessage, type ServerMessage, SIGNALING_VERSION } from '../wire/signaling.js';
import type { FirstRequest, GameKey } from './connector.js';
import { onUnloading } from './unloading.js';

export interface SignalingEndpoint {
  readonly Socket: typeof WebSocket;
  readonly url: URL;
  auth(): Promise<string | undefined>;
}

export interface SignalingEvents {
  message(message: ServerMessage, socket: SignalingSocket): void;
  /** The socket is closed, and not by `leave`. Nothing follows. */
  ended(error: HitconfirmError): void;
}

const GOODBYE_MS: number = 1000;
const ANSWER_MS: number = 800;

/** One connection to the server: validated messages, heartbeats, and one error for every way it can end. */
export class SignalingSocket {
  /** May be replaced, to hand the socket on without missing a message. */
  events: SignalingEvents;
  /** The latest that the server has handed out. */
  iceServers: RTCIceServer[] = [];
  /** Whether the server has said that it has a relay. */
  hasRelay: boolean = false;
  /** Whether it has said that it knows `ban`. An older one would hang up on it. */
  hasBans: boolean = false;
  readonly #socket: WebSocket & { terminate?(): void };
  readonly #server: string;
  #closed: boolean = false;
  #greeted: boolean = false;
  #heard: boolean = false;
  #heartbeat: ReturnType<typeof setInterval> | undefined;
  #answerDeadline: ReturnType<typeof setTimeout> | undefined;
  #iceDueAt: number = Infinity;

  constructor(endpoint: SignalingEndpoint, firstRequest: FirstRequest, events: SignalingEvents) {
    this.events = events;
    // The origin alone, since the rest may hold a secret.
    this.#server = `the signaling server at ${endpoint.url.origin}`;
    const unreachable = (cause: unknown): HitconfirmError =>
      new HitconfirmError('signaling-unreachable', `Cannot reach ${this.#server}. Is it running?`, { cause });
    try {
      this.#socket = new endpoint.Socket(endpoint.url.href);
    } catch (cause) {
      throw unreachable(cause);
    }
    const socket = this.#socket;
    let opened = false;
    socket.binaryType = 'arraybuffer';
    socket.onopen = (): void => {
      opened = true;
      endpoint.auth().then(
        (auth: string | undefined): void => this.#greet(firstRequest.game, auth, firstRequest.message),
        (cause: unknown): void => this.#end(new HitconfirmError('auth-failed', `auth failed: ${cause}`, { cause })),
      );
    };
    socket.onmessage = ({ data }: MessageEvent): void => this.#receive(data);
    socket.onerror = socket.onclose = (event: Event): void =>
      this.#end(opened ? this.#lost() : unreachable((event as ErrorEvent).error));
  }

  send(message: ClientMessage): void {
    if (this.#socket.readyState === this.#socket.OPEN) this.#socket.send(encode(message) as Uint8Array<ArrayBuffer>);
  }

  /** Checks at once that the server still answers. A change of network kills the socket without closing it. */
  checkAlive(): void {
    if (this.#closed || this.#answerDeadline) return;
    this.send({ type: 'ping' });
    this.#answerDeadline = setTimeout((): void => this.#end(this.#lost()), ANSWER_MS);
  }

  /** Gives up the seat or the search. Resolves when the server has hung up, and so has freed the seat. */
  async leave(declined?: boolean): Promise<void> {
    const socket = this.#socket;
    if (!this.#closed && this.#greeted && socket.readyState === socket.OPEN) {
      this.#closed = true;
      this.send({ type: 'leave', declined });
      let timer: ReturnType<typeof setTimeout> | undefined;
      await new Promise((resolve: (value: unknown) => void): void => {
        socket.onclose = resolve;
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
    clearInterval(this.#heartbeat);
    clearTimeout(this.#answerDeadline);
    // With the `ws` package, `close` keeps the process alive for 30 s when the server does not answer.
    if (this.#socket.terminate) this.#socket.terminate();
    else this.#socket.close();
  }

  #greet(game: GameKey, auth: string | undefined, message: ClientMessage): void {
    this.send({ type: 'hello', version: SIGNALING_VERSION, ...game, auth, answersPing: true });
    this.#greeted = true;
    this.send(message);
  }

  #receive(data: string | ArrayBuffer): void {
    if (this.#closed) return;
    let message: ServerMessage;
    try {
      message = readServerMessage(typeof data === 'string' ? new Uint8Array() : new Uint8Array(data));
    } catch (cause) {
      this.#end(new HitconfirmError('malformed', `Cannot understand ${this.#server}. Is it hitconfirm's?`, { cause }));
      return;
    }
    this.#heard = true;
    clearTimeout(this.#answerDeadline);
    this.#answerDeadline = undefined;
    if (message.type === 'error') this.#end(new HitconfirmError(message.code, message.message));
    // From here and not from a timer, which a hidden tab slows down.
    else if (message.type === 'ping') this.send({ type: 'pong' });
    else if (message.type === 'hello') {
      this.hasRelay = message.relay === true;
      this.hasBans = message.bans === true;
      this.#heartbeat ??= setInterval((): void => this.#beat(), message.heartbeatMs);
    } else if (message.type === 'ice') {
      this.iceServers = message.iceServers;
      // The wall clock, since the credentials age while a laptop sleeps.
      this.#iceDueAt = message.ttlMs ? Date.now() + message.ttlMs / 2 : Infinity;
    } else this.events.message(message, this);
  }

  /** Counts beats rather than time, so a hidden tab's late timer does not look like a dead server. */
  #beat(): void {
    if (this.#heard) this.send({ type: Date.now() < this.#iceDueAt ? 'ping' : 'ice' });
    else this.#end(this.#lost());
    this.#heard = false;
  }

  #lost(): HitconfirmError {
    return new HitconfirmError('signaling-lost', `Lost the connection to ${this.#server}`);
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
  try {
    const url = new URL(new URL(address, globalThis.location?.href).href.replace(/^http/, 'ws'));
    if (address && /^wss?:$/.test(url.protocol)) return url;
  } catch {
    // Refused below, like an address of the wrong kind.
  }
  const given = show(address instanceof URL ? address.href : address);
  throw new HitconfirmError('invalid-option', `url must be an address such as "ws://localhost:8080", not ${given}`);
}
