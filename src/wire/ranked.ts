// The protocol of ranked matches. Browsers import this file.
//
// A player opens a third WebSocket to the signaling server, at `rankedUrl`. Each message is one binary WebSocket message
// holding a MessagePack map. The client says `login`, and the server answers with `terms` once both players have come,
// with `verdict` if the match is over, or with `error`. The client then streams its records until the `verdict`, after
// which the server closes the socket. A socket that ends in any other way is opened again, and begins with `login`.
import * as v from 'valibot';
import { BYTES, list, optional, readMessage, text, UINT32, whole } from '../bytes/shapes.js';
import { RANKED_QUERY, type RelayLogin } from './relay.js';
import { ROOM_CODE, type SignalingErrorCode } from './signaling.js';

/** Any one message. The largest are a `start` record with both players' picks, and a `packet` of 16,000 bytes. */
export const MAX_RANKED_BYTES: number = 32 * 1024;
export const MAX_RECORDS_A_MESSAGE: number = 64;
/** How often a client sends `records` while its game is being updated. */
export const STREAM_INTERVAL_MS: number = 250;
/** What a client keeps to, packets included. A server should allow a burst of some seconds of it. */
export const MAX_MESSAGES_A_SECOND: number = 200;
const MAX_VALUES: number = 4096;

/** What the server made of a ranked match. */
export interface Verdict {
  readonly id: string;
  /** In the order of the players. Empty if the server has lost the match, and this page never learned them. */
  readonly users: readonly string[];
  /**
   * It is `decided` if both records agree, and the server's own resimulation gives the result. It is `abandoned` if one
   * player left, ended the match or held it up, and then the other wins. It is `disputed` if both stayed and their
   * records differ, and `void` if nobody can be blamed.
   */
  readonly outcome: 'decided' | 'abandoned' | 'disputed' | 'void';
  /** Users. A draw has none, and nor has a match that is `disputed` or `void`. */
  readonly winners: readonly string[];
  /** Why, for logs, such as `finished`, `quit`, `silent`, `records-differ`, `never-began` or `server-lost`. */
  readonly reason: string;
}

/** The match options that the server chooses. */
export interface MatchTerms {
  readonly seed: number;
  readonly settings: unknown;
  readonly tickRate: number;
  readonly rollbackWindow: number;
  readonly checksumInterval: number;
  readonly rejoinTimeout: number;
  readonly disconnectTimeout: number;
}

export interface RankedLogin extends RelayLogin {
  readonly type: 'login';
  /** Once the client has had it in `terms`. An id that the server does not know is answered `void`, `server-lost`. */
  readonly id?: string | undefined;
}

/** A datagram or a reliable message of the match, for or from the other player. The server may drop it. */
export interface RankedPacket {
  readonly type: 'packet';
  readonly data: Uint8Array;
  readonly reliable: boolean;
}

export type RankedClientMessage =
  /** First, and once. An older socket of the same player gets `replaced`, and is not listened to any more. */
  | RankedLogin
  /**
   * Encoded `MatchRecord`s, only after `terms`. `from` is how many this player has sent before them, over all its sockets
   * and pages. With none, it says that the player is still there. Each such message is answered by `ack`.
   */
  | { readonly type: 'records'; readonly from: number; readonly records: readonly Uint8Array[] }
  /** The player left on purpose. Like the next two, it is said again on each new socket. It may come before `terms`. */
  | { readonly type: 'quit' }
  /** The player's match cannot go on, through no wish of its own. `why` is for logs. */
  | { readonly type: 'dispute'; readonly why: string }
  /** By this player's count, the other has held the game up for more than `stallMs`. The stream goes on. */
  | { readonly type: 'overdue' }
  /** Answered by `ack`, also before `terms`. It tests the socket, and does not show that the player is still there. */
  | { readonly type: 'ping' }
  | RankedPacket;

export interface RankedTerms {
  readonly type: 'terms';
  readonly id: string;
  /** In the order of the players, which is that of their member ids. */
  readonly users: readonly string[];
  readonly options: MatchTerms;
  /** For how long, in all, one player may hold the game up. */
  readonly stallMs: number;
  /** How many records the server has from this player. */
  readonly received: number;
}

export type RankedServerMessage =
  | RankedTerms
  | { readonly type: 'ack'; readonly received: number }
  | { readonly type: 'verdict'; readonly verdict: Verdict }
  /** The server then closes the socket. */
  | { readonly type: 'error'; readonly code: RankedErrorCode; readonly message: string }
  | RankedPacket;

/**
 * A client tries again after `server-unavailable`, `server-full`, `too-many-connections`, `rate-limited` and `timeout`,
 * and after no other. `not-ranked`: quick match did not make the room for two different users. `mismatch`: the room's
 * game is not the ranked one.
 */
export type RankedErrorCode = SignalingErrorCode | 'not-ranked' | 'mismatch';

export function rankedUrl(signalingUrl: string | URL): string {
  const url = new URL(signalingUrl);
  url.search += `${url.search && '&'}${RANKED_QUERY}`;
  return url.href;
}

const ID: v.GenericSchema<string> = /* @__PURE__ */ text(1, 64);
const PACKET = /* @__PURE__ */ v.object({ type: v.literal('packet'), data: BYTES, reliable: v.boolean() });

function clientSchema(): v.GenericSchema<unknown, RankedClientMessage> {
  const [game, gameVersion, token] = [text(0, 128), text(0, 128), text(1, 128)];
  return v.variant('type', [
    v.object({ type: v.literal('login'), game, gameVersion, code: ROOM_CODE, token, id: optional(ID) }),
    v.object({ type: v.literal('records'), from: UINT32, records: list(BYTES, MAX_RECORDS_A_MESSAGE) }),
    v.object({ type: v.literal('quit') }),
    v.object({ type: v.literal('dispute'), why: text(0, 64) }),
    v.object({ type: v.literal('overdue') }),
    v.object({ type: v.literal('ping') }),
    PACKET,
  ]);
}

/** The options' ranges are checked where the match is made, and a later server may add error codes. */
function serverSchema(): v.GenericSchema<unknown, RankedServerMessage> {
  const users = list(v.string(), 2);
  const outcome = v.picklist(['decided', 'abandoned', 'disputed', 'void']);
  const options = v.object({
    seed: UINT32,
    settings: optional(v.unknown()),
    tickRate: UINT32,
    rollbackWindow: UINT32,
    checksumInterval: UINT32,
    rejoinTimeout: UINT32,
    disconnectTimeout: UINT32,
  });
  const code = v.string() as v.GenericSchema<RankedErrorCode>;
  const verdict = v.object({ id: v.string(), users, outcome, winners: users, reason: v.string() });
  return v.variant('type', [
    v.object({ type: v.literal('terms'), id: ID, users, options, stallMs: whole(0, 2 ** 53), received: UINT32 }),
    v.object({ type: v.literal('ack'), received: UINT32 }),
    v.object({ type: v.literal('verdict'), verdict }),
    v.object({ type: v.literal('error'), code, message: v.string() }),
    PACKET,
  ]);
}

const FROM_CLIENT: v.GenericSchema<unknown, RankedClientMessage> = /* @__PURE__ */ clientSchema();
const FROM_SERVER: v.GenericSchema<unknown, RankedServerMessage> = /* @__PURE__ */ serverSchema();

/** Undefined for anything else. The records inside are not opened. */
export function readRankedClientMessage(bytes: Uint8Array): RankedClientMessage | undefined {
  return bytes.length > MAX_RANKED_BYTES ? undefined : readMessage(FROM_CLIENT, bytes, MAX_VALUES);
}

/** Undefined for anything else. */
export function readRankedServerMessage(bytes: Uint8Array): RankedServerMessage | undefined {
  return readMessage(FROM_SERVER, bytes, MAX_VALUES);
}
