// A page cannot tell a reload from a closed tab. So it keeps its seat, and the opponent frees it if nobody comes back.
import type { Member, Room } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import { onEnd } from './activity.js';
import { recall, remember } from './tab-storage.js';

/** How long a seat is kept outside a fight. */
export const RELOAD_MS: number = 4000;

export interface SavedSeat {
  readonly code: string;
  readonly roomToken: string;
  /** Only in a fight. */
  readonly matchToken?: string;
}

/** The seat that this tab had before it was reloaded. It stays saved until a room is entered. */
export function savedSeat(code: string | undefined): SavedSeat | undefined {
  const seat: SavedSeat | null = JSON.parse(recall('seat') ?? 'null');
  return seat && seat.code === code ? seat : undefined;
}

export function opponentIn(room: Room): Member | undefined {
  return room.members.find(({ id, role }) => role === 'player' && id !== room.id);
}

interface KeptSeat {
  /** `rejoin` is the token that the match was made with, if any. */
  follow(match: FightMatch, rejoin?: string): void;
}

/** Leaves the room when `signal` aborts, and saves the seat when the page unloads. `rejoin` is a fight to go back to. */
export function keepSeat(room: Room, signal: AbortSignal, rejoin?: string): KeptSeat {
  let followed: FightMatch | undefined;
  let matchToken = rejoin;
  let wasOnline: boolean | undefined;
  // Firefox closes the socket between this event and `pagehide`, which must not be taken for an outage.
  const noteOnline = (): void => {
    wasOnline = room.online;
  };
  const unload = (): void => {
    const { code, token } = room;
    const opponent = opponentIn(room);
    if (followed?.closed) matchToken = undefined;
    if (token) remember('seat', JSON.stringify({ code, roomToken: token, matchToken } satisfies SavedSeat));
    if (!token || !(wasOnline || room.online) || !(opponent?.online || matchToken)) return void room.leave();
    if (!matchToken) followed?.close();
    // Only the owner can free a seat.
    if (opponent && room.owner === room.id) room.update({ owner: opponent.id }).catch(ignore);
  };
  // Saved only while the page is away, since a duplicated tab would get a copy and take the seat.
  remember('seat', undefined);
  addEventListener('beforeunload', noteOnline, { signal });
  addEventListener('pagehide', unload, { signal });
  onEnd(signal, (): void => void room.leave());
  return {
    follow(match: FightMatch, token?: string): void {
      followed = match;
      matchToken = token;
      match.on('running', (): void => {
        matchToken = match.token;
      });
      match.on('ended', (): void => {
        matchToken = undefined;
      });
    },
  };
}

/** Until `signal` aborts, frees the seat of an opponent who stays away for longer than a reload takes. */
export function freeAbandonedSeat(room: Room, signal: AbortSignal): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const check = (): void => {
    clearTimeout(timer);
    const opponent = opponentIn(room);
    if (!opponent || opponent.online || room.owner !== room.id) return;
    timer = setTimeout((): void => void room.kick(opponent.id).catch(ignore), RELOAD_MS);
  };
  check();
  onEnd(signal, room.on('changed', check));
  onEnd(signal, (): void => clearTimeout(timer));
}

/** If the server refuses, it frees the seat by itself a little later. */
function ignore(): void {}
