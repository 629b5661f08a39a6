import type { RoomInfo } from '../../src/wire/signaling.js';
import type { Bans, RoomState, Seat } from './room-state.js';

// A stored room is JSON with positions in place of names, which would be half of its size.
const INFO = ['code', 'size', 'spectators', 'public', 'hasPassword', 'locked', 'owner', 'properties'] as const;
const MEMBER = ['id', 'role', 'ready', 'properties', 'away', 'reloads', 'proof', 'seeker'] as const;

type StoredSeat = [
  member: unknown[],
  connection: string | null,
  heardAt: number,
  identity?: string | null,
  user?: string,
  blocked?: string[],
];
type StoredRoom = [
  info: unknown[],
  passwordHash: string | null,
  lastId: number,
  seats: StoredSeat[],
  kicked?: readonly string[],
  bans?: Bans,
  matched?: RoomState['matched'],
];

export function roomToText({ info, passwordHash, lastId, seats, bans, matched }: RoomState): string {
  const stored = seats.map(({ member, connection, heardAt, identity, blocked }): StoredSeat => {
    const seat: StoredSeat = [valuesOf(member, MEMBER), connection, heardAt, identity];
    if (member.user !== undefined) seat.push(member.user);
    if (blocked) seat.push(blocked);
    return seat;
  });
  const room: StoredRoom = [valuesOf(info, INFO), passwordHash, lastId, stored, info.kicked, bans, matched];
  while (room.at(-1) === undefined) room.pop();
  return JSON.stringify(room);
}

export function roomFromText(text: string): RoomState {
  const [info, passwordHash, lastId, stored, kicked, bans, matched]: StoredRoom = JSON.parse(text);
  const seats = stored.map(([member, connection, heardAt, identity = null, user, blocked]): Seat => {
    const seat: Seat = { member: named<Seat['member']>(member, MEMBER), connection, identity, heardAt };
    if (user !== undefined) seat.member.user = user;
    if (blocked) seat.blocked = blocked;
    return seat;
  });
  const room: RoomState = { info: named<RoomInfo>(info, INFO), passwordHash, lastId, seats };
  if (kicked) room.info.kicked = kicked;
  if (bans) room.bans = bans;
  if (matched) room.matched = matched;
  return room;
}

function valuesOf<T>(record: T, names: readonly (keyof T)[]): unknown[] {
  return names.map((name): unknown => record[name]);
}

function named<T>(values: unknown[], names: readonly (keyof T)[]): T {
  const record = {} as Record<keyof T, unknown>;
  for (let at = 0; at < names.length; at++) record[names[at]] = values[at];
  return record as T;
}
