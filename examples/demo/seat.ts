import type { Room } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import { onEnd } from './activity.js';
import { recall, remember } from './tab-storage.js';

interface SavedSeat {
  readonly code: string;
  readonly roomToken: string;
  readonly matchToken: string;
}

/** The seat that this tab had in a fight before it was reloaded. It is good for one attempt. */
export function takeSavedSeat(code: string): SavedSeat | undefined {
  const seat: SavedSeat | null = JSON.parse(recall('seat') ?? 'null');
  remember('seat', undefined);
  return seat?.code === code ? seat : undefined;
}

/** A page that unloads in a fight keeps its seat, for a reload. At any other time it frees it at once. */
export function keepSeat(room: Room, signal: AbortSignal): { follow(match: FightMatch, rejoins: boolean): void } {
  let fighting: FightMatch | undefined;
  const unload = (): void => {
    const { code, token } = room;
    if (!fighting || fighting.closed || !token) return void room.leave();
    remember('seat', JSON.stringify({ code, roomToken: token, matchToken: fighting.token } satisfies SavedSeat));
  };
  addEventListener('pagehide', unload, { signal });
  onEnd(signal, (): void => void room.leave());
  return {
    follow(match: FightMatch, rejoins: boolean): void {
      if (rejoins) fighting = match;
      match.on('running', (): void => {
        fighting = match;
      });
      match.on('ended', (): void => {
        fighting = undefined;
      });
    },
  };
}
