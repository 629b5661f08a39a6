import { expect, test } from 'vitest';
import { recordReplay } from '../../src/index.js';
import { endingAfter } from '../recovery/recovery-support.js';
import { table } from '../support/table.js';

/** The recordings of every page, through a reload, a resync, a late spectator and a rematch. */
function recordings(seed) {
  const all = [];
  const record = ({ match }) => all.push(recordReplay(match));
  const { seats, run, runUntil, watch } = table({
    seed,
    peers: 3,
    conditions: { delay: 40, jitter: 15, loss: 0.05 },
    options: { seed, rejoinTimeout: 20_000, allowResync: true, spectators: true, tickRate: 30 },
    game: endingAfter(300),
    onPage: record,
  });
  run(2000);
  seats[2].reload(500);
  run(4000);
  seats[1].match.resync();
  watch('s');
  runUntil(() => seats.every(({ match }) => match.result));
  for (const seat of seats) {
    seat.match.rematch();
    record(seat);
  }
  run(2000);
  expect(seats[0].heard('playerBack')).toHaveLength(1);
  return all.map((recording) => Buffer.from(recording.bytes()).toString('hex'));
}

test('a seeded run repeats its replays byte for byte, and another seed does not', () => {
  const first = recordings(1);
  expect(first).not.toContain('');
  expect(recordings(1)).toEqual(first);
  expect(recordings(2)).not.toEqual(first);
});
