import { HitconfirmError } from '../base/error.js';
import type { ClientMessage } from '../wire/signaling.js';
import { cancellable, SERVER_TIMEOUT_MS, type Wait } from './cancellable.js';
import type { Properties } from './member.js';
import { checkLobbyOptions, type GameId, gameKey, type LobbyOptions, serverOf } from './options.js';

export interface RoomListing {
  /** What to pass to `joinRoom`. */
  readonly code: string;
  /** Seats for players. */
  readonly size: number;
  /** How many seats for players are taken. */
  readonly players: number;
  /** Seats for spectators. */
  readonly spectators: number;
  /** How many seats for spectators are taken. */
  readonly watching: number;
  /** Whether joining takes a password. */
  readonly hasPassword: boolean;
  /** Whether it takes no new players. */
  readonly locked: boolean;
  /** The room's own data, such as its name or stage. */
  readonly properties: Properties;
}

interface ListRoomsOptions extends LobbyOptions {
  readonly game: GameId;
  /** The `next` of the page before. */
  readonly after?: string | null;
  /** Rooms on a page, up to 50. Default 20. */
  readonly limit?: number;
}

/** One page of this game's public rooms. `next` is null on the last page. */
export async function listRooms(options: ListRoomsOptions): Promise<{ rooms: RoomListing[]; next: string | null }> {
  checkLobbyOptions('listRooms', options, ['after', 'limit']);
  const server = serverOf(options.transport, 'listRooms');
  const { after, limit = 20 } = options;
  const message: ClientMessage = { type: 'list', ref: 0, after, limit };
  const game = gameKey(options.game, true);
  const answer = await cancellable('the signaling server', SERVER_TIMEOUT_MS, options, ({ signal, report }: Wait) => {
    report('signaling');
    return server.ask({ game, message }, signal);
  });
  if (answer.type === 'rooms') return { rooms: answer.rooms, next: answer.next };
  throw new HitconfirmError('malformed', 'The signaling server did not answer with a list of rooms');
}
