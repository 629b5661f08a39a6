import type { Room } from '../lobby/room.js';
import type { Match } from '../match/match.js';
import type { RankedMatch } from '../ranked/play-ranked.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { OnlineStatus } from './status.js';

/** With `ranked`, it has a `verdict` and `users`. */
type AnyMatch<Input, State, Types extends GameTypes> = Match<Input, State, Types> &
  Partial<Pick<RankedMatch<Input, State>, 'id' | 'users' | 'verdict'>>;

export interface OnlineEvents<Input, State, Types extends GameTypes = GameTypes> {
  /** `status`, `invite`, `room` or `match` has changed. */
  changed: OnlineStatus;
  /** A new match, before its first update: attach effects and listeners to it. A rematch keeps its match. */
  match: AnyMatch<Input, State, Types>;
}

export interface Online<Input, State, Types extends GameTypes = GameTypes> {
  /** The same object until it changes. */
  readonly status: OnlineStatus;
  /** The link for a friend. It is empty until there is a room, and for a room that a search has found. */
  readonly invite: string;
  /** The room that this page is in, once it has one. */
  readonly room: Room | undefined;
  /** The present match, or the last one while the room waits for the next. */
  readonly match: AnyMatch<Input, State, Types> | undefined;
  /** Returns the function that removes the listener. */
  on<Name extends keyof OnlineEvents<Input, State>>(
    name: Name,
    listener: (event: OnlineEvents<Input, State, Types>[Name]) => void,
  ): () => void;
  /** Leaves the room and begins again: after a failure, or to search for the next opponent. */
  restart(): void;
  /** Leaves the room for the one whose code the player has typed, or with no code for a new one. */
  join(code?: string): void;
  /** Leaves for good, which forfeits a running match, and removes the panel. */
  leave(): Promise<void>;
}
