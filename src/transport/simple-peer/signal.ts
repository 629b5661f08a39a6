import { isWhole } from '../../base/error.js';
import { isRecord } from '../../bytes/msgpack.js';

/** What two peers tell each other through the signaling server. `id` names the connection, or the request for one. */
export type Signal = {
  id: number;
} /** `relay` asks the reader to connect to the relay. `no-route` says that the sender has tried long enough. */ & (
  | { type: 'request' | 'relay' | 'no-route' }
  | { type: 'offer' | 'answer'; sdp: string }
  | { type: 'candidate'; candidate: { candidate: string; sdpMid: string | null; sdpMLineIndex: number } }
);

export const MAX_CANDIDATES: number = 256;

/** Copies the known fields only, because simple-peer acts on others, such as a request for a media track. */
export function readSignal(value: unknown): Signal | undefined {
  if (!isRecord(value)) return undefined;
  const { type, id, sdp } = value;
  if (!isWhole(id, 0, 0xffff_ffff)) return undefined;
  if (type === 'request' || type === 'relay' || type === 'no-route') return { type, id };
  if ((type === 'offer' || type === 'answer') && typeof sdp === 'string' && sdp !== '') return { type, id, sdp };
  if (type !== 'candidate' || !isRecord(value.candidate)) return undefined;
  const { candidate, sdpMid, sdpMLineIndex } = value.candidate;
  if (typeof candidate !== 'string') return undefined;
  return {
    type,
    id,
    candidate: {
      candidate,
      sdpMid: typeof sdpMid === 'string' ? sdpMid : null,
      sdpMLineIndex: isWhole(sdpMLineIndex, 0, 255) ? sdpMLineIndex : 0,
    },
  };
}
