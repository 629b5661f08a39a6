import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { show } from '../../src/base/error.js';
import { encode } from '../../src/bytes/msgpack.js';
import { Refusal } from '../../src/wire/refusal.js';
import { RANKED_QUERY } from '../../src/wire/relay.js';
import { readClientMessage } from '../../src/wire/requests.js';
import { MAX_MESSAGE_BYTES, type SignalingErrorCode } from '../../src/wire/signaling.js';
import { Acceptor, type Endpoint, POLICY_VIOLATION, TRY_AGAIN_LATER } from '../net/acceptor.js';
import type { Attachment } from '../net/attachment.js';
import { every, reportFailure } from '../net/chores.js';
import { hasQuery } from '../net/upgrades.js';
import { Client, channelOf, type Delivery } from './client.js';
import { MATCHING_MS } from './queue.js';
import { type HandlerParts, RequestHandler } from './request-handler.js';

const BURST_SECONDS: number = 4;
const BATCH: number = 64;

/** The signaling sockets: it hands each one's requests on in order, and the news of its room back. */
export class RoomsEndpoint implements Attachment, Endpoint<Client> {
  readonly sockets: Acceptor<Client>;
  readonly #parts: HandlerParts;
  readonly #handler: RequestHandler;
  readonly #stopChores: (() => void)[];

  constructor(parts: HandlerParts) {
    const { bus, limits } = parts;
    const rules = {
      Client,
      maxMessageBytes: MAX_MESSAGE_BYTES,
      loginMs: 2 * limits.heartbeatMs,
      bytes: { member: limits.bytesPerSecond, address: limits.bytesPerAddress, burstSeconds: BURST_SECONDS },
      messages: { perSecond: limits.messagesPerSecond, burst: limits.burst },
    };
    this.#parts = parts;
    this.sockets = new Acceptor(bus.process, limits, rules, this);
    this.#handler = new RequestHandler(parts, this.sockets);
    this.#stopChores = [
      every(limits.heartbeatMs, parts, (): Promise<void> => this.#tendRooms()),
      every(MATCHING_MS, parts, (): Promise<void> => this.#matchQueue()),
    ];
    bus.onLost((): void => this.#dismissAll('The signaling server has lost its store. Try again shortly'));
  }

  open(): Promise<void> {
    const { bus } = this.#parts;
    return bus.subscribe(channelOf(bus.process), (delivery: Delivery): void => this.#deliver(delivery));
  }

  async updateGauges(): Promise<void> {
    const { metrics, store } = this.#parts;
    metrics.connections.set(this.sockets.open.size);
    metrics.queued.set(this.#handler.queue.waiting.size);
    metrics.storeUp.set(Number(store.available));
    metrics.rooms.set(await this.#handler.rooms.count().catch((): number => 0));
  }

  async close(): Promise<void> {
    const greeted = [...this.sockets.open.values()].filter(({ stage }): boolean => stage !== 'new');
    for (const stop of this.#stopChores) stop();
    void this.sockets.close();
    this.#dismissAll('The signaling server is stopping. Connect again');
    await Promise.all(greeted.map(({ work }): unknown => work));
  }

  opened(client: Client, request: IncomingMessage, stream: Duplex): void {
    const { origin } = request.headers;
    client.stream = stream;
    client.request = request;
    if (origin !== undefined && this.#parts.origins?.includes(origin) === false) {
      this.sockets.refuse(client, 'unauthorized', `The signaling server does not allow the origin ${show(origin)}`);
    } else if (hasQuery(request, RANKED_QUERY)) {
      this.sockets.refuse(client, 'malformed', 'The signaling server was started without "ranked"');
    }
  }

  message(client: Client, bytes: Buffer): void {
    try {
      const message = readClientMessage(bytes);
      if (message.type === 'signal' && !client.work) this.#handler.passSignal(client, message);
      else {
        this.#inTurn(client, async (): Promise<void> => {
          // A few bytes can ask for many, so requests that have been read already wait for the budget too.
          while (client.hold) await client.hold.over;
          // A client that has gone is no longer held, so it gets only what it has paid for.
          if (!client.isOpen && message.type !== 'leave' && client.budget.available(performance.now()) < 0) return;
          if (!client.ended) await this.#handler.handle(client, message);
        });
      }
    } catch (error) {
      this.#fail(client, error);
    }
  }

  refused(client: Client, code: SignalingErrorCode, message: string): number {
    this.sockets.send(client, encode({ type: 'error', code, message }));
    this.#parts.metrics.errors.inc({ code });
    this.#parts.logger.info({ code, address: client.address }, 'Refused a client');
    return code === 'server-unavailable' ? TRY_AGAIN_LATER : POLICY_VIOLATION;
  }

  gone(client: Client): void {
    this.#inTurn(client, (): Promise<void> => this.#handler.release(client));
  }

  ping(client: Client): void {
    if (client.stage !== 'new') this.sockets.send(client, encode({ type: 'ping' }));
    // A browser answers these even for a page that is frozen.
    if (!client.saysPong) client.ping();
  }

  #inTurn(client: Client, task: () => Promise<unknown>): void {
    // Its budget limits what it sends in a second, but not what piles up behind a request that hangs.
    if (++client.waiting > 2 * this.#parts.limits.burst && !client.ended) {
      this.sockets.refuse(client, 'rate-limited', 'Too many requests are unanswered');
    }
    client.work = (client.work ?? Promise.resolve())
      .then(task)
      .catch((error: unknown): void => this.#fail(client, error))
      .then((): void => {
        if (--client.waiting === 0) client.work = undefined;
      });
  }

  #fail(client: Client, error: unknown): void {
    if (error instanceof Refusal) this.sockets.refuse(client, error.code, error.message);
    else {
      reportFailure(this.#parts, error);
      this.sockets.refuse(client, 'server-unavailable', 'The signaling server failed. Try again shortly');
    }
  }

  #deliver(delivery: Delivery): void {
    let bytes: Uint8Array | undefined;
    for (const name of delivery.to) {
      const client = this.sockets.open.get(name);
      if ('room' in delivery) this.#handler.seat(name, client, delivery.room);
      else if (client && delivery.message.type === 'error') {
        this.sockets.refuse(client, delivery.message.code, delivery.message.message);
      } else if (client) {
        bytes ??= encode(delivery.message);
        client.cork();
        // Dropping signals first means that a member cannot get another thrown out by flooding it.
        const dropAbove = delivery.message.type === 'signal' ? this.#parts.limits.backlogBytes : Infinity;
        this.sockets.send(client, bytes, dropAbove);
      }
    }
  }

  /** All in one turn, so that none is told that the others are away. */
  #dismissAll(why: string): void {
    for (const client of this.sockets.open.values()) this.sockets.refuse(client, 'server-unavailable', why);
  }

  /** Renews the seats of this process's clients, which also frees those that were held long enough. */
  #tendRooms(): Promise<void> {
    const rooms = new Map<string, string[]>();
    for (const { name, room } of this.sockets.open.values()) {
      if (room) rooms.set(room.key, [...(rooms.get(room.key) ?? []), name]);
    }
    return this.#inBatches([...rooms], ([key, names]): Promise<void> => {
      return this.#handler.rooms.edit(key, (editor): void => editor.vouchFor(names));
    });
  }

  async #matchQueue(): Promise<void> {
    const { queue, rooms } = this.#handler;
    await this.#inBatches(await queue.groups(), (group): Promise<boolean> => rooms.seatGroup(group));
  }

  /** Sockets are read between batches. A refusal, such as a full store, leaves the work for the next round. */
  async #inBatches<Item>(items: Item[], run: (item: Item) => Promise<unknown>): Promise<void> {
    const report = (error: unknown): unknown => error instanceof Refusal || reportFailure(this.#parts, error);
    for (let at = 0; at < items.length && this.sockets.open.size > 0; at += BATCH) {
      await Promise.all(items.slice(at, at + BATCH).map((item): Promise<unknown> => run(item).catch(report)));
      await nextTurn();
    }
  }
}
