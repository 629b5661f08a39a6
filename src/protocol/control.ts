import * as v from 'valibot';
import { encode } from '../bytes/msgpack.js';
import { BYTES, list, optional, RECORD, readMessage, text, UINT32, whole } from '../bytes/shapes.js';
import { MAX_DELAY, MAX_NAME, MAX_PLAYERS, MAX_SETUP_BYTES } from './limits.js';

export const PROTOCOL_VERSION: number = 3;
/** At two a second, more than a transfer of the largest state takes on the slowest link that can keep one going. */
export const MAX_PROGRESS_STEPS: number = 3600;
/** With the version after it, the start of every control message in every version. */
const MAGIC: number = 0x68;

export const PEER: v.GenericSchema<number> = whole(0, MAX_PLAYERS - 1);
/** A set of peers, as a bit mask. */
export const PEERS: v.GenericSchema<number> = whole(0, 2 ** MAX_PLAYERS - 1);
/** It holds the ids of all peers. */
export const TOKEN: v.GenericSchema<string> = text(1, 8192);
const COUNTS = list(UINT32, MAX_PLAYERS);
const PICK = v.custom((data: unknown): boolean => encode(data).length <= MAX_SETUP_BYTES);

const ENTRY = v.variant('type', [
  // The first entry of every log: what two peers must share to play at all, and who the sender is.
  v.object({
    type: v.literal('hello'),
    game: v.string(),
    content: v.unknown(),
    input: RECORD,
    peers: list(v.string(), MAX_PLAYERS),
    disconnectTimeout: UINT32,
    lineage: UINT32,
    token: TOKEN,
    page: UINT32,
  }),
  // The sender is ready to start, or to go on after a halt. `delay` is the shortest input delay among its players.
  // `match` numbers the sender's `ready` and `pass` entries, and `suspects` are those whom it no longer waits for.
  v.object({
    type: v.literal('ready'),
    match: UINT32,
    players: list(v.object({ name: text(0, MAX_NAME), data: optional(PICK) }), MAX_PLAYERS),
    delay: whole(0, MAX_DELAY),
    terms: RECORD,
    suspects: optional(PEERS),
  }),
  // The sender takes back its offer of a rematch, unless all have answered it with `ready` already.
  v.object({ type: v.literal('cancel') }),
  // In place of `ready`, after another's `cancel`: nothing starts in this round.
  v.object({ type: v.literal('pass'), match: whole(2, 2 ** 32 - 1) }),
  // The sender is fetching the state to go on from, or rebuilding it from the inputs. `steps` counts these entries.
  v.object({
    type: v.literal('progress'),
    steps: whole(1, MAX_PROGRESS_STEPS),
    received: UINT32,
    total: UINT32,
    unit: optional(v.literal('ticks')),
  }),
  // The sender has stopped listening to the `suspects`, and holds this much of every stream and log.
  v.object({ type: v.literal('report'), suspects: PEERS, match: UINT32, inputs: COUNTS, logs: COUNTS }),
  // The sender has confirmed the end or a halt. `digest` covers the outcome and the states that led to it. After a halt
  // it says whom it lets back in, and whose state it asks all to go on from.
  v.object({
    type: v.literal('result'),
    match: UINT32,
    tick: UINT32,
    digest: UINT32,
    halted: v.boolean(),
    admits: list(v.object({ peer: PEER, page: UINT32, session: UINT32, remembers: v.boolean() }), MAX_PLAYERS),
    source: optional(PEER),
  }),
  // The peers whose state differs from the sender's, those of them whom a majority with it has outvoted, and whether
  // the sender has stopped playing for want of a majority.
  v.object({
    type: v.literal('desync'),
    match: UINT32,
    tick: UINT32,
    differing: PEERS,
    outvoted: PEERS,
    stopped: v.boolean(),
  }),
  // The sender was let back in but could not get the state, and is away again.
  v.object({ type: v.literal('withdraw') }),
  v.object({ type: v.literal('goodbye'), match: UINT32, inputs: BYTES }),
  // The game's own. A page numbers them across sessions.
  v.object({ type: v.literal('message'), number: UINT32, channel: v.string(), data: v.unknown() }),
]);

const MESSAGE = v.union([v.strictTuple([UINT32, COUNTS]), v.strictTuple([UINT32, v.string(), UINT32, ENTRY])]);

export type Entry = v.InferOutput<typeof ENTRY>;
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
export type Admission = EntryOf<'result'>['admits'][number];

/** An entry of the log of the peer with the id `origin`, or a receipt. `session` is the number of its writer's. */
export type Control =
  | { readonly session: number; readonly origin: string; readonly index: number; readonly entry: Entry }
  | { readonly session: number; readonly holds: readonly number[] };

export function encodeControl(message: Control): Uint8Array {
  const body = encode(
    'holds' in message
      ? [message.session, message.holds]
      : [message.session, message.origin, message.index, message.entry],
  );
  const bytes = new Uint8Array(2 + body.length);
  bytes.set([MAGIC, PROTOCOL_VERSION]);
  bytes.set(body, 2);
  return bytes;
}

/** Undefined if this is no control message at all. */
export function versionOf(bytes: Uint8Array): number | undefined {
  return bytes.length > 2 && bytes[0] === MAGIC ? bytes[1] : undefined;
}

/** Undefined unless it is a well-formed message of this version. */
export function decodeControl(bytes: Uint8Array): Control | undefined {
  const parts = versionOf(bytes) === PROTOCOL_VERSION ? readMessage(MESSAGE, bytes.subarray(2)) : undefined;
  if (!parts) return undefined;
  if (parts.length === 2) return { session: parts[0], holds: parts[1] };
  const [session, origin, index, entry] = parts;
  const isValid = (entry.type === 'hello') === (index === 0) && (entry.type !== 'ready' || entry.players.length > 0);
  return isValid ? { session, origin, index, entry } : undefined;
}
