import type { InputSource, Match } from 'hitconfirm';
import { nearestRival, type Pad, PUNCH, type State } from './game.js';

/** Plays like a restless beginner. It may use `Math.random`: it is outside the simulation, like a player's hands. */
export function bot(match: Match<Pad, State>): InputSource<Pad> {
  let plan: Partial<Pad> = {};
  let ticksLeft = 0;
  return (): Partial<Pad> => {
    const { state } = match;
    const player = match.players.findIndex(({ local }) => local);
    if (--ticksLeft > 0 || !state || player < 0) return plan;
    const gap = (nearestRival(state, player)?.x ?? state.fighters[player].x) - state.fighters[player].x;
    const inReach = Math.abs(gap) < PUNCH.reach;
    const heading = Math.sign(gap) * (Math.random() < (inReach ? 0.3 : 0.75) ? 1 : -1);
    const punch = inReach && !plan.punch && Math.random() < 0.6;
    plan = { left: heading < 0 && !punch, right: heading > 0 && !punch, jump: Math.random() < 0.12, punch };
    ticksLeft = 6 + Math.random() * 16;
    return plan;
  };
}
