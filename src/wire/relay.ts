// The relay's protocol. Browsers import this file.
//
// A client opens a second WebSocket to the signaling server, at `relayUrl`, and sends a `RelayLogin` as
// MessagePack. The server answers with one empty message, or closes with the reason. Every later message is a frame: a
// member's id, a byte for its kind, and a payload that the server never reads. The server replaces the id with the
// sender's, and passes the frame to that member of the same room, who may be the sender. It may drop any frame.

/** In the query, so that the relay shares the path that a proxy passes on. */
export const RELAY_QUERY: string = 'hitconfirm-relay=1';
/** The same for a ranked match's socket. It is here because a server must know it without loading ranked play. */
export const RANKED_QUERY: string = 'hitconfirm-ranked=1';
export const ID_BYTES: number = 9;
export const FRAME_HEADER_BYTES: number = ID_BYTES + 1;
/** A transport's largest message, with room for the headers. */
export const MAX_FRAME_BYTES: number = 16 * 1024 + 64;
/** The kind of frame that is worthless when late, and so is dropped first. The server treats all other kinds alike. */
export const DATAGRAM: number = 0;

/** What shows that a client holds a seat: the fields of its `hello` and of a `resume`. */
export interface RelayLogin {
  game: string;
  gameVersion: string;
  code: string;
  token: string;
}

export interface RelayFrame {
  /** The addressee on the way to the server, and the sender on the way from it. */
  member: string;
  kind: number;
  payload: Uint8Array;
}

export function withQuery(signalingUrl: string | URL, query: string): string {
  const url = new URL(signalingUrl);
  url.search += `${url.search && '&'}${query}`;
  return url.href;
}

export function relayUrl(signalingUrl: string | URL): string {
  return withQuery(signalingUrl, RELAY_QUERY);
}

export function writeFrame({ member, kind, payload }: RelayFrame): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(FRAME_HEADER_BYTES + payload.length);
  for (let at = 0; at < ID_BYTES; at++) bytes[at] = member.charCodeAt(at);
  bytes[ID_BYTES] = kind;
  bytes.set(payload, FRAME_HEADER_BYTES);
  return bytes;
}

/** Undefined if it is too short. The payload is a view into `bytes`. */
export function readFrame(bytes: Uint8Array): RelayFrame | undefined {
  if (bytes.length < FRAME_HEADER_BYTES) return undefined;
  const member = String.fromCharCode(...bytes.subarray(0, ID_BYTES));
  return { member, kind: bytes[ID_BYTES], payload: bytes.subarray(FRAME_HEADER_BYTES) };
}
