import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectAgreement, expectPlayed, table } from '../support/table.js';

const chance = (max) => fc.nat(max).map((percent) => percent / 100);

test('over any bad link, confirmed states equal an offline run, and play resumes once it heals', () => {
  const link = fc.record({
    delay: fc.nat(150),
    jitter: fc.nat(50),
    loss: chance(40),
    burstLoss: chance(20),
    reorder: chance(30),
    duplicate: chance(30),
    outages: fc.tuple(fc.nat(3000), fc.nat(2000)).map(([from, length]) => [[from, from + length]]),
  });
  const delays = fc.tuple(fc.nat(6), fc.nat(6));
  let rollbacks = 0;
  fc.assert(
    fc.property(
      fc.nat(),
      link,
      delays,
      fc.constantFrom(0, 1, 2, 8, 20, 60),
      (seed, conditions, delay, rollbackWindow) => {
        const options = (i) => ({ inputDelay: delay[i], rollbackWindow, checksumInterval: 1 + (seed % 5) });
        const { network, seats, run } = table({ seed, conditions, options });
        run(5000);
        network.conditions = {};
        run(2000);
        const before = seats.map(({ frames }) => frames.length);
        run(1000);
        expectAgreement(seats);
        for (const [i, { frames, match }] of seats.entries()) {
          expect(frames.length - before[i]).toBeGreaterThan(55);
          expect(match.stats.total.deepestRollback).toBeLessThanOrEqual(rollbackWindow);
          expect(match.stats.peers[0].checksum).toBe('equal');
          rollbacks += match.stats.total.rollbacks;
        }
      },
    ),
    { seed: 1, numRuns: 120 },
  );
  expect(rollbacks).toBeGreaterThan(1000);
});

test('play goes on when input packets are lost three in a row', () => {
  const tamper = ({ reliable, index }) => (!reliable && index % 20 > 16 ? null : undefined);
  const { seats, run } = table({ conditions: { delay: 40 }, tamper });
  run(5000);
  expectPlayed(seats, 280);
});

test('play resumes after acknowledgements are lost for 2 s', () => {
  const { network, seats, run } = table({ conditions: { delay: 50 } });
  network.setLink('1', '0', { delay: 50, outages: [[1000, 3000]] });
  run(6000);
  expectPlayed(seats, 220);
});

test('a wrong guess is mended even though the window is full', () => {
  // One last packet gets through, which holds a punch on the first guessed tick and lets no further tick run.
  const held = [];
  let holding = false;
  let punch = false;
  const tamper = ({ from, bytes }) => (from === '1' && holding && held.push(bytes) ? null : undefined);
  const source = (i) => () => ({ left: i === 1 && punch });
  const { seats, run } = table({ tamper, source, options: { inputDelay: 0 } });
  const [{ match }, other] = seats;
  run(1000);
  holding = punch = true;
  run(400);
  const { tick, confirmedTick } = match;
  expect(tick - confirmedTick).toBe(8);
  expect(match.syncedData(1, confirmedTick)).toMatchObject({ fake: true, dirty: false, input: { left: false } });
  const guessed = match.state.hash;
  seats[0].freeze();
  other.wire.send('0', held[0], false);
  run(1);
  expect(match.syncedData(1, confirmedTick)).toMatchObject({ fake: false, dirty: true, input: { left: true } });
  match.update(1401, () => ({}));
  expect(match.stats.total).toMatchObject({ rollbacks: 1, resimulatedTicks: 8 });
  expect(match.state.hash).not.toBe(guessed);
  expect(match.tick - match.confirmedTick).toBe(8);
});

test('a right guess costs no rollback', () => {
  const { seats, run } = table({ conditions: { delay: 60 }, source: () => () => ({}) });
  run(3000);
  expect(seats[0].match.tick - seats[0].match.confirmedTick).toBeGreaterThan(0);
  expect(seats[0].match.stats.total).toMatchObject({ rollbacks: 0, stalls: 0 });
});

test('a window of 0 is lockstep: nothing is guessed or saved', () => {
  let saves = 0;
  const game = { save: () => saves++, load() {}, checksum: () => 0 };
  const { seats, run } = table({
    conditions: { delay: 30 },
    game,
    options: { rollbackWindow: 0, inputDelay: 3, checksumInterval: 0 },
  });
  run(3000);
  expectAgreement(seats);
  expect(seats[0].frames.length).toBeGreaterThan(165);
  expect([saves, seats[0].match.tick - seats[0].match.confirmedTick]).toEqual([0, 0]);
});

test('snapshots are taken only where needed, come from a small pool, and are all disposed of', () => {
  const counts = { saves: 0, made: 0, disposed: 0 };
  const own = {
    save(state, into) {
      counts.saves++;
      if (!into) counts.made++;
      return Object.assign(into ?? {}, state);
    },
    load: (state, snapshot) => Object.assign(state, snapshot),
    checksum: ({ hash }) => hash,
    dispose: () => counts.disposed++,
  };
  const { network, seats, run } = table({ conditions: { delay: 5 }, game: own });
  run(5000);
  // Looking for writes from outside the rules takes one more at each checksum, and two on ticks 1, 2, 4, 8 and 16.
  expect(counts.saves).toBeLessThan(2 * (2 * (300 / 30) + 3 + 2 * 5));
  network.conditions = { delay: 100, loss: 0.1 };
  run(20_000);
  expectPlayed(seats, 1400);
  expect(counts.made).toBeLessThanOrEqual(2 * 10);
  for (const { match } of seats) match.close();
  expect(counts.disposed).toBe(counts.made);
});

test('a checksum on every tick at 300 ms raises no false alarm, and catches one changed bit', () => {
  const play = (bugAt) => {
    const game = (i) => ({
      step(state, _, frame) {
        if (i === 1 && frame.number === bugAt) state.hash ^= 1;
      },
    });
    let tick = 0;
    const source = () => () => ({ left: tick++ % 14 < 7 });
    const { seats, run } = table({
      conditions: { delay: 150 },
      game,
      source,
      options: { inputDelay: 0, checksumInterval: 1 },
    });
    run(6000);
    return seats;
  };
  const clean = play(-1);
  expectPlayed(clean, 200);
  expect(clean[0].match.syncedData(1, clean[0].match.tick - 256)).toBeDefined();
  for (const [i, seat] of play(100).entries()) {
    expect(seat.heard('desync')).toEqual([
      { peer: `${1 - i}`, tick: expect.toSatisfy((tick) => tick > 100 && tick < 115) },
    ]);
    expect(seat.match.stats).toMatchObject({ total: { desyncs: 1 }, peers: [{ checksum: 'different' }] });
  }
});

test('a desync that heals by itself is still reported', () => {
  const game = (i) => ({
    step(state, _, frame) {
      state.blip = i === 1 && frame.number === 59;
    },
  });
  const { seats, run } = table({ game, conditions: { delay: 20, outages: [[900, 1300]] } });
  run(4000);
  expect(seats.map((seat) => seat.heard('desync').length)).toEqual([1, 1]);
});

test('the previous state is the corrected one before the current', () => {
  const game = {
    step(state, _, frame) {
      state.trail = [state.trail?.[1], state.hash];
      state.frame = frame.number;
    },
  };
  const { seats, run } = table({ conditions: { delay: 80 }, game, refreshRates: [144, 144] });
  const [{ match }] = seats;
  run(1000);
  expect(match.previous).toBeDefined();
  run(20);
  const alphas = new Set();
  for (let i = 0; i < 400; i++) {
    run(7);
    expect(match.previous).toMatchObject({ frame: match.state.frame - 1, hash: match.state.trail[0] });
    alphas.add(Math.floor(match.alpha * 4));
  }
  expect([...alphas].sort()).toEqual([0, 1, 2, 3]);
  expectPlayed(seats, 150);
});
