import { expect, test } from 'vitest';
import { defineGame, defineInput, explainDesyncs, openReplay, recordReplay } from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';

const SNAPSHOT_BYTES = 4 * 2 ** 20;
// Every snapshot shows the same block, so that the test itself takes no memory.
const block = new Uint8Array(SNAPSHOT_BYTES);

function largeGame(bugAt) {
  const count = { live: 0 };
  const game = defineGame({
    version: '1',
    input: defineInput({ left: 'button' }),
    init: () => ({ n: 0 }),
    step: (state, _, frame) => Object.assign(state, { n: state.n + (frame.number === bugAt ? 2 : 1) }),
    save: ({ n }, into = ++count.live && { block }) => Object.assign(into, { n }),
    load: (state, { n }) => Object.assign(state, { n }),
    checksum: ({ n }) => n,
    serialize: ({ n }) => new Uint8Array(Int32Array.of(n).buffer),
    deserialize: (bytes) => ({ n: new DataView(bytes.buffer, bytes.byteOffset).getInt32(0, true) }),
    inspect: ({ n }) => ({ n }),
  });
  return { game, megabytes: () => (count.live * SNAPSHOT_BYTES) / 2 ** 20 };
}

test('a long replay of a large game keeps about 64 MB of snapshots, and still seeks anywhere', () => {
  const network = createNetwork();
  const [match] = network.play(() => largeGame().game, { peers: 1 });
  const recording = recordReplay(match);
  network.run(300_000);
  const { game, megabytes } = largeGame();
  const replay = openReplay(game, recording.bytes());
  for (const tick of [17_000, 5, 9001]) {
    replay.seek(tick);
    expect(replay.state.n).toBe(tick);
  }
  expect(megabytes()).toBeLessThanOrEqual(72);
});

test.each([
  [118, /^tick 118: n /],
  [91, /^tick \d+ or earlier: n /],
])('a desync on tick %i of a large game is reported from 64 MB of snapshots', (bugAt, message) => {
  const games = [largeGame(), largeGame(bugAt)];
  const network = createNetwork({ conditions: { delay: 40 } });
  const reports = [];
  for (const match of network.play((peer) => games[peer].game))
    explainDesyncs(match, (report) => reports.push(report.message));
  network.run(6000);
  expect(reports).toEqual(Array(2).fill(expect.stringMatching(message)));
  // Beside the history: the rollback window of 8, the two newest, and one more during the inquiry.
  for (const { megabytes } of games) expect(megabytes()).toBeLessThanOrEqual(64 + 4 * 11);
});
