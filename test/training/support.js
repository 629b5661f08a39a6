import { expect } from 'vitest';
import { defineGame, defineInput } from '../../src/index.js';

export const input = defineInput({ left: 'button', right: 'button', ko: 'button', hold: 'button' });

/** Logs every frame's input, and has something of all that a load must bring back. */
export const logic = {
  version: '1',
  input,
  init: ({ seed }) => ({ random: seed, presses: 0, log: [] }),
  step(state, pads, frame) {
    state.random = (Math.imul(state.random, 1103515245) + 12345) >>> 0;
    state.log.push(pads.map(({ left, right }) => (left ? 'L' : right ? 'R' : '.')).join(''));
    if (frame.pressed(0, 'left')) {
      state.presses++;
      frame.emit('swing');
    }
    if (pads[0].hold) frame.hold();
    if (pads[0].ko) frame.end([0]);
  },
};
export const game = defineGame(logic);

/** Returns `run(updates, sources?)`, which calls the match as a display would. */
export function displayFor(match, usual = () => ({}), hertz = 60) {
  let shown = 0;
  return (updates, sources = usual) => {
    for (let i = 0; i < updates; i++) match.update((shown++ * 1000) / hertz, sources);
  };
}

/** Input that depends on the frame alone. */
export const script = (match) => (player) => ({ left: (match.frame + player) % 7 < 3, right: match.frame % 5 === 0 });
export const errorOf = (code, text) => expect.objectContaining({ code, message: expect.stringMatching(text) });
