import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { encode } from '../../src/bytes/msgpack.js';
import {
  MAX_MESSAGES_A_SECOND,
  MAX_RANKED_BYTES,
  type RankedClientMessage,
  type RankedErrorCode,
  type RankedServerMessage,
  readRankedClientMessage,
} from '../../src/wire/ranked.js';
import { Acceptor, type Endpoint } from '../net/acceptor.js';
import type { ServerParts } from '../net/attachment.js';
import { Connection } from '../net/connection.js';
import type { RankedMetrics } from './metrics.js';

export interface SocketListener {
  /** The first is a `login`, and no other is. */
  message(message: RankedClientMessage): void;
  closed(): void;
}

const LOGIN_MS: number = 3000;
/** After a stall of the network or of this process, all that was sent meanwhile comes at once. */
const BURST_SECONDS: number = 10;

/** One player's WebSocket, as its listener sees it. */
export interface RankedSocket {
  readonly name: string;
  /** By the wall clock, since sockets on different processes are compared. */
  readonly openedAt: number;
  /** Its login has been found good. */
  admit(): void;
  /** A verdict or an error is the last message. */
  send(message: RankedServerMessage): void;
  refuse(code: RankedErrorCode, message: string): void;
}

class RankedClient extends Connection {
  hasSaidLogin: boolean = false;
}

/** The WebSockets of ranked players. */
export class RankedSockets<Listener extends SocketListener> implements Endpoint<RankedClient> {
  readonly #listeners: Map<RankedClient, Listener> = new Map();
  readonly #parts: ServerParts;
  readonly #metrics: RankedMetrics;
  readonly #listenerFor: (socket: RankedSocket) => Listener;
  readonly #sockets: Acceptor<RankedClient>;

  constructor(parts: ServerParts, metrics: RankedMetrics, listenerFor: (socket: RankedSocket) => Listener) {
    const { bus, limits } = parts;
    const rules = {
      Client: RankedClient,
      maxMessageBytes: MAX_RANKED_BYTES,
      loginMs: LOGIN_MS,
      bytes: { member: limits.relayBytesPerSecond, address: limits.relayBytesPerAddress, burstSeconds: 2 },
      messages: { perSecond: 2 * MAX_MESSAGES_A_SECOND, burst: BURST_SECONDS * MAX_MESSAGES_A_SECOND },
    };
    this.#parts = parts;
    this.#metrics = metrics;
    this.#listenerFor = listenerFor;
    this.#sockets = new Acceptor(bus.process, limits, rules, this);
  }

  get size(): number {
    return this.#listeners.size;
  }

  listeners(): Listener[] {
    return [...this.#listeners.values()];
  }

  send(name: string, message: RankedServerMessage): void {
    const client = this.#sockets.open.get(name);
    if (client) this.#send(client, message);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    this.#sockets.upgrade(request, stream, head, address);
  }

  /** Resolves when the sockets, which have all had their last message, are closed. */
  close(): Promise<void> {
    return this.#sockets.close();
  }

  opened(client: RankedClient): void {
    const listener = this.#listenerFor({
      name: client.name,
      openedAt: Date.now(),
      admit: (): void => this.#sockets.logIn(client),
      send: (message: RankedServerMessage): void => this.#send(client, message),
      refuse: (code: RankedErrorCode, message: string): void => this.#send(client, { type: 'error', code, message }),
    });
    this.#listeners.set(client, listener);
  }

  message(client: RankedClient, bytes: Buffer): void {
    const message = readRankedClientMessage(bytes);
    if (!message) this.#sockets.refuse(client, 'malformed', 'That is no message of a ranked match');
    else if ((message.type === 'login') === client.hasSaidLogin) {
      this.#sockets.refuse(client, 'malformed', 'Say "login" first, and once');
    } else {
      client.hasSaidLogin = true;
      this.#sockets.setDeadline(client, undefined);
      this.#listeners.get(client)?.message(message);
    }
  }

  refused(client: RankedClient, code: RankedErrorCode, message: string): number {
    this.#send(client, { type: 'error', code, message });
    return 1000;
  }

  gone(client: RankedClient): void {
    this.#listeners.get(client)?.closed();
    this.#listeners.delete(client);
  }

  #send(client: RankedClient, message: RankedServerMessage): void {
    if (!client.isOpen) return;
    const { limits, logger } = this.#parts;
    const isPacket = message.type === 'packet';
    const isSent = this.#sockets.send(client, encode(message), isPacket ? limits.backlogBytes : Infinity);
    if (isPacket && !isSent) this.#metrics.droppedPackets.inc();
    if (message.type === 'error') {
      this.#metrics.errors.inc({ code: message.code });
      logger.info({ code: message.code, address: client.address }, 'Refused a ranked player');
    }
    if (message.type !== 'error' && message.type !== 'verdict') return;
    client.ended = true;
    client.close(1000);
  }
}
