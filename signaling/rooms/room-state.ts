import { show } from '../../src/base/error.js';
import { Refusal } from '../../src/wire/refusal.js';
import type { Request } from '../../src/wire/requests.js';
import type { MemberInfo, Role, RoomBackup, RoomInfo, RoomListing } from '../../src/wire/signaling.js';
import { digest } from '../net/secrets.js';
import { mergeProperties } from './properties.js';

export interface Seat {
  member: MemberInfo;
  /** The connection in it, or null while the member is away. */
  connection: string | null;
  /** See `identityOf`. Null in a restored room, until the member is back. */
  identity: string | null;
  /** The `aliasOf` each user whom the member's account blocks. */
  blocked?: string[];
  /** When the connection's process last vouched for it, or else when the member went away. */
  heardAt: number;
}

/** Whom a room keeps out. Clients never see it, since an address can be found from its hash by trying them all. */
export interface Bans {
  /** The `proof` and the `identity` of each banned seat, oldest first. */
  banned: [proof: string, identity: string | null][];
  /** The proofs of former members who only shared a banned identity. Each lets its holder back in once. */
  spared: string[];
}

export interface RoomState {
  info: RoomInfo;
  passwordHash: string | null;
  /** In order of arrival. */
  seats: Seat[];
  lastId: number;
  bans?: Bans;
  /** Whom quick match made the room for, in order of id, whoever has left since. A backup cannot claim it. */
  matched?: [proof: string, user: string | null][];
}

type Settings = Pick<Request<'enter'>, 'size' | 'spectators' | 'public' | 'password' | 'roomProperties'>;

export function newRoom(code: string, settings: Settings): RoomState {
  const { password } = settings;
  return {
    info: {
      code,
      size: settings.size ?? 2,
      spectators: settings.spectators ?? 0,
      public: settings.public ?? false,
      hasPassword: Boolean(password),
      locked: false,
      owner: '',
      properties: mergeProperties({}, settings.roomProperties),
    },
    passwordHash: password ? digest(code, password) : null,
    seats: [],
    lastId: 0,
  };
}

/** A lost room as one member remembers it, with everyone away. */
export function restoredRoom(code: string, { room, password, members }: RoomBackup, now: number): RoomState {
  // Better to wait for a member who knows the password than to come back without one.
  if (room.hasPassword && !password) throw noSuchRoom(code);
  const state = newRoom(code, {
    ...room,
    password: room.hasPassword ? password : null,
    roomProperties: room.properties,
  });
  Object.assign(state.info, { locked: room.locked, owner: room.owner });
  if (room.kicked) state.info.kicked = room.kicked;
  for (const member of [...members].sort((a, b): number => (a.id < b.id ? -1 : 1))) {
    const number = Number.parseInt(member.id, 36);
    if (number <= state.lastId || !hasFreeSeat(state, member.role)) {
      throw new Refusal('malformed', 'The backup repeats an id, or has more members than seats');
    }
    state.lastId = number;
    state.seats.push({
      member: { ...member, ready: false, properties: {}, away: true, seeker: null },
      connection: null,
      identity: null,
      heardAt: now,
    });
  }
  return state;
}

export function hasFreeSeat(state: RoomState, role: Role): boolean {
  return seatsTaken(state, role) < (role === 'player' ? state.info.size : state.info.spectators);
}

/** Whether a random player may be put in it. */
export function isOpen(state: RoomState): boolean {
  const { info, seats } = state;
  const isAttended = seats.some((seat): boolean => seat.connection !== null);
  return info.public && !info.hasPassword && !info.locked && isAttended && hasFreeSeat(state, 'player');
}

export function listingOf(state: RoomState): RoomListing {
  const { owner: _owner, public: _public, kicked: _kicked, ...shown } = state.info;
  return { ...shown, players: seatsTaken(state, 'player'), watching: seatsTaken(state, 'spectator') };
}

export function noSuchRoom(code: string): Refusal {
  const causes = 'It is mistyped, all have left, or it is for another game';
  return new Refusal('room-not-found', `No room has the code ${show(code)}. ${causes}`);
}

export function seatLost(code: string): Refusal {
  return new Refusal('seat-lost', `The seat in the room ${show(code)} is no longer held`);
}

function seatsTaken({ seats }: RoomState, role: Role): number {
  return seats.filter(({ member }): boolean => member.role === role).length;
}
