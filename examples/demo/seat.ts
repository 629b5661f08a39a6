import type { Room } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import { onEnd } from './activity.js';
import { recall, remember } from './tab-storage.js';

interface SavedSeat {
  readonly code: string;
  readonly roomToken: string;
  readonly matchToken: string;
}

/** The seat that this tab had in a fight before it was reloaded. It stays saved until a room is entered. */
export function savedSeat(code: string): SavedSeat | undefined {
  const seat: SavedSeat | null = JSON.parse(recall('seat') ?? 'null');
  return seat?.code === code ? seat : undefined;
}

/**
 * A page that unloads in a fight, or on its way back to the fight of `rejoin`, keeps its seat for a reload. At any
 * other time it frees it at once.
 */
export function keepSeat(room: Room, signal: AbortSignal, rejoin?: string): { follow(match: FightMatch): void } {
  let followed: FightMatch | undefined;
  let matchToken = rejoin;
  const unload = (): void => {
    const { code, token } = room;
    if (!matchToken || followed?.closed || !token) return void room.leave();
    remember('seat', JSON.stringify({ code, roomToken: token, matchToken } satisfies SavedSeat));
  };
  // Saved only while the page is away, since a duplicated tab would get a copy and take the seat.
  remember('seat', undefined);
  addEventListener('pagehide', unload, { signal });
  onEnd(signal, (): void => void room.leave());
  return {
    follow(match: FightMatch): void {
      followed = match;
      match.on('running', (): void => {
        matchToken = match.token;
      });
      match.on('ended', (): void => {
        matchToken = undefined;
      });
    },
  };
}

/** For entering a room: a page that unloads just then must not leave a new seat taken whose token it never learnt. */
export function untilUnload(signal: AbortSignal): AbortSignal {
  const controller = new AbortController();
  addEventListener('pagehide', (): void => controller.abort(), { signal });
  onEnd(signal, (): void => controller.abort());
  return controller.signal;
}
