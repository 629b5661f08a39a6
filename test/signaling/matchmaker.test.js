import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findGroups } from '../../signaling/rooms/matchmaker.js';

const ticket = (seeker, rating, fields) => ({ seeker, rating, pool: 'p', size: 2, since: 0, avoid: [], ...fields });
const groups = (tickets, now) => findGroups(tickets, now).map((group) => group.map(({ seeker }) => seeker).join(''));

it('widens the range with the wait, which both must accept', () => {
  expect(groups([ticket('a', 0), ticket('b', 300)], 3999)).toEqual([]);
  expect(groups([ticket('a', 0), ticket('b', 300)], 4000)).toEqual(['ab']);
  expect(groups([ticket('a', 0), ticket('b', 300, { since: 4000 })], 4000)).toEqual([]);
});

it('gives the longest wait the nearest rating', () => {
  expect(groups([ticket('a', 0, { since: 1 }), ticket('b', 50, { since: 1 }), ticket('c', 90)], 1)).toEqual(['cb']);
});

it('makes whole groups of players who all accept each other, and uses nobody twice', () => {
  const players = fc.array(fc.record({ rating: fc.nat(400), size: fc.integer({ min: 2, max: 4 }), foe: fc.nat(20) }));
  const holds = (list) => {
    const tickets = list.map(({ rating, size, foe }, at) => ticket(at, rating, { size, pool: size, avoid: [foe] }));
    const found = findGroups(tickets, 0);
    expect(new Set(found.flat()).size).toBe(found.flat().length);
    for (const group of found) {
      for (const one of group) {
        const fits = (other) => Math.abs(one.rating - other.rating) <= 100 && !one.avoid.includes(other.seeker);
        expect(group.filter((other) => other === one || fits(other))).toHaveLength(one.size);
      }
    }
  };
  fc.assert(fc.property(players, holds), { numRuns: 1000 });
});

it('finds the group that adds up, although a single player is nearer than the other pair', () => {
  const pair = (seeker, rating) => ticket(seeker, rating, { size: 4, players: 2 });
  expect(groups([pair('a', 0), ticket('b', 10, { size: 4 }), pair('c', 20)], 0)).toEqual(['ac']);
});

it('takes in one more region every five seconds, and uses nobody twice', () => {
  const lonely = ticket('a', 0, { pool: 'nz', widerPools: ['au', 'jp'] });
  const [near, far] = [ticket('b', 0, { pool: 'au' }), ticket('c', 0, { pool: 'jp' })];
  expect(groups([lonely, near, far], 4999)).toEqual([]);
  expect(groups([lonely, far], 9999)).toEqual([]);
  expect(groups([lonely, far], 10_000)).toEqual(['ac']);
  expect(groups([lonely, near, far], 10_000)).toEqual(['ab']);
});
