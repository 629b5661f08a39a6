import type { PeerId } from '../transport/transport.js';

/** A few small values that a room or a member shows to the others, such as a name or a stage. */
export type Properties = { readonly [key: string]: string | number | boolean };

/** One peer in a room. A change makes a new object. */
export interface Member {
  readonly id: PeerId;
  readonly role: 'player' | 'spectator';
  readonly ready: boolean;
  /** False while it has lost the server and its seat is kept for it. Its links may still work. */
  readonly online: boolean;
  readonly properties: Properties;
}
