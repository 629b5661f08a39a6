import { Refusal } from '../../src/wire/refusal.js';
import { MAX_ROOM_SIZE, MAX_SPECTATORS } from '../../src/wire/signaling.js';
import { digest } from '../net/secrets.js';
import type { Client } from './client.js';
import type { RoomState, Seat } from './room-state.js';

const MAX_BANS: number = 100;
const MAX_SPARED: number = MAX_ROOM_SIZE + MAX_SPECTATORS;

/** What a ban knows a client by when it comes without its token: its user, or else its address. */
export function identityOf({ game, address, account }: Client): string {
  return account ? digest('user', game, account.user) : digest('address', game, address);
}

/** Stands for a user in a list of those who are blocked, which is read often. No `seeker` can be spelt like it. */
export function aliasOf(user: string): string {
  return `@${digest(user).slice(0, 8)}`;
}

/** Whether a newcomer has blocked a member, or a member has blocked it. */
export function isBlocked({ seats }: RoomState, { user, blocked }: Pick<Seat, 'blocked'> & { user?: string }): boolean {
  const has = (list?: string[], other?: string): unknown => other !== undefined && list?.includes(aliasOf(other));
  return seats.some((seat): unknown => has(seat.blocked, user) || has(blocked, seat.member.user));
}

export function addBan(room: RoomState, { member, identity }: Seat): void {
  room.bans ??= { banned: [], spared: [] };
  if (room.bans.banned.push([member.proof, identity]) > MAX_BANS) room.bans.banned.shift();
}

/** For a member who goes without being removed, so that another's ban does not keep it from coming back. */
export function spare({ bans }: RoomState, { member, identity }: Seat): void {
  if (member.user !== undefined || !bans?.banned.some(([, banned]): boolean => banned === identity)) return;
  if (bans.spared.push(member.proof) > MAX_SPARED) bans.spared.shift();
}

export function isTokenBanned({ bans }: RoomState, token: string): boolean {
  const proof = digest(token);
  return bans?.banned.some(([banned]): boolean => banned === proof) ?? false;
}

export function isIdentityBanned({ bans }: RoomState, identity: string): boolean {
  return bans?.banned.some(([, banned]): boolean => banned === identity) ?? false;
}

/** Says whether the token is that of a spared member, and uses it up. */
export function takeSpared({ bans }: RoomState, token: string): boolean {
  const at = bans?.spared.indexOf(digest(token)) ?? -1;
  if (at >= 0) bans?.spared.splice(at, 1);
  return at >= 0;
}

export function banned(): Refusal {
  return new Refusal('banned', "The room's owner has banned you, or someone at your address");
}
