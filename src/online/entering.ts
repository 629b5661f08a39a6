import type { HitconfirmError } from '../base/error.js';
import type { Progress } from '../lobby/cancellable.js';
import type { Connector } from '../lobby/connector.js';
import { createRoom, joinRoom } from '../lobby/enter-room.js';
import { quickMatch } from '../lobby/quick-match.js';
import type { Room } from '../lobby/room.js';
import { playerRange } from '../rollback/game.js';
import type { OnlineOptions } from './options.js';
import type { OnlineStatus } from './status.js';

/** Which room to enter. With no `code` it is a new one, or the one that a search finds. */
export interface Destination {
  readonly code?: string | undefined;
  readonly token?: string | undefined;
  /** Where the code is from. A `typed` one may be wrong, and a `link` may be for another version of the game. */
  readonly source: 'own' | 'link' | 'typed';
}

export interface Entrance {
  readonly transport: Connector;
  readonly signal: AbortSignal;
  report(status: OnlineStatus): void;
}

/** One try. */
export async function enter<Input, State>(
  options: OnlineOptions<Input, State>,
  { code, token, source }: Destination,
  { transport, signal, report }: Entrance,
): Promise<Room> {
  const { game, watch, match } = options;
  const shared = { transport, game, signal };
  const { min, max } = playerRange(game);
  const localPlayers = match?.localPlayers?.length ?? 1;
  const size = Math.max(2, Math.ceil(min / localPlayers));
  if (options.quickMatch || options.ranked) {
    const room = token && (await joinRoom({ ...shared, token }).catch(unless('seat-lost', 'room-not-found')));
    if (room) return room;
    const onProgress = (stage: Progress): void => {
      if (stage === 'reconnecting') report({ kind: 'connecting', cause: 'server' });
      else if (stage !== 'signaling') report({ kind: 'searching' });
    };
    const search = typeof options.quickMatch === 'object' ? options.quickMatch : {};
    const onSearchers = (searchers: number): void => {
      report({ kind: 'searching', searchers });
      search.onSearchers?.(searchers);
    };
    const players = { localPlayers, size: Math.max(min, Math.min(max, 2 * localPlayers)) };
    return quickMatch({ ...shared, ...players, ...search, onProgress, onSearchers, timeout: Infinity });
  }
  const seat = { ...shared, size, ...options.room };
  if (watch) return joinRoom({ ...seat, code: code as string, role: 'spectator' });
  if (code === undefined) return createRoom(seat);
  if (source === 'typed') return joinRoom({ ...seat, code });
  // The friend who sent the link may be about to come back to it.
  const found = source === 'link' && (await joinRoom({ ...seat, code }).catch(unless('room-not-found')));
  return found || joinRoom({ ...seat, code, token, create: true });
}

function unless(...codes: string[]): (error: HitconfirmError) => undefined {
  return (error): undefined => {
    if (!codes.includes(error.code)) throw error;
  };
}
