import type { ClientMessage, ServerMessage } from '../wire/signaling.js';
import type { Membership, ServerMembership } from './membership.js';

declare const CONNECTOR: unique symbol;

/**
 * A way to find a room and link up with its members, such as `simplePeer(…)`. It holds no state, so one serves any
 * number of rooms. Its members are not public: to bring your own network, implement `Transport`.
 */
export interface Connector {
  /** Only a type, which keeps any other object from passing for a connector. */
  readonly [CONNECTOR]?: never;
  /** @internal Who keeps the rooms: a hitconfirm server, or their own members. */
  readonly backend: ServerBackend | PeerBackend;
}

/** Called when the server has taken a search, and whenever it says how many players are searching. */
export type Queued = (searchers?: number) => void;

/** Rooms that a hitconfirm server keeps. When `signal` aborts first, a call releases everything and rejects. */
export interface ServerBackend {
  readonly kind: 'server';
  /** Resolves to the answer, and hangs up. */
  ask(firstRequest: FirstRequest, signal: AbortSignal): Promise<ServerMessage>;
  /** For a message that leads to a seat. */
  enter(firstRequest: FirstRequest, signal: AbortSignal, queued?: Queued): Promise<ServerMembership>;
}

/** Rooms that their members keep, as with PeerJS. They have a code and seats for players, and nothing more. */
export interface PeerBackend {
  readonly kind: 'peers';
  /** When `signal` aborts first, it releases everything and rejects. */
  enter(request: RoomRequest, signal: AbortSignal): Promise<Membership>;
}

export interface RoomRequest {
  /** `either` joins the room, or creates it if there is none. */
  mode: 'create' | 'join' | 'either';
  /** null asks for a generated code. */
  code: string | null;
  /** Players' seats. Used only if the room is created. */
  size: number;
  /** The game's name and version, or '' if none was given. Rooms of different games are apart, even under one code. */
  game: string;
}

export interface GameKey {
  readonly game: string;
  readonly gameVersion: string;
}

/** The first thing to say on a connection to the server. */
export interface FirstRequest {
  readonly game: GameKey;
  readonly message: ClientMessage;
  /** The room's, if `message` does not hold it. Needed to bring the room back after a restart of the server. */
  readonly password?: string;
}
