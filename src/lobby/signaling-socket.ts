import { type ClientMessage, readServerMessage, type ServerMessage } from '../../signaling/messages.js';
import { HitconfirmError, show } from '../base/error.js';
import { encode } from '../bytes/msgpack.js';

export interface SignalingEvents {
  message(message: Exclude<ServerMessage, { type: 'error' }>): void;
  /** The socket is closed, and not by `close`. Nothing follows. */
  ended(error: HitconfirmError): void;
}

/** The client's end of the signaling protocol: validated messages, and one error for every way it can end. */
export class SignalingSocket {
  readonly #socket: WebSocket & { terminate?(): void };
  #closed: boolean = false;

  constructor(Socket: typeof WebSocket, address: string | URL, first: ClientMessage, events: SignalingEvents) {
    const url = socketUrl(address);
    // The origin alone, since the rest may hold a secret.
    const server = `the signaling server at ${url.origin}`;
    const unreachable = (cause: unknown): HitconfirmError =>
      new HitconfirmError('signaling-unreachable', `Cannot reach ${server}. Is it running?`, { cause });
    let socket: WebSocket;
    try {
      socket = new Socket(url.href);
    } catch (cause) {
      throw new HitconfirmError('signaling-unreachable', `Cannot connect to ${server}: ${cause}`, { cause });
    }
    this.#socket = socket;
    let opened = false;
    const end = (error: HitconfirmError): void => {
      if (this.#closed) return;
      this.close();
      events.ended(error);
    };
    socket.binaryType = 'arraybuffer';
    socket.onopen = (): void => {
      opened = true;
      this.send(first);
    };
    socket.onmessage = ({ data }: MessageEvent): void => {
      if (this.#closed) return;
      let message: ServerMessage;
      try {
        message = readServerMessage(typeof data === 'string' ? new Uint8Array() : new Uint8Array(data));
      } catch (cause) {
        end(new HitconfirmError('malformed', `Cannot understand ${server}. Is it hitconfirm's?`, { cause }));
        return;
      }
      if (message.type === 'error') end(new HitconfirmError(message.code, message.message));
      else events.message(message);
    };
    socket.onerror = socket.onclose = (event: Event): void => {
      const cause: unknown = (event as ErrorEvent).error;
      end(opened ? new HitconfirmError('signaling-lost', `Lost the connection to ${server}`) : unreachable(cause));
    };
  }

  send(message: ClientMessage): void {
    if (this.#socket.readyState === this.#socket.OPEN) this.#socket.send(encode(message) as Uint8Array<ArrayBuffer>);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    // With the `ws` package, `close` keeps the process alive for 30 s when the server does not answer.
    if (this.#socket.terminate) this.#socket.terminate();
    else this.#socket.close();
  }
}

function socketUrl(address: string | URL): URL {
  try {
    const url = new URL(new URL(address, globalThis.location?.href).href.replace(/^http/, 'ws'));
    if (address && /^wss?:$/.test(url.protocol)) return url;
  } catch {
    // Refused below, like an address of the wrong kind.
  }
  const given = show(address instanceof URL ? address.href : address);
  throw new HitconfirmError('invalid-option', `url must be an address such as "ws://localhost:8080", not ${given}`);
}
