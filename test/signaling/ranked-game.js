import { defineInput } from 'hitconfirm';

/** The second player wins after ten frames. */
export const game = {
  name: 'brawl',
  version: '1',
  players: 2,
  input: defineInput({ punch: 'button' }),
  init: () => ({ frames: 0 }),
  step(state, _, frame) {
    if (++state.frames === 10) frame.end([1]);
  },
};
