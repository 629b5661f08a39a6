import type { RematchOptions } from '../context/options.js';
import type { Halt } from '../recovery/halt.js';
import type { MatchResult } from '../rollback/game.js';
import type { Session } from '../session/session.js';
import type { TickLoop } from './tick-loop.js';

/** Where a match of players stands. `loop` is the one to show, which outside `playing` is the last that ran. */
export type Phase<Input, State> = { readonly session: Session; readonly loop?: TickLoop<Input, State> } & (
  | {
      /** The page has reloaded and asks for its seat. Its session is never used, but holds what is sent on channels. */
      readonly name: 'returning';
    }
  | {
      /** The peers connect and get ready, for a first match or a rematch. */
      readonly name: 'starting';
      /** For a rematch: what to go back to if the offer is withdrawn. */
      readonly before?: { readonly result: MatchResult; readonly options: RematchOptions };
    }
  | {
      /** It lasts until the peers have voted on the end or the halt that the loop has reached. */
      readonly name: 'playing';
      readonly loop: TickLoop<Input, State>;
    }
  | {
      /** A new session gets ready to go on, after a player's return or for a resync. */
      readonly name: 'halted';
      readonly halt: Halt<Input, State>;
      /** For a peer that played up to the halt: the last session, which slower peers still need for their votes. */
      readonly lastSession?: Session;
      /** For a peer that is coming back: what it goes on with if that fails. */
      readonly fallback?: Phase<Input, State>;
    }
  | {
      /** After `ended` a rematch may follow. After `failed` the peers cannot play together at all. */
      readonly name: 'ended' | 'failed' | 'closed';
      readonly result: MatchResult;
    }
);

export type PhaseOf<Name, Input, State> = Phase<Input, State> & { readonly name: Name };
