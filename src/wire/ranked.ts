// The protocol of ranked matches, which docs/internals/ranked-protocol.md explains. Each message is a MessagePack map.

import * as v from 'valibot';
import { BYTES, list, optional, readMessage, text, UINT32, whole } from '../bytes/shapes.js';
import { RANKED_QUERY, withQuery } from './relay.js';
import { ROOM_CODE, type SignalingErrorCode } from './signaling.js';

/** Any one message, and the most of one stream that it carries. */
export const MAX_RANKED_BYTES: number = 32 * 1024;
export const PIECE_BYTES: number = 8 * 1024;
/** How often a page sends its input. Each message can be lost and hold up the rest, so fewer stall play less often. */
export const BATCH_MS: number = 66;
/** How far a page plays past the opponent's logged input, which is as much as a lie can take back. */
export const LEAD_MS: number = 500;
/** How far it plays past its own. */
export const UNLOGGED_MS: number = 1000;
/** A player whose input always comes later than this after its tick was due is charged for that. */
export const LATE_MS: number = 300;
/** The streams that a page is sent are the two players' inputs, and then this one: a key record of the server's. */
export const KEY_STREAM: number = 2;

/** What the server made of a ranked match. */
export interface Verdict {
  /** Names the match. A report that is delivered again has the same one. */
  readonly id: string;
  /** In the order of the players. Empty if the server has lost the match, and this page never learned them. */
  readonly users: readonly string[];
  /**
   * It is `decided` if the server's own simulation of the logged inputs ends. It is `abandoned` if one player left or
   * held the match up, and then the other wins. It is `void` if neither happened.
   */
  readonly outcome: 'decided' | 'abandoned' | 'void';
  /** Users. A draw has none, and nor has a match that is `void`. */
  readonly winners: readonly string[];
  /** Why, for logs, such as `finished`, `quit`, `silent`, `slow`, `pick-refused`, `never-began` or `server-lost`. */
  readonly reason: string;
}

/** `not-ranked`: quick match did not make the room for two different users. `mismatch`: no ranked game is the room's. */
export type RankedErrorCode = SignalingErrorCode | 'not-ranked' | 'mismatch';

const TIME = /* @__PURE__ */ v.pipe(v.number(), v.finite());
const PLAYER = /* @__PURE__ */ whole(0, 1);
const pair = <Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, readonly Item[]> =>
  v.strictTuple([item, item]);

const FROM_PAGE = /* @__PURE__ */ v.variant('type', [
  // First. `id` and `page` are from `terms`, if this page has had them. After a reload it knows only the `id`.
  v.object({
    type: v.literal('login'),
    game: text(0, 128),
    gameVersion: text(0, 128),
    code: ROOM_CODE,
    token: text(1, 128),
    id: optional(text(1, 64)),
    page: optional(UINT32),
  }),
  // Only a player's first counts.
  v.object({ type: v.literal('pick'), name: v.string(), data: optional(v.unknown()) }),
  // The next inputs, from the tick `from`. The rest says how the page stands, so a lost message loses nothing of it.
  v.object({
    type: v.literal('inputs'),
    from: UINT32,
    inputs: BYTES,
    // The bytes that it has of each stream, and how many corrections it has taken.
    has: v.strictTuple([UINT32, UINT32, UINT32]),
    corrections: UINT32,
    sentAt: TIME,
    isLoading: v.boolean(),
    // Its newest checksum and the digest of its end, each after its tick.
    check: optional(pair(UINT32)),
    end: optional(pair(UINT32)),
    // The tick at which the log contradicted what the opponent had sent it directly.
    contradicted: optional(UINT32),
  }),
  v.object({ type: v.literal('quit') }),
  v.object({ type: v.literal('ping') }),
]);

const FROM_SERVER = /* @__PURE__ */ v.variant('type', [
  // Once both have logged in, and whenever it changes. `start` is the start record, with the picks and the seed.
  v.object({
    type: v.literal('terms'),
    id: v.string(),
    users: pair(v.string()),
    player: PLAYER,
    page: UINT32,
    // In the URL of a later socket, it gets that past the limits on connections.
    ticket: v.string(),
    picked: pair(v.boolean()),
    ends: pair(UINT32),
    corrections: UINT32,
    start: optional(BYTES),
  }),
  v.object({
    type: v.literal('log'),
    // The server's time, and the time at which tick 0 was due, which moves whenever play loses time.
    time: TIME,
    epoch: TIME,
    // The last `sentAt` that the server had, plus the time for which it has held that.
    echo: optional(TIME),
    // How many ticks of each player the log has, and what is left of each one's allowance.
    ends: pair(UINT32),
    timeLeft: pair(UINT32),
    // The next bytes of each stream, after their offset.
    pieces: list(v.tuple([whole(0, KEY_STREAM), UINT32, BYTES]), KEY_STREAM + 1),
    // The size of a correction that is on its way. With 0, the page plays the log again from the start.
    correction: optional(v.object({ number: UINT32, tick: UINT32, size: UINT32 })),
    // Both pages have reached the same end.
    isAgreed: v.boolean(),
  }),
  v.object({ type: v.literal('pong') }),
  // Each of these two is the last message on its socket.
  v.object({
    type: v.literal('verdict'),
    verdict: v.object({
      id: v.string(),
      users: list(v.string(), 2),
      outcome: v.picklist(['decided', 'abandoned', 'void']),
      winners: list(v.string(), 2),
      reason: v.string(),
    }) as v.GenericSchema<unknown, Verdict>,
  }),
  v.object({ type: v.literal('error'), code: v.string() as v.GenericSchema<RankedErrorCode>, message: v.string() }),
]);

export type PageMessage = v.InferOutput<typeof FROM_PAGE>;
export type RefereeMessage = v.InferOutput<typeof FROM_SERVER>;
export type Ranked<Type> = Extract<PageMessage | RefereeMessage, { type: Type }>;

export function rankedUrl(signalingUrl: string | URL, ticket?: string): string {
  return withQuery(signalingUrl, `${RANKED_QUERY}${ticket ? `&ticket=${encodeURIComponent(ticket)}` : ''}`);
}

const MAX_VALUES: number = 4096;

/** Undefined for anything else. */
export function readPageMessage(bytes: Uint8Array): PageMessage | undefined {
  return readMessage(FROM_PAGE, bytes, MAX_VALUES);
}

/** Undefined for anything else. */
export function readRefereeMessage(bytes: Uint8Array): RefereeMessage | undefined {
  return readMessage(FROM_SERVER, bytes, MAX_VALUES);
}
