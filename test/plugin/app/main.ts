import { defineGame, defineInput } from 'hitconfirm';
import { objectState } from 'hitconfirm/state';
import { createNetwork } from 'hitconfirm/testing';
import { held } from './game/pads.js';
import Ring, { score } from './game/ring.js';

export { fail } from './game/ring.js';

/** Plays a match whose peers share these modules. */
export function play(): object {
  const game = defineGame({
    version: '1',
    input: defineInput({ punch: 'button' }),
    init: () => new Ring(),
    step(ring, pads, frame) {
      for (const [i, pad] of pads.entries()) held[i] = pad.punch;
      ring.update();
      if (frame.number === 300) frame.end([], `score ${score}`);
    },
    ...objectState(),
  });
  const network = createNetwork({ seed: 1, conditions: { delay: 60, jitter: 20 } });
  const matches = network.play(game);
  network.run(10_000);
  return matches.map(({ result, stats }) => ({
    reason: result?.reason,
    rollbacks: stats.total.rollbacks,
    desyncs: stats.total.desyncs,
  }));
}
