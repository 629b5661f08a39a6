import { isWhole } from '../base/error.js';
import { decode, encode, isRecord } from '../bytes/msgpack.js';
import { MAX_DELAY, MAX_NAME, MAX_PLAYERS, MAX_SETUP_BYTES } from './limits.js';

export const PROTOCOL_VERSION: number = 1;
/** With the version after it, the start of every control message in every version. */
const MAGIC: number = 0x68;

/** The first entry of every log: what two peers must share to play at all. */
export interface Hello {
  readonly type: 'hello';
  readonly game: string;
  readonly content: unknown;
  readonly input: Readonly<Record<string, unknown>>;
  readonly peers: readonly string[];
  readonly disconnectTimeout: number;
  /** What the sender must show to take its seat back. */
  readonly token: unknown;
  /** 0, or a hash of the moment that the session goes on from. */
  readonly lineage: unknown;
}

export interface Ready {
  readonly type: 'ready';
  readonly bout: number;
  readonly players: readonly { readonly name: string; readonly data: unknown }[];
  /** The shortest input delay among the players. */
  readonly delay: number;
  readonly terms: Readonly<Record<string, unknown>>;
}

/** The sender has stopped listening to the peers in the mask `suspects`, and holds this much of every stream and log. */
export interface Report {
  readonly type: 'report';
  readonly suspects: number;
  readonly bout: number;
  readonly inputs: readonly number[];
  readonly logs: readonly number[];
}

/** The sender has confirmed the end of a bout. `digest` covers the outcome and the states that led to it. */
export interface Result {
  readonly type: 'result';
  readonly bout: number;
  readonly tick: number;
  readonly digest: number;
  /** After a halt: a mask of the peers that the sender lets back in, and whose state it asks all to go on from. */
  readonly admits: number;
  readonly source: unknown;
}

export interface Goodbye {
  readonly type: 'goodbye';
  readonly bout: number;
  readonly inputs: Uint8Array;
}

export interface ChannelMessage {
  readonly type: 'message';
  readonly channel: string;
  readonly data: unknown;
}

export type Entry = Hello | Ready | Report | Result | Goodbye | ChannelMessage;

/** `session` is the random number of the match object that wrote it: for an entry, of the one at `origin`. */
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
  if (versionOf(bytes) !== PROTOCOL_VERSION) return undefined;
  let parts: unknown;
  try {
    parts = decode(bytes.subarray(2));
  } catch {
    return undefined;
  }
  if (!Array.isArray(parts) || !isCount(parts[0])) return undefined;
  const [session, second, index, entry] = parts;
  if (parts.length === 2) return isList(second, isCount) ? { session, holds: second } : undefined;
  const valid =
    typeof second === 'string' && isCount(index) && isEntry(entry) && (entry.type === 'hello') === (index === 0);
  return valid ? { session, origin: second, index, entry } : undefined;
}

function isCount(value: unknown): value is number {
  return isWhole(value, 0, 2 ** 32 - 1);
}

function isList<Item>(value: unknown, isItem: (item: unknown) => item is Item): value is Item[] {
  return Array.isArray(value) && value.length <= MAX_PLAYERS && value.every(isItem);
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function isPlayer(value: unknown): value is Ready['players'][number] {
  return (
    isRecord(value) &&
    isText(value.name) &&
    value.name.length <= MAX_NAME &&
    encode(value.data).length <= MAX_SETUP_BYTES
  );
}

function isEntry(entry: unknown): entry is Entry {
  if (!isRecord(entry)) return false;
  switch (entry.type) {
    case 'hello':
      return (
        isText(entry.game) && isRecord(entry.input) && isList(entry.peers, isText) && isCount(entry.disconnectTimeout)
      );
    case 'ready':
      return (
        isCount(entry.bout) &&
        isList(entry.players, isPlayer) &&
        entry.players.length > 0 &&
        isWhole(entry.delay, 0, MAX_DELAY) &&
        isRecord(entry.terms)
      );
    case 'report':
      return (
        isWhole(entry.suspects, 1, 255) &&
        isCount(entry.bout) &&
        isList(entry.inputs, isCount) &&
        isList(entry.logs, isCount)
      );
    case 'result':
      return isCount(entry.bout) && isCount(entry.tick) && isCount(entry.digest) && isCount(entry.admits);
    case 'goodbye':
      return isCount(entry.bout) && entry.inputs instanceof Uint8Array;
    case 'message':
      return isText(entry.channel);
    default:
      return false;
  }
}
