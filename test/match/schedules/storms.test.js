import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectAgreement } from '../../support/table.js';
import { expectPromisesKept, playUntilWhole } from './checks.js';
import { LONGEST_RUN_MS, runsOf, storms } from './plans.js';
import { Stage } from './stage.js';

test(
  'however reloads and outages pile up, all players come back, and spectators see the same match',
  () => {
    const reached = [];
    fc.assert(
      fc.property(storms, (plan) => {
        const stage = new Stage(plan);
        playUntilWhole(stage);
        // The last halt may only just have ended, and checksums are compared anew after it.
        stage.network.run(2000);
        expectPromisesKept(stage);
        expectAgreement(stage.table.seats);
        for (const { match } of stage.table.seats)
          expect(match.stats.peers.map(({ checksum }) => checksum)).not.toContain('unchecked');
        reached.push(...stage.reached, ...stage.table.watchers.map(() => 'watched'));
      }),
      runsOf(60),
    );
    for (const moment of ['halt', 'away', 'asks', 'back', 'watched'])
      expect(reached.filter((name) => name === moment).length, moment).toBeGreaterThan(5);
  },
  LONGEST_RUN_MS,
);
