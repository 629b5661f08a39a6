import { expect } from 'vitest';
import { createLocalMatch, defineGame, defineInput, recordReplay, verifyReplay } from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';

export const input = defineInput({ a: 'button' });
export const gameOf = (parts) => defineGame({ version: '1', players: 2, input, init: () => ({}), step() {}, ...parts });

/** A local match, and a function that plays so many more frames of it, calling `between` after each. */
export function local(game, options) {
  const match = createLocalMatch({ game, seed: 1, ...options });
  let now = 0;
  const play = (frames, between) => {
    for (const last = match.tick + frames; match.tick < last && !match.result; now += 1000 / 60) {
      match.update(now, () => ({}));
      between?.(match.state);
    }
  };
  return { match, play };
}

/** A duel with many rollbacks. `expectSound` checks that the peers agree, and agree with a run that has none. */
export function duel(game, options) {
  const network = createNetwork({ seed: 3, conditions: { delay: 70, loss: 0.03 } });
  const matches = network.play(game, options);
  const recording = recordReplay(matches[0]);
  const expectSound = (judge = typeof game === 'function' ? game(0) : game) => {
    for (const { stats } of matches) expect([stats.total.rollbacks > 5, stats.total.desyncs]).toEqual([true, 0]);
    expect(verifyReplay(judge, recording.bytes())).toMatchObject({ ok: true, ticks: expect.toSatisfy((n) => n > 100) });
  };
  return { network, matches, recording, expectSound };
}
