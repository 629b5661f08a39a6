import { defineInput } from 'hitconfirm';

/** The second player wins at the first punch, whoever throws it. */
export const game = {
  name: 'brawl',
  version: '1',
  players: 2,
  input: defineInput({ punch: 'button' }),
  init: ({ settings }) => ({ settings }),
  step(_, pads, frame) {
    if (pads.some(({ punch }) => punch)) frame.end([1]);
  },
};
