import { show } from '../../src/base/error.js';
import { Refusal } from '../../src/wire/refusal.js';
import type { Request } from '../../src/wire/requests.js';
import {
  type LeaveReason,
  MAX_KICKED,
  type MemberInfo,
  type Properties,
  type Role,
  type ServerMessage,
} from '../../src/wire/signaling.js';
import { digest } from '../net/secrets.js';
import { isSeatTokenOf } from './accounts.js';
import { addBan, banned, isBlocked, isIdentityBanned, isTokenBanned, spare, takeSpared } from './bans.js';
import type { Delivery } from './client.js';
import { mergeProperties } from './properties.js';
import { hasFreeSeat, noSuchRoom, type RoomState, restoredRoom, type Seat, seatLost } from './room-state.js';

/** What the server itself knows of a client. */
export interface Visitor {
  connection: string;
  identity: string;
  user?: string;
  blocked?: string[];
}

export interface Newcomer extends Visitor {
  token: string;
  /** The token of a seat that it had here before. */
  formerToken?: string | null;
  role?: Role | null;
  password?: string | null;
  ready?: boolean | null;
  properties?: Properties | null;
  seeker?: string;
}

/**
 * The rules of a room, as one change to it. It does no I/O: it edits `state` and collects the messages to send.
 * After a `Refusal` the editor is thrown away, so a refusal changes nothing.
 */
export class RoomEditor {
  /** Null when there is no such room. */
  state: RoomState | null;
  readonly #now: number;
  readonly #news: Delivery[] = [];
  #reseated: boolean = false;

  constructor(state: RoomState | null, now: number) {
    this.state = state;
    this.#now = now;
  }

  /** What to send. Routes go first, so that a client can signal anyone it has been told of. */
  deliveries(key: string, matched: boolean): Delivery[] {
    if (!this.#reseated) return this.#news;
    const present = this.#present;
    const to = present.map(({ connection }): string => connection as string);
    // Not `flatMap`, whose array has spare room that the room's connections would keep.
    const routes = ([] as string[]).concat(...present.map(({ member }, at): string[] => [member.id, to[at]]));
    return [{ to, room: { key, routes, matched } }, ...this.#news];
  }

  /** Marks as away those whose process has gone silent, and frees the seats that were held long enough. */
  expire(silenceMs: number, resumeMs: number): void {
    for (const seat of this.#present) if (this.#now - seat.heardAt > silenceMs) this.#setAway(seat);
    for (const seat of [...this.#seats]) {
      if (seat.connection === null && this.#now - seat.heardAt > resumeMs) this.#remove(seat, 'timeout');
    }
  }

  /** Says that these connections are alive, and turns away any that the room does not know. */
  vouchFor(connections: string[]): void {
    for (const connection of connections) {
      const seat = this.#seatOf(connection);
      if (seat) seat.heardAt = this.#now;
      else this.#tell(connection, { type: 'error', code: 'server-unavailable', message: 'The server lost the seat' });
    }
  }

  /** A page that was unloading may have left without being heard. A seat that is in use again is not touched. */
  freeFormerSeat({ formerToken, user }: Newcomer): void {
    const seat = formerToken && isSeatTokenOf(user, formerToken) && this.#seatWithToken(formerToken);
    if (seat && seat.connection === null) this.#remove(seat, 'left');
  }

  /** Those who come together are welcomed together, to a room that holds them all. */
  admit(...newcomers: Newcomer[]): void {
    const seats = newcomers.map((newcomer): Seat => this.#newSeat(newcomer));
    for (const seat of seats) this.#tellAll({ type: 'joined', member: seat.member }, seats);
    for (const [at, seat] of seats.entries()) this.#welcome(seat, newcomers[at].token);
  }

  resume(client: Visitor, request: Request<'resume'>): void {
    const { connection, identity, user, blocked } = client;
    const { code, token, fresh, ready, properties, backup } = request;
    const mayReenter = this.state && request.reenter;
    if (!this.state && !backup) throw noSuchRoom(code);
    this.state ??= backup ? restoredRoom(code, backup, this.#now) : null;
    if (!isSeatTokenOf(user, token)) throw seatLost(code);
    const seat = this.#seatWithToken(token);
    if (!seat) {
      if (isTokenBanned(this.#room, token)) throw banned();
      if (!mayReenter) throw seatLost(code);
      this.#reenter(client, request);
      return;
    }
    this.#tell(seat.connection, { type: 'error', code: 'replaced', message: 'Another connection took this seat' });
    const { member } = seat;
    Object.assign(seat, { connection, identity, blocked, heardAt: this.#now });
    if (user !== undefined) member.user = user;
    member.away = false;
    member.ready = ready ?? member.ready;
    if (properties) member.properties = mergeProperties({}, properties);
    if (fresh) member.reloads++;
    if (!this.#seatWithId(this.#room.info.owner)) this.#room.info.owner = member.id;
    this.#tellAll({ type: 'member', member }, [seat]);
    this.#welcome(seat, token);
  }

  disconnect(connection: string): void {
    const seat = this.#seatOf(connection);
    if (seat) this.#setAway(seat);
  }

  leave(connection: string, reason: LeaveReason): void {
    const seat = this.#seatOf(connection);
    if (seat) this.#remove(seat, reason);
  }

  handle(connection: string, request: Request<'set-member' | 'set-room' | 'kick' | 'ban'>, ranked?: boolean): void {
    const seat = this.#seatOf(connection);
    if (!seat) throw new Refusal('server-unavailable', 'The server lost the seat');
    if (request.type === 'set-member') this.#setMember(seat.member, request);
    else if (seat.member.id !== this.#room.info.owner) throw new Refusal('not-owner', "Only the room's owner may");
    else if (request.type === 'set-room') this.#setRoom(request);
    // It would make the opponent look like one who has left the match.
    else if (ranked && this.#room.matched) throw new Refusal('not-owner', 'Nobody may kick or ban in a ranked room');
    else this.#expel(request);
    this.#tell(connection, { type: 'done', ref: request.ref });
  }

  /** The backup is only the client's word, so it gets no more than a newcomer: not its id, nor its room's settings. */
  #reenter(client: Visitor, { code, token, ready, properties, backup }: Request<'resume'>): void {
    const { kicked, hasPassword } = this.#room.info;
    const proof = digest(token);
    const role = backup?.members.find((member): boolean => member.proof === proof)?.role;
    if (!backup || !role || kicked?.includes(proof)) throw seatLost(code);
    // Whoever has made a room under the code must not meet a member whose own room would have refused it.
    if ((backup.room.hasPassword && !hasPassword) || (backup.room.locked && role === 'player')) throw seatLost(code);
    this.admit({ ...client, token, formerToken: token, role, password: backup.password, ready, properties });
  }

  #setMember(member: MemberInfo, { ready, role, properties }: Request<'set-member'>): void {
    if (role && role !== member.role) this.#checkSeat(role);
    member.role = role ?? member.role;
    member.ready = ready ?? member.ready;
    member.properties = mergeProperties(member.properties, properties);
    this.#tellAll({ type: 'member', member });
  }

  #setRoom(request: Request<'set-room'>): void {
    const { info } = this.#room;
    if (typeof request.owner === 'string' && !this.#seatWithId(request.owner)) throw noSuchMember(request.owner);
    info.owner = request.owner ?? info.owner;
    info.locked = request.locked ?? info.locked;
    info.public = request.public ?? info.public;
    info.properties = mergeProperties(info.properties, request.properties);
    this.#tellAll({ type: 'room', room: info });
  }

  #expel({ type, id }: Request<'kick' | 'ban'>): void {
    const seat = this.#seatWithId(id);
    if (!seat || id === this.#room.info.owner) throw noSuchMember(id);
    const code = type === 'ban' ? 'banned' : 'kicked';
    this.#tell(seat.connection, {
      type: 'error',
      code,
      message: `The room's owner ${type === 'ban' ? 'banned' : 'removed'} you`,
    });
    if (type === 'ban') addBan(this.#room, seat);
    const { info } = this.#room;
    info.kicked = [...(info.kicked ?? []), seat.member.proof].slice(-MAX_KICKED);
    this.#tellAll({ type: 'room', room: info }, [seat]);
    this.#remove(seat, 'kicked');
  }

  #newSeat(newcomer: Newcomer): Seat {
    const { connection, identity, user, token, formerToken, role, password, ready, properties, seeker } = newcomer;
    const room = this.#room;
    const { info, passwordHash } = room;
    const isSpared = user === undefined && formerToken && takeSpared(room, formerToken);
    if (!isSpared && isIdentityBanned(room, identity)) throw banned();
    if (passwordHash !== null && passwordHash !== digest(info.code, password ?? '')) {
      throw new Refusal('wrong-password', `The room ${show(info.code)} needs ${password ? 'another' : 'a'} password`);
    }
    if (isBlocked(room, newcomer)) throw new Refusal('banned', 'You have blocked someone in the room, or they you');
    this.#checkSeat(role ?? 'player');
    // From the clock, so that even a restored room never repeats the id of someone who left.
    room.lastId = Math.max(room.lastId + 1, this.#now);
    const member: MemberInfo = {
      id: room.lastId.toString(36).padStart(9, '0'),
      role: role ?? 'player',
      ready: ready ?? false,
      properties: mergeProperties({}, properties),
      away: false,
      reloads: 0,
      proof: digest(token),
      seeker: seeker ?? null,
    };
    if (user !== undefined) member.user = user;
    const seat: Seat = { member, connection, identity, blocked: newcomer.blocked, heardAt: this.#now };
    info.owner ||= member.id;
    room.seats.push(seat);
    return seat;
  }

  #checkSeat(role: Role): void {
    const { code, size, spectators, locked } = this.#room.info;
    if (!hasFreeSeat(this.#room, role)) {
      const seats = role === 'player' ? `all ${size} seats are taken` : `it has ${spectators} seats for spectators`;
      throw new Refusal('room-full', `The room ${show(code)} is full: ${seats}`);
    }
    if (locked && role === 'player') throw new Refusal('room-locked', `The room ${show(code)} takes no new players`);
  }

  #welcome({ member, connection }: Seat, token: string): void {
    const members = this.#seats.map((seat): MemberInfo => seat.member);
    this.#reseated = true;
    this.#tell(connection, { type: 'welcome', id: member.id, token, room: this.#room.info, members });
  }

  #setAway(seat: Seat): void {
    Object.assign(seat, { connection: null, heardAt: this.#now });
    seat.member.away = true;
    this.#reseated = true;
    this.#tellAll({ type: 'member', member: seat.member });
  }

  #remove(seat: Seat, reason: LeaveReason): void {
    const { seats, info } = this.#room;
    seats.splice(seats.indexOf(seat), 1);
    if (reason !== 'kicked') spare(this.#room, seat);
    this.#reseated = true;
    this.#tellAll({ type: 'left', id: seat.member.id, reason });
    if (seats.length === 0) this.state = null;
    else if (info.owner === seat.member.id) {
      const rank = ({ member }: Seat): number => (member.away ? 2 : 0) + (member.role === 'player' ? 0 : 1);
      info.owner = seats.reduce((best, next): Seat => (rank(next) < rank(best) ? next : best)).member.id;
      this.#tellAll({ type: 'room', room: info });
    }
  }

  #tell(connection: string | null, message: ServerMessage): void {
    if (connection !== null) this.#news.push({ to: [connection], message });
  }

  #tellAll(message: ServerMessage, except: Seat[] = []): void {
    const to = this.#present.flatMap((seat): string[] => (except.includes(seat) ? [] : [seat.connection as string]));
    // A copy, because the same change may edit the member or the room again.
    if (to.length > 0) this.#news.push({ to, message: structuredClone(message) });
  }

  #seatOf(connection: string): Seat | undefined {
    return this.#seats.find((seat): boolean => seat.connection === connection);
  }

  #seatWithToken(token: string): Seat | undefined {
    const proof = digest(token);
    return this.#seats.find(({ member }): boolean => member.proof === proof);
  }

  #seatWithId(id: string): Seat | undefined {
    return this.#seats.find(({ member }): boolean => member.id === id);
  }

  get #room(): RoomState {
    if (!this.state) throw new Error('The room was edited before it was created');
    return this.state;
  }

  get #seats(): Seat[] {
    return this.state?.seats ?? [];
  }

  get #present(): Seat[] {
    return this.#seats.filter((seat): boolean => seat.connection !== null);
  }
}

function noSuchMember(id: string): Refusal {
  return new Refusal('member-not-found', `No other member of the room has the id ${show(id)}`);
}
