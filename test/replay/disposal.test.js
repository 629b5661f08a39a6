import { expect, test } from 'vitest';
import { defineGame, defineInput, explainDesyncs, openReplay, recordReplay, spectate } from '../../src/index.js';
import { createNetwork, syncTest } from '../../src/testing.js';

/** A game whose snapshots must each be freed exactly once, and never be used after that. */
function counted(bonus = 0) {
  const live = new Set();
  const made = (snapshot) => live.add(snapshot) && snapshot;
  const alive = (snapshot) => (live.has(snapshot) ? snapshot : expect.unreachable('a freed snapshot was used'));
  const game = defineGame({
    version: '1',
    input: defineInput({ a: 'button' }),
    init: () => ({ x: 0 }),
    step(state, inputs, frame) {
      state.x += inputs[0].a + 2 * inputs[1].a + (frame.number === 400 ? bonus : 0);
      if (frame.number === 700) frame.end([0]);
    },
    save: (state, into) => Object.assign(into ? alive(into) : made({}), state),
    load: (state, snapshot) => Object.assign(state, alive(snapshot)),
    checksum: (snapshot) => alive(snapshot).x,
    peek: alive,
    serialize: (snapshot) => new Uint8Array(Int32Array.of(alive(snapshot).x).buffer),
    deserialize: (bytes) => made({ x: new Int32Array(bytes.slice().buffer)[0] }),
    dispose: (snapshot) => live.delete(alive(snapshot)),
  });
  return { game, live };
}

function played(game, each) {
  const network = createNetwork({ conditions: { delay: 60, loss: 0.05 } });
  const matches = network.play(game, { spectators: true, allowResync: true });
  const recording = recordReplay(matches[0]);
  for (const match of matches) each?.(match);
  network.run(6000);
  const watcher = spectate({ game, transport: network.transport('s'), peers: ['0', '1'] });
  network.drive(watcher);
  matches[1].resync();
  network.run(8000);
  for (const match of matches) match.rematch();
  network.run(3000);
  expect([matches[0].stats.total.rollbacks > 0, watcher.status]).toEqual([true, 'running']);
  for (const match of [...matches, watcher]) match.close();
  return recording.bytes();
}

test.each([
  ['alone', undefined],
  ['with desync reports', (match) => explainDesyncs(match, () => {})],
])('a watched match with a resync and a rematch frees every snapshot, %s', (_, each) => {
  const { game, live } = counted();
  played(game, each);
  expect(live.size).toBe(0);
});

test('so do a replay, a take-over, a replay that does not open, and syncTest', () => {
  const { game, live } = counted();
  const bytes = played(game);
  const replay = openReplay(game, bytes);
  replay.seek(450);
  const practice = replay.takeOver();
  replay.close();
  for (let now = 0; now < 500; now += 16) practice.update(now, () => ({}));
  practice.close();
  syncTest(game, { ticks: 100 });
  const changed = counted(1);
  expect(() => openReplay(changed.game, bytes)).toThrow(/differs/);
  expect([live.size, changed.live.size]).toEqual([0, 0]);
});
