import { on, once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { WebSocket } from 'ws';
import { MAX_FRAME_BYTES } from '../../src/wire/relay.js';
import { Fault, quoted } from './finding.js';

const CLOSE_TIMEOUT_MS: number = 500;
const UPGRADE_REMEDY: string =
  'Check the path. A proxy must use HTTP/1.1 and pass on the Upgrade and Connection headers.';

/** A WebSocket whose messages are awaited one by one. `signal` ends every wait. */
export class ClientSocket {
  /** The server's IP address, once open. */
  address: string = '';
  readonly #socket: WebSocket;
  readonly #signal: AbortSignal;
  readonly #messages: AsyncIterator<Buffer[]>;
  readonly #failed: Promise<never>;

  constructor(url: string | URL, origin: string | undefined, signal: AbortSignal) {
    const options = { origin, maxPayload: MAX_FRAME_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };
    const socket = new WebSocket(url, options);
    this.#socket = socket;
    this.#signal = signal;
    this.#messages = on(socket, 'message', { signal });
    this.#failed = new Promise((_: unknown, reject: (error: Error) => void): void => {
      socket.on('error', reject);
      socket.on('unexpected-response', (_request: unknown, response: IncomingMessage) => reject(refusal(response)));
      socket.on('close', (status: number, reason: Buffer): void => reject(new Closed(status, `${reason}`)));
    });
    socket.on('upgrade', (response: IncomingMessage): void => {
      this.address = response.socket.remoteAddress ?? '';
    });
  }

  async opened(): Promise<void> {
    await Promise.race([once(this.#socket, 'open', { signal: this.#signal }), this.#failed]);
  }

  send(bytes: Uint8Array): void {
    this.#socket.send(bytes);
  }

  /** A message that came before the socket closed is still given. */
  async next(): Promise<Buffer> {
    return (await Promise.race([this.#messages.next(), this.#failed])).value[0];
  }

  close(): void {
    this.#socket.close();
  }
}

export class Closed extends Fault {
  readonly reason: string;

  constructor(status: number, reason: string) {
    super(`The server closed the WebSocket with status ${status}${reason && ` and the reason ${quoted(reason)}`}.`);
    this.reason = reason;
  }
}

function refusal({ statusCode = 0, headers }: IncomingMessage): Fault {
  const text = `The server answered the WebSocket upgrade with HTTP ${statusCode}.`;
  if (statusCode >= 500) return new Fault(text, 'If a proxy is in front, check that hitconfirm runs behind it.');
  if ([401, 403].includes(statusCode))
    return new Fault(text, 'Let players past the proxy or firewall that is in front.');
  if (!headers.location) return new Fault(text, UPGRADE_REMEDY);
  return new Fault(text, `Browsers follow no redirect of a WebSocket. It leads to ${quoted(headers.location)}.`);
}
