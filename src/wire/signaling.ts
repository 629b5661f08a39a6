import * as v from 'valibot';
import { HitconfirmError } from '../base/error.js';
import { decode, isRecord } from '../bytes/msgpack.js';
import { BYTES, list, text, UINT32, whole } from '../bytes/shapes.js';

/** The `version` of `hello` and the whole of `error` never change shape, so any two versions can refuse each other. */
export const SIGNALING_VERSION: number = 1;
/** Where `playOnline` looks on the page's own server. `hitconfirm serve` answers on any path. */
export const SAME_ORIGIN_PATH: string = '/hitconfirm';
/** Set in `sessionStorage` when Vite reloads a page for new code, in which the old match must not go on. */
export const REBUILT_KEY: string = 'hitconfirm rebuilt';
export const MAX_MESSAGE_BYTES: number = 16 * 1024;
export const MAX_ROOM_SIZE: number = 8;
export const MAX_SPECTATORS: number = 64;
export const MAX_PAGE_SIZE: number = 50;
export const MAX_AVOIDED: number = 32;
export const MAX_BLOCKED: number = 100;
export const MAX_WIDER_REGIONS: number = 8;
export const MAX_USER_LENGTH: number = 256;
export const MAX_KICKED: number = 32;
export const MAX_PROPERTIES: number = 32;
export const MAX_PROPERTY_BYTES: number = 2048;

/** At most 32 keys of 1 to 64 characters, and 2,048 bytes as JSON. Numbers are finite. */
export type Properties = Record<string, string | number | boolean>;
/** Merged into the properties. `null` removes a key. */
export type PropertyChanges = Record<string, string | number | boolean | null>;
export type Role = 'player' | 'spectator';

export type IceServer = { urls: string[]; username?: string; credential?: string };
export type LeaveReason = 'left' | 'declined' | 'kicked' | 'timeout';

type Messages<Schemas extends Record<string, v.GenericSchema>> = {
  [Type in keyof Schemas]: { type: Type } & v.InferOutput<Schemas[Type]>;
}[keyof Schemas];
export type ClientMessage = Messages<ReturnType<typeof clientSchemas>>;
export type ServerMessage = Messages<ReturnType<typeof serverSchemas>>;
export type MemberInfo = Extract<ServerMessage, { type: 'member' }>['member'];
export type RoomInfo = Extract<ServerMessage, { type: 'room' }>['room'];
export type RoomListing = Extract<ServerMessage, { type: 'rooms' }>['rooms'][number];
export type RoomBackup = NonNullable<Extract<ClientMessage, { type: 'resume' }>['backup']>;

/** Later versions may add codes. */
export type SignalingErrorCode =
  | 'signaling-version'
  | 'game-version'
  | 'malformed'
  | 'unauthorized'
  | 'timeout'
  | 'room-not-found'
  | 'room-exists'
  | 'room-full'
  | 'room-locked'
  | 'wrong-password'
  | 'seat-lost'
  | 'replaced'
  | 'kicked'
  | 'banned'
  | 'not-owner'
  | 'member-not-found'
  | 'properties-too-large'
  | 'too-many-attempts'
  | 'rate-limited'
  | 'too-many-connections'
  | 'server-full'
  | 'server-unavailable';

// The first group of each is kept: what spells an emoji, and the long vowel after a Japanese letter. Anywhere else,
// that mark is what a Japanese keyboard gives for a dash.
const INVISIBLE: RegExp = /(\p{ExtPict}\p{EMod}?[\ufe0f\u{e0020}-\u{e007f}]*\u200d?)|\p{DI}/gu;
const LONG_VOWEL: RegExp = /([\p{sc=Hira}\p{sc=Kana}\p{sc=Han}]\p{M}*ー+)|ー/gu;
// After the two classes: a modifier minus, the hyphen bullet, two lines for drawing boxes, a heavy minus, a blank.
const SEPARATOR: RegExp = /[\s\p{Dash}\u02d7\u2043\u2500\u2501\u2796\u2800]/gu;

/** Two codes name the same room when their keys are equal: case, width, spaces, dashes and invisibles do not matter. */
export function roomKey(code: string): string {
  return code.replace(INVISIBLE, '$1').normalize('NFKC').replace(SEPARATOR, '').replace(LONG_VOWEL, '$1').toUpperCase();
}

// Without the look-alikes 0 O, 1 I L, 2 Z, 5 S, 6 G and 8 B.
const ALPHABET: string = 'ACDEFHJKMNPQRTUVWXY3479';

/** Two groups of five, such as `K7QDM-XT4HA`: 45 random bits. */
export function randomRoomCode(): string {
  const letters = Array.from(crypto.getRandomValues(new Uint32Array(10)), (word) => ALPHABET[word % ALPHABET.length]);
  return `${letters.slice(0, 5).join('')}-${letters.slice(5).join('')}`;
}

export function isRoomCode(value: unknown): value is string {
  return typeof value === 'string' && value.length <= 64 && !/[\p{Cc}\p{Cs}]/u.test(value) && roomKey(value) !== '';
}

export const ROOM_CODE: v.GenericSchema<string> = /* @__PURE__ */ v.custom(isRoomCode);
export const ROOM_SIZE: v.GenericSchema<number> = /* @__PURE__ */ whole(2, MAX_ROOM_SIZE);

export const ROLE: v.GenericSchema<Role> = /* @__PURE__ */ v.custom(
  (value: unknown): boolean => value === 'player' || value === 'spectator',
);
export const PROPERTIES: v.GenericSchema<Properties> = /* @__PURE__ */ scalars(false);

/** Not `v.record`, which silently drops keys such as "constructor". */
function scalars<Shape>(mayBeNull: boolean): v.GenericSchema<Shape> {
  const fits = (item: unknown): boolean =>
    typeof item === 'string' || typeof item === 'boolean' || Number.isFinite(item) || (mayBeNull && item === null);
  return v.custom((value: unknown): boolean => isRecord(value) && Object.values(value).every(fits));
}

// biome-ignore lint/nursery/useExplicitReturnType: The types of the messages are inferred from it.
function serverSchemas() {
  const [string, boolean, nothing] = [v.string(), v.boolean(), v.object({})];
  const count = whole(0, 2 ** 32);
  const member = v.object({
    /** Ids sort as strings in order of arrival, and a room never gives one out twice. */
    id: string,
    role: ROLE,
    ready: boolean,
    properties: PROPERTIES,
    /** Its socket is gone and its seat is held. Signals to it are dropped, so offer again when it is back. */
    away: boolean,
    /** How often it has resumed with `fresh`. When this rises, its old links are dead. */
    reloads: count,
    /** A hash of its resume token, by which a restored room knows it. */
    proof: string,
    /** Its `seeker` in a room made by quick match, and otherwise null. */
    seeker: v.union([string, v.null()]),
    /** As the server's `authenticate` named it. In a restored room it is absent until the member is back. */
    user: v.optional(string),
  });
  const shown = {
    /** As its creator spelt it. */
    code: string,
    size: ROOM_SIZE,
    spectators: count,
    hasPassword: boolean,
    /** Takes no new players, as during a match. Spectators and those who resume still get in. */
    locked: boolean,
    properties: PROPERTIES,
  };
  const room = v.object({
    ...shown,
    /** Listed, and open to `random` unless it has a password. */
    public: boolean,
    /** When the owner leaves, the earliest member takes over: present before away, players before spectators. */
    owner: string,
    /** The `proof`s of the last `MAX_KICKED` members who were kicked. They are here so that backups hold them. */
    kicked: v.optional(v.array(string) as v.GenericSchema<readonly string[]>),
  });
  // Whoever uses a server judges its URLs, so that one bad URL does not spoil the rest.
  const iceServer = v.custom<IceServer>(isRecord);
  const listing = v.object({ ...shown, players: count, watching: count });
  const fault = { code: string as v.GenericSchema<string, SignalingErrorCode>, message: string };
  return {
    hello: v.object({ heartbeatMs: count, resumeMs: count, relay: v.optional(boolean), address: v.optional(string) }),
    /** A `ttlMs` of 0 means that nothing expires. */
    ice: v.object({ iceServers: v.array(iceServer), ttlMs: count }),
    rooms: v.object({ ref: count, rooms: v.array(listing), next: v.union([string, v.null()]) }),
    queued: nothing,
    welcome: v.object({ id: string, token: string, room, members: v.array(member) }),
    joined: v.object({ member }),
    /** A member changed, went away or came back. Everyone gets it, but for a member who gets `welcome` instead. */
    member: v.object({ member }),
    /** A new owner is announced after the old one's `left`. */
    room: v.object({ room }),
    left: v.object({ id: string, reason: string as v.GenericSchema<string, LeaveReason> }),
    signal: v.object({ from: string, data: BYTES }),
    ping: nothing,
    /** During a search, it says how many players wait where this client does, its own included. */
    pong: v.object({ searchers: v.optional(count) }),
    /** It follows the news of the change. */
    done: v.object({ ref: count }),
    refused: v.object({ ref: count, ...fault }),
    error: v.object(fault),
  };
}

// biome-ignore lint/nursery/useExplicitReturnType: The types of the messages are inferred from it.
export function clientSchemas() {
  const [ref, string, boolean, nothing] = [UINT32, v.string(), v.boolean(), v.object({})];
  const name = v.pipe(string, v.regex(/^[\w-]{1,32}$/));
  // The first digit leaves room for the ids that come after.
  const id = v.pipe(string, v.regex(/^[0-9a-y][0-9a-z]{8}$/));
  const [flag, role, size] = [v.nullish(boolean), v.nullish(ROLE), v.nullish(ROOM_SIZE)];
  const [properties, changes] = [v.nullish(PROPERTIES), v.nullish(scalars<PropertyChanges>(true))];
  const [password, label] = [v.nullish(text(1, 128)), v.nullish(text(0, 64))];
  const spectators = whole(0, MAX_SPECTATORS);
  const backup = v.object({
    room: v.object({
      code: ROOM_CODE,
      size: ROOM_SIZE,
      spectators,
      public: boolean,
      hasPassword: boolean,
      locked: boolean,
      owner: id,
      properties: PROPERTIES,
      kicked: v.nullish(list(name, MAX_KICKED)),
    }),
    /** The one that this member entered with. */
    password,
    /** Everyone, the sender included. Leave out their other fields, or the message may be too large. */
    members: list(v.object({ id, role: ROLE, reloads: UINT32, proof: name }), MAX_ROOM_SIZE + MAX_SPECTATORS),
  });
  return {
    hello: v.object({
      version: v.number(),
      game: text(0, 128),
      gameVersion: text(0, 128),
      auth: v.nullish(text(0, 4096)),
    }),
    list: v.object({ ref, after: v.nullish(name), limit: v.nullish(whole(1, MAX_PAGE_SIZE)) }),
    enter: v.object({
      /** `either` joins, or creates if need be. `random` takes a player's seat in an open public room. */
      mode: v.picklist(['create', 'join', 'either', 'random']),
      /** Needed by `join` and `either`. Without it `create` generates one. */
      code: v.nullish(ROOM_CODE),
      password,
      role,
      properties,
      formerToken: v.nullish(text(1, 128)),
      /** This and the rest apply to a new room only. By default: 2 seats, no spectators, private, no properties. */
      size,
      spectators: v.nullish(spectators),
      public: flag,
      roomProperties: properties,
    }),
    queue: v.object({
      mode: label,
      region: label,
      widenTo: v.nullish(list(text(0, 64), MAX_WIDER_REGIONS)),
      rating: v.nullish(v.pipe(v.number(), v.finite())),
      /** It counts players, of whom this client brings `localPlayers`. */
      size,
      localPlayers: v.nullish(whole(1, MAX_ROOM_SIZE - 1)),
      seeker: name,
      avoid: v.nullish(list(name, MAX_AVOIDED)),
      block: v.nullish(list(text(1, MAX_USER_LENGTH), MAX_BLOCKED + MAX_AVOIDED)),
      /** A secret. Of the requests that share it, only the highest `attempt` stays in the queue. */
      search: v.nullish(name),
      attempt: v.nullish(UINT32),
      properties,
    }),
    resume: v.object({
      code: ROOM_CODE,
      token: text(1, 64),
      /** The page was reloaded and has no links left. It raises `reloads`. */
      fresh: flag,
      /** These two replace the member's own, if given. */
      ready: flag,
      properties,
      backup: v.nullish(backup),
      reenter: flag,
    }),
    'set-member': v.object({ ref, ready: flag, role, properties: changes }),
    'set-room': v.object({ ref, locked: flag, public: flag, owner: v.nullish(string), properties: changes }),
    kick: v.object({ ref, id: string }),
    ban: v.object({ ref, id: string }),
    signal: v.object({ to: string, data: BYTES }),
    ice: nothing,
    ping: nothing,
    pong: nothing,
    /** `declined` tells the others that a quick match was turned down. */
    leave: v.object({ declined: flag }),
  };
}

const FROM_SERVER: Record<string, v.GenericSchema> = /* @__PURE__ */ serverSchemas();

/** Throws `malformed`. It keeps the known fields only, so that the other side may add some. */
export function readWith<Message>(schemas: Record<string, v.GenericSchema>, value: unknown): Message {
  const type = isRecord(value) && value.type;
  if (typeof type !== 'string' || !Object.hasOwn(schemas, type)) {
    throw new HitconfirmError('malformed', 'The signaling message has no known type');
  }
  const { issues, output } = v.safeParse(schemas[type], value, { abortEarly: true });
  if (!issues) return Object.assign(output as object, { type }) as Message;
  throw new HitconfirmError('malformed', `The signaling message "${type}" has a bad "${v.getDotPath(issues[0])}"`);
}

export function readServerMessage(bytes: Uint8Array): ServerMessage {
  return readWith(FROM_SERVER, decode(bytes));
}
