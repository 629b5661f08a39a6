import type { RoomInfo } from './messages.js';
import type { RoomState, Seat } from './room-state.js';

// A stored room is JSON with positions in place of names, which would be half of its size.
const INFO = ['code', 'size', 'spectators', 'public', 'hasPassword', 'locked', 'owner', 'properties'] as const;
const MEMBER = ['id', 'role', 'ready', 'properties', 'away', 'reloads', 'proof', 'seeker'] as const;

type StoredSeat = [member: unknown[], connection: string | null, heardAt: number];
type StoredRoom = [
  info: unknown[],
  passwordHash: string | null,
  lastId: number,
  seats: StoredSeat[],
  kicked?: string[],
];

export function roomToText({ info, passwordHash, lastId, seats }: RoomState): string {
  const stored = seats.map((seat): StoredSeat => [valuesOf(seat.member, MEMBER), seat.connection, seat.heardAt]);
  const room: StoredRoom = [valuesOf(info, INFO), passwordHash, lastId, stored];
  return JSON.stringify(info.kicked ? [...room, info.kicked] : room);
}

export function roomFromText(text: string): RoomState {
  const [info, passwordHash, lastId, stored, kicked]: StoredRoom = JSON.parse(text);
  const seats = stored.map(([member, connection, heardAt]): Seat => {
    return { member: named<Seat['member']>(member, MEMBER), connection, heardAt };
  });
  const room: RoomState = { info: named<RoomInfo>(info, INFO), passwordHash, lastId, seats };
  if (kicked) room.info.kicked = kicked;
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
