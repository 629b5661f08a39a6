import type { ClientMessage, RoomInfo, ServerMessage } from '../../signaling/messages.js';
import type { HitconfirmError } from '../base/error.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { Member } from './member.js';

/**
 * A way to find a room and link up with its members, such as `simplePeer(…)`. It holds no state, so one serves any
 * number of rooms. Its members are not public: to bring your own network, implement `Transport`.
 */
export interface Connector {
  /** For one with no `server`. When `signal` aborts first, it releases everything and rejects with the reason. */
  enter?(request: RoomRequest, signal: AbortSignal): Promise<Membership>;
  /** Without it, whatever needs a hitconfirm server is refused as `unsupported` before `enter` is called. */
  readonly server?: LobbyServer;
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

/** One peer's place in a room. */
export interface Membership {
  readonly code: string;
  readonly size: number;
  readonly transport: Transport;
  /** The other players who are present, fewer than `size`, with the state of the link to each. */
  others(): Map<PeerId, 'connecting' | 'open' | 'failed'>;
  /** Why the link to a player has failed, once both ends know that it has no route. */
  whyNoRoute?(peer: PeerId): string | undefined;
  /** Whether the link to a member is closed. */
  hasHungUp?(peer: PeerId): boolean;
  /** Why nobody else can join, once that is so. */
  closedBy(): HitconfirmError | undefined;
  /** Calls back whenever `others`, `closedBy` or `lobby` may have changed. Returns the function that stops it. */
  watch(changed: () => void): () => void;
  /** Delivers what was sent reliably, then releases everything. It never rejects. */
  leave(declined?: boolean): Promise<void>;
  /** Without it the members are plain players, and the one with the lowest id is the owner. */
  readonly lobby?: Lobby;
}

export interface GameKey {
  readonly game: string;
  readonly gameVersion: string;
}

/** The first thing to say on a connection to the server. */
export interface Opening {
  readonly game: GameKey;
  readonly message: ClientMessage;
  /** The room's, if `message` does not hold it. Needed to bring the room back after a restart of the server. */
  readonly password?: string;
}

/** What only a hitconfirm server can do. Both end like `Connector.enter` when `signal` aborts. */
export interface LobbyServer {
  /** Resolves to the answer, and hangs up. */
  ask(opening: Opening, signal: AbortSignal): Promise<ServerMessage>;
  /** For a message that leads to a seat. */
  enter(opening: Opening, signal: AbortSignal, queued?: () => void): Promise<Required<Membership>>;
}

export type LobbyRequest = Extract<ClientMessage, { type: 'set-member' | 'set-room' | 'kick' }>;

/** What a hitconfirm server keeps about a room. */
export interface Lobby {
  readonly token: string;
  /** Whether a token gave this seat back, as after a reload. */
  readonly resumed: boolean;
  readonly room: RoomInfo;
  readonly members: readonly Member[];
  /** The names under which the other members searched, in a room made by quick match. */
  readonly seekers: readonly string[];
  /** False while the connection to the server is being made again. */
  readonly online: boolean;
  /** Tries again the links to other players that have failed. */
  relink(): void;
  /** Resolves when the server has done it. Its `ref` is replaced. */
  request(message: LobbyRequest, signal: AbortSignal): Promise<void>;
}
