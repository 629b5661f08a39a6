import type { HitconfirmError } from '../base/error.js';
import type { MatchResult } from '../rollback/game.js';

/** Whose trouble it is: this player's `network`, the `server`'s, or an `opponent`'s. */
export type Cause = 'network' | 'server' | 'opponent';

/** What is going on. A `cause` is absent until it is known, and once this page's own trouble is over. Later versions may add kinds. */
export type OnlineStatus = { readonly cause?: Cause | undefined } & (
  | {
      /** `unready` waits for this page's `match.ready()`, and `starting` for the others. */
      readonly kind: 'connecting' | 'full' | 'starting' | 'unready' | 'playing' | 'left';
    }
  | { readonly kind: 'searching'; readonly searchers?: number | undefined }
  | { readonly kind: 'waiting'; readonly freeSeats: number }
  | { readonly kind: 'paused'; readonly player: number }
  | { readonly kind: 'interrupted'; readonly secondsLeft: number | undefined }
  | { readonly kind: 'catching-up'; readonly percent: number }
  | {
      readonly kind: 'ended';
      readonly result: MatchResult;
      /** Whether a player of this page is among the winners. */
      readonly hasWon: boolean;
      /** This page has `offered` one, or has been `asked` for one. */
      readonly rematch: 'possible' | 'offered' | 'asked' | 'impossible';
    }
  | { readonly kind: 'failed'; readonly error: HitconfirmError }
);
