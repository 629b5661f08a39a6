import type { HitconfirmError } from '../base/error.js';
import type { Room } from '../lobby/room.js';
import type { Cause } from './status.js';

/** For the server to show that this player's network works. */
const PROBE_MS: number = 1500;
/** A server that was lost this long before play stopped says nothing of why it did. */
const UNRELATED_MS: number = 2000;

/** For a server that cannot be reached. */
export function serverOrNetwork(): Cause {
  return navigator.onLine ? 'server' : 'network';
}

/**
 * Why play has just stopped, if that can be known. `serverLostAt` is when the room went offline. A server that stops
 * closes its sockets at once, while a network that fails says nothing.
 */
export async function diagnose(room: Room, serverLostAt: number, needsServer: boolean): Promise<Cause | undefined> {
  if (!navigator.onLine) return 'network';
  if (!room.online && needsServer) return 'server';
  if (!room.online) return performance.now() - serverLostAt < UNRELATED_MS ? 'network' : undefined;
  try {
    await room.updateSelf({}, { timeout: PROBE_MS });
    return 'opponent';
  } catch (error) {
    const { code } = error as HitconfirmError;
    return code === 'timeout' ? 'network' : code === 'server-unavailable' && needsServer ? 'server' : undefined;
  }
}
