import { expect, test } from 'vitest';
import { openReplay, recordReplay } from '../../src/index.js';
import { expectPlayed, table, watchedGame } from '../support/table.js';

const conditions = { delay: 50, jitter: 10, loss: 0.03 };
const started = (peers, { options, ...rest } = {}) => {
  const made = table({ peers, conditions, options: (i) => ({ rejoinTimeout: 20_000, ...options?.(i) }), ...rest });
  made.run(2000);
  return made;
};
const names = (seat) => seat.events.map(({ name }) => name);
function expectAllPlaying(seats, run) {
  const before = seats.map(({ match }) => match.frame);
  run(3000);
  for (const [i, { match }] of seats.entries()) {
    expect(match.frame - before[i]).toBeGreaterThan(170);
    expect(match.players.map(({ gone, away }) => gone || away)).not.toContain(true);
    expect(match.stats.peers.map(({ checksum }) => checksum)).toEqual(Array(seats.length - 1).fill('equal'));
  }
  expectPlayed(seats, 0);
}

test.each([300, 12_000])('a duel waits with a countdown for a player who reloads for %i ms', (ms) => {
  const { seats, run } = started(2, {
    options: (i) => (i ? { localPlayers: [{ name: 'Bo', data: 1 }, { name: 'Cy' }] } : {}),
  });
  const [stayer, leaver] = seats;
  const { state } = stayer.match;
  const recording = recordReplay(stayer.match);
  leaver.reload(ms);
  run(ms - 1);
  const { frame } = stayer.match;
  if (ms > 5000)
    expect(stayer.match.stats.peers[0]).toMatchObject({ status: 'interrupted', timeLeft: expect.closeTo(13_000, -3) });
  expect(frame).toBeLessThan(135);
  run(2000);
  expect(leaver.match.players.map(({ name, local }) => [name, local])).toEqual([
    ['', false],
    ['Bo', true],
    ['Cy', true],
  ]);
  expect(names(stayer).slice(-5)).toEqual(['playerAway', 'waiting', 'playerBack', 'playerBack', 'running']);
  expect(stayer.match.state).toBe(state);
  expectAllPlaying(seats, run);
  const replay = openReplay(watchedGame({}, {}), recording.bytes());
  expect(replay.length).toBe(stayer.match.confirmedTick);
});

test('a duel that loses its network goes on with every sampled input in its place', () => {
  const { seats, run, cut, heal } = started(2);
  cut(0, 1);
  run(15_000);
  heal(0, 1);
  run(1000);
  expect(names(seats[0])).toEqual(['waiting', 'running', 'interrupted', 'resumed']);
  expectAllPlaying(seats, run);
});

test.each([
  ['reloads at once', 0, (seat) => seat.reload(200), 200],
  ['reloads slowly', 2, (seat) => seat.reload(12_000), 12_000],
  [
    'loses the network',
    1,
    (_, { network, cut, heal }) => {
      for (const other of [0, 2, 3]) {
        cut(1, other);
        network.at(network.now + 12_000, () => heal(1, other));
      }
    },
    12_000,
  ],
])('when one of four %s, the others play on, and it returns on an agreed tick', (_, who, leave, ms) => {
  const made = started(4, {
    game: { step: (state, __, frame) => Object.assign(state, { away: (state.away ?? 0) + frame.away(who) }) },
  });
  const { seats, run } = made;
  const rest = seats.filter((seat) => seat !== seats[who]);
  leave(seats[who], made);
  run(ms);
  if (ms > 5000) {
    expect(rest[0].match.state.away).toBeGreaterThan(380);
    expect(rest[0].match.stats.peers.find(({ id }) => id === `${who}`)).toMatchObject({
      status: 'away',
      timeLeft: expect.closeTo(13_200, -3),
    });
  }
  run(3000);
  for (const seat of rest)
    expect(seat.heard('playerBack')).toEqual([{ player: who, tick: rest[0].heard('playerBack')[0].tick }]);
  expectAllPlaying(seats, run);
});

test('two may be away at once, and a player may come back twice', () => {
  const { seats, run } = started(3);
  seats[0].reload(7000);
  seats[1].reload(9000);
  run(22_000);
  expectAllPlaying(seats, run);
  seats[0].reload(100);
  run(3000);
  expectAllPlaying(seats, run);
});

test('a seat is kept only for the set time', () => {
  const { seats, run } = started(3);
  seats[2].reload(30_000);
  run(35_000);
  expect(seats[0].heard('playerLeft')).toEqual([
    { player: 2, reason: 'connection-lost', tick: seats[0].heard('playerAway')[0].tick + 1200 },
  ]);
  expect(seats[2].heard('error')).toMatchObject([
    { code: 'rejoin-refused', message: expect.stringMatching(/given up/) },
  ]);

  const duel = started(2);
  duel.seats[1].reload(1e6);
  duel.run(24_800);
  expect(duel.seats[0].match.status).toBe('running');
  duel.run(500);
  expect(duel.seats[0].match.result).toMatchObject({ winners: [], reason: 'connection-lost' });
});

test('a wrong token takes no seat, and throws nobody out', () => {
  const { seats, run } = started(2);
  const { token } = seats[1].match;
  seats[1].reload(100, token.replace(/\d/, 'x'));
  run(1000);
  expect(seats[1].heard('error')).toMatchObject([
    { code: 'rejoin-refused', message: expect.stringMatching(/token is wrong/) },
  ]);
  expect(() => seats[1].join({ rejoin: 'nonsense' })).toThrow(/must be the token of a match/);
  seats[1].reload(100, token);
  run(2000);
  expectAllPlaying(seats, run);
});

test('a pause outlasts a reload, and a rematch may follow', () => {
  const { seats, run } = started(2, { options: (i) => ({ localPlayers: [{ name: `P${i}` }] }) });
  seats[0].match.pause();
  run(500);
  seats[1].reload(100);
  run(2000);
  for (const { match } of seats) expect(match).toMatchObject({ status: 'paused', pausedBy: 0 });
  seats[1].match.forfeit();
  run(1000);
  for (const { match } of seats) {
    expect(match.result).toMatchObject({ winners: [0], majority: true });
    match.rematch();
  }
  run(1000);
  expect(seats[0].match.players.map(({ name }) => name)).toEqual(['P0', 'P1']);
  expectAllPlaying(seats, run);
});

/** Runs until the match has halted for somebody's return, and then for `ms` more. */
function intoTheHalt({ seats, run }, ms) {
  seats[2].reload(100);
  while (seats[0].match.status !== 'waiting') run(1);
  run(ms);
}

test.each([0, 100, 200])('a command given %i ms into the halt for a return takes effect after it', (ms) => {
  const made = started(3);
  intoTheHalt(made, ms);
  expect(made.seats[0].match.status).toBe('waiting');
  made.seats[0].match.pause();
  made.seats[0].match.setInputDelay(5, 0);
  made.run(2000);
  for (const seat of made.seats) expect(seat.heard('paused')).toMatchObject([{ player: 0 }]);
  expect(made.seats[0].match.players[0].inputDelay).toBe(5);
});

test('nobody is told to wait for itself while a player comes back', () => {
  const { seats, run } = started(2);
  seats[1].reload(100);
  const awaited = seats.map(() => new Set());
  for (let ms = 0; ms < 2000; ms++) {
    run(1);
    for (const [at, { match }] of seats.entries()) for (const peer of match?.waitingFor ?? []) awaited[at].add(peer);
  }
  expect(seats.map(({ match }) => match.status)).toEqual(['running', 'running']);
  expect(awaited).toEqual([new Set(['1']), new Set(['0'])]);
});

test('a command or a ready that crosses a halt counts exactly once', () => {
  const game = { step: (_, __, frame) => frame.number % 100 === 99 && frame.hold() };
  for (let ms = 0; ms < 400; ms += 20) {
    const { seats, run } = started(2, { game, options: () => ({ allowResync: true }) });
    const [first, second] = seats.map(({ match }) => match);
    first.ready();
    first.resync();
    run(ms);
    second.ready();
    second.pause();
    run(1500);
    expect(seats[0].heard('paused'), `after ${ms} ms`).toHaveLength(1);
    first.resume();
    run(3000);
    expect([first.frame, first.waitingFor], `after ${ms} ms`).toEqual([200, ['0', '1']]);
  }
});

test.each(['before', 'after'])('one who reloads in a hold hears of it, and may be ready %s it is back', (when) => {
  const { seats, run } = started(2, { game: { step: (_, __, frame) => frame.number === 50 && frame.hold() } });
  seats[1].reload(100);
  run(101);
  if (when === 'before') seats[1].match.ready();
  run(2000);
  expect(seats[1].heard('waiting')).toHaveLength(1);
  if (when === 'after') seats[1].match.ready();
  seats[0].match.ready();
  run(500);
  expectAllPlaying(seats, run);
});

test('one who has reloaded keeps its picks and the match’s options for a rematch', () => {
  const { seats, run } = started(2);
  const again = (options) => {
    seats[0].match.end();
    run(1000);
    for (const [i, { match }] of seats.entries()) match.rematch(options(i));
    run(1000);
  };
  const terms = { settings: { stage: 2 }, seed: 7, rollbackWindow: 12, tickRate: 120, checksumInterval: 10 };
  again((i) => ({ ...terms, localPlayers: [{ name: `P${i}`, data: i }, {}] }));
  const { setup } = seats[0];
  seats[1].reload(100);
  run(2000);
  again(() => ({ inputDelay: 4 }));
  for (const seat of seats)
    expect([seat.heard('error'), seat.match.status, seat.setup]).toEqual([[], 'running', setup]);
  expect(seats[1].match.players[3].inputDelay).toBe(4);
});

test('packets from before a halt, delivered after it, do not reach the new streams', () => {
  const sent = [];
  const tamper = ({ from, bytes, reliable }) => void (from === '1' && !reliable && sent.push(bytes.slice()));
  const { seats, run, network } = started(2, { tamper, options: () => ({ allowResync: true, inputDelay: 1 }) });
  seats[0].match.on('running', () => {
    for (const bytes of sent.slice(-40)) seats[0].listener.message('1', bytes, false, network.now);
  });
  for (let halts = 0; halts < 5; halts++) {
    seats[0].match.resync();
    run(1500);
  }
  expect(seats[0].heard('misbehaved')).toEqual([]);
  expect(seats[0].heard('running')).toHaveLength(6);
  expectAllPlaying(seats, run);
});

test('a duel that loses its network at any moment of a halt comes together again', () => {
  for (let ms = 100; ms < 600; ms += 20) {
    const { seats, run, cut, heal } = started(2, { options: () => ({ allowResync: true, disconnectTimeout: 1000 }) });
    seats[ms % 40 ? 0 : 1].match.resync();
    run(ms);
    cut(0, 1);
    run(3000);
    heal(0, 1);
    run(5000);
    expect(
      seats.map(({ match }) => [match.status, match.stats.peers[0].status]),
      `cut after ${ms} ms`,
    ).toEqual(Array(2).fill(['running', 'connected']));
  }
});
