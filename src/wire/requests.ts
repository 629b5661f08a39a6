import * as v from 'valibot';
import { show } from '../base/error.js';
import { decode, isRecord } from '../bytes/msgpack.js';
import { BYTES, list, optional, text, UINT32, whole } from '../bytes/shapes.js';
import { Refusal } from './refusal.js';
import {
  type ClientMessage,
  MAX_AVOIDED,
  MAX_KICKED,
  MAX_PAGE_SIZE,
  MAX_ROOM_SIZE,
  MAX_SPECTATORS,
  type Properties,
  type PropertyChanges,
  ROOM_CODE,
  ROOM_SIZE,
  SIGNALING_VERSION,
} from './signaling.js';

export type Request<Type extends ClientMessage['type']> = Extract<ClientMessage, { type: Type }>;

const isScalar = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);

const ref = UINT32;
const flag = optional(v.boolean());
const name = v.pipe(v.string(), v.regex(/^[\w-]{1,32}$/));
// The first digit leaves room for the ids that come after.
const memberId = v.pipe(v.string(), v.regex(/^[0-9a-y][0-9a-z]{8}$/));
const code = ROOM_CODE;
const password = optional(text(1, 128));
const role = v.picklist(['player', 'spectator']);
const size = ROOM_SIZE;
const spectators = whole(0, MAX_SPECTATORS);
// Not `v.record`, which silently drops keys such as "constructor".
const properties = v.custom<Properties>(
  (value: unknown): boolean => isRecord(value) && Object.values(value).every(isScalar),
);
const changes = v.custom<PropertyChanges>(
  (value: unknown): boolean =>
    isRecord(value) && Object.values(value).every((item: unknown): boolean => item === null || isScalar(item)),
);

const backup = v.object({
  room: v.object({
    code,
    size,
    spectators,
    public: v.boolean(),
    hasPassword: v.boolean(),
    locked: v.boolean(),
    owner: memberId,
    properties,
    kicked: optional(list(name, MAX_KICKED)),
  }),
  password,
  members: list(v.object({ id: memberId, role, reloads: UINT32, proof: name }), MAX_ROOM_SIZE + MAX_SPECTATORS),
});

const FIELDS: { [M in ClientMessage as M['type']]: v.GenericSchema<unknown, Omit<M, 'type'>> } = {
  hello: v.object({
    version: v.number(),
    game: text(0, 128),
    gameVersion: text(0, 128),
    auth: optional(text(0, 4096)),
    answersPing: flag,
  }),
  list: v.object({ ref, after: optional(name), limit: optional(whole(1, MAX_PAGE_SIZE)) }),
  enter: v.object({
    mode: v.picklist(['create', 'join', 'either', 'random']),
    code: optional(code),
    password,
    role: optional(role),
    properties: optional(properties),
    size: optional(size),
    spectators: optional(spectators),
    public: flag,
    roomProperties: optional(properties),
    formerToken: optional(text(1, 128)),
  }),
  queue: v.object({
    mode: optional(text(0, 64)),
    region: optional(text(0, 64)),
    rating: optional(v.pipe(v.number(), v.finite())),
    size: optional(size),
    seeker: name,
    avoid: optional(list(name, MAX_AVOIDED)),
    properties: optional(properties),
  }),
  resume: v.object({
    code,
    token: text(1, 64),
    fresh: flag,
    ready: flag,
    properties: optional(properties),
    backup: optional(backup),
    reenter: flag,
  }),
  'set-member': v.object({ ref, ready: flag, role: optional(role), properties: optional(changes) }),
  'set-room': v.object({
    ref,
    locked: flag,
    public: flag,
    owner: optional(v.string()),
    properties: optional(changes),
  }),
  kick: v.object({ ref, id: v.string() }),
  ban: v.object({ ref, id: v.string() }),
  signal: v.object({ to: v.string(), data: BYTES }),
  ice: v.object({}),
  ping: v.object({}),
  pong: v.object({}),
  leave: v.object({ declined: flag }),
};

/** Keeps the known fields only, so that a later client may add some. */
export function readClientMessage(bytes: Uint8Array): ClientMessage {
  const value = readMap(bytes);
  const { type } = value;
  if (typeof type !== 'string' || !Object.hasOwn(FIELDS, type)) {
    throw new Refusal('malformed', 'The signaling message has no known type');
  }
  if (type === 'hello' && value.version !== SIGNALING_VERSION) {
    const versions = `the server speaks ${SIGNALING_VERSION} and the client ${show(value.version)}`;
    throw new Refusal('signaling-version', `Signaling versions differ: ${versions}. Update the older one`);
  }
  const result = v.safeParse(FIELDS[type as ClientMessage['type']], value, { abortEarly: true });
  if (result.success) return Object.assign(result.output, { type }) as ClientMessage;
  throw new Refusal('malformed', `The signaling message "${type}" has a bad "${v.getDotPath(result.issues[0])}"`);
}

function readMap(bytes: Uint8Array): Record<string, unknown> {
  try {
    const value = decode(bytes);
    return isRecord(value) ? value : {};
  } catch (error) {
    throw new Refusal('malformed', (error as Error).message);
  }
}
