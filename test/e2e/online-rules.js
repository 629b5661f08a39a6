/** The page gets this function as text, so it refers to nothing outside itself. */
export function rules(defineInput) {
  return {
    version: '1',
    players: 2,
    input: defineInput({ hold: 'button', win: 'button' }),
    init: ({ players, seed }) => ({ seed, x: players.map((_, player) => 20 + 100 * player) }),
    step(_, inputs, frame) {
      if (inputs.some((pad) => pad.hold)) frame.hold();
      if (inputs.some((pad) => pad.win)) frame.end([inputs.findIndex((pad) => pad.win)]);
    },
  };
}
