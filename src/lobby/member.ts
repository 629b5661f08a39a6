import { HitconfirmError } from '../base/error.js';
import type { PeerId } from '../transport/transport.js';

/** A few small values that a room or a member shows to the others, such as a name or a stage. */
export type Properties = { readonly [key: string]: string | number | boolean };

/** One peer in a room. It is a snapshot: read `room.members` again after a change. */
export interface Member {
  /** Its name in the room's transport and in a match. */
  readonly id: PeerId;
  /** Who it is, if the server's `authenticate` has said so. No client can set it. */
  readonly user?: string;
  /** Which kind of seat it has. */
  readonly role: 'player' | 'spectator';
  /** Whether it has told the room that it is ready. A match's `ready()` is another matter. */
  readonly ready: boolean;
  /** False while it has lost the server and its seat is kept for it. Its links may still work. */
  readonly online: boolean;
  /** What it says of itself, such as a name. It comes from their machine, so check it. */
  readonly properties: Properties;
}

/** Whether the error that closed a room has taken this member out of it, links and match included. */
export function isRemoval(error: HitconfirmError | undefined): boolean {
  return ['kicked', 'banned', 'replaced'].includes(error?.code ?? '');
}

export function roomLeft(): HitconfirmError {
  return new HitconfirmError('room-left', 'This peer has left the room');
}
