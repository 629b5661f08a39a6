import type { PeerId, Transport } from '../transport/transport.js';
import type { Membership } from './connector.js';
import { memberIds } from './until-ready.js';

/** A group of peers who found each other by a code. */
export interface Room {
  /** What the others pass to `joinRoom`. */
  readonly code: string;
  /** This peer. */
  readonly id: PeerId;
  /** How many peers the room holds when full. */
  readonly size: number;
  /** The present members, this one included, in order of arrival. */
  readonly peers: readonly PeerId[];
  /** The links to the other members, for `createMatch`. */
  readonly transport: Transport;
  /** Closes the room's matches and connections. Resolves, never rejecting, once the last messages are delivered. */
  leave(): Promise<void>;
}

export function roomOf(membership: Membership): Room {
  const { code, size, transport } = membership;
  let left: Promise<void> | undefined;
  return {
    code,
    id: transport.id,
    size,
    transport,
    get peers(): PeerId[] {
      return memberIds(membership);
    },
    leave(): Promise<void> {
      left ??= membership.leave();
      return left;
    },
  };
}
