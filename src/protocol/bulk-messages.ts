// What travels on the bulk channel.
import * as v from 'valibot';
import { BYTES, list, optional, readMessage, readValue, text, UINT32, whole } from '../bytes/shapes.js';
import { PEERS, PROTOCOL_VERSION, TOKEN } from './control.js';
import { MAX_OBSTACLE, MAX_PLAYERS, MAX_WINDOW } from './limits.js';

const TIME = whole(0, Number.MAX_SAFE_INTEGER);
const OBSTACLE = text(0, MAX_OBSTACLE);
// The state cannot travel, so the inputs up to the tick `past` follow. Without `past`, nothing leads there.
const DETOUR = v.object({ obstacle: OBSTACLE, past: optional(UINT32) });

const MESSAGE = v.variant('type', [
  // From a spectator, as its heartbeat too. A new `subscription` asks for the stream anew, `from` that match and tick.
  v.object({
    type: v.literal('watch'),
    subscription: UINT32,
    peers: optional(list(v.string(), MAX_PLAYERS)),
    from: optional(
      v.object({ id: UINT32, tick: UINT32, departures: v.object({ since: UINT32, cuts: list(TIME, 32) }) }),
    ),
  }),
  v.object({ type: v.literal('leave') }),
  // To a spectator. `serial` counts these from 0 in a subscription, and `outlook` says whether more is to come.
  v.object({
    type: v.literal('records'),
    subscription: UINT32,
    serial: UINT32,
    outlook: v.picklist(['starting', 'playing', 'delayed', 'over']),
    records: v.array(v.union([BYTES, v.object({ silent: v.string(), timeLeft: TIME }), DETOUR])),
  }),
  v.object({ type: v.literal('full'), others: list(v.string(), 2) }),
  v.object({ type: v.picklist(['closed', 'gone', 'other-side']) }),

  // From a peer who asks for its seat. `side` is whom it still plays with, and `echo` the `at` of the last `wait`.
  v.object({
    type: v.literal('rejoin'),
    secret: TOKEN,
    page: UINT32,
    game: UINT32,
    session: UINT32,
    side: PEERS,
    remembers: v.boolean(),
    // The last matches that it has seen end. The other side of a split may still be in one of them.
    finished: list(UINT32, 8),
    echo: optional(TIME),
  }),
  v.object({ type: v.literal('wait'), at: TIME }),
  v.object({ type: v.literal('refused'), why: text(0, 200) }),
  v.object({
    type: v.literal('welcome'),
    session: UINT32,
    start: BYTES,
    terms: v.object({ rollbackWindow: whole(0, MAX_WINDOW), disconnectTimeout: UINT32, allowResync: v.boolean() }),
    lineup: v.object({
      lineage: UINT32,
      present: PEERS,
      stayed: PEERS,
      quit: PEERS,
      mayHaveVoted: PEERS,
      identities: list(optional(v.object({ token: TOKEN, page: UINT32 })), MAX_PLAYERS),
    }),
  }),

  // After a halt: a request for the state to go on from, and its two answers. With an `obstacle` the key has no
  // state, and the records of the `history` lead to it.
  v.object({ type: v.literal('fetch'), lineage: UINT32 }),
  v.object({
    type: v.literal('key'),
    lineage: UINT32,
    key: BYTES,
    history: list(BYTES, 20_000),
    obstacle: optional(OBSTACLE),
  }),
  v.object({ type: v.literal('no-key'), lineage: UINT32, why: OBSTACLE }),

  // For a desync report: a checksum of each recent tick, and then the first state that differs.
  v.object({
    type: v.literal('history'),
    id: UINT32,
    checksums: list(v.strictTuple([UINT32, whole(-(2 ** 31), 2 ** 31)]), 2048),
    engine: v.string(),
  }),
  v.object({ type: v.literal('state'), id: UINT32, state: BYTES, inspected: v.boolean() }),
]);

const ENVELOPE = v.looseObject({ type: v.string(), protocol: UINT32 });

/** Of another version's message we read only whether it `asks` for something, and so is owed an answer. */
export type BulkMessage =
  v.InferOutput<typeof MESSAGE> | { readonly type: 'other-version'; readonly asks: boolean; readonly version: number };
export type BulkMessageOf<Type extends BulkMessage['type']> = Extract<BulkMessage, { type: Type }>;

/** Undefined unless it is well formed. */
export function decodeBulkMessage(bytes: Uint8Array): BulkMessage | undefined {
  const envelope = readMessage(ENVELOPE, bytes);
  if (!envelope || envelope.protocol === PROTOCOL_VERSION) return readValue(MESSAGE, envelope);
  return { type: 'other-version', asks: ['watch', 'rejoin'].includes(envelope.type), version: envelope.protocol };
}
