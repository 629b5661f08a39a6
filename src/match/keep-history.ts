import { type History, historyOf } from '../record/history.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { BaseMatch } from './base-match.js';

/**
 * Has a match keep its inputs, since nobody knows beforehand whether its state will travel. If no peer `mayAsk` for the
 * state, only a late recording could want them, and that is worth their cost only where a `serialize` may refuse.
 */
export function keepHistory<Input, State>(match: BaseMatch<Input, State>, mayAsk: () => boolean): void {
  let followed: PlayedMatch<Input, State> | undefined;
  let history: History<Input, State> | undefined;
  match.observe({
    update(): void {
      const { played } = match;
      if (played && played !== followed) {
        followed = played;
        history = historyOf(match.game, played);
        if (!mayAsk() && !match.game.serialize) history.forgo();
      }
      history?.follow();
    },
  });
}
