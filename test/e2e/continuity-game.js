import { defineGame, defineInput } from '../../dist/index.js';

/** The engine's own. Inside a step, `Math.sin` is the same everywhere. */
const { sin } = Math;

export const SINE_FROM = 90;
export const angleAt = (tick) => tick * 0.37;
/** Keeps a sine's last bit for good. A plain sum can round it away again before the next checksum. */
export const swayed = (sway, sine) => (sway + (Math.round(sine * 2 ** 53) % 1000)) % 1000;

/** `mix` depends on every input so far. With the setting `sine`, the game has a planted bug. */
export const gameWith = (onStep) =>
  defineGame({
    version: 'continuity-1',
    players: 2,
    input: defineInput({ left: 'button', right: 'button' }),
    init: ({ settings }) => ({ ticks: 0, mix: 1, sine: settings?.sine === true, fighters: [{ sway: 0 }, { sway: 0 }] }),
    step(state, inputs) {
      for (const { left, right } of inputs) state.mix = (Math.imul(state.mix, 31) + left + 2 * right) | 0;
      const [, fighter] = state.fighters;
      if (state.sine && state.ticks >= SINE_FROM) fighter.sway = swayed(fighter.sway, sin(angleAt(state.ticks)));
      onStep?.(state.ticks, state.mix);
      state.ticks++;
    },
  });

export default gameWith();
