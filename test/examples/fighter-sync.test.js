import { expect, test } from 'vitest';
import { game } from '../../examples/fighter/index.js';
import { syncTest } from '../../src/testing.js';

test('the fighter survives a rollback on each of 100,000 random ticks', () => {
  const { ticks, matches } = syncTest(game, { ticks: 100_000 });
  expect(ticks).toBe(100_000);
  expect(matches).toBeGreaterThan(1);
});
