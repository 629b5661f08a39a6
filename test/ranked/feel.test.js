import { expect, test } from 'vitest';
import { compareFeel } from './feel.js';

test.each([
  ['on timers', 0],
  ['on displays of 60 Hz', 60],
])('%s, a ranked match resimulates within a twentieth of a casual one, and next to never stalls', (_, hz) => {
  const { ranked, casual } = compareFeel({ seeds: 60, seconds: 30, hz });
  expect(casual.resimulated).toBeGreaterThan(0.03);
  expect(ranked.resimulated / casual.resimulated).toBeLessThan(1.05);
  expect(ranked.stalled).toBeLessThan(0.002);
});

test('a socket that stalls for 200 ms does not stop play', () => {
  // A packet that is lost is sent again after a round trip and 20 ms, and holds up all that follows it.
  const outages = [5000, 9000, 13_000].map((from) => [from, from + 60]);
  const { ranked } = compareFeel({
    seeds: 3,
    seconds: 20,
    hz: 60,
    toServer: [{ delay: 100, outages }, { delay: 100 }],
  });
  expect(ranked.stalled).toBe(0);
});
