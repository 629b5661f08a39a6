import { expect, test } from 'vitest';
import { createMatch, defineGame, defineInput } from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';
import { expectPlayed, input, table } from '../support/table.js';

test('peers agree on a random seed, and on who plays', () => {
  const localPlayers = [
    [{ name: 'Ada', data: { colour: 'red', zero: -0 } }],
    [{ name: '<b>拳</b>' }, { name: 'Cy', data: [1] }],
  ];
  const start = () => {
    const { seats, run } = table({
      conditions: { delay: 30 },
      options: (i) => ({ localPlayers: localPlayers[i], settings: { rounds: 3 } }),
    });
    expect(seats[0].match).toMatchObject({ status: 'notStarted', state: undefined, players: [] });
    run(500);
    return seats;
  };
  const [a, b] = start();
  expect(a.setup).toEqual(b.setup);
  expect(a.setup).toMatchObject({
    settings: { rounds: 3 },
    tickRate: 60,
    players: [{ data: { colour: 'red' } }, { name: '<b>拳</b>' }, { data: [1] }],
  });
  expect(b.match.players.map(({ index, peer, local }) => [index, peer, local])).toEqual([
    [0, '0', false],
    [1, '1', true],
    [2, '1', true],
  ]);
  expect(a.events.map(({ name }) => name)).toEqual(['waiting', 'running']);
  expect(start()[0].setup.seed).not.toBe(a.setup.seed);
});

test.each([
  ['game version', { game: (i) => ({ version: `v${i}` }) }, /game version is "v\d" here and "v\d" there/],
  [
    'input schema',
    { game: (i) => (i ? { input: defineInput({ ...input.fields, kick: 'button' }) } : {}) },
    /input\.kick is .*"button"/,
  ],
  [
    'field type',
    { game: (i) => (i ? { input: defineInput({ ...input.fields, lean: 'axis' }) } : {}) },
    /input\.lean is .*int -3\.\.3/,
  ],
  ['window', { options: (i) => ({ rollbackWindow: 7 + i }) }, /rollbackWindow is \d here and \d there/],
  ['tick rate', { options: (i) => ({ tickRate: 30 + 30 * i }) }, /tickRate is/],
  ['timeout', { options: (i) => ({ disconnectTimeout: 4000 + i }) }, /disconnectTimeout is/],
  ['seed', { options: (i) => (i ? { seed: 5 } : {}) }, /seed is .*not set/],
  ['setting', { options: (i) => ({ settings: { stage: ['dojo', 'pier'][i] } }) }, /settings\.stage is "\w+" here/],
  [
    'number of players',
    { game: { players: 2 }, options: (i) => ({ localPlayers: i ? [{}, {}] : [{}] }) },
    /takes 2 players, and the peers bring 3/,
  ],
  ['content', { game: (i) => ({ contentHash: `${i}` }) }, /content hash is/],
  ['rule', { game: (i) => ({ rules: { pausesPerPlayer: i } }) }, /rules\.pausesPerPlayer is/],
  ['player count', { options: { localPlayers: [{}, {}, {}, {}, {}] } }, /takes 1 to 8 players, and the peers bring 10/],
  [
    'protocol version',
    { tamper: ({ bytes, reliable }) => (reliable ? bytes.with(1, 4) : undefined) },
    /protocol version is 3 here and 4 there/,
  ],
])('a different %s is told to both sides', (_, differences, message) => {
  const { seats, run } = table({ conditions: { delay: 30 }, absent: [1], ...differences });
  run(300);
  seats[1].join();
  run(700);
  for (const { heard, match } of seats) {
    expect(heard('error')).toEqual([
      expect.objectContaining({ code: 'mismatch', message: expect.stringMatching(message) }),
    ]);
    expect(match).toMatchObject({ status: 'ended', result: { reason: 'mismatch' }, state: undefined });
  }
});

test('the order of fields and of settings is no difference', () => {
  const reversed = defineInput(Object.fromEntries(Object.entries(input.fields).reverse()));
  const options = (i) => ({ settings: i ? { a: 1, b: 2 } : { b: 2, a: 1 } });
  const { seats, run } = table({ conditions: { delay: 60 }, game: (i) => (i ? { input: reversed } : {}), options });
  run(2000);
  expect(Object.keys(seats[1].setup.settings)).toEqual(Object.keys(seats[0].setup.settings));
  expectPlayed(seats, 60);
});

test('a mismatch that nobody listens for is thrown', () => {
  const network = createNetwork();
  for (const id of ['a', 'b']) {
    const game = defineGame({ version: id, input, init: () => ({}), step() {} });
    network.drive(createMatch({ game, transport: network.transport(id), peers: ['a', 'b'] }), () => ({}));
  }
  expect(() => network.run(100)).toThrow(/Cannot play with peer "[ab]": game version/);
});

test('it connects when the round trip is three times the retry interval', () => {
  const { seats, run } = table({ conditions: { delay: 1500 } });
  run(30_000);
  expectPlayed(seats, 100);
});

test('inputs that arrive before our handshake ends are not lost', () => {
  const { network, seats, run } = table({
    conditions: { delay: 50 },
    tamper({ from, to, bytes, reliable }) {
      if (from !== '0' || !reliable || !Buffer.from(bytes).includes('ready')) return undefined;
      network.at(network.now + 400, () => seats[0].wire.send(to, bytes, true));
      return null;
    },
  });
  run(500);
  expect(seats.map(({ match }) => match.tick > 0)).toEqual([true, false]);
  run(3000);
  expectPlayed(seats, 150);
});

test('a peer that begins to listen late still connects at once', () => {
  const { seats, run } = table({ conditions: { delay: 50 }, absent: [1] });
  run(10_100);
  expect(seats[0].match).toMatchObject({ status: 'waiting', waitingFor: ['1'] });
  seats[1].join();
  run(400);
  expect(seats.map(({ match }) => match.status)).toEqual(['running', 'running']);
  expect(seats[0].heard('interrupted')).toEqual([]);
});

test('a peer that never comes ends the wait, or is left out of a larger match', () => {
  const duel = table({ absent: [1], options: { connectTimeout: 2000 } });
  duel.run(2100);
  expect(duel.seats[0].heard('ended')).toEqual([{ winners: [], reason: 'connection-lost', frame: 0, majority: false }]);

  const { seats, run } = table({
    peers: 3,
    conditions: { delay: 60 },
    absent: [0, 2],
    options: { connectTimeout: 20_000 },
  });
  run(15_000);
  seats[2].join();
  run(13_000);
  expect(seats[2].match.players.map(({ peer }) => peer)).toEqual(['1', '2']);
  expectPlayed(seats.slice(1), 100);
});

test('a peer that has not begun to update is waited for, not dropped', () => {
  const { seats, run } = table({ conditions: { delay: 50 } });
  seats[1].freeze();
  run(12_000);
  seats[1].thaw();
  run(2000);
  expectPlayed(seats, 90);
  expect(seats[0].heard('interrupted')).toEqual([]);
});

test('a transport that delivers inside send works too', () => {
  const listeners = {};
  let now = 0;
  const game = defineGame({
    version: '1',
    input,
    init: () => ({ x: 0 }),
    step: (state, [a, b]) => (state.x += a.lean * b.lean),
  });
  const matches = ['a', 'b'].map((id) => {
    const send = (to, bytes, reliable) => listeners[to]?.message(id, bytes, reliable, now);
    const listen = (listener) => {
      listeners[id] = listener;
      return () => {};
    };
    return createMatch({ game, transport: { id, send, listen }, peers: ['a', 'b'] });
  });
  for (; now < 2000; now += 1000 / 60) for (const match of matches) match.update(now, () => ({ lean: 2 }));
  for (const match of matches) {
    expect(match.confirmedTick).toBeGreaterThan(110);
    expect(match.state.x).toBe(4 * (match.tick - 2));
  }
});
