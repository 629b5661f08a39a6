import { isRoomCode, MAX_ROOM_SIZE } from '../../signaling/messages.js';
import { HitconfirmError, show, wholeOption } from '../base/error.js';
import { cancellable } from './cancellable.js';
import type { Connector, RoomRequest } from './connector.js';
import { type Room, roomOf } from './room.js';

export interface CreateRoomOptions {
  /** How to reach the others, such as `simplePeer({ url })`. */
  transport: Connector;
  /** Up to 64 characters; case, spaces and dashes do not matter. By default an unguessable one is made. */
  code?: string;
  /** How many peers the room holds, from 2 (the default) to 8. */
  size?: number;
  /** Milliseconds to wait for a seat, 10,000 by default. It does not limit the wait for other players. */
  timeout?: number;
  /** Gives up the wait for a seat. It has no effect afterwards. */
  signal?: AbortSignal;
}

export interface JoinRoomOptions extends CreateRoomOptions {
  /** Case, spaces and dashes do not matter. */
  code: string;
  /** Creates the room, with `size` seats, if it does not exist, so that every player can run the same line. */
  create?: boolean;
}

/** Opens a room and takes its first seat. Show `room.code` to the other players. */
export async function createRoom(options: CreateRoomOptions): Promise<Room> {
  return enterRoom(options, 'create', options.code === undefined ? null : checkCode(options.code));
}

/** Takes a seat in the room with this code. */
export async function joinRoom(options: JoinRoomOptions): Promise<Room> {
  return enterRoom(options, options.create ? 'either' : 'join', checkCode(options.code));
}

function enterRoom(options: CreateRoomOptions, mode: RoomRequest['mode'], code: string | null): Promise<Room> {
  const { transport, signal } = options;
  if (typeof transport?.enter !== 'function') {
    throw new HitconfirmError('invalid-option', `transport must be like simplePeer({ url }), not ${show(transport)}`);
  }
  const size = wholeOption('size', options.size ?? 2, 2, MAX_ROOM_SIZE);
  const timeout = wholeOption('timeout', options.timeout ?? 10_000, 1, 2 ** 31 - 1);
  return cancellable('Entering the room', signal, async (controller: AbortController): Promise<Room> => {
    const timer = setTimeout((): void => {
      controller.abort(new HitconfirmError('timeout', `The signaling server did not answer within ${timeout} ms`));
    }, timeout);
    try {
      return roomOf(await transport.enter({ mode, code, size, game: '' }, controller.signal));
    } finally {
      clearTimeout(timer);
    }
  });
}

function checkCode(code: unknown): string {
  const trimmed = typeof code === 'string' ? code.trim() : code;
  if (isRoomCode(trimmed)) return trimmed;
  const rule = 'A room code is one line of 1 to 64 characters, more than just spaces and dashes';
  throw new HitconfirmError('invalid-code', `${rule}, not ${show(code)}`);
}
