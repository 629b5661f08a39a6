import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findParties } from '../../signaling/matchmaker.js';

const ticket = (seeker, rating, fields) => ({ seeker, rating, pool: 'p', size: 2, since: 0, avoid: [], ...fields });
const parties = (tickets, now) => findParties(tickets, now).map((party) => party.map(({ seeker }) => seeker).join(''));

it('widens the range with the wait, which both must accept', () => {
  expect(parties([ticket('a', 0), ticket('b', 300)], 3999)).toEqual([]);
  expect(parties([ticket('a', 0), ticket('b', 300)], 4000)).toEqual(['ab']);
  expect(parties([ticket('a', 0), ticket('b', 300, { since: 4000 })], 4000)).toEqual([]);
});

it('gives the longest wait the nearest rating', () => {
  expect(parties([ticket('a', 0, { since: 1 }), ticket('b', 50, { since: 1 }), ticket('c', 90)], 1)).toEqual(['cb']);
});

it('makes whole parties of players who all accept each other, and uses nobody twice', () => {
  const players = fc.array(fc.record({ rating: fc.nat(400), size: fc.integer({ min: 2, max: 4 }), foe: fc.nat(20) }));
  const holds = (list) => {
    const tickets = list.map(({ rating, size, foe }, at) => ticket(at, rating, { size, pool: size, avoid: [foe] }));
    const found = findParties(tickets, 0);
    expect(new Set(found.flat()).size).toBe(found.flat().length);
    for (const party of found) {
      for (const one of party) {
        const fits = (other) => Math.abs(one.rating - other.rating) <= 100 && !one.avoid.includes(other.seeker);
        expect(party.filter((other) => other === one || fits(other))).toHaveLength(one.size);
      }
    }
  };
  fc.assert(fc.property(players, holds), { numRuns: 1000 });
});
