import type { ClientMessage, ServerMessage } from '../../signaling/messages.js';
import type { HitconfirmError } from '../base/error.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { Member, Properties } from './member.js';

/**
 * A way to find a room and link up with its members, such as `simplePeer(…)`. It holds no state, so one serves any
 * number of rooms. Its members are not public: to bring your own network, implement `Transport`.
 */
export interface Connector {
  /** When `signal` aborts first, it releases everything and rejects with the signal's reason. */
  enter(request: RoomRequest, signal: AbortSignal): Promise<Membership>;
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
  /** The game's `version`, or '' if none was given. Rooms of different games are apart, even under one code. */
  game: string;
}

/** One peer's place in a room. */
export interface Membership {
  readonly code: string;
  readonly size: number;
  readonly transport: Transport;
  /** The other players, fewer than `size`, with the state of the link to each. */
  others(): Map<PeerId, 'connecting' | 'open' | 'failed'>;
  /** Why nobody else can join, once that is so. */
  closedBy(): HitconfirmError | undefined;
  /** Calls back whenever `others`, `closedBy` or `lobby` may have changed. Returns the function that stops it. */
  watch(changed: () => void): () => void;
  /** Delivers what was sent reliably, then releases everything. It never rejects. */
  leave(): Promise<void>;
  /** Without it the members are plain players, and the one with the lowest id is the owner. */
  readonly lobby?: Lobby;
}

/** What only a hitconfirm server can do outside a room. Both end like `Connector.enter` when `signal` aborts. */
export interface LobbyServer {
  /** Sends the first message of a connection, and resolves to the answer. */
  ask(message: ClientMessage, signal: AbortSignal): Promise<ServerMessage>;
  /** Sends a message that leads to a seat. `heard` gets what the server says until then. */
  enter(message: ClientMessage, signal: AbortSignal, heard?: (message: ServerMessage) => void): Promise<Membership>;
}

/** What a hitconfirm server keeps about a room. */
export interface Lobby {
  readonly token: string;
  readonly owner: PeerId;
  readonly members: readonly Member[];
  readonly properties: Properties;
  /** False while the connection to the server is being made again. */
  readonly online: boolean;
  /** Resolves when the server has done it. */
  request(message: ClientMessage): Promise<void>;
}
