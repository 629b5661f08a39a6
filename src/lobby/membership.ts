import type { HitconfirmError } from '../base/error.js';
import type { RelayServer } from '../transport/relay/socket.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { ClientMessage, RoomInfo } from '../wire/signaling.js';
import type { Member } from './member.js';
import type { RoomTransport } from './room-transport.js';

export type PlayerLinks = Map<PeerId, 'connecting' | 'open' | 'failed'>;

/** This peer's place in a room, whoever keeps the room. The public `Room` is built on it. */
export interface Membership {
  readonly code: string;
  readonly size: number;
  readonly transport: Transport;
  readonly roomTransport: RoomTransport;
  /**
   * The other players who are present, fewer than `size`, with the state of the link to each. With `among`, those
   * members instead, whatever their role.
   */
  others(among?: readonly PeerId[]): PlayerLinks;
  /** Why nobody else can join, once that is so. */
  closedBy(): HitconfirmError | undefined;
  /** Calls back whenever anything here may have changed. Returns the function that stops it. */
  watch(changed: () => void): () => void;
  /** Delivers what was sent reliably, then releases everything. It never rejects. */
  leave(): Promise<void>;
}

export type RoomChange = Extract<ClientMessage, { type: 'set-member' | 'set-room' | 'kick' | 'ban' }>;

/** A place in a room that a hitconfirm server keeps. */
export interface ServerMembership extends Membership {
  readonly token: string;
  /** The server, and what shows it that this seat is ours. */
  readonly server: RelayServer;
  /** Aborts when this member leaves, or has lost the seat for good. */
  readonly ended: AbortSignal;
  /** Whether a token gave this seat back, as after a reload. */
  readonly resumed: boolean;
  readonly room: RoomInfo;
  readonly members: readonly Member[];
  /** The names under which the other members searched, in a room made by quick match. */
  readonly seekers: readonly string[];
  /** The members from whom a signal has come. In a room made by quick match, each sends one at once. */
  readonly heard: ReadonlySet<PeerId>;
  /** Quick match made the room, so nobody is coming to a seat that is free. */
  readonly isQuickMatch: boolean;
  /** False while the connection to the server is being made again. */
  readonly online: boolean;
  /** Why the link to a player has failed, once both ends know that it has no route. */
  whyNoRoute(peer: PeerId): string | undefined;
  /** Whether the link to a member is closed. */
  hasHungUp(peer: PeerId): boolean;
  /** Tries again the links to other players that have failed, and keeps links to the `opponents`, whatever their role. */
  relink(opponents?: readonly PeerId[]): void;
  /** Has a member's link that has closed open again with the next message. */
  revive(peer: PeerId): void;
  /** Resolves when the server has done it. Its `ref` is replaced. */
  request(change: RoomChange, signal: AbortSignal): Promise<void>;
  /** `declined` tells the others that a quick match was turned down. */
  leave(declined?: boolean): Promise<void>;
}

/** Undefined in a room that its members keep. They are all plain players, and the lowest id is the owner. */
export function asServerMembership(membership: Membership): ServerMembership | undefined {
  return 'token' in membership ? (membership as ServerMembership) : undefined;
}
