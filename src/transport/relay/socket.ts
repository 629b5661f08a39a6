import type { RelaySeat } from '../../../signaling/relay/frames.js';

export interface RelayServer {
  readonly Socket: typeof WebSocket;
  readonly url: URL;
  readonly seat: RelaySeat;
}
