import { HitconfirmError } from '../base/error.js';
import type { Match } from '../match/match.js';
import type { Game } from '../rollback/game.js';

/** Few, because each look costs the game two saves. */
const LOOK_AT_FRAMES: readonly number[] = [1, 10, 30, 100];

function sharedState(): HitconfirmError {
  const advice = 'Make a game with its own memory and objects for each: network.play((peer) => makeGame())';
  return new HitconfirmError('invalid-game', `The peers share one state, so each would step the other's. ${advice}`);
}

/**
 * What a game's own `save` reads is hidden, so sharing shows only when one peer's update changes another's state. Gives
 * a function through which to run the updates of `match`.
 */
export function watchForSharing<Input, State>(
  game: Game<Input, State>,
  match: Match<Input, State>,
  other: Match<Input, State>,
): (update: () => number) => number {
  const due = game.save ? [...LOOK_AT_FRAMES] : [];
  const checksum = (): number | undefined => {
    const snapshot = game.save?.(other.state as State);
    const result = game.checksum?.(snapshot);
    game.dispose?.(snapshot);
    return result;
  };
  return (update: () => number): number => {
    const { frame } = match;
    if (!due.length || frame < due[0] || !other.frame || other.closed) return update();
    const before = checksum();
    const wait = update();
    due.shift();
    if (!other.closed && !Object.is(checksum(), before)) throw sharedState();
    return wait;
  };
}
