import * as v from 'valibot';
import { optional, readValue, text, UINT32, whole } from '../../bytes/shapes.js';

export const MAX_CANDIDATES: number = 256;

/** The connection replaces one that still works, so the link does not count as having been down. */
const renews = v.nullish(v.boolean());

const SIGNAL = v.variant('type', [
  // `relay` asks the reader to connect to the relay, and `no-webrtc` to try nothing else. `no-route` says that the
  // sender has tried long enough.
  v.object({ type: v.picklist(['request', 'relay', 'no-webrtc', 'no-route']), id: UINT32, renews }),
  v.object({ type: v.picklist(['offer', 'answer']), id: UINT32, sdp: text(1, Infinity), renews }),
  v.object({
    type: v.literal('candidate'),
    id: UINT32,
    // A connection has one media section, which is what a missing index stands for.
    candidate: v.object({
      candidate: v.string(),
      sdpMid: optional(v.string()),
      sdpMLineIndex: v.nullish(whole(0, 255), 0),
    }),
  }),
]);

/** What two peers tell each other through the signaling server. `id` names the connection, or the request for one. */
export type Signal = v.InferOutput<typeof SIGNAL>;

/** Copies the known fields only, because simple-peer acts on others, such as a request for a media track. */
export function readSignal(value: unknown): Signal | undefined {
  return readValue(SIGNAL, value);
}
