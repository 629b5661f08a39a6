/** Bytes are the match's. Text is the link's own, so the two cannot be mistaken for each other. */
export type Payload = Uint8Array | string;

/** One way to a peer: a WebRTC connection, or the server's relay. */
export interface Path {
  /** Bytes that it has taken and not sent yet. */
  readonly buffered: number;
  /** How many unacknowledged bytes it may be given now. */
  readonly window: number;
  send(payload: Payload, reliable: boolean): void;
}

/** Inputs that would queue behind this much are stale before they leave. */
export const MAX_DATAGRAM_BACKLOG: number = 64 * 1024;
