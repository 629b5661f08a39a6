import { expect, test } from 'vitest';
import { defineGame, defineInput } from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';

/** With its length, this many bytes make the largest input. */
const LARGEST = 1022;

test.each([
  [128, 160, 2, { rollbackWindow: 60 }],
  [256, 80, 2, {}],
  [LARGEST, 80, 2, {}],
  [LARGEST, 80, 2, { rollbackWindow: 60 }],
  [LARGEST, 80, 3, {}],
])('%i new bytes a tick run at full speed at a ping of %i ms, for %i peers with %j', (size, ping, peers, options) => {
  const game = defineGame({
    version: '1',
    input: defineInput({ stroke: { type: 'bytes', maxLength: size } }),
    init: () => ({ sum: 0 }),
    step(state, inputs) {
      for (const { stroke } of inputs) state.sum = (state.sum * 31 + (stroke.at(-1) ?? 0)) % 1_000_003;
    },
  });
  let noise = 1;
  const nextByte = () => {
    noise = (noise * 48_271) % 2_147_483_647;
    return noise & 255;
  };
  const source = () => ({ stroke: Uint8Array.from({ length: size }, nextByte) });
  const network = createNetwork({ conditions: { delay: ping / 2 } });
  const matches = network.play(game, { ...options, peers, input: () => source });
  network.run(3000);
  const before = matches[0].confirmedTick;
  network.run(3000);
  expect((matches[0].confirmedTick - before) / 3).toBeGreaterThan(58);
  for (const { stats } of matches) {
    expect(stats.total.rollbacks).toBeGreaterThan(0);
    expect(stats.peers).toMatchObject(Array(peers - 1).fill({ checksum: 'equal', total: { packetsRejected: 0 } }));
  }
});
