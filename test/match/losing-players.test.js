import { describe, expect, test } from 'vitest';
import { expectAgreement, expectPlayed, table } from '../support/table.js';

const conditions = { delay: 50, jitter: 10, loss: 0.03 };
const started = (peers, settings) => {
  const made = table({ peers, conditions, ...settings });
  made.run(2000);
  return made;
};
const left = (seat) =>
  seat
    .heard('playerLeft')
    .map(({ player, reason }) => `${player} ${reason}`)
    .sort();
const pick = (seats, ...indexes) => indexes.map((i) => seats[i]);
function expectGoingOn(seats, run) {
  const before = seats.map(({ frames }) => frames.length);
  run(2000);
  for (const [i, { frames }] of seats.entries()) expect(frames.length - before[i]).toBeGreaterThan(110);
  expectPlayed(seats, 0);
}

test('a quit is noticed at once, keeps the last inputs, and wins a duel by forfeit', () => {
  const { seats, run } = started(2, { conditions: { delay: 50 } });
  const last = seats[1].sampled.at(-1);
  seats[1].quit();
  run(120);
  expect(seats[0].match.result).toEqual({ winners: [0], reason: 'forfeit', frame: last.tick + 1, majority: true });
  expect(seats[1].match).toMatchObject({ closed: true, result: { reason: 'closed' } });
  expectAgreement(seats);
});

test('a closed connection without a goodbye is no win', () => {
  const { network, seats, run } = started(2, { conditions: { delay: 50 } });
  network.disconnect('1');
  run(150);
  expect(seats[0].match.result).toMatchObject({ winners: [], reason: 'connection-lost' });
});

test('when a tab closes, the others do not wait for the timeout', () => {
  const { network, seats, run } = started(4);
  network.disconnect('1');
  run(700);
  expect(left(seats[0])).toEqual(['1 connection-lost']);
  expectGoingOn(pick(seats, 0, 2, 3), run);
});

test.each([0, 3])('when player %i vanishes, the others count down and then agree on one tick', (who) => {
  const { seats, run } = started(4);
  seats[who].freeze();
  run(5600);
  const rest = seats.filter((_, i) => i !== who);
  for (const seat of rest) {
    expect(seat.heard('interrupted')).toMatchObject([{ peer: `${who}` }]);
    expect(left(seat)).toEqual([`${who} connection-lost`]);
    const [{ tick }] = seat.heard('playerLeft');
    expect([tick - 1, tick].map((frame) => seat.frames[frame].codes[who] < 0)).toEqual([false, true]);
  }
  expectGoingOn(rest, run);
});

test('the cut is at the most that any survivor holds', () => {
  const { seats, run, cut } = started(3, { conditions: { delay: 50 } });
  cut(2, 1);
  run(100);
  seats[2].freeze();
  run(6000);
  expect(seats[1].heard('playerLeft')[0].tick).toBe(seats[2].sampled.at(-1).tick + 1);
  expectGoingOn(pick(seats, 0, 1), run);
});

test.each([0, 30, 2500, 5000, 5040, 5080, 5120])('a second player may vanish %i ms after the first', (gap) => {
  const { seats, run } = started(5);
  seats[0].freeze();
  run(gap);
  seats[1].freeze();
  run(6000);
  for (const seat of seats.slice(2)) expect(left(seat)).toEqual(['0 connection-lost', '1 connection-lost']);
  expectGoingOn(seats.slice(2), run);
});

test('an outage that ends just as the timeout does never costs a healthy peer its place', () => {
  for (let length = 4900; length < 5040; length += 10) {
    const { seats, run, cut, heal } = started(3, { seed: length });
    for (const other of [0, 1]) cut(2, other);
    run(length);
    for (const other of [0, 1]) heal(2, other);
    run(9000);
    expectGoingOn(pick(seats, 0, 1), run);
  }
});

test('a peer that hears again just as its withheld input times out never costs a healthy peer its place', () => {
  for (let ms = 6900; ms <= 7500; ms += 50) {
    const options = (i) => ({ inputDelay: [2, 20, 1][i], rejoinTimeout: 20_000 });
    const { network, seats, run } = started(3, { conditions: { delay: 40 }, options });
    for (const from of ['0', '1']) network.setLink(from, '2', { loss: 1 });
    run(ms);
    for (const from of ['0', '1']) network.setLink(from, '2', undefined);
    run(9000);
    const lost = pick(seats, 0, 1).flatMap((seat) => seat.heard('peerLeft').filter(({ peer }) => peer !== '2'));
    expect(lost, `after ${ms} ms`).toEqual([]);
    expectGoingOn(seats, run);
  }
});

test('both sides of a split play on, and only the larger has the majority', () => {
  const { seats, run, cut } = started(5, { game: { step: (_, __, frame) => frame.number === 400 && frame.end([]) } });
  for (const a of [0, 1]) for (const b of [2, 3, 4]) cut(a, b);
  run(12_000);
  expect(seats.map(({ match }) => `${match.result.reason} ${match.result.majority}`)).toEqual([
    ...Array(2).fill('finished false'),
    ...Array(3).fill('finished true'),
  ]);
  expectAgreement(seats.slice(0, 2));
  expectAgreement(seats.slice(2));
});

test('a peer cut off from all does not win by outliving them', () => {
  const step = (_, inputs, frame) =>
    inputs.filter((_, p) => !frame.gone(p)).length < 4 && frame.end([0], 'last standing');
  const { seats, run, cut } = started(4, { game: { step } });
  for (const other of [1, 2, 3]) cut(0, other);
  run(6000);
  expect(seats[0].match.result).toMatchObject({ winners: [], reason: 'connection-lost', majority: false });
});

describe('one dead link', () => {
  test.each([0, 2000])('from %i ms on is bridged by the third peer', (at) => {
    const { seats, run, cut, heal } = table({ peers: 3, conditions: { delay: 30, loss: 0.02 } });
    run(at);
    cut(0, 2);
    run(20_000);
    expectPlayed(seats, 1050);
    expect(seats[0].heard('interrupted')).toEqual([]);
    expect(seats[0].match.stats.peers.map(({ forwarded }) => forwarded)).toEqual([false, true]);
    seats[0].match.pause();
    run(500);
    expect(seats[2].match.status).toBe('paused');
    seats[2].match.resume();
    heal(0, 2);
    run(2000);
    expect(seats[0].match.stats.peers[1].forwarded).toBe(false);
    expectGoingOn(seats, run);
  });

  test('may be dead in one direction only, or closed by the transport', () => {
    const { network, seats, run } = started(4);
    network.setLink('0', '1', { loss: 1 });
    network.setLink('2', '3', { loss: 1 });
    network.setLink('3', '2', { loss: 1 });
    seats[2].listener.peerGone('3');
    seats[3].listener.peerGone('2');
    run(12_000);
    expect(seats.flatMap(left)).toEqual([]);
    expectGoingOn(seats, run);
  });

  test('a chain of four plays, and hears of a quit at its far end', () => {
    const { seats, run, cut } = table({ peers: 4, conditions: { delay: 10 } });
    for (const [a, b] of [
      [0, 2],
      [0, 3],
      [1, 3],
    ])
      cut(a, b);
    run(10_000);
    seats[3].quit();
    run(1000);
    expect(left(seats[0])).toEqual(['3 quit']);
    expectGoingOn(seats.slice(0, 3), run);
  });
});

test('closing releases the listener, and sends nothing more', () => {
  let sent = 0;
  const { seats, run } = started(2, { tamper: ({ from }) => void (from === '0' && sent++) });
  seats[0].match.close();
  seats[0].match.close();
  const before = sent;
  const { packetsReceived } = seats[0].match.stats.peers[0].total;
  seats[0].match.update(5000, () => ({}));
  run(1000);
  expect([sent, seats[0].match.stats.peers[0].total.packetsReceived]).toEqual([before, packetsReceived]);
});

test.each([5, 6, 7, 8])(
  'a last checksum from across a split raises no desync, with one in %i ticks',
  (checksumInterval) => {
    const { seats, run, cut } = started(4, { conditions: { delay: 10 }, options: { checksumInterval } });
    // For a moment the third peer confirms ticks on input of the fourth that the first two never get.
    for (const other of [3, 2]) {
      for (const seat of [0, 1]) cut(seat, other);
      run(170);
    }
    run(6000);
    expect(left(seats[0])).toEqual(['2 connection-lost', '3 connection-lost']);
    expectAgreement(pick(seats, 0, 1));
    expectAgreement(pick(seats, 2, 3));
  },
);
