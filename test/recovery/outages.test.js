import { describe, expect, test } from 'vitest';
import { expectAgreement, table } from '../support/table.js';
import { endingAfter } from './recovery-support.js';

const conditions = { delay: 40 };
const options = { rejoinTimeout: 25_000, tickRate: 20 };

describe.each([
  ['the start', 'ready', () => {}],
  [
    'a rematch',
    'rematch',
    ({ seats, run }) => {
      for (const { match } of seats) match.ready();
      run(1000);
      seats[0].match.end();
      run(1000);
    },
  ],
])('an outage at %s, when only one peer has begun', (_, agree, prepare) => {
  /** `last` is the last to agree, and its word is the first that is lost. */
  function beginInOutage(peers, last, cutOff) {
    const made = table({ peers, conditions, options: { ...options, ready: false }, game: endingAfter(500) });
    const { seats, run, cut, heal } = made;
    run(1000);
    prepare(made);
    for (const { match } of seats.toSpliced(last, 1)) match[agree]();
    run(1000);
    const others = [...seats.keys()].filter((peer) => peer !== cutOff);
    for (const other of others) cut(cutOff, other);
    seats[last].match[agree]();
    for (const seat of seats) seat.events = [];
    return { ...made, mend: () => others.map((other) => heal(cutOff, other)) };
  }

  test.each([
    ['a duel', 2, 0, 0],
    ['a duel, the other way round', 2, 1, 1],
    ['a mesh, of the peer that has begun', 3, 0, 0],
    ['a mesh, of a peer that has not', 3, 0, 2],
    ['a mesh, of its first peer', 4, 2, 0],
  ])('is outlasted in %s', (_, peers, last, cutOff) => {
    const { seats, run, runUntil, mend } = beginInOutage(peers, last, cutOff);
    run(12_000);
    mend();
    runUntil(() => seats.every(({ heard }) => heard('ended').length), 60_000, 100);
    for (const { match, heard } of seats) {
      expect(heard('ended')).toEqual([{ ...seats[0].match.result, reason: 'ko', majority: true }]);
      expect(match.players.map(({ gone, away }) => gone || away)).toEqual(Array(peers).fill(false));
    }
    expectAgreement(seats);
  });

  test('ends the match once rejoinTimeout is over', () => {
    const { seats, run } = beginInOutage(2, 0, 0);
    run(25_000);
    expect(seats[0].heard('ended')).toEqual([]);
    run(10_000);
    expect(seats[0].heard('ended')).toMatchObject([{ reason: 'connection-lost' }]);
    expect(seats[1].heard('peerLeft')).toMatchObject([{ peer: '0', reason: 'connection-lost' }]);
  });
});

describe('only one end has a majority', () => {
  /** The peers from `larger` on are cut off until the rest have their result. */
  function finishedWithout(peers, larger, seed) {
    const ends = new Set();
    const onPage = ({ match }) => match.on('ended', ({ majority }) => majority && ends.add(match.state.hash));
    const made = table({ seed, peers, conditions, options, game: endingAfter(200), onPage });
    const across = (change) => {
      for (let a = 0; a < larger; a++) for (let b = larger; b < peers; b++) change(a, b);
    };
    made.run(3000);
    across(made.cut);
    // So that a smaller side which can play on is still playing when the links are back.
    made.seats.at(-1).match.pause();
    made.runUntil(() => made.seats.slice(0, larger).every(({ match }) => match.result));
    return { ...made, ends, mend: () => across(made.heal) };
  }

  describe.each([
    [3, 2],
    [5, 3],
  ])('of %i peers, after %i have finished', (peers, larger) => {
    test.each([1, 2, 3])(
      'when one of those reloads on the result screen, and the others have left (seed %i)',
      (seed) => {
        const { seats, run, mend, ends } = finishedWithout(peers, larger, seed);
        for (const seat of seats.slice(1, larger)) seat.quit();
        mend();
        run(700 * (seed - 1));
        seats[0].vanish({ closesLinks: true });
        run(500);
        seats[0].comeBack();
        run(5000);
        seats.at(-1).match.resume();
        run(60_000);
        expect(ends.size).toBe(1);
      },
    );

    test('when all of those reload before the links are back', () => {
      const { seats, run, mend, ends } = finishedWithout(peers, larger, 1);
      for (const seat of seats.slice(0, larger)) seat.vanish();
      run(500);
      mend();
      for (const seat of seats.slice(0, larger)) seat.comeBack();
      run(10_000);
      seats.at(-1).match.resume();
      run(60_000);
      expect(ends.size).toBe(1);
    });
  });
});
