import type { RematchOptions } from '../context/options.js';
import type { Halt } from '../recovery/halt.js';
import type { MatchResult } from '../rollback/game.js';
import type { Session } from '../session/session.js';
import type { TickLoop } from './tick-loop.js';

/** Where a match of players stands. It never changes: `Transitions` makes the next. */
export interface Phase<Input, State> {
  /** docs/internals/match.md says what goes on in each. */
  readonly name: 'returning' | 'starting' | 'playing' | 'halted' | 'ended' | 'failed' | 'closed';
  /** In `returning` it is never used, but holds what is sent on channels. */
  readonly session: Session;
  /** The one to show, which outside `playing` is the last that ran. */
  readonly loop?: TickLoop<Input, State> | undefined;
  /** In `starting`, for a rematch: what to go back to if the offer is withdrawn. */
  readonly before?: { readonly result: MatchResult; readonly options: RematchOptions };
  /** In `playing`, which lasts until the peers have voted on the end or the halt that this loop has reached. */
  readonly running?: TickLoop<Input, State>;
  /** In `playing`: whether the game has heard of the status that it began in. */
  readonly isReported?: boolean;
  /** In `halted`. */
  readonly halt?: Halt<Input, State>;
  /** In `halted`, for a peer that played up to the halt: slower peers still need that session for their votes. */
  readonly lastSession?: Session;
  /** In `halted`, for a peer that is coming back: what it goes on with if that fails. */
  readonly fallback?: Phase<Input, State>;
  /** In `ended`, after which a rematch may follow, and in `failed` and `closed`, after which none can. */
  readonly result?: MatchResult;
}
