import * as v from 'valibot';
import { readMessage } from '../../src/bytes/shapes.js';
import type { RelayLogin } from '../../src/wire/relay.js';
import { ROOM_CODE } from '../../src/wire/signaling.js';
import { digest } from '../net/secrets.js';
import type { Store } from '../net/store.js';
import type { Seat } from '../rooms/room-state.js';
import { roomFromText } from '../rooms/room-text.js';
import { keyOf } from '../rooms/rooms.js';

/** A member, by its room's key in the store and its id. */
export interface MemberAddress {
  readonly room: string;
  readonly id: string;
}

const MAX_LOGIN_VALUES: number = 64;
const LOGIN: v.GenericSchema<unknown, RelayLogin> = v.object({
  game: v.string(),
  gameVersion: v.string(),
  code: ROOM_CODE,
  token: v.string(),
});

/** Undefined for anything but a `RelayLogin`. */
export function readRelayLogin(bytes: Uint8Array): RelayLogin | undefined {
  return readMessage(LOGIN, bytes, MAX_LOGIN_VALUES);
}

/** Undefined whether the room or the token is wrong, so that the relay tells nothing about room codes. */
export async function findMember(store: Store, login: RelayLogin): Promise<MemberAddress | undefined> {
  const room = roomKeyOf(login);
  const proof = digest(login.token);
  const found = (await seatsIn(store, room)).find(({ member }): boolean => member.proof === proof);
  return found && { room, id: found.member.id };
}

export function roomKeyOf({ game, gameVersion, code }: RelayLogin): string {
  return keyOf(digest(game, gameVersion), code);
}

export async function seatsIn(store: Store, room: string): Promise<Seat[]> {
  const text = await store.read(room);
  return text === null ? [] : roomFromText(text).seats;
}
