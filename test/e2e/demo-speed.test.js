import { describe, expect, test } from 'vitest';
import { measurePlay, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { agreeing, joinInTurn, photograph, useDemo } from './demo-page.js';

describe.runIf(hasProgram('chromium', "the demo's speed"))("the demo's speed", () => {
  const demo = useDemo();

  test('two bots, one in a hidden tab, play at full speed over lag and loss, with the server stopped', async () => {
    const pages = await joinInTurn(demo, ...Array(2).fill('/?room=BOTS&bot=1&lag=50&loss=5'));
    await untilConfirmed(pages, 60);
    expect(pages.flatMap((page) => page.errors)).toEqual([]);
    await demo.server.stop();
    const sides = await measurePlay(pages, 8);
    console.log(sides.map(({ visibility, speed, rollbacks, depth }) => ({ visibility, speed, rollbacks, depth })));
    expect(sides.map(({ visibility }) => visibility)).toEqual(['hidden', 'visible']);
    for (const side of sides) {
      expect(side.speed).toBeGreaterThan(55);
      expect(side.speed).toBeLessThan(63);
      expect(side.rollbacks).toBeGreaterThan(5);
      expect(side).toMatchObject({ desyncs: 0, peers: [agreeing] });
      expect(side.peers[0].ping).toBeGreaterThan(90);
    }
    // The browser itself logs each attempt to reach the stopped server, and the one request that asks why it is away.
    for (const { errors } of pages) {
      const others = errors.filter((error) => !/^WebSocket connection/.test(error));
      expect(others).toEqual(['Failed to load resource: net::ERR_CONNECTION_REFUSED']);
    }
    await photograph(pages[1], 'fight');
  });
});
