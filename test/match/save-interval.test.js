import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineGame, defineInput, explainDesyncs, openReplay, recordReplay, spectate } from '../../src/index.js';
import { createNetwork, syncTest } from '../../src/testing.js';

const input = defineInput({ hit: 'button', aim: { type: 'int', min: -9, max: 9, predict: 'decay' } });

function gameOf(log) {
  return defineGame({
    version: '1',
    input,
    init: () => ({ frame: 0, sum: 0 }),
    step(state, inputs, frame) {
      log.steps.push([frame.number, frame.resimulating]);
      state.frame++;
      for (const [player, { aim }] of inputs.entries()) {
        state.sum = (state.sum * 31 + aim) | 0;
        if (frame.pressed(player, 'hit')) frame.emit('hit', { key: player, data: state.sum });
      }
      if (frame.number === 400) frame.end([0], `${state.sum}`);
    },
    afterTick: (_, tick) => log.afterTick(tick),
  });
}

/** Plays a match to its end, and returns all that must not depend on how often it saves. */
function played({ seed, peers, delay, checksumInterval }, saveInterval) {
  const network = createNetwork({ seed, conditions: { delay, jitter: 10, loss: 0.05 } });
  const log = { steps: [], afterTick() {} };
  const options = { peers, seed, saveInterval, checksumInterval, spectators: true };
  const matches = network.play(gameOf(log), options);
  const [match] = matches;
  const seen = { confirmed: [], previous: [] };
  match.onEffect('hit', { confirm: ({ key, data }) => seen.confirmed.push([key, data]) });
  network.run(3000);
  const recording = recordReplay(match);
  const watcher = spectate({ game: gameOf(log), transport: network.transport('s'), peers: ['0'] });
  network.drive(watcher);
  network.run(2000);
  match.on('updated', () => seen.previous.push(match.state.frame - match.previous.frame));
  network.run(20_000);
  const replay = openReplay(gameOf(log), recording.bytes());
  replay.seek(replay.length);
  const ends = [...matches, watcher, replay].map(({ result, stats }) => [result.reason, stats.total.desyncs]);
  expect(ends).toEqual(ends.map(() => [match.result.reason, 0]));
  expect(seen.previous.slice(5, 30)).toEqual(Array(25).fill(1));
  return { reason: match.result.reason, confirmed: seen.confirmed };
}

test('results, effects, checksums, previous, spectators and replays are the same however seldom a match saves', () => {
  const setups = fc.record({
    seed: fc.nat(1e6),
    peers: fc.integer({ min: 2, max: 3 }),
    delay: fc.constantFrom(10, 60, 110),
    checksumInterval: fc.constantFrom(0, 7, 30),
  });
  fc.assert(
    fc.property(setups, fc.constantFrom(2, 5, 30), (setup, saveInterval) => {
      const usual = played(setup, 1);
      expect(usual.confirmed.length).toBeGreaterThan(3);
      expect(played(setup, saveInterval)).toEqual(usual);
    }),
    { seed: 1, numRuns: 12 },
  );
}, 180_000);

function duel(saveInterval, games) {
  const network = createNetwork({ conditions: { delay: 80 } });
  return { network, matches: network.play((peer) => games[peer], { saveInterval }) };
}

test.each([1, 5])(
  'with %i, a step knows when it runs again, and no confirmed tick has its afterTick again',
  (every) => {
    const late = [];
    const log = { steps: [], afterTick: (tick) => tick < matches[0].confirmedTick && late.push(tick) };
    const { network, matches } = duel(every, [gameOf(log), gameOf({ steps: [], afterTick() {} })]);
    network.run(5000);
    const first = log.steps.filter(([, resimulating]) => !resimulating).map(([frame]) => frame);
    expect(first).toEqual(Array.from({ length: matches[0].frame }, (_, frame) => frame));
    expect([log.steps.length > first.length + 50, late]).toEqual([true, []]);
  },
);

test('syncTest finds a step that lets resimulating change the state', () => {
  const step = (state, _, frame) => frame.resimulating || state.drawn++;
  expect(() => syncTest(defineGame({ version: '1', input, init: () => ({ drawn: 0 }), step }))).toThrow(/drawn/);
});

test('a desync report still names its tick and field', () => {
  const game = (x) =>
    defineGame({
      version: '1',
      input,
      init: () => ({ x: 0 }),
      step: (state, _, frame) => frame.number === 101 && Object.assign(state, { x }),
    });
  const { network, matches } = duel(5, [game(1), game(2)]);
  const reports = [];
  for (const match of matches) explainDesyncs(match, ({ message }) => reports.push(message));
  network.run(4000);
  expect(reports).toEqual(Array(2).fill(expect.stringMatching(/^tick 101: x /)));
});
