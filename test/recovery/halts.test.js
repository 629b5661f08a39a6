import { describe, expect, test } from 'vitest';
import { expectAgreement, input, table } from '../support/table.js';
import { codeOf } from '../support/watched-game.js';
import { codesOf, endingAfter, expectInStep, stateOfSize } from './recovery-support.js';

const conditions = { delay: 30, jitter: 5 };
const options = { allowResync: true, rejoinTimeout: 120_000, spectators: true };
const haltsOf = (seat) => seat.heard('waiting').filter(({ tick }) => tick > 0).length;

const CAUSES = {
  'its own resync': ({ seats }) => seats[0].match.resync(),
  'another’s resync': ({ seats }) => seats[1].match.resync(),
  'a reload': ({ seats }) => seats[2].reload(100),
  'a return after an outage': ({ cut, heal, run }) => {
    for (const other of [0, 1]) cut(other, 2);
    run(7000);
    for (const other of [0, 1]) heal(other, 2);
  },
};

describe.each([0, 2, 9, 'auto'])('with the input delay %s', (inputDelay) => {
  const through = (cause, source) => {
    const made = table({ peers: 3, conditions, options: { ...options, inputDelay }, source });
    made.run(1500);
    CAUSES[cause](made);
    made.run(3000);
    expect(haltsOf(made.seats[0])).toBe(1);
    expectInStep(made, made.seats);
    return made.seats;
  };

  test.each(Object.keys(CAUSES))('a held button stays down through %s', (cause) => {
    const [{ frames }] = through(cause, () => () => ({ left: true }));
    const held = codeOf(input.create({ left: true }));
    expect(frames.slice(30).filter(({ codes }) => codes[0] !== held || codes[1] !== held)).toEqual([]);
  });

  test.each(Object.keys(CAUSES))('no input is lost or repeated through %s', (cause) => {
    const counting = () => {
      let count = 0;
      return () => ({ lean: (count++ % 7) - 3 });
    };
    expectAgreement(through(cause, counting));
  });
});

describe('no halt is caused by', () => {
  function expectNoHalt(disturb, extra) {
    const made = table({ peers: 3, conditions, options: { ...options, ...extra } });
    made.run(1500);
    disturb(made);
    made.run(15_000);
    expect(made.seats.slice(0, 2).map(haltsOf)).toEqual([0, 0]);
    return made.seats;
  }

  test('a page with a wrong token', () => {
    const seats = expectNoHalt(({ seats }) => seats[2].reload(100, seats[2].match.token.replace(/\d/, 'x')));
    expect(codesOf(seats[2])).toEqual(['rejoin-refused']);
  });

  test('a page whose seat was given up', () => {
    const seats = expectNoHalt(({ seats }) => seats[2].reload(10_000), { rejoinTimeout: 2000 });
    expect(codesOf(seats[2])).toEqual(['rejoin-refused']);
  });

  test('a spectator', () => {
    expectNoHalt(({ watch, run }) => {
      const { match } = watch('s');
      run(1000);
      match.resync();
    });
  });
});

describe('the others play for most of a minute beside', () => {
  function expectMostlyPlaying({ seats, run }) {
    const before = seats[0].match.frame;
    run(60_000);
    expect(haltsOf(seats[0])).toBeGreaterThan(0);
    expect((seats[0].match.frame - before) / (60 * 20)).toBeGreaterThan(0.5);
    expect(seats.slice(0, 2).map(({ match }) => match.status === 'ended')).toEqual([false, false]);
  }
  const slow = { ...options, tickRate: 20, connectTimeout: 120_000 };

  test.each([1, 3])('%i of them calling resync on every frame', (callers) => {
    const made = table({ peers: 3, conditions, options: slow });
    made.run(1000);
    for (const { match } of made.seats.slice(-callers)) match.on('updated', () => match.resync());
    expectMostlyPlaying(made);
    expectAgreement(made.seats);
  });

  test('a returning page that cannot read the state', () => {
    const unreadable = () => {
      throw new Error('out of memory');
    };
    const game = (i) => ({ ...stateOfSize(1000), ...(i === 2 && { deserialize: unreadable }) });
    const made = table({ peers: 3, conditions, options: slow, game });
    made.run(1000);
    made.seats[2].reload(100);
    expectMostlyPlaying(made);
    expect(codesOf(made.seats[2])).toEqual(['rejoin-refused']);
  });

  test('a returning page whose link loses every large message', () => {
    const tamper = ({ to, bytes }) => (to === '2' && bytes.length > 1200 ? null : undefined);
    const made = table({ peers: 3, conditions, options: slow, game: stateOfSize(100_000), tamper });
    made.run(1000);
    made.seats[2].reload(100);
    expectMostlyPlaying(made);
    expect(['playerAway', 'playerBack'].map((name) => made.seats[0].heard(name).length)).toEqual([1, 0]);
  });

  test.each([
    ['as soon as the others halt', 'waiting'],
    ['as soon as it is back', 'playerBack'],
  ])('a page that reloads again %s', (_, moment) => {
    const made = table({ peers: 3, conditions, options: slow });
    const [{ match }, , restless] = made.seats;
    made.run(1000);
    const { token } = restless.match;
    match.on(moment, () => restless.reload(10, token));
    restless.reload(10);
    expectMostlyPlaying(made);
  });
});

test('two quick reloads get the seat back, wherever the second falls', () => {
  for (const peers of [2, 3]) {
    for (let ms = 20; ms < 700; ms += 85) {
      const made = table({ peers, conditions, options: { ...options, tickRate: 20 } });
      const returning = made.seats[1];
      made.run(1000);
      for (const wait of [ms, 0]) {
        returning.vanish({ closesLinks: true });
        made.run(100);
        returning.comeBack();
        made.run(wait);
      }
      made.runUntil(() => returning.match.status === 'running', 15_000);
      made.run(1000);
      expectInStep(made, made.seats);
      expectAgreement(made.seats);
    }
  }
});

test('a player who has seen the end is not let back into that match by the other side of a split', () => {
  const made = table({
    peers: 3,
    conditions,
    options: { ...options, disconnectTimeout: 1000 },
    game: endingAfter(200),
  });
  const { seats, run, runUntil, cut, heal } = made;
  run(1000);
  for (const other of [1, 2]) cut(0, other);
  // Having lost one first, player 0 drops the other too, and does not wait for both with the streams as they are.
  seats[0].match.phase.session.drops.dismiss(seats[0].match.context.peerAt(1));
  runUntil(() => seats.slice(1).every(({ match }) => match.status === 'ended'));
  for (const seat of seats.slice(1)) seat.match.rematch();
  cut(1, 2);
  for (const other of [1, 2]) heal(0, other);
  run(6000);
  expect(seats[0].heard('playerBack')).toEqual([]);
});
