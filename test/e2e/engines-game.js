import { createLocalMatch, defineGame, defineInput } from 'hitconfirm';
import { createRandom, fx, quat, Random, vec2 } from 'hitconfirm/math';
import { exercise, fold } from './engines-math.js';

const game = defineGame({
  version: 'engines',
  input: defineInput({ stick: { type: 'vec2', step: fx(1 / 32) } }),
  init: ({ seed }) => ({ position: vec2.ZERO, rotation: quat.IDENTITY, random: createRandom(seed), hash: 0 }),
  step(state, [{ stick }]) {
    const { position, rotation, results } = exercise(state, stick, new Random(state.random));
    Object.assign(state, { position, rotation, hash: fold(state.hash, results) });
  },
});

export function play(frames) {
  const match = createLocalMatch({ game, seed: 1, localPlayers: [{}] });
  const thumb = new Random(createRandom(1, 'thumb'));
  for (let now = 0; match.frame < frames; now += 8) match.update(now, () => ({ stick: thumb.inUnitCircle() }));
  return { frames: match.frame, hash: match.state.hash };
}
