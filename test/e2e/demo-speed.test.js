import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { measurePlay, screenshot, until, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { agreeing, joinInTurn, photograph, textOf, untilText, useDemo } from './demo-page.js';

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
    // The browser itself logs each attempt to reach the stopped server.
    expect(pages.flatMap((page) => page.errors).filter((error) => !/^WebSocket connection/.test(error))).toEqual([]);
    await photograph(pages[1], 'fight');
  });

  test('four tabs play in the arena; one is closed; three go on in agreement', async () => {
    const [first, ...rest] = await joinInTurn(demo, ...Array(4).fill('/arena/?room=FOUR&players=4&bot=1'));
    const secondsLeft = async (page) => {
      const [minutes, seconds] = (await textOf(page, '#clock')).split(':');
      return 60 * minutes + Number(seconds);
    };
    await untilText(first, '#clock', /\d/);
    const start = await secondsLeft(first);
    await until('the clock runs', async () => (await secondsLeft(first)) < start);
    await first.close();
    for (const page of rest) await untilText(page, '#scoreboard', /Left/);
    const atDrop = await Promise.all(rest.map(secondsLeft));
    await sleep(4000);
    await screenshot(rest[2], 'arena-four');
    for (const [side, page] of rest.entries()) {
      expect(atDrop[side] - (await secondsLeft(page))).toBeGreaterThanOrEqual(3);
      expect((await textOf(page, '#scoreboard')).match(/Left/g)).toHaveLength(1);
      expect([await textOf(page, '#desyncs'), await textOf(page, '#notice-title'), page.errors]).toEqual(['0', '', []]);
    }
  });
});
