import { HitconfirmError } from '../base/error.js';
import type { PeerId } from '../transport/transport.js';

/** A few small values that a room or a member shows to the others, such as a name or a stage. */
export type Properties = { readonly [key: string]: string | number | boolean };

/** One peer in a room. It is a snapshot: read `room.members` again after a change. */
export interface Member {
  readonly id: PeerId;
  /** Who it is, if the server's `authenticate` has said so. No client can set it. */
  readonly user?: string;
  readonly role: 'player' | 'spectator';
  readonly ready: boolean;
  /** False while it has lost the server and its seat is kept for it. Its links may still work. */
  readonly online: boolean;
  readonly properties: Properties;
}

/** Whether the error that closed a room has taken this member out of it, links and match included. */
export function isRemoval(error: HitconfirmError | undefined): boolean {
  return ['kicked', 'banned', 'replaced'].includes(error?.code ?? '');
}

export function roomLeft(): HitconfirmError {
  return new HitconfirmError('room-left', 'This peer has left the room');
}
