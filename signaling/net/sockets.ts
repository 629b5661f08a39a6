import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type Server, WebSocketServer } from 'ws';
import { TokenBucket } from '../../src/base/token-bucket.js';
import { encode } from '../../src/bytes/msgpack.js';
import { MAX_MESSAGE_BYTES, type ServerMessage, type SignalingErrorCode } from '../../src/wire/signaling.js';
import { ClientConnection, type EventHandler } from './client-connection.js';
import type { SignalingLimits } from './limits.js';

export interface SocketListener {
  message(connection: ClientConnection, bytes: Buffer): void;
  /** Called once, as soon as the connection can no longer be talked to. */
  gone(connection: ClientConnection): void;
  refused(connection: ClientConnection, code: SignalingErrorCode): void;
}

const POLICY_VIOLATION: number = 1008;
const TRY_AGAIN_LATER: number = 1013;
const CLOSE_TIMEOUT_MS: number = 1000;

/** Accepts WebSockets and holds each to the limits. It knows nothing of rooms. */
export class Sockets {
  /** Those that can still be talked to, by name. */
  readonly open: Map<string, ClientConnection> = new Map();
  readonly #limits: SignalingLimits;
  readonly #listener: SocketListener;
  readonly #process: string;
  readonly #perAddress: Map<string, number> = new Map();
  readonly #server: Server<typeof ClientConnection>;
  #accepted: number = 0;

  constructor(process: string, limits: SignalingLimits, listener: SocketListener) {
    this.#process = process;
    this.#limits = limits;
    this.#listener = listener;
    const options = {
      noServer: true,
      clientTracking: false,
      maxPayload: MAX_MESSAGE_BYTES,
      WebSocket: ClientConnection,
    };
    this.#server = new WebSocketServer(Object.assign(options, { autoPong: false, closeTimeout: CLOSE_TIMEOUT_MS }));
  }

  upgrade(
    request: IncomingMessage,
    stream: Duplex,
    head: Buffer,
    address: string,
    then: (it: ClientConnection) => void,
  ): void {
    this.#server.handleUpgrade(request, stream, head, (connection: ClientConnection): void => {
      this.#accept(connection, stream, address);
      if (connection.isOpen) then(connection);
    });
  }

  send(connection: ClientConnection, message: ServerMessage, bytes: Uint8Array = encode(message)): void {
    if (!connection.isOpen) return;
    const { backlogBytes } = this.#limits;
    const backlog = connection.bufferedAmount;
    if (backlog > 2 * backlogBytes) connection.terminate();
    // Dropping signals first means that a member cannot get another thrown out by flooding it.
    else if (backlog <= backlogBytes || message.type !== 'signal') connection.write(bytes);
  }

  /** Says why, and closes. */
  refuse(connection: ClientConnection, code: SignalingErrorCode, message: string): void {
    if (connection.ended) return;
    connection.ended = true;
    this.send(connection, { type: 'error', code, message });
    connection.close(code === 'server-unavailable' ? TRY_AGAIN_LATER : POLICY_VIOLATION, code);
    this.#listener.refused(connection, code);
    this.#forget(connection);
  }

  /** Drops those who have sent nothing since the last beat, and those who take no seat. */
  beat(): void {
    for (const connection of this.open.values()) {
      const isIdle = connection.stage === 'new' || connection.stage === 'greeted';
      if (!connection.answered) connection.terminate();
      else if (isIdle && ++connection.idleBeats > 2) {
        this.refuse(connection, 'timeout', 'The client entered no room in time');
      } else {
        connection.answered = false;
        if (connection.answersPing) this.send(connection, { type: 'ping' });
        else connection.ping();
      }
    }
  }

  /** Later upgrades are answered with 503. */
  stopAccepting(): void {
    this.#server.close();
  }

  readonly #handle: EventHandler = (connection, event, data, isBinary): void => {
    if (event === 'message') this.#receive(connection, data as Buffer, isBinary === true);
    else if (event === 'pong') this.#admit(connection);
    else if (event === 'ping') this.#answerPing(connection, data as Buffer);
    // After an error `ws` has already begun to close the socket, with a status that says why.
    else if (event === 'error' || event === 'close') this.#forget(connection);
  };

  #accept(connection: ClientConnection, stream: Duplex, address: string): void {
    const { burst, messagesPerSecond, connections, connectionsPerAddress } = this.#limits;
    const fromAddress = (this.#perAddress.get(address) ?? 0) + 1;
    connection.name = `${this.#process}.${(this.#accepted++).toString(36)}`;
    connection.stream = stream;
    connection.address = address;
    connection.allowance = new TokenBucket(messagesPerSecond, burst);
    this.#perAddress.set(address, fromAddress);
    this.open.set(connection.name, connection);
    connection.handle = this.#handle;
    if (this.open.size > connections) this.refuse(connection, 'server-full', 'The signaling server is full');
    else if (fromAddress > connectionsPerAddress) {
      this.refuse(connection, 'too-many-connections', `One address may have ${connectionsPerAddress} connections`);
    }
  }

  #forget(connection: ClientConnection): void {
    if (!this.open.delete(connection.name)) return;
    const others = (this.#perAddress.get(connection.address) ?? 1) - 1;
    if (others > 0) this.#perAddress.set(connection.address, others);
    else this.#perAddress.delete(connection.address);
    this.#listener.gone(connection);
  }

  #receive(connection: ClientConnection, bytes: Buffer, isBinary: boolean): void {
    if (!this.#admit(connection)) return;
    if (isBinary) this.#listener.message(connection, bytes);
    else this.refuse(connection, 'malformed', 'Signaling messages are binary MessagePack, not text');
  }

  /** Pongs obey the limits on rate and backlog, as those that `ws` sends by itself would not. */
  #answerPing(connection: ClientConnection, data: Buffer): void {
    if (this.#admit(connection) && connection.bufferedAmount <= this.#limits.backlogBytes) connection.pong(data);
  }

  /** Charges one frame to the client's token bucket, and says whether to act on it. */
  #admit(connection: ClientConnection): boolean {
    const { burst, messagesPerSecond } = this.#limits;
    const now = performance.now();
    const isInDebt = connection.allowance.borrow(now, 1) > 0;
    connection.answered = true;
    // A refused client gets time to read why, unless it keeps flooding.
    if (connection.allowance.available(now) < -burst) connection.terminate();
    if (isInDebt) {
      this.refuse(
        connection,
        'rate-limited',
        `Too many signaling messages: the limit is ${messagesPerSecond} a second`,
      );
    }
    return !connection.ended;
  }
}
