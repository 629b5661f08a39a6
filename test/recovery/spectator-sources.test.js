import { describe, expect, test } from 'vitest';
import { expectWatchedOnlyWhatWasPlayed } from '../support/oracle.js';
import { expectAgreement, table } from '../support/table.js';
import { codesOf, endingAfter } from './recovery-support.js';

const conditions = { delay: 30 };
const options = { spectators: true, tickRate: 20 };
const watchers = ({ watch }, count, settings) => Array.from({ length: count }, (_, i) => watch(`s${i}`, settings));

function expectSameEnd(audience, player) {
  expect(player.match.result.reason).toBe('ko');
  for (const { id, match } of audience)
    expect([id, match.result, match.state]).toEqual([id, player.match.result, player.match.state]);
}

describe('spectators pass over', () => {
  test('a page whose rejoin was refused', () => {
    const made = table({ peers: 3, conditions, options: { ...options, rejoinTimeout: 5000 }, game: endingAfter(800) });
    const { seats, run } = made;
    run(2000);
    seats[2].reload(12_000);
    run(17_000);
    expect(codesOf(seats[2])).toEqual(['rejoin-refused']);
    const audience = watchers(made, 8);
    run(40_000);
    expectSameEnd(audience, seats[0]);
  });

  test('a player who was dropped, and has stayed on the page', () => {
    const made = table({ peers: 4, conditions, options, game: endingAfter(600) });
    const { seats, run, cut, heal } = made;
    run(2000);
    for (const other of [0, 1, 2]) cut(other, 3);
    run(8000);
    for (const other of [0, 1, 2]) heal(other, 3);
    const audience = watchers(made, 8);
    run(45_000);
    expectSameEnd(audience, seats[0]);
  });

  test('pages that have reloaded at the end, to reach those who watch through the one player left', () => {
    const delayed = { ...options, rejoinTimeout: 20_000, spectators: { delay: 1000 } };
    const made = table({ peers: 3, conditions, options: delayed, game: endingAfter(100) });
    const { seats, run, runUntil } = made;
    const audience = watchers(made, 6);
    runUntil(() => seats.every(({ match }) => match.status === 'ended'));
    for (const player of [0, 2]) seats[player].reload(100);
    run(40_000);
    expectSameEnd(audience, seats[1]);
  });

  test('a page that is still asking for its seat', () => {
    const made = table({
      peers: 3,
      conditions,
      options: { ...options, rejoinTimeout: 60_000 },
      game: endingAfter(400),
    });
    const { seats, run, cut } = made;
    run(2000);
    for (const other of [0, 1]) cut(other, 2);
    seats[2].reload(100);
    run(1000);
    const audience = watchers(made, 8);
    run(32_000);
    expectSameEnd(audience, seats[0]);
  });
});

test('a spectator who moves to the other side of a split shows no frame that neither side played', () => {
  const { run, watch, cut } = table({ peers: 4, conditions, options: { ...options, disconnectTimeout: 1000 } });
  const watcher = watch('s');
  for (const player of [0, 1]) cut(player, 's');
  run(10_000);
  for (const one of [0, 1]) for (const other of [2, 3]) cut(one, other);
  run(3000);
  for (const player of [0, 1]) cut(player, 's', null);
  for (const player of [2, 3]) cut(player, 's');
  run(15_000);
  expect(watcher.witness.watched.length).toBeGreaterThan(100);
  expectWatchedOnlyWhatWasPlayed(watcher.witness);
});

describe('spectators end', () => {
  test('when they can reach only a player who was dropped', () => {
    const made = table({ peers: 3, conditions, options });
    const { run, cut } = made;
    const audience = watchers(made, 4, { connectTimeout: 10_000 });
    run(2000);
    for (const other of [0, 1]) cut(other, 2);
    run(8000);
    for (const { id } of audience) for (const player of [0, 1]) cut(id, player);
    run(30_000);
    expect(audience.map(({ match }) => match.result?.reason)).toEqual(Array(4).fill('connection-lost'));
  });

  test('when only other spectators are left', () => {
    const made = table({ conditions, options });
    const audience = watchers(made, 10, { connectTimeout: 10_000 });
    made.run(5000);
    for (const seat of made.seats) seat.vanish();
    made.run(40_000);
    expect(audience.map(({ match }) => match.result?.reason)).toEqual(Array(10).fill('connection-lost'));
  });

  test.each([-600, -300, -100, 0, 100, 300])('when their links are made anew %i ms from the end', (ms) => {
    const { seats, run, watch, cut, heal, renew } = table({ conditions, options, game: endingAfter(100) });
    const watcher = watch('s');
    run(5000 + ms);
    for (const { id } of seats) cut(id, 's');
    run(1000);
    for (const { id } of seats) [heal, renew].map((change) => change(id, 's'));
    run(10_000);
    expectSameEnd([watcher], seats[0]);
    expectAgreement([...seats, watcher]);
  });
});

test.each([0, 300, 2000])(
  'a spectator with a buffer of %i ms hears each end with the state of that match',
  (buffer) => {
    const { seats, run, watch } = table({ conditions, options, game: endingAfter(60) });
    const watcher = watch('s', { buffer });
    const [played, watched] = [seats[0], watcher].map(({ match }) => {
      const ends = [];
      match.on('ended', (event) => {
        const { status, result, frame, state } = match;
        ends.push({ event, status, result, frame, hash: state.hash });
      });
      return ends;
    });
    for (const { match, heard } of seats) match.on('ended', () => heard('ended').length < 3 && match.rematch());
    run(20_000);
    expect(played).toHaveLength(3);
    expect(watched).toEqual(played);
  },
);

describe('a spectator can show the countdown', () => {
  function watchingThrough(peers, ms) {
    const made = table({ peers, conditions, options: { ...options, rejoinTimeout: 20_000 } });
    const watcher = made.watch('s', { peers: ['0'] });
    made.run(2000);
    expect(watcher.match.stats.peers).toEqual([]);
    made.seats[1].freeze();
    made.run(ms);
    const [shown, real] = [watcher, made.seats[0]].map(({ match }) => match.stats.peers.find(({ id }) => id === '1'));
    expect(watcher.match.stats.peers).toHaveLength(1);
    expect(shown.status).toBe(real.status);
    expect(Math.abs(shown.timeLeft - real.timeLeft)).toBeLessThan(1000);
    return { ...made, watcher, shown };
  }

  test('of a player who is interrupted', () => {
    const { seats, run, watcher, shown } = watchingThrough(2, 9000);
    const [{ timeLeft }] = seats[0].heard('interrupted');
    expect(shown.status).toBe('interrupted');
    expect(watcher.heard('interrupted')).toEqual([{ peer: '1', timeLeft: expect.closeTo(timeLeft, -3.3) }]);
    seats[1].thaw();
    run(3000);
    expect([watcher.heard('resumed'), watcher.match.stats.peers]).toEqual([[{ peer: '1' }], []]);
  });

  test('of a player who is away', () => {
    const { seats, run, runUntil, watcher, shown } = watchingThrough(3, 12_000);
    expect(shown.status).toBe('away');
    seats[1].thaw();
    runUntil(() => seats[0].heard('playerBack').length);
    run(2000);
    expect(watcher.match.stats.peers).toEqual([]);
    for (const name of ['playerAway', 'playerBack']) expect(watcher.heard(name)).toEqual(seats[0].heard(name));
  });
});
