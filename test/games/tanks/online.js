import { defineGame, defineInput } from 'hitconfirm';
import { objectState } from 'hitconfirm/state';
import { keys, scores, secondsPlayed, start, update } from './tanks.js';

export const game = defineGame({
  version: 'tanks-1',
  players: 2,
  input: defineInput({ left: 'button', right: 'button', ahead: 'button', fire: 'button' }),
  init() {
    start();
    return {};
  },
  step(_, [one, two], frame) {
    Object.assign(keys, { a: one.left, d: one.right, w: one.ahead, f: one.fire });
    Object.assign(keys, { j: two.left, l: two.right, i: two.ahead, h: two.fire });
    update();
    if (secondsPlayed() >= 60) frame.end([scores[0] > scores[1] ? 0 : 1], scores.join(':'));
  },
  ...objectState(),
});
