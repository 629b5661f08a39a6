import type { Outcome } from './game.js';

/** What is hashed into a match's digest. Replays store that, so these names and their order never change. */
export function outcomeText(outcome: Outcome | undefined): string {
  return JSON.stringify(outcome ? { winners: outcome.winners, reason: outcome.reason, frame: outcome.frame } : null);
}
