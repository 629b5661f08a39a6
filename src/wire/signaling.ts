// The signaling protocol. Each message is one binary WebSocket message holding a MessagePack map.
//
// A client says `hello`, and may send more without waiting for the answer: messages are handled in order. It may then
// `list` rooms, and take one seat, once, by `enter`, `queue` or `resume`. Each of the three ends in `welcome` or `error`.
// Browsers import this file, so the server's own validation lives elsewhere.
import * as v from 'valibot';
import { HitconfirmError } from '../base/error.js';
import { decode, isRecord } from '../bytes/msgpack.js';
import { BYTES, RECORD, whole } from '../bytes/shapes.js';

/** The `version` of `hello` and the whole of `error` never change shape, so any two versions can refuse each other. */
export const SIGNALING_VERSION: number = 1;
export const MAX_MESSAGE_BYTES: number = 16 * 1024;
export const MAX_ROOM_SIZE: number = 8;
export const MAX_SPECTATORS: number = 64;
export const MAX_PAGE_SIZE: number = 50;
export const MAX_AVOIDED: number = 32;
export const MAX_KICKED: number = 32;

/** At most 32 keys of 1 to 64 characters, and 2,048 bytes as JSON. Numbers are finite. */
export type Properties = Record<string, string | number | boolean>;
/** Merged into the properties. `null` removes a key. */
export type PropertyChanges = Record<string, string | number | boolean | null>;
export type Role = 'player' | 'spectator';

export interface MemberInfo {
  /** Ids sort as strings in order of arrival, and a room never gives one out twice. */
  id: string;
  role: Role;
  ready: boolean;
  properties: Properties;
  /** Its socket is gone and its seat is held. Signals to it are dropped, so offer again when it is back. */
  away: boolean;
  /** How often it has resumed with `fresh`. When this rises, its old links are dead. */
  reloads: number;
  /** A hash of its resume token, by which a restored room knows it. */
  proof: string;
  /** Its `seeker` in a room made by quick match, and otherwise null. */
  seeker: string | null;
  /** As the server's `authenticate` named it. In a restored room it is absent until the member is back. */
  user?: string;
}

export interface RoomInfo {
  /** As its creator spelt it. */
  code: string;
  /** Player seats, from 2 to `MAX_ROOM_SIZE`. */
  size: number;
  /** Spectator seats, from 0 to `MAX_SPECTATORS`. */
  spectators: number;
  /** Listed, and open to `random` unless it has a password. */
  public: boolean;
  hasPassword: boolean;
  /** Takes no new players, as during a match. Spectators and those who resume still get in. */
  locked: boolean;
  /** A member's id. When it leaves, the earliest member takes over: present before away, players before spectators. */
  owner: string;
  properties: Properties;
  /** The `proof`s of the last `MAX_KICKED` members who were kicked, if any. They are here so that backups hold them. */
  kicked?: readonly string[];
}

export type RoomListing = Omit<RoomInfo, 'owner' | 'public' | 'kicked'> & { players: number; watching: number };

export interface IceServer {
  urls: string[];
  username?: string;
  credential?: string;
}

/**
 * What brings a room back when the server has lost it, as in a restart without Redis. Every member sends this with
 * every `resume`, from its own copy of the room. The server ignores it if the room exists. Otherwise it rebuilds the
 * room with the same code and ids and the others `away`; each of them then resumes as usual, since its token matches its
 * `proof`. A member's `ready` and `properties` come back with its own `resume`.
 */
export interface RoomBackup {
  room: RoomInfo;
  /** The password that this member entered with. */
  password?: string | null;
  /** Everyone, the sender included. Leave out their other fields, or the message may be too large. */
  members: readonly Pick<MemberInfo, 'id' | 'role' | 'reloads' | 'proof'>[];
}

/** A field marked `?` may be absent or nil. A `ref` is any whole number below 2^32, and comes back in the answer. */
export type ClientMessage =
  /**
   * First, and once. Only clients with equal `game` and `gameVersion` (up to 128 characters each, and possibly empty)
   * ever meet. `auth` (up to 4,096 characters) goes to the studio's `authenticate` hook. `answersPing` asks for `ping`
   * messages in place of WebSocket pings, which a browser answers even for a page that is frozen.
   */
  | {
      type: 'hello';
      version: number;
      game: string;
      gameVersion: string;
      auth?: string | null;
      answersPing?: boolean | null;
    }
  /** Public rooms. `after` is the last page's `next`; `limit` is 20 by default. Answered by `rooms`. */
  | { type: 'list'; ref: number; after?: string | null; limit?: number | null }
  | {
      type: 'enter';
      /** `either` joins, or creates if need be. `random` takes a player's seat in an open public room. */
      mode: 'create' | 'join' | 'either' | 'random';
      /** Needed by `join` and `either`. Without it `create` generates one. */
      code?: string | null;
      /** Set on a new room, and checked on one that has a password. 1 to 128 characters. */
      password?: string | null;
      /** `player` by default. */
      role?: Role | null;
      /** This member's own. */
      properties?: Properties | null;
      /** The token of a seat that the client had here. It frees that seat, and gets past a ban of another at its address. */
      formerToken?: string | null;
      /** This and the rest apply to a new room only. By default: 2 seats, no spectators, private, no properties. */
      size?: number | null;
      spectators?: number | null;
      public?: boolean | null;
      roomProperties?: Properties | null;
    }
  /** Quick match: answered by `queued`, and later by `welcome` to a full private room. `leave` or closing cancels. */
  | {
      type: 'queue';
      /** Both must be equal to meet. Up to 64 characters, and empty by default. */
      mode?: string | null;
      region?: string | null;
      /** 0 by default, and `authenticate`'s comes first. A player accepts a difference of 100, and 50 more for each second of waiting. */
      rating?: number | null;
      /** How many players make up the group that is put in one room: 2 by default. Must be equal to meet. */
      size?: number | null;
      /** A random name (1 to 32 of `\w` and `-`) that the client keeps from one search to the next. */
      seeker: string;
      /** The `seeker`s that it lately declined, up to `MAX_AVOIDED`. One side's avoiding keeps two apart. */
      avoid?: readonly string[] | null;
      properties?: Properties | null;
    }
  /** Takes a seat back, with the same id, token and user. An older socket in that seat gets `replaced`. */
  | {
      type: 'resume';
      code: string;
      token: string;
      /** The page was reloaded and has no links left: raises `reloads`. */
      fresh?: boolean | null;
      /** These two replace the member's own, if given. */
      ready?: boolean | null;
      properties?: Properties | null;
      /** Without it, a lost room is `room-not-found` until another member has brought it back. */
      backup?: RoomBackup | null;
      /**
       * If the room has no seat for the token, joins it as a newcomer: with a new id, the same token, and the role and
       * password in `backup`. Not for one who was kicked, whose room was locked, or whose room had a password while
       * this one has none.
       */
      reenter?: boolean | null;
    }
  /** Changes the sender. This and the next three are answered by `done`, after the news of the change, or `refused`. */
  | { type: 'set-member'; ref: number; ready?: boolean | null; role?: Role | null; properties?: PropertyChanges | null }
  /** Owner only. `owner` hands the room over. */
  | {
      type: 'set-room';
      ref: number;
      locked?: boolean | null;
      public?: boolean | null;
      owner?: string | null;
      properties?: PropertyChanges | null;
    }
  /** Owner only. The member gets the error `kicked`, and its token stops working. */
  | { type: 'kick'; ref: number; id: string }
  /** The same with the error `banned`, which its token and its user, or else its address, get from then on. Needs `hello`'s `bans`. */
  | { type: 'ban'; ref: number; id: string }
  /** Bytes for a member of the same room. Dropped if there is no such member, or it is away. */
  | { type: 'signal'; to: string; data: Uint8Array }
  /** Asks for an `ice` with new credentials. */
  | { type: 'ice' }
  /** Answered by `pong`. Browsers hide WebSocket pings, so send this every `heartbeatMs` to notice a dead socket. */
  | { type: 'ping' }
  /** The answer to the server's `ping`. */
  | { type: 'pong' }
  /**
   * Gives up the seat or the search, and the server closes the socket. A socket that ends without this keeps its seat
   * for `resumeMs`. `declined` tells the others that a quick match was turned down.
   */
  | { type: 'leave'; declined?: boolean | null };

export type LeaveReason = 'left' | 'declined' | 'kicked' | 'timeout';

export type ServerMessage =
  /** The answer to `hello`. An `ice` follows, before any `welcome`. `relay`: see relay/frames.ts. */
  | { type: 'hello'; heartbeatMs: number; resumeMs: number; relay?: boolean; bans?: boolean; address?: string }
  /** The credentials last `ttlMs`: ask again when half of it has passed. 0 means that nothing expires. */
  | { type: 'ice'; iceServers: IceServer[]; ttlMs: number }
  /** `next` is null on the last page. */
  | { type: 'rooms'; ref: number; rooms: RoomListing[]; next: string | null }
  | { type: 'queued' }
  /** The whole room, with `members` in order of arrival and this one included. After `resume`, compare it with yours. */
  | { type: 'welcome'; id: string; token: string; room: RoomInfo; members: MemberInfo[] }
  | { type: 'joined'; member: MemberInfo }
  /** A member changed, went away or came back. Everyone gets it, but for a member who gets `welcome` instead. */
  | { type: 'member'; member: MemberInfo }
  /** The room changed. A new owner is announced after the old one's `left`. */
  | { type: 'room'; room: RoomInfo }
  | { type: 'left'; id: string; reason: LeaveReason }
  /** The server sets `from`. */
  | { type: 'signal'; from: string; data: Uint8Array }
  /** Every `heartbeatMs`, to a client that said `answersPing`. */
  | { type: 'ping' }
  | { type: 'pong' }
  | { type: 'done'; ref: number }
  /** The request changed nothing, and the socket stays open. */
  | { type: 'refused'; ref: number; code: SignalingErrorCode; message: string }
  /** The server then closes the socket. */
  | { type: 'error'; code: SignalingErrorCode; message: string };

/** Later versions may add codes. */
export type SignalingErrorCode =
  | 'signaling-version' // The two sides speak different versions.
  | 'malformed' // A message is unreadable, has a bad field or is out of turn.
  | 'unauthorized' // The studio's hook said no, or the page's origin is not allowed.
  | 'timeout' // The client neither took a seat nor queued in time.
  | 'room-not-found' // No room of this game and version has the code, or `random` found none.
  | 'room-exists' // `create` named a code that is in use.
  | 'room-full' // No seat of that role is free.
  | 'room-locked' // The room takes no new players.
  | 'wrong-password' // It is wrong or missing.
  | 'seat-lost' // The token fits no seat: it was held too long, it is another user's, or the member was kicked.
  | 'replaced' // Another socket resumed this seat. Do not resume in turn.
  | 'kicked' // The owner removed this member.
  | 'banned' // The owner banned this member, or one at its address.
  | 'not-owner' // Only the owner may do that, and in a ranked room nobody may kick or ban.
  | 'member-not-found' // `kick`, `ban` or `owner` named nobody else in the room.
  | 'properties-too-large' // See `Properties`.
  | 'too-many-attempts' // This address has tried too many wrong codes or passwords, or made too many rooms.
  | 'rate-limited' // Too many messages.
  | 'too-many-connections' // From this address. Worth retrying.
  | 'server-full' // Of connections or rooms. Worth retrying.
  | 'server-unavailable'; // It is stopping, or its store or hook failed. Worth retrying: the seat is held.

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

export function isRoomCode(value: unknown): value is string {
  return typeof value === 'string' && value.length <= 64 && !/[\p{Cc}\p{Cs}]/u.test(value) && roomKey(value) !== '';
}

export const ROOM_CODE: v.GenericSchema<string> = /* @__PURE__ */ v.custom(isRoomCode);
export const ROOM_SIZE: v.GenericSchema<number> = /* @__PURE__ */ whole(2, MAX_ROOM_SIZE);

type ServerSchemas = Record<ServerMessage['type'], v.GenericSchema>;

/** Only what a client relies on is checked, so that a later server may add roles, reasons and error codes. */
function serverSchemas(): ServerSchemas {
  const string = v.string();
  const count = whole(0, 2 ** 32);
  const member = v.object({ id: string, properties: RECORD });
  const room = v.object({ code: string, size: ROOM_SIZE, properties: RECORD });
  return {
    hello: v.object({ heartbeatMs: count, resumeMs: count }),
    ice: v.object({ iceServers: v.array(RECORD), ttlMs: count }),
    rooms: v.object({ ref: count, rooms: v.array(room), next: v.union([string, v.null()]) }),
    queued: RECORD,
    welcome: v.object({ id: string, token: string, room, members: v.array(member) }),
    joined: v.object({ member }),
    member: v.object({ member }),
    room: v.object({ room }),
    left: v.object({ id: string, reason: string }),
    signal: v.object({ from: string, data: BYTES }),
    ping: RECORD,
    pong: RECORD,
    done: v.object({ ref: count }),
    refused: v.object({ ref: count, code: string, message: string }),
    error: v.object({ code: string, message: string }),
  };
}

const FROM_SERVER: ServerSchemas = /* @__PURE__ */ serverSchemas();

/** Throws `malformed`. Unknown fields are kept, so that a later server gets its own back in a `RoomBackup`. */
export function readServerMessage(bytes: Uint8Array): ServerMessage {
  const value = decode(bytes);
  if (!isRecord(value) || typeof value.type !== 'string' || !Object.hasOwn(FROM_SERVER, value.type)) {
    throw new HitconfirmError('malformed', 'The signaling message has no known type');
  }
  const { issues } = v.safeParse(FROM_SERVER[value.type as ServerMessage['type']], value, { abortEarly: true });
  if (!issues) return value as ServerMessage;
  throw new HitconfirmError(
    'malformed',
    `The signaling message "${value.type}" has a bad "${issues[0].path?.[0].key}"`,
  );
}
