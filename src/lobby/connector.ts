import type { HitconfirmError } from '../base/error.js';
import type { PeerId, Transport } from '../transport/transport.js';

/**
 * A way to find a room and link up with its members, such as `simplePeer(…)`. It holds no state, so one serves any
 * number of rooms. Its members are not public: to bring your own network, implement `Transport`.
 */
export interface Connector {
  /** When `signal` aborts first, it releases everything and rejects with the signal's reason. */
  enter(request: RoomRequest, signal: AbortSignal): Promise<Membership>;
}

export interface RoomRequest {
  /** `either` joins the room, or creates it if there is none. */
  mode: 'create' | 'join' | 'either';
  /** null asks for a generated code. */
  code: string | null;
  /** Used only if the room is created. */
  size: number;
}

/** One peer's place in a room. */
export interface Membership {
  readonly code: string;
  readonly size: number;
  readonly transport: Transport;
  /** The other members, fewer than `size`, with the state of the link to each. */
  others(): Map<PeerId, 'connecting' | 'open' | 'failed'>;
  /** Why nobody else can join, once that is so. */
  closedBy(): HitconfirmError | undefined;
  /** Calls back whenever `others` or `closedBy` may have changed. Returns the function that stops it. */
  watch(changed: () => void): () => void;
  /** Delivers what was sent reliably, then releases everything. It never rejects. */
  leave(): Promise<void>;
}
