import type { Room } from '../lobby/room.js';
import type { PlayOptions } from '../lobby/room-matches.js';
import type { Match } from '../match/match.js';
import { Diagnosis } from './diagnosis.js';
import { Meeting } from './meeting.js';
import type { OnlineStatus } from './status.js';

/**
 * Gives the status that `playOnline` would, of a match that you have just got from `room.play` or `spectate`. Call what
 * it returns several times a second. `rejoin` and `ready` are as for that match, and `signal` must abort when it closes.
 */
export function followMatch<Input, State>(
  room: Room,
  match: Match<Input, State>,
  { signal, rejoin, ready }: Pick<PlayOptions, 'rejoin' | 'ready'> & { readonly signal: AbortSignal },
): () => OnlineStatus {
  const role = {
    part: match.token ? 'player' : 'spectator',
    isReturning: !!rejoin,
    holdsStart: ready === false,
  } as const;
  const meeting = new Meeting(match, room, role, new Diagnosis());
  if (signal.aborted) meeting.stop();
  signal.addEventListener('abort', meeting.stop);
  return (): OnlineStatus => (meeting.error ? { kind: 'failed', error: meeting.error } : meeting.readStatus());
}
