import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { TokenBucket } from '../../src/base/token-bucket.js';
import { encode } from '../../src/bytes/msgpack.js';
import {
  MAX_MESSAGES_A_SECOND,
  MAX_RANKED_BYTES,
  type RankedClientMessage,
  type RankedErrorCode,
  type RankedServerMessage,
  readRankedClientMessage,
} from '../../src/wire/ranked.js';
import { AddressQuotas, type AddressShare, quotaOf } from '../net/address-quotas.js';
import type { SignalingLimits } from '../net/limits.js';
import { randomToken } from '../net/secrets.js';
import type { SignalingLogger } from '../net/telemetry.js';
import type { RankedMetrics } from './metrics.js';

export interface SocketParts {
  limits: Required<SignalingLimits>;
  logger: SignalingLogger;
  metrics: RankedMetrics;
}

export interface SocketListener {
  /** The first is a `login`, and no other is. */
  message(message: RankedClientMessage): void;
  closed(): void;
}

const LOGIN_MS: number = 3000;
const CLOSE_MS: number = 1000;
/** After a stall of the network or of this process, all that was sent meanwhile comes at once. */
const BURST_SECONDS: number = 10;
const BYTES_A_SECOND: number = 1024 * 1024;

/** One player's WebSocket, held to the limits of size and rate. */
export class RankedSocket {
  readonly name: string = randomToken();
  /** By the wall clock, since sockets on different processes are compared. */
  readonly openedAt: number = Date.now();
  readonly #socket: WebSocket;
  readonly #address: string;
  readonly #parts: SocketParts;
  readonly #messages: TokenBucket = new TokenBucket(2 * MAX_MESSAGES_A_SECOND, BURST_SECONDS * MAX_MESSAGES_A_SECOND);
  readonly #bytes: TokenBucket = new TokenBucket(BYTES_A_SECOND, 2 * BYTES_A_SECOND);
  readonly #packetQuotas: TokenBucket[];
  #heardAt: number = performance.now();
  #hasLoggedIn: boolean = false;

  constructor(socket: WebSocket, address: string, share: AddressShare, parts: SocketParts) {
    this.#socket = socket;
    this.#address = address;
    this.#parts = parts;
    this.#packetQuotas = [quotaOf(parts.limits.relayBytesPerSecond), share.quota];
  }

  get isOpen(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  listen(listener: SocketListener): void {
    this.#socket.on('message', (bytes: Buffer, isBinary: boolean): void => {
      const message = this.#charge(bytes) && this.#read(bytes, isBinary);
      if (message) listener.message(message);
    });
    this.#socket.on('ping', (bytes: Buffer): unknown => this.#charge(bytes));
    this.#socket.on('pong', (bytes: Buffer): unknown => this.#charge(bytes));
    // After an error `ws` closes the socket by itself, with a status that says why.
    this.#socket.on('error', (): void => this.#parts.metrics.errors.inc({ code: 'malformed' }));
    this.#socket.on('close', (): void => listener.closed());
  }

  /** A verdict or an error is the last message. */
  send(message: RankedServerMessage): void {
    if (!this.isOpen) return;
    const { limits, logger, metrics } = this.#parts;
    const backlog = this.#socket.bufferedAmount;
    if (message.type === 'packet' && backlog > limits.backlogBytes) metrics.droppedPackets.inc();
    else if (backlog > 2 * limits.backlogBytes + MAX_RANKED_BYTES) this.#socket.terminate();
    else this.#socket.send(encode(message));
    if (message.type === 'error') {
      metrics.errors.inc({ code: message.code });
      logger.info({ code: message.code, address: this.#address }, 'Refused a ranked player');
    }
    if (message.type === 'error' || message.type === 'verdict') this.#socket.close(1000);
  }

  refuse(code: RankedErrorCode, message: string): void {
    this.send({ type: 'error', code, message });
  }

  /** Ends the socket if it is dead, or has not logged in. */
  check(now: number): void {
    const { heartbeatMs } = this.#parts.limits;
    const silence = now - this.#heardAt;
    if (!this.#hasLoggedIn && Date.now() - this.openedAt > LOGIN_MS) this.refuse('timeout', 'No "login" came');
    else if (silence > 2 * heartbeatMs + CLOSE_MS) this.#socket.terminate();
    else if (silence > heartbeatMs) this.#socket.ping();
  }

  /** Whether the socket is still listened to. */
  #charge({ length }: Buffer): boolean {
    const now = performance.now();
    this.#heardAt = now;
    if (!this.#messages.take(now) || !this.#bytes.take(now, length)) this.refuse('rate-limited', 'Too many messages');
    return this.isOpen;
  }

  #read(bytes: Buffer, isBinary: boolean): RankedClientMessage | undefined {
    const message = isBinary ? readRankedClientMessage(bytes) : undefined;
    if (!message) this.refuse('malformed', 'That is no message of a ranked match');
    else if ((message.type === 'login') === this.#hasLoggedIn) this.refuse('malformed', 'Say "login" first, and once');
    else if (message.type === 'packet' && !this.#mayPass(bytes)) this.#parts.metrics.droppedPackets.inc();
    else {
      this.#hasLoggedIn = true;
      return message;
    }
    return undefined;
  }

  /** Only packets count against the address, or a neighbour could make a player look silent. */
  #mayPass({ length }: Buffer): boolean {
    return this.#packetQuotas.every((quota): boolean => quota.take(this.#heardAt, length));
  }
}

/** Takes the WebSockets of ranked players, as many as the limits allow. */
export class RankedSockets<Listener extends SocketListener> {
  readonly #open: Map<string, { socket: RankedSocket; listener: Listener; closed: Promise<void> }> = new Map();
  readonly #parts: SocketParts;
  readonly #listenerFor: (socket: RankedSocket) => Listener;
  readonly #addresses: AddressQuotas;
  readonly #server: WebSocketServer;

  constructor(parts: SocketParts, listenerFor: (socket: RankedSocket) => Listener) {
    this.#parts = parts;
    this.#listenerFor = listenerFor;
    this.#addresses = new AddressQuotas(parts.limits.relayBytesPerAddress);
    const options = { noServer: true, clientTracking: false, autoPong: false, closeTimeout: CLOSE_MS };
    this.#server = new WebSocketServer({ ...options, maxPayload: MAX_RANKED_BYTES });
  }

  get size(): number {
    return this.#open.size;
  }

  listeners(): Listener[] {
    return Array.from(this.#open.values(), ({ listener }): Listener => listener);
  }

  send(name: string, message: RankedServerMessage): void {
    this.#open.get(name)?.socket.send(message);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    this.#server.handleUpgrade(request, stream, head, (socket: WebSocket): void => this.#accept(socket, address));
  }

  check(): void {
    const now = performance.now();
    for (const { socket } of this.#open.values()) socket.check(now);
    this.#addresses.sweep(now);
  }

  /** Resolves when the sockets, which have all had their last message, are closed. */
  async close(): Promise<void> {
    this.#server.close();
    await Promise.all(Array.from(this.#open.values(), ({ closed }): Promise<void> => closed));
  }

  #accept(webSocket: WebSocket, address: string): void {
    const { connections, connectionsPerAddress } = this.#parts.limits;
    const share = this.#addresses.of(address);
    const socket = new RankedSocket(webSocket, address, share, this.#parts);
    share.connections++;
    const listener = this.#listenerFor(socket);
    const closed = new Promise((resolve): unknown => webSocket.on('close', resolve)).then((): void => {
      share.connections--;
      this.#open.delete(socket.name);
    });
    this.#open.set(socket.name, { socket, listener, closed });
    socket.listen(listener);
    if (this.size > connections) socket.refuse('server-full', 'The server can take no more connections');
    else if (share.connections > connectionsPerAddress) {
      socket.refuse('too-many-connections', 'This address has too many connections');
    }
  }
}
