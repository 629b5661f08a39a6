import { game as first } from './ranked-game.js';

/** In this version the first player wins. */
export const game = {
  ...first,
  version: '2',
  step: (_, pads, frame) => void (pads.some(({ punch }) => punch) && frame.end([0])),
};
