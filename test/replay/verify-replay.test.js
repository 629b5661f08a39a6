import { expect, test } from 'vitest';
import { defineGame, defineInput, openReplay, spectate, verifyReplay } from '../../src/index.js';
import { fileOf, game, readFixture, recorded, recordsOf } from './replay-support.js';

function endedWith(act, played = game) {
  const { network, matches, recordings } = recorded({ spectators: true, game: played });
  const watcher = spectate({ game: played, transport: network.transport('s'), peers: ['0', '1'] });
  network.drive(watcher);
  network.run(2000);
  act(matches);
  network.run(4000);
  const bytes = recordings[0].bytes();
  const replay = openReplay(played, bytes);
  replay.seek(replay.length);
  expect(matches[0].stats.total.rollbacks).toBeGreaterThan(0);
  return { bytes, matches, results: [...matches, watcher, replay, verifyReplay(played, bytes)].map((it) => it.result) };
}

test.each([0, 1])('players, spectators and replays all see that player %i ended the match', (player) => {
  const { bytes, results } = endedWith((matches) => matches[player].end());
  expect(results[0]).toMatchObject({ reason: 'ended', endedBy: player });
  for (const result of results) expect(result).toEqual(results[0]);
  // Format 1 has no such field.
  expect(Buffer.from(bytes).includes('endedBy')).toBe(false);
});

test('no other ending has endedBy', () => {
  for (const result of endedWith(([, match]) => match.forfeit()).results) {
    expect(Object.keys(result)).toEqual(['winners', 'reason', 'frame', 'majority']);
  }
});

test('a game that keeps its outcome in the state has the checksums that it had before endedBy', () => {
  const keeper = defineGame({
    version: '1',
    input: defineInput({ a: 'button' }),
    init: () => ({ outcome: null }),
    step() {},
    onEnd: (state, outcome) => Object.assign(state, { outcome: structuredClone(outcome) }),
  });
  const [match] = endedWith(([, other]) => other.end(), keeper).matches;
  expect(Object.keys(match.state.outcome)).toEqual(['winners', 'reason', 'frame']);
});

test('a forged winner is not ok and has no result, and what is no replay throws', () => {
  const records = recordsOf(readFixture());
  const end = records.pop();
  const forged = fileOf([...records, { ...end, result: { ...end.result, winners: [0, 1, 2] } }]);
  expect(verifyReplay(game, readFixture().buffer)).toMatchObject({ ok: true, decided: true });
  expect(verifyReplay(game, forged)).toMatchObject({ ok: false, decided: false, result: undefined, badTick: end.tick });
  expect(() => verifyReplay(game, new Uint8Array(9))).toThrow(/not a hitconfirm replay/);
  expect(() => verifyReplay(game, 'match.hcr')).toThrow(/verifyReplay takes the bytes/);
  expect(() => verifyReplay({ ...game, version: 'other' }, readFixture())).toThrow(/another game/);
});
