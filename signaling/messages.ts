import { HitconfirmError, isWhole, show } from '../src/base/error.js';
import { decode, isRecord } from '../src/bytes/msgpack.js';

/** The `version` of `enter` and the whole of `error` never change shape, so any two versions can refuse each other. */
export const SIGNALING_VERSION: number = 1;
export const MAX_MESSAGE_BYTES: number = 16 * 1024;
export const MAX_ROOM_SIZE: number = 8;

export type ClientMessage =
  | { type: 'enter'; version: number; mode: 'create' | 'join' | 'either'; code: string | null; size: number }
  | { type: 'signal'; to: string; data: Uint8Array };

export type ServerMessage =
  | { type: 'welcome'; code: string; id: string; size: number; others: string[] }
  | { type: 'joined'; id: string }
  | { type: 'left'; id: string }
  | { type: 'signal'; from: string; data: Uint8Array }
  | { type: 'error'; code: string; message: string };

type Check = (value: unknown) => boolean;
type Shapes<M extends { type: string }> = { [T in M as T['type']]: Record<Exclude<keyof T, 'type'>, Check> };

const isText = (value: unknown, max: number): value is string => typeof value === 'string' && value.length <= max;
const isName: Check = (value: unknown): boolean => isText(value, 32) && /^[\w-]+$/.test(value);
const isSize: Check = (value: unknown): boolean => isWhole(value, 2, MAX_ROOM_SIZE);
const isBytes: Check = (value: unknown): boolean => value instanceof Uint8Array;

const FROM_CLIENT: Shapes<ClientMessage> = {
  enter: {
    version: (value: unknown): boolean => value === SIGNALING_VERSION,
    mode: (value: unknown): boolean => value === 'create' || value === 'join' || value === 'either',
    code: (value: unknown): boolean => value === null || isRoomCode(value),
    size: isSize,
  },
  signal: { to: isName, data: isBytes },
};

const FROM_SERVER: Shapes<ServerMessage> = {
  welcome: {
    code: isRoomCode,
    id: isName,
    size: isSize,
    others: (value: unknown): boolean => Array.isArray(value) && value.length < MAX_ROOM_SIZE && value.every(isName),
  },
  joined: { id: isName },
  left: { id: isName },
  signal: { from: isName, data: isBytes },
  error: { code: isName, message: (value: unknown): boolean => isText(value, 1000) },
};

/** Two codes name the same room when their keys are equal: case, spaces and dashes do not matter. */
export function roomKey(code: string): string {
  return code
    .normalize('NFKC')
    .replace(/[\s\p{Pd}]/gu, '')
    .toUpperCase();
}

export function isRoomCode(value: unknown): value is string {
  return isText(value, 64) && !/[\p{Cc}\p{Cs}]/u.test(value) && roomKey(value) !== '';
}

export function readClientMessage(bytes: Uint8Array): ClientMessage {
  const value = decode(bytes);
  if (isRecord(value) && value.type === 'enter' && value.version !== SIGNALING_VERSION) {
    const versions = `the server speaks ${SIGNALING_VERSION} and the client ${show(value.version)}`;
    throw new HitconfirmError('signaling-version', `Signaling versions differ: ${versions}. Update the older one`);
  }
  return pick(value, FROM_CLIENT) as ClientMessage;
}

export function readServerMessage(bytes: Uint8Array): ServerMessage {
  return pick(decode(bytes), FROM_SERVER) as ServerMessage;
}

/** Copies the known fields only, so that a later version may add some. */
function pick(value: unknown, shapes: Record<string, Record<string, Check>>): object {
  if (!isRecord(value) || typeof value.type !== 'string' || !Object.hasOwn(shapes, value.type)) {
    throw new HitconfirmError('malformed', 'The signaling message has no known type');
  }
  const message: Record<string, unknown> = { type: value.type };
  for (const [field, check] of Object.entries(shapes[value.type])) {
    if (!check(value[field])) {
      throw new HitconfirmError('malformed', `The signaling message "${value.type}" has a bad "${field}"`);
    }
    message[field] = value[field];
  }
  return message;
}
