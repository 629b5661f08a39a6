import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { TokenBucket } from '../../src/base/token-bucket.js';
import type { SignalingErrorCode } from '../../src/wire/signaling.js';
import { Budgets, type Rates } from './budgets.js';
import type { Connection } from './connection.js';
import type { SignalingLimits } from './limits.js';

/** What one kind of socket may do. */
export interface SocketRules<Client> {
  Client: new (address: null) => Client;
  maxMessageBytes: number;
  /** The time until `logIn`. */
  loginMs: number;
  /** Past these a socket is read more slowly, which loses nothing. */
  bytes: Rates;
  /** Past these it is refused. */
  messages?: { perSecond: number; burst: number };
}

/** Speaks the protocol of one kind of socket. */
export interface Endpoint<Client> {
  opened?(client: Client, request: IncomingMessage, stream: Duplex): void;
  message(client: Client, bytes: Buffer): void;
  /** May tell the client why, and returns the status with which its socket is closed. */
  refused(client: Client, code: SignalingErrorCode, message: string): number;
  /** Called once, as soon as the client can no longer be talked to. */
  gone(client: Client): void;
  /** Asks for a sign of life, in place of a WebSocket ping. */
  ping?(client: Client): void;
  /**
   * Asked about a request that is past the limits on connections. If it proves that it is for a seat, resolves to a name
   * for that seat. Each seat gets one socket past the limits, and a newer one replaces it.
   */
  reservedSeat?(request: IncomingMessage): Promise<string | undefined>;
}

export const POLICY_VIOLATION: number = 1008;
export const TRY_AGAIN_LATER: number = 1013;
/** About what WebSocket, TLS, TCP and IP add to a message. It also makes a flood of tiny ones spend the budget. */
const OVERHEAD_BYTES: number = 80;
const MAX_DEBT_MS: number = 30_000;
const CLOSE_MS: number = 1000;
const CHECK_MS: number = 500;

/** Accepts one kind of WebSocket, and holds each to the limits on number, size, rate, silence and backlog. */
export class Acceptor<Client extends Connection> {
  /** Those that can still be talked to, by name. */
  readonly open: Map<string, Client> = new Map();
  /** How often a socket has been made to wait. */
  throttled: number = 0;
  readonly #process: string;
  readonly #limits: SignalingLimits;
  readonly #rules: SocketRules<Client>;
  readonly #endpoint: Endpoint<Client>;
  readonly #budgets: Budgets;
  readonly #server: WebSocketServer;
  readonly #deadlines: Map<Client, number> = new Map();
  readonly #reserved: Map<string, Client> = new Map();
  readonly #timers: NodeJS.Timeout[];
  readonly #handle: Connection['handle'];
  #accepted: number = 0;
  #drained?: () => void;

  constructor(process: string, limits: SignalingLimits, rules: SocketRules<Client>, endpoint: Endpoint<Client>) {
    this.#process = process;
    this.#limits = limits;
    this.#rules = rules;
    this.#endpoint = endpoint;
    this.#budgets = new Budgets(rules.bytes);
    const options = { noServer: true, clientTracking: false, autoPong: false, closeTimeout: CLOSE_MS };
    const WebSocket = rules.Client as unknown as typeof Connection;
    this.#server = new WebSocketServer({ ...options, WebSocket, maxPayload: rules.maxMessageBytes });
    const hear = this.#hear.bind(this);
    this.#handle = function (this: Client, event: string | symbol, data: Buffer, isBinary: boolean): void {
      hear(this, event, data, isBinary);
    };
    // After the sockets have been read, so that a stall of this process does not look like silence.
    const every = (ms: number, chore: () => void): NodeJS.Timeout => setInterval(setImmediate, ms, chore).unref();
    this.#timers = [
      every(limits.heartbeatMs, (): void => this.#beat()),
      every(Math.min(CHECK_MS, limits.heartbeatMs), (): void => this.#checkDeadlines()),
    ];
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    const accept = (seat?: string): void =>
      this.#server.handleUpgrade(request, stream, head, (socket): void => {
        const client = socket as Client;
        this.#accept(client, address, seat);
        // Refused after the handshake, since a browser shows a page nothing of a failed one.
        if (!client.ended) this.#endpoint.opened?.(client, request, stream);
      });
    if (this.#endpoint.reservedSeat && this.#excess(address)) {
      stream.on('error', (): unknown => stream.destroy());
      this.#endpoint.reservedSeat(request).then(accept, (): void => accept());
    } else accept();
  }

  /** From now on the client has no deadline, and shares its address's bytes. */
  logIn(client: Client): void {
    if (client.isLoggedIn || !this.open.has(client.name)) return;
    client.isLoggedIn = true;
    client.share.members++;
    this.setDeadline(client, undefined);
    // Or connecting anew would be a way out of debt.
    this.#hold(client, client.share.bytes.borrow(performance.now(), 0));
  }

  /** The client is refused with `timeout` unless this is called again in time. */
  setDeadline(client: Client, ms: number | undefined): void {
    if (ms === undefined) this.#deadlines.delete(client);
    else if (this.open.has(client.name)) this.#deadlines.set(client, performance.now() + ms);
  }

  /** Charges a client for bytes that it has made the server send. What it sends itself is charged already. */
  spend(client: Client, bytes: number): void {
    const share = client.isLoggedIn ? client.share : undefined;
    const waitMs = this.#budgets.spend(performance.now(), bytes + OVERHEAD_BYTES, client.budget, share);
    if (waitMs > MAX_DEBT_MS) this.refuse(client, 'rate-limited', 'The client is far past its budget of bytes');
    else this.#hold(client, waitMs);
  }

  /** False if it was dropped, as it is when more than `dropAbove` bytes wait. A reader that is far behind is cut off. */
  send(client: Client, bytes: Uint8Array, dropAbove: number = Infinity): boolean {
    const backlog = client.bufferedAmount;
    if (!client.isOpen || backlog > dropAbove) return false;
    if (backlog > 2 * this.#limits.backlogBytes + this.#rules.maxMessageBytes) client.terminate();
    // The bytes may be a view into all that was read with them, which would stay in memory for as long as they wait.
    else client.send(backlog > 0 ? new Uint8Array(bytes) : bytes);
    return client.isOpen;
  }

  refuse(client: Client, code: SignalingErrorCode, message: string): void {
    if (client.ended) return;
    client.ended = true;
    client.close(this.#endpoint.refused(client, code, message), code);
    this.#forget(client);
  }

  /** Answers later upgrades with 503. Resolves once the endpoint has ended the sockets that are open. */
  close(): Promise<void> {
    this.#server.close();
    for (const timer of this.#timers) clearInterval(timer);
    return new Promise((resolve): void => {
      this.#drained = resolve;
      if (this.open.size === 0) resolve();
    });
  }

  #excess(address: string): [SignalingErrorCode, string] | undefined {
    const { connections, connectionsPerAddress } = this.#limits;
    if (this.open.size >= connections) return ['server-full', 'The server can take no more connections'];
    if (this.#budgets.socketsAt(address) < connectionsPerAddress) return undefined;
    return ['too-many-connections', `One address may have ${connectionsPerAddress} connections`];
  }

  #accept(client: Client, address: string, seat?: string): void {
    const { messages, loginMs } = this.#rules;
    const excess = this.#excess(address);
    client.name = `${this.#process}.${(this.#accepted++).toString(36)}`;
    client.share = this.#budgets.shareOf(address);
    client.share.sockets++;
    client.budget = this.#budgets.fresh('member');
    client.allowance = messages && new TokenBucket(messages.perSecond, messages.burst);
    client.handle = this.#handle;
    this.open.set(client.name, client);
    this.setDeadline(client, loginMs);
    if (seat !== undefined) {
      this.#reserved.get(seat)?.terminate();
      this.#reserved.set(seat, client);
    } else if (excess) this.refuse(client, ...excess);
  }

  #forget(client: Client): void {
    if (!this.open.delete(client.name)) return;
    client.share.sockets--;
    if (client.isLoggedIn) client.share.members--;
    this.#deadlines.delete(client);
    client.hold?.end();
    this.#endpoint.gone(client);
    if (this.open.size === 0) this.#drained?.();
  }

  #hear(client: Client, event: string | symbol, data: Buffer, isBinary: boolean): void {
    // After an error `ws` has already begun to close the socket, with a status that says why.
    if (event === 'error') this.refuse(client, 'malformed', 'The frame is too large, or is not valid');
    else if (event === 'close') this.#forget(client);
    if ((event !== 'message' && event !== 'ping' && event !== 'pong') || !this.#admit(client, data.length)) return;
    if (event === 'message' && isBinary) this.#endpoint.message(client, data);
    else if (event === 'message') this.refuse(client, 'malformed', 'Messages are binary, not text');
    else if (event === 'ping' && client.bufferedAmount <= this.#limits.backlogBytes) {
      client.pong(data);
      this.spend(client, data.length);
    }
  }

  /** Charges one frame, and says whether to act on it. */
  #admit(client: Client, bytes: number): boolean {
    const { messages } = this.#rules;
    client.answered = true;
    if (messages && !client.allowance?.take(performance.now())) {
      this.refuse(client, 'rate-limited', `Too many messages: the limit is ${messages.perSecond} a second`);
    }
    this.spend(client, bytes);
    return !client.ended;
  }

  /** Not reading a socket slows its sender down through TCP. */
  #hold(client: Client, ms: number): void {
    if (ms === 0 || client.hold || !this.open.has(client.name)) return;
    let resolve: () => void;
    const over = new Promise<void>((settle): void => {
      resolve = settle;
    });
    const end = (): void => {
      clearTimeout(timer);
      client.hold = undefined;
      client.answered = true;
      // What had been read already may have added to the debt.
      this.#hold(client, client.budget.borrow(performance.now(), 0));
      if (!client.hold) client.resume();
      resolve();
    };
    const timer = setTimeout(end, ms).unref();
    client.hold = { over, end };
    client.pause();
    this.throttled++;
  }

  #beat(): void {
    for (const client of this.open.values()) {
      if (!client.answered && !client.hold) client.terminate();
      else if (this.#endpoint.ping) this.#endpoint.ping(client);
      else client.ping();
      client.answered = false;
    }
    for (const [seat, { name }] of this.#reserved) if (!this.open.has(name)) this.#reserved.delete(seat);
    this.#budgets.sweep(performance.now());
  }

  #checkDeadlines(): void {
    const now = performance.now();
    for (const [client, deadline] of this.#deadlines) {
      if (now > deadline) this.refuse(client, 'timeout', 'The client took no seat in time');
    }
  }
}
