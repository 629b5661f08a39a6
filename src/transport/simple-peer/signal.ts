import * as v from 'valibot';
import { optional, readValue, text, UINT32, whole } from '../../bytes/shapes.js';

/** What two peers tell each other through the signaling server. `id` names the connection, or the request for one. */
export type Signal =
  /** `relay` asks the reader to connect to the relay. `no-route` says that the sender has tried long enough. */
  | { type: 'request' | 'relay' | 'no-route'; id: number }
  | { type: 'offer' | 'answer'; id: number; sdp: string }
  | { type: 'candidate'; id: number; candidate: { candidate: string; sdpMid?: string; sdpMLineIndex: number } };

export const MAX_CANDIDATES: number = 256;

const SIGNAL: v.GenericSchema<unknown, Signal> = v.variant('type', [
  v.object({ type: v.picklist(['request', 'relay', 'no-route']), id: UINT32 }),
  v.object({ type: v.picklist(['offer', 'answer']), id: UINT32, sdp: text(1, Infinity) }),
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

/** Copies the known fields only, because simple-peer acts on others, such as a request for a media track. */
export function readSignal(value: unknown): Signal | undefined {
  return readValue(SIGNAL, value);
}
