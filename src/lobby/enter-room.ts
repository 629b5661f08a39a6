import { HitconfirmError, show } from '../base/error.js';
import { type ClientMessage, isRoomCode, roomKey } from '../wire/signaling.js';
import { sleep } from './back-off.js';
import { cancellable, SERVER_TIMEOUT_MS, type Wait } from './cancellable.js';
import type { RoomRequest } from './connector.js';
import type { Member, Properties } from './member.js';
import type { Membership } from './membership.js';
import { prefetchMatch } from './on-demand.js';
import { checkLobbyOptions, type GameId, gameKey, type LobbyOptions, needsServer, serverOf } from './options.js';
import { type Room, roomOf } from './room.js';
import { readToken } from './token.js';

export interface CreateRoomOptions extends LobbyOptions {
  /** Up to 64 characters; case, spaces and dashes do not matter. By default an unguessable one is made. */
  readonly code?: string;
  /** Seats for players, from 2 (the default) to 8. */
  readonly size?: number;
  /** Seats for spectators, from 0 (the default) to 64. */
  readonly spectators?: number;
  /** Shows the room to `listRooms` and `joinRandomRoom`. */
  readonly public?: boolean;
  /** It is set on a new room, and asked of everyone who joins that room. */
  readonly password?: string;
  /** The first `properties` of a new room. */
  readonly roomProperties?: Properties;
  /** This member's own. The default is `player`. */
  readonly role?: Member['role'];
  /** This member's own. */
  readonly properties?: Properties;
}

export interface JoinRoomOptions extends CreateRoomOptions {
  /** Creates the room if it does not exist, so that every player can run the same line. */
  readonly create?: boolean;
  /** An earlier `room.token`, to take that seat back. With `code` too, a token that no longer fits is ignored. */
  readonly token?: string | null;
}

const SERVER_OPTIONS = ['spectators', 'public', 'password', 'roomProperties', 'role', 'properties'] as const;
/** Before each try. A seat or a code may be held by this very page, whose `leave` travels on another connection. */
const SEAT_PAUSES_MS: readonly number[] = [0, 50, 150, 500];

/** Opens a room and takes its first seat. Show `room.code` to the other players. */
export async function createRoom(options: CreateRoomOptions): Promise<Room> {
  checkLobbyOptions('createRoom', options, ['code', 'size', ...SERVER_OPTIONS]);
  const code = options.code === undefined ? null : checkCode(options.code);
  return enterRoom(options, (signal: AbortSignal) => takeSeat(options, { mode: 'create', code }, signal));
}

/** Takes a seat in the room with this code, or the seat that a token stands for. */
export async function joinRoom(options: JoinRoomOptions & ({ code: string } | { token: string })): Promise<Room> {
  checkLobbyOptions('joinRoom', options, ['code', 'create', 'token', 'size', ...SERVER_OPTIONS]);
  const held = options.token == null ? undefined : readToken(options.token);
  const code = checkCode(options.code ?? held?.code);
  return enterRoom(options, async (signal: AbortSignal): Promise<Membership> => {
    if (held && roomKey(held.code) === roomKey(code)) {
      try {
        const message: ClientMessage = { type: 'resume', ...held, fresh: true };
        const firstRequest = { game: gameKey(options.game), message, password: options.password };
        return await serverOf(options.transport, 'token').enter(firstRequest, signal);
      } catch (error) {
        const reason = (error as HitconfirmError)?.code;
        // Joining a room that is known to be gone would only count as a wrong guess.
        const mayEnter = reason === 'seat-lost' || (reason === 'room-not-found' && options.create);
        if (!mayEnter || !options.code) throw error;
      }
    }
    return takeSeat(options, { mode: options.create ? 'either' : 'join', code }, signal);
  });
}

/** Takes a player's seat in any public room of this game that has one free, is not locked and has no password. */
export async function joinRandomRoom(
  options: LobbyOptions & { readonly game: GameId; readonly properties?: Properties },
): Promise<Room> {
  checkLobbyOptions('joinRandomRoom', options, ['properties']);
  const server = serverOf(options.transport, 'joinRandomRoom');
  const message: ClientMessage = { type: 'enter', mode: 'random', properties: options.properties };
  const game = gameKey(options.game, true);
  return enterRoom(options, (signal: AbortSignal) => server.enter({ game, message }, signal));
}

function enterRoom(options: LobbyOptions, enter: (signal: AbortSignal) => Promise<Membership>): Promise<Room> {
  return cancellable('the signaling server', SERVER_TIMEOUT_MS, options, async (wait: Wait): Promise<Room> => {
    wait.report('signaling');
    wait.signal.throwIfAborted();
    prefetchMatch();
    return roomOf(await enter(wait.signal), options.game?.version);
  });
}

type Wanted = Pick<RoomRequest, 'mode' | 'code'>;

async function takeSeat(options: JoinRoomOptions, wanted: Wanted, signal: AbortSignal): Promise<Membership> {
  let taken: unknown;
  for (const pause of SEAT_PAUSES_MS) {
    try {
      if (pause) await sleep(pause, signal);
      return await askForSeat(options, wanted, signal);
    } catch (error) {
      const reason = (error as HitconfirmError)?.code;
      if (taken && reason === 'timeout') break;
      if (reason !== 'room-full' && reason !== 'room-exists') throw error;
      taken = error;
    }
  }
  throw taken;
}

function askForSeat(options: JoinRoomOptions, { mode, code }: Wanted, signal: AbortSignal): Promise<Membership> {
  const { size = 2, password } = options;
  const { backend } = options.transport;
  const game = gameKey(options.game);
  const extras = SERVER_OPTIONS.filter((name) => options[name] !== undefined);
  if (backend.kind === 'peers') {
    if (extras.length) throw needsServer(`The option ${extras[0]}`);
    return backend.enter({ mode, code, size, game: [game.game, game.gameVersion].filter(Boolean).join('/') }, signal);
  }
  const given = Object.fromEntries(extras.map((name) => [name, options[name]]));
  const formerToken = options.token && readToken(options.token).token;
  const message: ClientMessage = { type: 'enter', mode, code, size, formerToken, ...given };
  return backend.enter({ game, message, password }, signal);
}

function checkCode(code: unknown): string {
  const trimmed = typeof code === 'string' ? code.trim() : code;
  if (isRoomCode(trimmed)) return trimmed;
  const rule = 'A room code is one line of 1 to 64 characters, more than just spaces and dashes';
  throw new HitconfirmError('invalid-code', `${rule}, not ${show(code)}`);
}
