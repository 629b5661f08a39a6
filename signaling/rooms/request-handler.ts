import { encode } from '../../src/bytes/msgpack.js';
import { Refusal } from '../../src/wire/refusal.js';
import { type Request, readClientMessage } from '../../src/wire/requests.js';
import type { ClientMessage, LeaveReason, ServerMessage, SignalingErrorCode } from '../../src/wire/signaling.js';
import { MinuteQuota } from '../net/addresses.js';
import type { ClientConnection } from '../net/client-connection.js';
import type { SignalingLimits } from '../net/limits.js';
import { digest } from '../net/secrets.js';
import { type SocketListener, Sockets } from '../net/sockets.js';
import type { Delivery, RoomDirectory, Store, StoreListener } from '../net/store.js';
import type { Metrics, SignalingLogger } from '../net/telemetry.js';
import { type Authenticate, type Credentials, readAccount } from './accounts.js';
import { identityOf } from './bans.js';
import { Guesses, tooMany } from './guesses.js';
import { mergeProperties } from './properties.js';
import { type Applicant, Rooms } from './rooms.js';

export interface HandlerParts {
  store: Store;
  limits: SignalingLimits;
  logger: SignalingLogger;
  metrics: Metrics;
  /** Whether clients are told that the server has a relay. */
  relay: boolean;
  /** The credentials are given with a client's first call only. */
  issueIce(connection: ClientConnection, credentials?: Credentials): ServerMessage | Promise<ServerMessage>;
  authenticate?: Authenticate;
  /** Whether the rooms that quick match makes hold ranked matches. */
  ranked?: boolean;
}

/** With this many requests unanswered, a client's socket is no longer read. */
const MAX_WAITING: number = 32;

/** Carries out each client's requests, in order, and hands the store's deliveries to their sockets. */
export class RequestHandler implements SocketListener, StoreListener {
  readonly sockets: Sockets;
  readonly rooms: Rooms;
  readonly queued: Set<ClientConnection> = new Set();
  readonly #parts: HandlerParts;
  readonly #guesses: Guesses;
  readonly #creations: MinuteQuota;
  /** Most clients play the same game, and share this one string. */
  #lastGame: string = '';

  constructor(parts: HandlerParts) {
    const { store, limits } = parts;
    this.#parts = parts;
    this.sockets = new Sockets(store.process, limits, this);
    this.rooms = new Rooms(store, limits);
    this.#guesses = new Guesses(limits.guessesPerMinute);
    this.#creations = new MinuteQuota(limits.roomsPerMinute);
    store.listen(this);
  }

  message(connection: ClientConnection, bytes: Buffer): void {
    try {
      const message = readClientMessage(bytes);
      if (message.type === 'signal' && !connection.work) this.#passSignal(connection, message);
      else
        this.#inTurn(connection, async (): Promise<unknown> => connection.ended || this.#handle(connection, message));
    } catch (error) {
      this.#fail(connection, error);
    }
  }

  gone(connection: ClientConnection): void {
    this.#inTurn(connection, (): Promise<void> => this.#release(connection));
  }

  refused({ address }: ClientConnection, code: SignalingErrorCode): void {
    this.#parts.metrics.errors.inc({ code });
    this.#parts.logger.info({ code, address }, 'Refused a client');
  }

  deliver(delivery: Delivery): void {
    let bytes: Uint8Array | undefined;
    for (const name of delivery.to) {
      const connection = this.sockets.open.get(name);
      if ('room' in delivery) this.#seat(name, connection, delivery.room);
      else if (connection && delivery.message.type === 'error') {
        this.sockets.refuse(connection, delivery.message.code, delivery.message.message);
      } else if (connection) {
        const { message } = delivery;
        bytes ??= encode(message);
        this.sockets.send(connection, message, bytes);
      }
    }
  }

  lost(): void {
    this.dismissAll('The signaling server has lost its store. Try again shortly');
  }

  /** All in one turn, so that none is told that the others are away. */
  dismissAll(why: string): void {
    for (const connection of this.sockets.open.values()) this.sockets.refuse(connection, 'server-unavailable', why);
  }

  report(error: unknown): void {
    // An outage is logged once, by the store.
    if (this.#parts.store.available) this.#parts.logger.error({ err: error }, 'A request failed');
  }

  #inTurn(connection: ClientConnection, task: () => Promise<unknown>): void {
    if (++connection.waiting === MAX_WAITING) connection.pause();
    connection.work = (connection.work ?? Promise.resolve())
      .then(task)
      .catch((error: unknown): void => this.#fail(connection, error))
      .then((): void => {
        if (--connection.waiting > 0) return;
        connection.work = undefined;
        if (connection.isPaused) connection.resume();
      });
  }

  #fail(connection: ClientConnection, error: unknown): void {
    if (error instanceof Refusal) this.sockets.refuse(connection, error.code, error.message);
    else {
      this.report(error);
      this.sockets.refuse(connection, 'server-unavailable', 'The signaling server failed. Try again shortly');
    }
  }

  async #handle(connection: ClientConnection, message: ClientMessage): Promise<void> {
    if ((connection.stage === 'new') !== (message.type === 'hello')) {
      throw new Refusal('malformed', 'A client says "hello" first, and once');
    }
    switch (message.type) {
      case 'hello':
        return this.#greet(connection, message);
      case 'ping':
        return this.sockets.send(connection, { type: 'pong' });
      case 'pong':
        return;
      case 'ice':
        return this.sockets.send(connection, await this.#parts.issueIce(connection));
      case 'list':
        connection.idleBeats = 0;
        return this.sockets.send(connection, await this.rooms.list(connection.game, message));
      case 'signal':
        return this.#passSignal(connection, message);
      case 'leave':
        connection.ended = true;
        await this.#release(connection, message.declined ? 'declined' : 'left').catch(this.report.bind(this));
        return connection.close(1000);
      case 'enter':
      case 'resume':
      case 'queue':
        if (connection.stage !== 'greeted') throw new Refusal('malformed', 'A connection takes one seat only');
        // Its page went while `authenticate` ran. It would keep a seat from its own reload, or take that seat away.
        if (!connection.isOpen) return;
        return message.type === 'queue' ? this.#enqueue(connection, message) : this.#takeSeat(connection, message);
      default:
        return this.#change(connection, message);
    }
  }

  async #greet(
    connection: ClientConnection,
    { game, gameVersion, auth, answersPing }: Request<'hello'>,
  ): Promise<void> {
    const { authenticate, limits, logger, store, issueIce, relay } = this.#parts;
    const { request } = connection;
    connection.request = undefined;
    if (!store.available) throw new Refusal('server-unavailable', "The signaling server's store is away");
    const credentials = request && { token: auth ?? undefined, game, gameVersion, request };
    if (authenticate) connection.account = readAccount(credentials && (await authenticate(credentials)), logger);
    const scope = digest(game, gameVersion);
    if (scope !== this.#lastGame) this.#lastGame = scope;
    connection.game = this.#lastGame;
    connection.stage = 'greeted';
    connection.answersPing = answersPing === true;
    const { heartbeatMs, resumeMs } = limits;
    this.sockets.send(connection, { type: 'hello', heartbeatMs, resumeMs, relay, bans: true });
    this.sockets.send(connection, await issueIce(connection, credentials));
  }

  async #takeSeat(connection: ClientConnection, request: Request<'enter' | 'resume'>): Promise<void> {
    const { name, game, address } = connection;
    const attempt = this.#guesses.attempt(address, game, request);
    const applicant: Applicant = {
      connection: name,
      identity: identityOf(connection),
      user: connection.account?.user,
      game,
      beforeCreating: (): void => this.#chargeRoom(address),
    };
    try {
      if (attempt?.isBarred && request.type === 'enter') throw tooMany('wrong codes or passwords');
      // A right token still works, so that a guesser cannot unseat those who share its address. A backup does not:
      // a room that comes back would show that its code was free.
      const key = await (request.type === 'enter'
        ? this.rooms.enter(applicant, request)
        : this.rooms.resume(applicant, attempt?.isBarred ? { ...request, backup: null } : request));
      attempt?.succeeded();
      connection.stage = 'seated';
      connection.room ??= { key, routes: [] };
      this.#parts.metrics.seats.inc({ by: request.type });
    } catch (error) {
      throw attempt && error instanceof Refusal ? attempt.refused(error) : error;
    }
  }

  #chargeRoom(address: string): void {
    if (this.#creations.isSpent(address)) throw tooMany('new rooms and searches');
    this.#creations.charge(address);
  }

  async #enqueue(connection: ClientConnection, request: Request<'queue'>): Promise<void> {
    const { name, game, address, account } = connection;
    const size = request.size ?? 2;
    const properties = mergeProperties({}, request.properties);
    // A search ends in a room, which outlasts the socket.
    this.#chargeRoom(address);
    connection.stage = 'queued';
    this.queued.add(connection);
    // Said first, or another process's `welcome` could overtake it.
    this.sockets.send(connection, { type: 'queued' });
    await this.#parts.store.enqueue({
      connection: name,
      identity: identityOf(connection),
      user: account?.user,
      game,
      pool: digest(game, request.mode ?? '', request.region ?? '', String(size)),
      size,
      rating: account?.rating ?? request.rating ?? 0,
      since: Date.now(),
      seeker: request.seeker,
      avoid: request.avoid ?? [],
      properties,
    });
  }

  async #change(
    connection: ClientConnection,
    request: Request<'set-member' | 'set-room' | 'kick' | 'ban'>,
  ): Promise<void> {
    const { key } = roomOf(connection, request);
    try {
      await this.rooms.edit(key, (editor): void => editor.handle(connection.name, request, this.#parts.ranked));
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === 'server-unavailable') throw error;
      this.sockets.send(connection, { type: 'refused', ref: request.ref, code: error.code, message: error.message });
    }
  }

  #passSignal(connection: ClientConnection, request: Request<'signal'>): void {
    let from: string | undefined;
    let to: string | undefined;
    const { routes } = roomOf(connection, request);
    for (let at = 0; at < routes.length; at += 2) {
      if (routes[at + 1] === connection.name) from = routes[at];
      else if (routes[at] === request.to) to = routes[at + 1];
    }
    // Not an error: the addressee may have left a moment ago.
    if (from === undefined || to === undefined) return;
    this.#parts.metrics.signals.inc();
    this.#parts.store.send({ to: [to], message: { type: 'signal', from, data: request.data } });
  }

  #seat(name: string, connection: ClientConnection | undefined, room: RoomDirectory): void {
    if (!connection || connection.ended) {
      // It cancelled its search just as it was matched, and will never learn its token.
      if (room.matched) this.#leave(room.key, name, 'left').catch(this.report.bind(this));
      return;
    }
    if (this.queued.delete(connection)) this.#parts.metrics.seats.inc({ by: 'queue' });
    connection.stage = 'seated';
    connection.room = room;
  }

  /** Without a reason, the seat is held. */
  async #release(connection: ClientConnection, reason?: LeaveReason): Promise<void> {
    const { name, room } = connection;
    connection.room = undefined;
    if (room) this.#guesses.noteVacated(room.key);
    if (this.queued.delete(connection)) await this.#parts.store.dequeue(name);
    else if (room && reason) await this.#leave(room.key, name, reason);
    else if (room) await this.rooms.edit(room.key, (editor): void => editor.disconnect(name));
  }

  #leave(key: string, name: string, reason: LeaveReason): Promise<void> {
    return this.rooms.edit(key, (editor): void => editor.leave(name, reason));
  }
}

function roomOf({ room }: ClientConnection, { type }: ClientMessage): RoomDirectory {
  if (!room) throw new Refusal('malformed', `Enter a room before sending "${type}"`);
  return room;
}
