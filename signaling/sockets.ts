import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type RawData, type WebSocket, WebSocketServer } from 'ws';
import { HitconfirmError } from '../src/base/error.js';
import { encode } from '../src/bytes/msgpack.js';
import { MAX_MESSAGE_BYTES, readClientMessage } from './messages.js';
import { randomRoomCode } from './room-code.js';
import { type Delivery, Rooms } from './rooms.js';

export interface Limits {
  connections: number;
  /** Messages a client may send at once. Joining a room of eight takes a few hundred at worst. */
  burst: number;
  messagesPerSecond: number;
  /** Unsent bytes above which signals to a client are dropped. At twice this it is disconnected. */
  backlogBytes: number;
  /** A client has between one and two of these to enter a room, and one to answer each ping. */
  heartbeatMs: number;
}

export const DEFAULT_LIMITS: Limits = {
  connections: 20_000,
  burst: 512,
  messagesPerSecond: 64,
  backlogBytes: 256 * 1024,
  heartbeatMs: 10_000,
};

interface Client {
  socket: WebSocket;
  allowance: number;
  allowanceAt: number;
  entered: boolean;
  pinged: boolean;
  answered: boolean;
}

const POLICY_VIOLATION: number = 1008;

/** Joins WebSockets to `Rooms`, and holds each client to the limits. */
export class Sockets {
  readonly #limits: Limits;
  readonly #clients: Set<Client> = new Set();
  readonly #rooms: Rooms<Client> = new Rooms(randomRoomCode);
  readonly #heartbeat: NodeJS.Timeout;
  readonly #server: WebSocketServer = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_BYTES,
  });

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#heartbeat = setInterval((): void => this.#beat(), limits.heartbeatMs);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.#server.handleUpgrade(request, stream, head, (socket: WebSocket): void => this.#accept(socket));
  }

  /** Every socket ends in the same turn, so that nobody is told that the others have left. */
  close(): void {
    clearInterval(this.#heartbeat);
    this.#server.close();
    for (const { socket } of this.#clients) socket.terminate();
  }

  #accept(socket: WebSocket): void {
    const { burst, connections } = this.#limits;
    const client: Client = {
      socket,
      allowance: burst,
      allowanceAt: performance.now(),
      entered: false,
      pinged: false,
      answered: true,
    };
    this.#clients.add(client);
    socket.on('message', (data: RawData, isBinary: boolean): void => {
      if (this.#admit(client)) this.#receive(client, data as Buffer, isBinary);
    });
    socket.on('ping', (): boolean => this.#admit(client));
    socket.on('pong', (): void => {
      if (this.#admit(client)) client.answered = true;
    });
    // `ws` has already begun to close the socket, with a status that says why.
    socket.on('error', (): void => this.#deliver(this.#rooms.leave(client)));
    socket.on('close', (): void => {
      this.#clients.delete(client);
      this.#deliver(this.#rooms.leave(client));
    });
    if (this.#clients.size > connections) this.#refuse(client, 'server-full', 'The signaling server is full');
  }

  /** Charges one frame to the client's token bucket, and says whether to act on it. */
  #admit(client: Client): boolean {
    const { burst, messagesPerSecond } = this.#limits;
    const now = performance.now();
    const earned = ((now - client.allowanceAt) * messagesPerSecond) / 1000;
    client.allowance = Math.min(burst, client.allowance + earned) - 1;
    client.allowanceAt = now;
    // A refused client gets time to read why, unless it keeps flooding.
    if (client.allowance < -burst) client.socket.terminate();
    if (!isOpen(client)) return false;
    if (client.allowance >= 0) return true;
    this.#refuse(client, 'rate-limited', `Too many signaling messages: the limit is ${messagesPerSecond} a second`);
    return false;
  }

  #receive(client: Client, bytes: Uint8Array, isBinary: boolean): void {
    try {
      if (!isBinary) throw new HitconfirmError('malformed', 'Signaling messages are binary MessagePack, not text');
      this.#deliver(this.#rooms.receive(client, readClientMessage(bytes)));
      client.entered = true;
    } catch (error) {
      if (!(error instanceof HitconfirmError)) throw error;
      this.#refuse(client, error.code, error.message);
    }
  }

  #deliver(deliveries: Delivery<Client>[]): void {
    const { backlogBytes } = this.#limits;
    for (const { to, message } of deliveries) {
      if (!isOpen(to)) continue;
      const backlog = to.socket.bufferedAmount;
      if (backlog > 2 * backlogBytes) to.socket.terminate();
      // Dropping signals first means that a member cannot get another thrown out by flooding it.
      else if (backlog <= backlogBytes || message.type !== 'signal') to.socket.send(encode(message));
    }
  }

  #refuse(client: Client, code: string, message: string): void {
    this.#deliver([{ to: client, message: { type: 'error', code, message } }, ...this.#rooms.leave(client)]);
    client.socket.close(POLICY_VIOLATION, code);
  }

  #beat(): void {
    for (const client of this.#clients) {
      if (!client.answered) {
        client.socket.terminate();
        continue;
      }
      client.answered = false;
      if (!isOpen(client)) continue;
      if (client.pinged && !client.entered) this.#refuse(client, 'timeout', 'The client entered no room in time');
      else client.socket.ping();
      client.pinged = true;
    }
  }
}

function isOpen({ socket }: Client): boolean {
  return socket.readyState === socket.OPEN;
}
