import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLocalMatch, createMatch } from 'hitconfirm';
import { createNetwork } from 'hitconfirm/testing';
import { GameState } from 'hitconfirm/world';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { autopilot } from '../../examples/arena/controls.js';
import { defineArena } from '../../examples/arena/game.js';
import { DEMO_COMMAND, launchChromium, openTab, screenshot, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { panelOf } from './small-examples-play.js';

const PHONE = { width: 390, height: 800 };
const textOf = (page, selector) => page.$eval(selector, ({ textContent }) => textContent);
const untilText = (page, selector, pattern) =>
  until(`${selector} is ${pattern}`, async () => pattern.test(await textOf(page, selector)), 60_000);
const pilots = (page) =>
  page.$$eval('#scoreboard td:first-child', (cells) => cells.map((cell) => cell.textContent).sort());

describe('the arena in virtual time', () => {
  const game = defineArena(readFileSync(new URL('../../examples/arena/arena.json', import.meta.url), 'utf8'));

  test('four peers, of whom one leaves, play to one end over a bad network', () => {
    const network = createNetwork({ seed: 1, conditions: { delay: 50, jitter: 20, loss: 0.05 } });
    const peers = ['a', 'b', 'c', 'd'];
    const matches = peers.map((id) => createMatch({ game, transport: network.transport(id), peers, seed: 1 }));
    for (const match of matches) network.drive(match, autopilot(match));
    network.run(10_000);
    matches.pop().close();
    network.run(200_000);
    for (const { result, stats, state } of matches) {
      expect(result).toEqual({ ...matches[0].result, reason: 'finished', majority: true });
      expect(stats.total.rollbacks).toBeGreaterThan(100);
      expect(stats.total.desyncs).toBe(0);
      expect(state.first(GameState).botBudget).toBe(1);
    }
  });

  test('one player finishes a match against bots, and has a rematch', () => {
    const network = createNetwork({ seed: 1 });
    const match = createLocalMatch({ game, localPlayers: [{}], seed: 1 });
    network.drive(match, autopilot(match));
    network.run(200_000);
    const { teamScores, winner } = match.state.first(GameState);
    expect(teamScores.get(winner)).toBeGreaterThanOrEqual(15);
    match.rematch();
    network.run(1000);
    expect([match.status, match.state.first(GameState).phase]).toEqual(['running', 'countdown']);
  });
});

describe.runIf(hasProgram('chromium', 'the arena in Chromium'))('the arena in Chromium', () => {
  let server;
  let browser;
  beforeEach(async () => {
    [server, browser] = await Promise.all([startServerProcess(DEMO_COMMAND), launchChromium()]);
  });
  afterEach(() => Promise.all([browser.close(), server.stop()]));

  test('offline, a player flies out to the bots, is shot down, and waits to respawn', async () => {
    const page = await openTab(browser, server.url);
    await Promise.all([page.waitForNavigation(), page.click('a[href="arena/"]')]);
    await untilText(page, '#countdown', /\d/);
    expect(await pilots(page)).toEqual(['Bot 1', 'Bot 2', 'Bot 3', 'You']);
    await page.keyboard.down('KeyD');
    await untilText(page, '#respawn', /^Waiting for respawn/);
    await untilText(page, '#feed', /shot down You/);
    await screenshot(page, 'arena');
    await page.setViewport(PHONE);
    await screenshot(page, 'arena-phone');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    await page.waitForSelector('.local');
    expect(page.errors).toEqual([]);
  });

  test('online, two tabs that play by themselves agree', async () => {
    const url = `${server.url}/arena/?online&players=2&bot=1#room=<b>A`;
    const pages = [await openTab(browser, url), await openTab(browser, url)];
    for (const page of pages) await untilText(page, '#feed', /shot down/);
    for (const page of pages) {
      expect(await pilots(page)).toEqual(['Bot 1', 'Bot 2', expect.stringMatching(/^P[12]$/), 'You']);
      expect(await textOf(page, '#where')).toBe('Room <b>A');
      expect(await textOf(page, '#desyncs')).toBe('0');
      expect(page.errors).toEqual([]);
    }
  });

  test('four tabs play in the arena; one is closed; three go on in agreement', async () => {
    const pages = [];
    while (pages.length < 4)
      pages.push(await openTab(browser, `${server.url}/arena/?online&players=4&bot=1#room=FOUR`));
    const [first, ...rest] = pages;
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
      expect([await textOf(page, '#desyncs'), await panelOf(page), page.errors]).toEqual(['0', 'playing', []]);
    }
  });
});
