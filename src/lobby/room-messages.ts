// What rooms say to each other over their links, outside any match. docs/internals/protocol.md says when each is sent.
import * as v from 'valibot';
import { encode } from '../bytes/msgpack.js';
import { readMessage, text, UINT32 } from '../bytes/shapes.js';
import { joined } from '../protocol/bulk-channel.js';
import { MAX_NAME } from '../protocol/limits.js';

/** Long, since a program may send any bytes of its own through `room.transport`. */
const MAGIC: Uint8Array = /* @__PURE__ */ Uint8Array.of(0x6a, 0xf1, 0x72, 0x6f, 0x6f, 0x6d);

const MESSAGE = v.variant('type', [
  v.object({
    type: v.literal('message'),
    page: UINT32,
    first: UINT32,
    number: UINT32,
    channel: text(1, MAX_NAME),
    data: v.unknown(),
  }),
  v.object({ type: v.literal('receipt'), page: UINT32, next: UINT32 }),
  v.object({ type: v.literal('playing'), match: UINT32, peers: UINT32, partner: UINT32 }),
]);

export type RoomMessage = v.InferOutput<typeof MESSAGE>;
export type RoomMessageOf<Type extends RoomMessage['type']> = Extract<RoomMessage, { type: Type }>;

export function isRoomMessage(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, at) => bytes[at] === byte);
}

export function encodeRoomMessage(message: RoomMessage): Uint8Array {
  return joined([MAGIC, encode(message)]);
}

/** Undefined unless it is well formed. */
export function decodeRoomMessage(bytes: Uint8Array): RoomMessage | undefined {
  return readMessage(MESSAGE, bytes.subarray(MAGIC.length));
}

/** Not a counter, which would start again after a reload. Never 0. */
export function randomId(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0] || 1;
}
