import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { EventEmitter, on } from 'node:events';
import { connect, isIP } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import {
  attributeOf,
  type Endpoint,
  HEADER_BYTES,
  readStun,
  readXorAddress,
  type StunMessage,
} from '../../signaling/stun/message.js';
import { type Destination, Fault } from './finding.js';

const RESEND_MS: number = 400;

export function newTransactionId(): Buffer {
  return randomBytes(12);
}

export function addressIn(answer: StunMessage, attribute: number): Endpoint {
  const value = attributeOf(answer, attribute);
  const endpoint = value && readXorAddress(value, answer.transactionId);
  if (!endpoint) throw new Fault('Its answer holds no address.', 'Check that the URL names the right server.');
  return endpoint;
}

/** Talks to one STUN or TURN server, at an IP address that its name resolved to. `signal` ends every wait. */
export class StunClient {
  readonly close: () => void;
  readonly #send: (bytes: Buffer) => void;
  readonly #isLossy: boolean;
  readonly #signal: AbortSignal;
  readonly #events: EventEmitter = new EventEmitter();
  #error: Error | undefined;

  constructor({ host, port, transport }: Destination, address: string, signal: AbortSignal) {
    this.#signal = signal;
    this.#isLossy = transport === 'udp';
    const fail = (error: Error): void => {
      this.#error ??= error;
      if (this.#events.listenerCount('error') > 0) this.#events.emit('error', error);
    };
    if (transport === 'udp') {
      const socket = createSocket(isIP(address) === 6 ? 'udp6' : 'udp4').on('error', fail);
      socket.on('message', (bytes: Buffer): unknown => this.#events.emit('message', readStun(bytes)));
      // Connected, so that a closed port is an error at once and nobody else can answer.
      const connected = new Promise((resolve: (value?: unknown) => void) => socket.once('connect', resolve));
      socket.connect(port, address);
      this.#send = (bytes: Buffer): void => void connected.then((): void => socket.send(bytes));
      this.close = (): void => void socket.close();
      return;
    }
    const options = { host: address, port, servername: isIP(host) ? undefined : host };
    const socket = (transport === 'tls' ? connectSecurely(options) : connect(options)).on('error', fail);
    socket.on('end', (): void => fail(Object.assign(new Error('It hung up'), { code: 'ECONNRESET' })));
    let unread = Buffer.alloc(0);
    socket.on('data', (piece: Buffer): void => {
      unread = Buffer.concat([unread, piece]);
      for (let length = lengthOf(unread); length <= unread.length; length = lengthOf(unread)) {
        const message = readStun(unread.subarray(0, length));
        if (!message) return void socket.destroy(new Fault('What answers does not speak STUN.', 'Check the port.'));
        this.#events.emit('message', message);
        unread = unread.subarray(length);
      }
    });
    this.#send = (bytes: Buffer): void => void socket.write(bytes);
    this.close = (): void => void socket.destroy();
  }

  /** Resolves to the answer, whether it is a success or a failure. */
  request(bytes: Buffer): Promise<StunMessage> {
    const { transactionId } = readStun(bytes) as StunMessage;
    const isAnswer = (message: StunMessage): boolean => message.transactionId.equals(transactionId);
    return this.provoke((): void => this.#send(bytes), isAnswer, this.#isLossy, this.#signal);
  }

  /** Calls `send`, again and again if `repeats`, until the server sends a message that is wanted. */
  async provoke(
    send: () => void,
    isWanted: (message: StunMessage) => boolean,
    repeats: boolean,
    signal: AbortSignal,
  ): Promise<StunMessage> {
    if (this.#error) throw this.#error;
    const messages = on(this.#events, 'message', { signal });
    const timer = repeats ? setInterval(send, RESEND_MS) : undefined;
    try {
      send();
      for (;;) {
        const [message] = (await messages.next()).value;
        if (message && isWanted(message)) return message;
      }
    } finally {
      clearInterval(timer);
      await messages.return?.();
    }
  }
}

/** How many bytes of a stream the next message takes. It is at most 64 kB, which bounds what is kept. */
function lengthOf(unread: Buffer): number {
  if (unread.length < HEADER_BYTES) return HEADER_BYTES;
  // Text, as from a web server, is refused at once rather than waited for.
  return unread[0] >= 0x40 ? HEADER_BYTES : HEADER_BYTES + unread.readUInt16BE(2);
}
