import { describe, expect, test } from 'vitest';
import { expectAgreement, expectPlayed, table } from '../support/table.js';

const meanDepth = ({ match }) => match.stats.total.resimulatedTicks / (match.stats.total.rollbacks || 1);

describe('silence', () => {
  test('interrupts and then disconnects on time, though the match is stalled', () => {
    const { seats, run, cut } = table({ conditions: { delay: 20 } });
    run(1000);
    cut(0, 1);
    run(3000);
    expect(seats[0].match.stats.peers[0]).toMatchObject({ status: 'interrupted', timeLeft: expect.closeTo(2010, -2) });
    run(3000);
    for (const { timeOf, heard } of seats) {
      expect(timeOf('interrupted')).toBeCloseTo(1510, -2);
      expect(heard('interrupted')[0].timeLeft).toBeCloseTo(4500, -1);
      expect(timeOf('ended')).toBeCloseTo(6010, -2);
      expect(heard('ended')).toMatchObject([{ winners: [], reason: 'connection-lost', majority: false }]);
    }
  });

  test('that passes is followed by resumed', () => {
    const { seats, run } = table({ conditions: { delay: 50, outages: [[1000, 4000]] } });
    run(6000);
    expect(seats[0].events.map(({ name }) => name)).toEqual(['waiting', 'running', 'interrupted', 'resumed']);
    expectPlayed(seats, 150);
  });
});

describe('clocks', () => {
  test.each([-10_000, 10_000, -100])('a step of %i ms leaves the round trip sane', (step) => {
    const { seats, run } = table({ conditions: { delay: 50 } });
    run(2000);
    seats[0].clock = (now) => now + step;
    for (let i = 0; i < 30; i++) {
      run(100);
      for (const { match } of seats) expect(match.stats.peers[0].rtt).toSatisfy((rtt) => rtt > 70 && rtt < 130);
    }
    expectPlayed(seats, 270);
    expect(seats[0].heard('interrupted')).toEqual([]);
  });

  test('a clock that runs 1% fast is kept level', () => {
    const { seats, run } = table({ conditions: { delay: 50, jitter: 5 } });
    seats[0].clock = (now) => now * 1.01;
    run(40_000);
    for (const { match } of seats) expect(Math.abs(match.stats.peers[0].ticksAhead)).toBeLessThan(0.25);
    expect(Math.abs(seats[0].match.tick - seats[1].match.tick)).toBeLessThanOrEqual(1);
    expect(seats[1].match.stats.total.stalls).toBe(0);
  });

  test('a peer whose clock runs at double speed cannot hurry the match', () => {
    const { seats, run } = table({ conditions: { delay: 20 } });
    seats[0].clock = (now) => now * 2;
    run(30_000);
    expect(seats[1].match.tick).toBeLessThan(30 * 60 * 1.015 + 61);
  });

  test('eight peers on different clocks stay level', () => {
    const { seats, run } = table({ peers: 8, conditions: { delay: 40, jitter: 5, loss: 0.01 } });
    for (const [i, seat] of seats.entries()) seat.clock = (now) => now * (1 + (i - 4) / 1000);
    run(15_000);
    for (const { match } of seats)
      for (const { ticksAhead } of match.stats.peers) expect(Math.abs(ticksAhead)).toBeLessThan(0.5);
    expectPlayed(seats, 870);
  });

  test.each([30, 59.94, 60, 75, 120, 144, 240])('a %d Hz display gets 60 ticks a second', (rate) => {
    const { seats, run } = table({ conditions: { delay: 50, jitter: 5 }, refreshRates: [rate, 60] });
    run(2000);
    const before = seats[0].match.tick;
    run(20_000);
    expect((seats[0].match.tick - before) / 20).toBeCloseTo(60, 0);
    expect(Math.abs(meanDepth(seats[0]) - meanDepth(seats[1]))).toBeLessThan(1);
  });
});

describe('a peer that freezes', () => {
  const freeze = (ms) => {
    const { seats, run, network } = table({ conditions: { delay: 50 } });
    run(1000);
    seats[0].freeze();
    run(ms);
    const before = seats[0].match.tick;
    seats[0].match.update(network.now, () => ({}));
    expect(seats[0].match.tick - before).toBeLessThanOrEqual(8);
    seats[0].thaw();
    run(6000);
    return seats;
  };

  test('for 3 s catches up by a bounded step and plays on', () => {
    const seats = freeze(3000);
    expectPlayed(seats, 390);
    expect(seats[0].match.tick).toBeLessThan(450);
    expect(Math.abs(seats[0].match.stats.peers[0].ticksAhead)).toBeLessThan(0.5);
    expect(seats[0].heard('interrupted')).toEqual([]);
  });

  test.each([10_000, 600_000])('for %i ms is cleanly disconnected', (ms) => {
    for (const { match } of freeze(ms)) expect(match.result).toMatchObject({ winners: [], reason: 'connection-lost' });
  });
});

describe('input delay', () => {
  test('may change mid-match under loss, with buttons held', () => {
    const source = () => () => ({ left: true, lean: 2 });
    const { seats, run } = table({ conditions: { delay: 70, loss: 0.05 }, source });
    for (const delay of [2, 6, 0, 3]) {
      seats[0].match.setInputDelay(delay);
      run(1500);
      expect(seats[0].match.players[0].inputDelay).toBe(delay);
    }
    expectPlayed(seats, 320);
    expect(new Set(seats[1].ticks.slice(2).map(([first]) => first)).size).toBe(1);
  });

  test('is per player, also on one peer', () => {
    const options = (i) => (i ? {} : { localPlayers: [{ inputDelay: 1 }, { inputDelay: 4 }] });
    const { seats, run } = table({ conditions: { delay: 50, loss: 0.05 }, options });
    for (const delay of [2, 6, 0, 3]) {
      run(1500);
      seats[0].match.setInputDelay(delay, 1);
    }
    run(1000);
    expect(seats[0].match.players.map(({ inputDelay }) => inputDelay)).toEqual([1, 3, undefined]);
    expect(() => seats[0].match.setInputDelay(1, 2)).toThrow(/Player 2 is not a local player/);
    expectPlayed(seats, 380);
  });

  test('makes your own rollbacks shallower, and leaves the opponent’s alone', () => {
    const depths = (delays) => {
      const { seats, run } = table({ conditions: { delay: 55 }, options: (i) => ({ inputDelay: delays[i] }) });
      run(20_000);
      expectAgreement(seats);
      return seats.map(meanDepth);
    };
    const [even, uneven] = [depths([0, 0]), depths([0, 4])];
    expect(even[1]).toBeGreaterThan(3);
    expect(uneven[1]).toBeLessThanOrEqual(1);
    expect(uneven[0]).toBeCloseTo(even[0], 0);
  });

  test.each([
    [2, 'auto', 1],
    [40, 'auto', 2],
    [90, 'auto', 3],
    [400, 'auto', 6],
    [2, { min: 3, max: 5 }, 3],
    [200, { min: 0, max: 2 }, 2],
  ])('with %i ms each way, %j starts at %i', (delay, inputDelay, expected) => {
    const { seats, run } = table({ conditions: { delay }, options: { inputDelay } });
    run(3000);
    expect(seats[0].match.players[0].inputDelay).toBe(expected);
  });

  test('on auto follows the link, but only at moments that the game declares safe', () => {
    const game = { step: (_, __, frame) => frame.number === 600 && frame.allowDelayChange() };
    const { network, seats, run } = table({ conditions: { delay: 5 }, game, options: { inputDelay: 'auto' } });
    run(1000);
    network.conditions = { delay: 110 };
    run(8000);
    expect(seats[0].match.players[0].inputDelay).toBe(1);
    run(3000);
    expect(seats[0].match.players[0].inputDelay).toBe(4);
    expectPlayed(seats, 650);
  });
});

test('stats describe the link, and the recent window forgets', () => {
  const { network, seats, run } = table({ conditions: { delay: 60, jitter: 10, loss: 0.1 } });
  run(20_000);
  const [peer] = seats[0].match.stats.peers;
  expect(peer).toMatchObject({ id: '1', status: 'connected', checksum: 'equal', relayed: false, forwarded: false });
  expect(peer.rtt).toBeCloseTo(120, -1);
  expect(peer.jitter).toSatisfy((jitter) => jitter > 4 && jitter < 10);
  expect(peer.loss).toBeCloseTo(0.1, 1);
  expect(peer.total.bytesReceived / seats[1].match.stats.peers[0].total.bytesSent).toBeCloseTo(0.9, 1);
  expect(peer.total.rollbacks).toBe(seats[0].match.stats.total.rollbacks);

  network.conditions = {};
  run(30_000);
  const { recent, total, recentSeconds, peers } = seats[0].match.stats;
  expect([recent.rollbacks, recent.deepestRollback]).toEqual([0, 0]);
  expect(total.deepestRollback).toBeGreaterThan(2);
  expect(recent.ticks / recentSeconds).toBeCloseTo(60, 0);
  // Twice as many packets on the rough link, and no repeats at all on the clean one.
  expect(peer.recent.packetsSent).toBeGreaterThan(1.8 * 60 * 4);
  expect(peers[0].recent.packetsSent / recentSeconds).toBeCloseTo(60, 0);
});
