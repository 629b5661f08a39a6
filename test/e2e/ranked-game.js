import { defineGame, defineInput } from 'hitconfirm';

/** A race to `settings.goal`. A changed client may give itself a longer `stride`. */
export const race = (stride = () => 1) =>
  defineGame({
    version: 'race-1',
    input: defineInput({ run: 'button' }),
    init: ({ seed, players, settings }) => ({
      ...settings,
      seed,
      x: players.map(() => 0),
      ballast: 'x'.repeat(settings.ballast ?? 0),
    }),
    step(state, inputs, frame) {
      for (const [player, { run }] of inputs.entries()) if (run) state.x[player] += stride(player, frame.number);
      if (frame.number === state.holdAt) frame.hold();
      const first = state.x.findIndex((x) => x >= state.goal);
      if (first >= 0) frame.end([first], 'goal');
    },
  });

export const game = race();
