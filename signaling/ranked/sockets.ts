import type { IncomingMessage } from 'node:http';
import { encode } from '../../src/bytes/msgpack.js';
import {
  MAX_RANKED_BYTES,
  type Ranked,
  type RankedErrorCode,
  type RefereeMessage,
  readPageMessage,
} from '../../src/wire/ranked.js';
import { Refusal } from '../../src/wire/refusal.js';
import { Acceptor, type Endpoint, type SocketRules } from '../net/acceptor.js';
import { reportFailure } from '../net/chores.js';
import { Connection } from '../net/connection.js';
import type { HostedMatches } from './hosted-matches.js';
import { logIn, type PlayerOfMatch } from './login.js';
import { forRedis, post, RECONNECT, type SocketEvent } from './match-messages.js';
import type { RankedParts } from './parts.js';
import { ticketOf } from './registry.js';

const MAX_WAITING: number = 8;

class PlayerSocket extends Connection {
  /** By the wall clock, since sockets on different processes are compared. */
  readonly openedAt: number = Date.now();
  seat: PlayerOfMatch | undefined = undefined;
  /** What has happened while its login is looked up. A `quit` counts even if the socket has closed by then. */
  waiting: SocketEvent[] | undefined = undefined;
  hasSpoken: boolean = false;
}

const RULES: SocketRules<PlayerSocket> = {
  Client: PlayerSocket,
  maxMessageBytes: MAX_RANKED_BYTES,
  loginMs: 3000,
  // Enough for the largest inputs. None is shared by an address, or a neighbour could make a player look silent.
  bytes: { member: 320 * 1024, address: 2 ** 40, burstSeconds: 2 },
  // After a stall of the network or of this process, all that was sent meanwhile comes at once.
  messages: { perSecond: 300, burst: 1000 },
};

/** Logs the players' sockets in, and then passes what each says to the process that owns its match. */
export class RankedSockets implements Endpoint<PlayerSocket> {
  readonly acceptor: Acceptor<PlayerSocket>;
  readonly #parts: RankedParts;
  readonly #matches: HostedMatches;

  constructor(parts: RankedParts, matches: HostedMatches) {
    this.#parts = parts;
    this.#matches = matches;
    this.acceptor = new Acceptor(parts.bus.process, parts.limits, RULES, this);
  }

  message(client: PlayerSocket, bytes: Buffer): void {
    const message = readPageMessage(bytes);
    const isFirst = !client.waiting;
    if (!message || (message.type === 'login') !== isFirst) {
      this.acceptor.refuse(client, 'malformed', 'That is no ranked message. Update hitconfirm on page and server');
    } else if (message.type === 'login') void this.#logIn(client, message);
    // The match answers a player's pings, so that a page notices a process that has died, and logs in again.
    else if (message.type === 'ping' && !client.seat) this.#send(client, { type: 'pong' });
    else if (client.waiting && client.waiting.length < MAX_WAITING) this.#pass(client, message);
    else this.acceptor.refuse(client, 'rate-limited', 'Too many messages before the login was answered');
  }

  refused(client: PlayerSocket, code: RankedErrorCode, message: string): number {
    this.#send(client, { type: 'error', code, message });
    return 1000;
  }

  gone(client: PlayerSocket): void {
    this.#pass(client, { type: 'closed' });
  }

  /** So that a player cannot be shut out of its match, or pretend to have been. */
  async reservedSeat({ url = '' }: IncomingMessage): Promise<string | undefined> {
    const ticket = new URLSearchParams(url.split('?')[1]).get('ticket') ?? '';
    const match = ticket && (await this.#parts.registry.read(ticket.split('~')[0]));
    return match && [0, 1].some((player) => ticketOf(match.pairing, player) === ticket) ? ticket : undefined;
  }

  send(name: string, message: RefereeMessage): void {
    const client = this.acceptor.open.get(name);
    if (client) this.#send(client, message);
  }

  /** Lets another process tell a silent player from a dead process. */
  vouch(): void {
    for (const client of this.#remote()) {
      if (!client.hasSpoken) this.#pass(client, { type: 'quiet' });
      client.hasSpoken = false;
    }
  }

  /** Their matches hear no more of these sockets, not even that they have closed, and so do not blame the players. */
  dismiss(which: 'remote' | 'all'): void {
    for (const client of which === 'all' ? [...this.acceptor.open.values()] : this.#remote()) {
      client.seat = undefined;
      this.acceptor.refuse(client, 'server-unavailable', 'The server cannot reach the match. Try again shortly');
    }
  }

  #remote(): PlayerSocket[] {
    const { process } = this.#parts.bus;
    return process ? [...this.acceptor.open.values()].filter(({ seat }) => seat && seat.match.owner !== process) : [];
  }

  async #logIn(client: PlayerSocket, login: Ranked<'login'>): Promise<void> {
    const waiting: SocketEvent[] = [{ type: 'opened', openedAt: client.openedAt, page: login.page }];
    client.waiting = waiting;
    this.acceptor.setDeadline(client, undefined);
    const admission = await logIn(login, this.#parts, this.#matches).catch((err: unknown): RefereeMessage => {
      if (err instanceof Refusal) return { type: 'error', code: err.code, message: err.message };
      reportFailure(this.#parts, err, 'A ranked login failed');
      return RECONNECT;
    });
    if ('type' in admission) return this.#send(client, admission);
    client.seat = admission;
    this.acceptor.logIn(client);
    for (const event of waiting.splice(0)) this.#pass(client, event);
  }

  #pass(client: PlayerSocket, event: SocketEvent): void {
    const { seat, name: socket } = client;
    const { bus } = this.#parts;
    client.hasSpoken = true;
    if (seat) {
      const { owner, pairing } = seat.match;
      post(bus, owner, { id: pairing.id, player: seat.player, socket, event: bus.process ? forRedis(event) : event });
    } else client.waiting?.push(event);
  }

  #send(client: PlayerSocket, message: RefereeMessage): void {
    if (!this.acceptor.send(client, encode(message))) return;
    if (message.type === 'error') {
      this.#parts.metrics.errors.inc({ code: message.code });
      this.#parts.logger.info({ code: message.code, address: client.address }, 'Refused a ranked player');
    }
    if (message.type !== 'error' && message.type !== 'verdict') return;
    client.ended = true;
    client.close(1000);
  }
}
