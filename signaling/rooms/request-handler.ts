import { encode } from '../../src/bytes/msgpack.js';
import { Refusal } from '../../src/wire/refusal.js';
import type { Request } from '../../src/wire/requests.js';
import type { ClientMessage, LeaveReason, ServerMessage } from '../../src/wire/signaling.js';
import type { Acceptor } from '../net/acceptor.js';
import { MinuteQuota } from '../net/addresses.js';
import type { ServerParts } from '../net/attachment.js';
import { reportFailure } from '../net/chores.js';
import { processOf } from '../net/connection.js';
import { type Authenticate, type Credentials, readAccount } from './accounts.js';
import { aliasOf, identityOf } from './bans.js';
import { type Client, channelOf, type Delivery, type RoomDirectory } from './client.js';
import { Guesses, tooMany } from './guesses.js';
import { Queue } from './queue.js';
import { type Applicant, Rooms } from './rooms.js';
import { ticketFor } from './ticket.js';
import { retired, scopeOf } from './versions.js';

export interface HandlerParts extends ServerParts {
  origins?: string[];
  /** Whether clients are told that the server has a relay. */
  relay: boolean;
  /** The credentials are given with a client's first call only. */
  issueIce(client: Client, credentials?: Credentials): Promise<ServerMessage>;
  authenticate?: Authenticate;
  /** Whether the rooms that quick match makes hold ranked matches. */
  ranked?: boolean;
}

/** Carries out requests, and charges each client for all that they make the server send. */
export class RequestHandler {
  readonly rooms: Rooms;
  readonly queue: Queue;
  readonly #parts: HandlerParts;
  readonly #sockets: Acceptor<Client>;
  readonly #guesses: Guesses;
  readonly #creations: MinuteQuota;
  /** Most clients play the same game, and share this one string. */
  #lastGame: string = '';

  constructor(parts: HandlerParts, sockets: Acceptor<Client>) {
    const { store, limits } = parts;
    this.#parts = parts;
    this.#sockets = sockets;
    this.rooms = new Rooms(store, limits);
    this.queue = new Queue(parts);
    this.#guesses = new Guesses(limits.guessesPerMinute);
    this.#creations = new MinuteQuota(limits.roomsPerMinute);
  }

  async handle(connection: Client, message: ClientMessage): Promise<void> {
    if ((connection.stage === 'new') !== (message.type === 'hello')) {
      throw new Refusal('malformed', 'A client says "hello" first, and once');
    }
    if (connection.isRetired && ['list', 'enter', 'queue'].includes(message.type)) throw retired();
    switch (message.type) {
      case 'hello':
        return this.#greet(connection, message);
      case 'ping':
        return this.#answer(connection, { type: 'pong', ...this.queue.censusFor(connection.name) });
      case 'pong':
        connection.saysPong = true;
        return;
      case 'ice':
        return this.#answer(connection, await this.#parts.issueIce(connection));
      case 'list':
        if (connection.stage === 'greeted') this.#awaitSeat(connection);
        return this.#answer(connection, await this.rooms.list(connection.game, message));
      case 'signal':
        return this.passSignal(connection, message);
      case 'leave':
        connection.ended = true;
        await this.release(connection, message.declined ? 'declined' : 'left').catch(this.#report);
        return connection.close(1000);
      case 'enter':
      case 'resume':
      case 'queue':
        if (connection.stage !== 'greeted') throw new Refusal('malformed', 'A connection takes one seat only');
        // Its page went while `authenticate` ran. It would keep a seat from its own reload, or take that seat away.
        if (!connection.isOpen) return;
        this.#sockets.setDeadline(connection, undefined);
        return message.type === 'queue' ? this.#enqueue(connection, message) : this.#takeSeat(connection, message);
      default:
        return this.#change(connection, message);
    }
  }

  async #greet(connection: Client, { game, gameVersion, auth }: Request<'hello'>): Promise<void> {
    const { authenticate, limits, logger, store, issueIce, relay } = this.#parts;
    const { request } = connection;
    connection.request = undefined;
    if (!store.available) throw new Refusal('server-unavailable', "The signaling server's store is away");
    const credentials = request && { token: auth ?? undefined, game, gameVersion, request };
    if (authenticate) connection.account = readAccount(credentials && (await authenticate(credentials)), logger);
    connection.isRetired = this.#parts.isRetired(game, gameVersion);
    const scope = scopeOf(game, gameVersion);
    if (scope !== this.#lastGame) this.#lastGame = scope;
    connection.game = this.#lastGame;
    connection.stage = 'greeted';
    this.#sockets.logIn(connection);
    this.#awaitSeat(connection);
    const { heartbeatMs, resumeMs } = limits;
    this.#answer(connection, { type: 'hello', heartbeatMs, resumeMs, relay, address: connection.address });
    this.#answer(connection, await issueIce(connection, credentials));
  }

  async #takeSeat(connection: Client, request: Request<'enter' | 'resume'>): Promise<void> {
    const { name, game, address } = connection;
    const attempt = this.#guesses.attempt(address, game, request);
    const applicant: Applicant = {
      connection: name,
      identity: identityOf(connection),
      user: connection.account?.user,
      blocked: connection.account?.block?.map(aliasOf),
      game,
      beforeCreating: (): void => this.#chargeRoom(address),
      pay: (bytes: number): void => this.#sockets.spend(connection, bytes),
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

  async #enqueue(connection: Client, request: Request<'queue'>): Promise<void> {
    const ticket = ticketFor(connection, request);
    // A search ends in a room, which outlasts the socket.
    this.#chargeRoom(connection.address);
    connection.stage = 'queued';
    // Said first, or another process's `welcome` could overtake it.
    this.#answer(connection, { type: 'queued' });
    await this.queue.add(ticket);
  }

  async #change(connection: Client, request: Request<'set-member' | 'set-room' | 'kick' | 'ban'>): Promise<void> {
    const { key } = roomOf(connection, request);
    try {
      const pay = (bytes: number): void => this.#sockets.spend(connection, bytes);
      await this.rooms.edit(key, (editor): void => editor.handle(connection.name, request, this.#parts.ranked), pay);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === 'server-unavailable') throw error;
      this.#answer(connection, { type: 'refused', ref: request.ref, code: error.code, message: error.message });
    }
  }

  passSignal(connection: Client, request: Request<'signal'>): void {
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
    const delivery: Delivery = { to: [to], message: { type: 'signal', from, data: request.data } };
    this.#parts.bus.publish(channelOf(processOf(to)), delivery);
    this.#sockets.spend(connection, request.data.length);
  }

  seat(name: string, connection: Client | undefined, room: RoomDirectory): void {
    if (!connection || connection.ended) {
      // It cancelled its search just as it was matched, and will never learn its token.
      if (room.matched && processOf(name) === this.#parts.bus.process)
        this.#leave(room.key, name, 'left').catch(this.#report);
      return;
    }
    if (this.queue.waiting.delete(name)) this.#parts.metrics.seats.inc({ by: 'queue' });
    connection.stage = 'seated';
    connection.room = room;
  }

  /** Without a reason, the seat is held. */
  async release(connection: Client, reason?: LeaveReason): Promise<void> {
    const { name, room } = connection;
    connection.room = undefined;
    if (room) this.#guesses.noteVacated(room.key);
    if (this.queue.waiting.has(name)) await this.queue.remove(name);
    else if (room && reason) await this.#leave(room.key, name, reason);
    else if (room) await this.rooms.edit(room.key, (editor): void => editor.disconnect(name));
  }

  #answer(connection: Client, message: ServerMessage): void {
    const bytes = encode(message);
    connection.cork();
    if (this.#sockets.send(connection, bytes)) this.#sockets.spend(connection, bytes.length);
  }

  #awaitSeat(connection: Client): void {
    this.#sockets.setDeadline(connection, 2 * this.#parts.limits.heartbeatMs);
  }

  readonly #report = (error: unknown): void => reportFailure(this.#parts, error);

  #leave(key: string, name: string, reason: LeaveReason): Promise<void> {
    return this.rooms.edit(key, (editor): void => editor.leave(name, reason));
  }
}

function roomOf({ room }: Client, { type }: ClientMessage): RoomDirectory {
  if (!room) throw new Refusal('malformed', `Enter a room before sending "${type}"`);
  return room;
}
