import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectPromisesKept, playUntil } from './checks.js';
import { chaos, LONGEST_RUN_MS, runsOf } from './plans.js';
import { CONNECT_TIMEOUT, Stage } from './stage.js';

test(
  'whatever happens, every player and spectator reaches an end, and at most one end has a majority',
  () => {
    const reached = [];
    fc.assert(
      fc.property(chaos, (plan) => {
        const stage = new Stage(plan);
        const allEnded = () => stage.alive.every(({ spectator, match, done }) => (spectator ? match.result : done));
        // Each spectator may be fed by another that has yet to give up.
        playUntil(stage, allEnded, 4 * CONNECT_TIMEOUT + plan.rejoinTimeout);
        expectPromisesKept(stage);
        reached.push(...stage.reached, ...stage.table.watchers.map(() => 'watched'));
      }),
      runsOf(60),
    );
    for (const moment of ['halt', 'away', 'back', 'lastFrames', 'rematch', 'watched'])
      expect(reached.filter((name) => name === moment).length, moment).toBeGreaterThan(5);
  },
  LONGEST_RUN_MS,
);
