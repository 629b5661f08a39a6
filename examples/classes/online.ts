import { defineGame, defineInput } from 'hitconfirm';
import { objectState } from 'hitconfirm/state';
import { Bout } from './game/bout.js';

export const game = defineGame({
  version: 'harbour-1',
  players: 2,
  input: defineInput({ left: 'button', right: 'button', jump: 'button', punch: 'button', fire: 'button' }),
  init: () => new Bout(),
  step(bout, pads, frame) {
    bout.update(pads);
    if (bout.winner !== undefined) frame.end([bout.winner]);
  },
  ...objectState(),
});
