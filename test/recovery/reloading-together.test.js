// Every save under Vite reloads all the pages at once.
import { describe, expect, test } from 'vitest';
import { table } from '../support/table.js';
import { codesOf, expectInStep } from './recovery-support.js';

/** Those who are `going` have gone from a running match. */
function without(going, peers, seed) {
  const played = table({ peers, seed, conditions: { delay: 10, jitter: 5 }, options: { rejoinTimeout: 25_000 } });
  played.run(2000);
  for (const peer of going) played.seats[peer].vanish({ closesLinks: true });
  played.run(300);
  return played;
}

describe.each([1, 2, 3])('pages that reload together (seed %i)', (seed) => {
  test.each([2, 3])('are refused within five seconds if none of the %i has the match', (peers) => {
    const { seats, run } = without([0, 1, 2].slice(0, peers), peers, seed);
    for (const seat of seats) {
      seat.comeBack();
      run(200 * (seed - 1));
    }
    run(4000);
    for (const seat of seats) expect([seat.match.status, codesOf(seat)]).toEqual(['ended', ['rejoin-refused']]);
  });

  test('come back to the match while one of three has it', () => {
    const played = without([0, 1], 3, seed);
    for (const seat of played.seats.slice(0, 2)) seat.comeBack();
    played.run(5000);
    expectInStep(played, played.seats);
  });

  test.each([2, 3])('are refused if the last of %i has come back without its token', (peers) => {
    const { seats, run } = without([0, 1, 2].slice(0, peers), peers, seed);
    for (const seat of seats) seat.comeBack(seat === seats.at(-1) ? null : undefined);
    run(5000);
    for (const seat of seats.slice(0, -1)) expect(codesOf(seat)).toEqual(['rejoin-refused']);
  });
});
