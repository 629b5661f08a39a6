import type { InputSources, Match } from '../match/match.js';
import type { GameTypes } from '../rollback/game-types.js';

/** What `save` gives. It lives in memory, and only the match that made it can load it. */
export interface SavedPosition {
  /** What `match.frame` was, and is again after a load. */
  readonly frame: number;
}

/** A match with every player on this machine, which can therefore be saved, stepped and slowed down. */
export interface LocalMatch<Input, State, Types extends GameTypes = GameTypes> extends Match<Input, State, Types> {
  /** How fast time passes, from 0.01 to 100. Default 1. */
  speed: number;
  /** Keeps the present position, to be loaded any number of times. */
  save(): SavedPosition;
  /** Goes to a saved position at once, even after the end. A paused match stays paused, and `tick` never goes back. */
  load(saved: SavedPosition): void;
  /** Pauses, and plays one frame at once. `input` defaults to the sources that `update` was last given. */
  step(input?: InputSources<Input>): void;
}
