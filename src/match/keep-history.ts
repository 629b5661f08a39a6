import { type History, historyOf } from '../record/history.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { BaseMatch } from './base-match.js';

/** Has a match keep the inputs of all that it plays, since nobody knows beforehand whether its state will travel. */
export function keepHistory<Input, State>(match: BaseMatch<Input, State>): void {
  let followed: PlayedMatch<Input, State> | undefined;
  let history: History<Input, State> | undefined;
  match.observe({
    update(): void {
      const { played } = match;
      if (played !== followed) history = played && historyOf(match.game, played);
      followed = played;
      history?.follow();
    },
  });
}
