import type { IncomingMessage } from 'node:http';
import { encode } from '../../src/bytes/msgpack.js';
import {
  MAX_RANKED_BYTES,
  type Ranked,
  type RankedErrorCode,
  type RefereeMessage,
  readPageMessage,
} from '../../src/wire/ranked.js';
import { Acceptor, type Endpoint, type SocketRules } from '../net/acceptor.js';
import type { ServerParts } from '../net/attachment.js';
import { Connection } from '../net/connection.js';
import type { Admission, PlayerOfMatch } from './login.js';
import { post, type SocketEvent } from './match-messages.js';
import type { RankedMetrics } from './metrics.js';
import { type Registry, ticketOf } from './registry.js';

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

export interface SocketParts extends ServerParts {
  ranked: RankedMetrics;
  registry: Registry;
  admit(login: Ranked<'login'>): Promise<Admission>;
}

/** Logs the players' sockets in, and then passes what each says to the process that owns its match. */
export class RankedSockets implements Endpoint<PlayerSocket> {
  readonly acceptor: Acceptor<PlayerSocket>;
  readonly #parts: SocketParts;

  constructor(parts: SocketParts) {
    this.#parts = parts;
    this.acceptor = new Acceptor(parts.bus.process, parts.limits, RULES, this);
  }

  message(client: PlayerSocket, bytes: Buffer): void {
    const message = readPageMessage(bytes);
    const isFirst = !client.waiting;
    if (!message || (message.type === 'login') !== isFirst) {
      this.acceptor.refuse(
        client,
        'malformed',
        'That is no message of a ranked match. Update hitconfirm on the page and the server',
      );
    } else if (message.type === 'login') void this.#logIn(client, message);
    else if (message.type === 'ping') this.#send(client, { type: 'pong' });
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
    for (const client of which === 'all' ? [...this.acceptor.open.values()] : this.#remote()) this.#dismiss(client);
  }

  /** The verdict does not come by itself from a process that has taken a match over. */
  async fetchVerdicts(isHosted: (id: string) => boolean): Promise<void> {
    const fetch = async (client: PlayerSocket): Promise<void> => {
      const pairing = client.seat?.match.pairing;
      const stored = pairing && !isHosted(pairing.id) ? await this.#parts.registry.read(pairing.room) : undefined;
      if (stored?.announced && stored.verdict) this.#send(client, { type: 'verdict', verdict: stored.verdict });
    };
    await Promise.all([...this.acceptor.open.values()].map(fetch));
  }

  #remote(): PlayerSocket[] {
    const { process } = this.#parts.bus;
    return process ? [...this.acceptor.open.values()].filter(({ seat }) => seat && seat.match.owner !== process) : [];
  }

  #dismiss(client: PlayerSocket): void {
    client.seat = undefined;
    this.acceptor.refuse(client, 'server-unavailable', 'The server cannot reach the match. Try again shortly');
  }

  async #logIn(client: PlayerSocket, login: Ranked<'login'>): Promise<void> {
    const waiting: SocketEvent[] = [{ type: 'opened', openedAt: client.openedAt, page: login.page }];
    client.waiting = waiting;
    this.acceptor.setDeadline(client, undefined);
    const admission = await this.#parts.admit(login).catch((): void => this.#dismiss(client));
    if (!admission) return;
    if ('type' in admission) return this.#send(client, admission);
    client.seat = admission;
    this.acceptor.logIn(client);
    for (const event of waiting.splice(0)) this.#pass(client, event);
  }

  #pass(client: PlayerSocket, event: SocketEvent): void {
    const { seat, name: socket } = client;
    client.hasSpoken = true;
    if (seat)
      post(this.#parts.bus, seat.match.owner, { id: seat.match.pairing.id, player: seat.player, socket, event });
    else client.waiting?.push(event);
  }

  #send(client: PlayerSocket, message: RefereeMessage): void {
    if (!this.acceptor.send(client, encode(message))) return;
    if (message.type === 'error') {
      this.#parts.ranked.errors.inc({ code: message.code });
      this.#parts.logger.info({ code: message.code, address: client.address }, 'Refused a ranked player');
    }
    if (message.type !== 'error' && message.type !== 'verdict') return;
    client.ended = true;
    client.close(1000);
  }
}
