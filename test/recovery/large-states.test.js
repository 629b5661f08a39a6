import { describe, expect, test } from 'vitest';
import { openReplay, recordReplay } from '../../src/index.js';
import { expectAgreement, table, watchedGame } from '../support/table.js';
import { codesOf, desyncOf, expectInStep, stateOfSize } from './recovery-support.js';

const LARGEST = 16e6;
const UPLINK = 5e6;
/** The time that one copy takes on the uplink, and half as much again. */
const TRANSFER_MS = (1.5 * LARGEST * 8000) / UPLINK;
const options = { rejoinTimeout: 20_000, allowResync: true, spectators: true, tickRate: 20 };

function narrowTable(peers, game) {
  return table({
    peers,
    options,
    uplink: UPLINK,
    conditions: { delay: 40 },
    game: { ...stateOfSize(LARGEST), ...game },
  });
}

/** Plays until `done()`. Each of the seats must have been able to draw a progress bar meanwhile. */
function expectProgress({ runUntil }, seats, done, limit) {
  const shown = seats.map(() => []);
  const note = () => {
    for (const [i, { match }] of seats.entries()) if (match.stats.transfer) shown[i].push(match.stats.transfer);
    return done();
  };
  runUntil(note, limit, 250);
  for (const [i, transfers] of shown.entries()) {
    const shares = transfers.map(({ received, total }) => received / total);
    expect(new Set(shares).size, `the steps that ${seats[i].id} could show`).toBeGreaterThan(10);
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect(shares.at(-1)).toBeGreaterThan(0.9);
    expect(shares.at(-1)).toBeLessThanOrEqual(1);
    expect(transfers.at(-1).total).toBeGreaterThanOrEqual(LARGEST);
  }
}

function expectNoTransfer(seats) {
  for (const { match } of seats) expect(match.stats.transfer).toBeUndefined();
}

const allRunning = (seats) => seats.every(({ match }) => match.status === 'running');

describe('16 MB over an uplink of 5 Mbit/s', () => {
  test.each([
    ['', []],
    [' that has no link to one of the players', [0]],
  ])('reach a late spectator%s, and hold up nobody', (_, unreachable) => {
    const made = narrowTable(2);
    const { seats, run, watch, cut } = made;
    run(20_000);
    for (const player of unreachable) cut(player, 's');
    const watcher = watch('s');
    expectProgress(made, [watcher], () => watcher.match.tick > 0, TRANSFER_MS + 5000);
    made.runUntil(() => seats[0].match.tick - watcher.match.tick < 20, 30_000, 250);
    expectInStep(made, [...seats, watcher]);
    expectAgreement([...seats, watcher]);
    expectNoTransfer([...seats, watcher]);
    for (const { match } of seats) expect(match.stats.total.stalls).toBe(0);
  });

  test.each([
    ['a duel', 2, []],
    ['a mesh', 3, []],
    ['a mesh, with its link to the first peer dead', 3, [0]],
    ['a mesh, with its link to the second peer dead', 3, [1]],
  ])('reach a player who returns to %s, in one halt that outlasts rejoinTimeout', (_, peers, unreachable) => {
    const made = narrowTable(peers);
    const { seats, run, cut } = made;
    const returning = seats.at(-1);
    run(2000);
    returning.vanish({ closesLinks: true });
    run(500);
    for (const other of unreachable) cut(other, returning.id);
    returning.comeBack();
    expectProgress(made, seats, () => allRunning(seats), TRANSFER_MS);
    expectInStep(made, seats);
    expectAgreement(seats);
    expectNoTransfer(seats);
    expect([seats[0].heard('playerAway').length, seats[0].heard('playerBack').length]).toEqual([1, 1]);
  });

  test.each([
    ['a duel', 2, false],
    ['a mesh', 3, false],
    ['a mesh with a dead link', 3, true],
  ])('reach everyone in a resync of %s', (_, peers, deadLink) => {
    const made = narrowTable(peers, desyncOf(peers - 1));
    const { seats, run, runUntil, cut } = made;
    run(1000);
    if (deadLink) cut(0, 2);
    runUntil(() => seats.at(-1).heard('desync').length);
    seats[0].match.resync();
    runUntil(() => seats.every(({ match }) => match.status === 'waiting'));
    expectProgress(made, seats, () => allRunning(seats), (peers - 1) * TRANSFER_MS);
    expectInStep(made, seats);
    expectNoTransfer(seats);
    for (const { heard } of seats) expect(heard('peerLeft')).toEqual([]);
  });
});

test.each([
  ['an outage', ({ cut, heal, run }) => [cut(0, 1), run(3000), heal(0, 1)]],
  ['a link that is made anew', ({ renew }) => renew(0, 1)],
])('a resync goes on after %s in the middle of its state', (_, disturb) => {
  const made = table({
    options,
    uplink: UPLINK,
    conditions: { delay: 40 },
    game: { ...stateOfSize(2e6), ...desyncOf(1) },
  });
  const { seats, runUntil } = made;
  runUntil(() => seats[0].heard('desync').length);
  seats[0].match.resync();
  runUntil(() => seats[1].match.stats.transfer?.received > 1e6);
  disturb(made);
  runUntil(() => allRunning(seats), 15_000);
  expectInStep(made, seats);
});

test('when the source of a resync goes in the middle of it, the others do not play on in different states unawares', () => {
  const game = { ...stateOfSize(2e6), ...desyncOf(2) };
  const { seats, run, runUntil } = table({ peers: 3, options, uplink: UPLINK, conditions: { delay: 40 }, game });
  const [source, ...rest] = seats;
  runUntil(() => source.heard('desync').length);
  source.match.resync();
  runUntil(() => seats[2].match.stats.transfer?.received > 1e6);
  source.vanish({ closesLinks: true });
  for (const seat of rest) seat.events = [];
  run(20_000);
  expect(rest.map(({ match }) => match.status)).toEqual(['running', 'running']);
  const frame = Math.min(...rest.map(({ frames }) => frames.length)) - 1;
  if (rest[0].frames[frame].hash !== rest[1].frames[frame].hash)
    for (const { heard } of rest) expect(heard('desync')).toHaveLength(1);
});

test('a resync of a small state goes around a dead link', () => {
  const made = table({ peers: 3, conditions: { delay: 30 }, options: { allowResync: true }, game: desyncOf(2) });
  const { seats, run, cut } = made;
  run(400);
  cut(0, 2);
  run(3000);
  seats[0].match.resync();
  run(3000);
  expectInStep(made, seats);
});

describe.each([
  ['18 MB that the game serializes', stateOfSize(18e6)],
  ['18 MB of plain bytes', { init: () => ({ hash: 0, memory: new Uint8Array(18e6) }) }],
  ['2,100,000 plain values', { init: () => ({ hash: 0, cells: Array(2.1e6).fill(1) }) }],
])('a state of %s', (_, game) => {
  const slow = { ...options, tickRate: 10, rollbackWindow: 0, checksumInterval: 0 };
  const started = (extra) => {
    const made = table({ game, options: { ...slow, ...extra } });
    made.run(500);
    return made;
  };

  test('is rebuilt by a returning player', () => {
    const { seats, run } = started();
    seats[1].reload(100);
    run(2000);
    expect(seats.flatMap(codesOf)).toEqual([]);
    expect(allRunning(seats)).toBe(true);
    expectAgreement(seats);
  });

  test('is rebuilt in a resync', () => {
    const { seats, run } = started();
    const { state } = seats[1].match;
    seats[1].match.resync('0');
    run(2000);
    expect(seats.flatMap(codesOf)).toEqual([]);
    expect([allRunning(seats), seats[1].match.state === state]).toEqual([true, false]);
  });
});

describe('a state past the limit', () => {
  const game = stateOfSize(18e6);

  test('is rebuilt by a late spectator', () => {
    const made = table({ game, options });
    made.run(40_000);
    const watcher = made.watch('s');
    made.run(1000);
    expect(made.seats[0].match.tick - watcher.match.tick).toBeLessThan(20);
    expectInStep(made, [...made.seats, watcher]);
  });

  test('leaves a recording from the start able to open', () => {
    const { seats, run } = table({ game, options });
    const recordings = seats.map(({ match }) => recordReplay(match));
    run(2000);
    seats[0].match.resync();
    run(4000);
    for (const recording of recordings)
      expect(openReplay(watchedGame({}, game), recording.bytes()).length).toBeGreaterThan(30);
  });
});

test.each([16e6, 2 ** 24 - 200, 2 ** 24 - 1, 2 ** 24, 18e6])('a recording of a state of %i bytes opens', (size) => {
  const game = stateOfSize(size);
  const { seats, run } = table({ game });
  run(3000);
  const recording = recordReplay(seats[0].match);
  run(1000);
  expect(openReplay(watchedGame({}, game), recording.bytes()).length).toBeGreaterThan(200);
});
