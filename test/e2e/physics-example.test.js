import { createLocalMatch, createMatch } from 'hitconfirm';
import { createNetwork } from 'hitconfirm/testing';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { autopilot } from '../../examples/physics/controls.js';
import { GOALS_TO_WIN, Referee } from '../../examples/physics/game.js';
import { loadBallGame } from '../../examples/physics/pitch.js';
import { DEMO_COMMAND, launchChromium, openTab, screenshot, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { runClockAt } from './demo-page.js';
import { panelOf } from './small-examples-play.js';

const PHONE = { width: 390, height: 800 };
const textOf = (page, selector) => page.$eval(selector, ({ textContent }) => textContent);
const untilText = (page, selector, pattern) =>
  until(`${selector} is ${pattern}`, async () => pattern.test(await textOf(page, selector)), 60_000);
const goalsOf = (match) => [...match.state.first(Referee).goals];

describe('the ball game in virtual time', async () => {
  const { game } = await loadBallGame();
  const playOut = (network, matches) => {
    for (const match of matches) network.drive(match, autopilot(match));
    for (let second = 0; second < 300 && matches.some(({ result }) => !result); second++) network.run(1000);
  };

  test('two peers play to one end over a bad network', () => {
    const network = createNetwork({ seed: 1, conditions: { delay: 50, jitter: 20, loss: 0.05 } });
    const peers = ['a', 'b'];
    const matches = peers.map((id) => createMatch({ game, transport: network.transport(id), peers, seed: 1 }));
    playOut(network, matches);
    for (const match of matches) {
      expect(match.result).toEqual({ ...matches[0].result, reason: 'finished' });
      expect(goalsOf(match)).toEqual(goalsOf(matches[0]));
      expect(goalsOf(match)[match.result.winners[0]]).toBe(GOALS_TO_WIN);
      expect(match.stats.total.rollbacks).toBeGreaterThan(100);
      expect(match.stats.total.desyncs).toBe(0);
    }
  });

  test('one player finishes a match against the bot, and has a rematch', () => {
    const network = createNetwork({ seed: 1 });
    const match = createLocalMatch({ game, localPlayers: [{}], seed: 1 });
    playOut(network, [match]);
    expect(goalsOf(match)).toContain(GOALS_TO_WIN);
    match.rematch();
    network.run(500);
    expect([match.status, goalsOf(match)]).toEqual(['running', [0, 0]]);
  });
});

describe.runIf(hasProgram('chromium', 'the ball game in Chromium'))('the ball game in Chromium', () => {
  let server;
  let browser;
  beforeEach(async () => {
    [server, browser] = await Promise.all([startServerProcess(DEMO_COMMAND), launchChromium()]);
  });
  afterEach(() => Promise.all([browser.close(), server.stop()]));

  test('offline, a goal is scored against the bot or by it', async () => {
    const page = await openTab(browser, server.url);
    await Promise.all([page.waitForNavigation(), page.click('a[href="physics/"]')]);
    await page.click('#outlines');
    // The page hears no key until Rapier has loaded, so the key repeats, as one that is held does.
    const scored = async () => {
      await page.keyboard.down('KeyD');
      return /[1-5]/.test(await textOf(page, '#scores'));
    };
    await until('a goal is scored', scored, 60_000);
    await screenshot(page, 'physics-colliders');
    await page.setViewport(PHONE);
    await screenshot(page, 'physics-phone');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    expect(page.errors).toEqual([]);
  });

  test('offline, the result is shown, with a rematch and a way back to the demo', async () => {
    const page = await openTab(browser, `${server.url}/physics/`);
    await untilText(page, '#where', /Offline/);
    await runClockAt(page, 8);
    await untilText(page, '#notice-title', /^(The bot wins|You win)$/);
    await screenshot(page, 'physics-result');
    await page.click('#rematch');
    await page.waitForSelector('#notice', { hidden: true });
    await Promise.all([page.waitForNavigation(), page.click('header a[href="../"]')]);
    expect(page.url()).toBe(`${server.url}/`);
  });

  test('online, two tabs that play by themselves roll back and agree', async () => {
    const url = `${server.url}/physics/?online&bot=1&lag=60#room=<b>A`;
    const pages = [await openTab(browser, url), await openTab(browser, url)];
    for (const page of pages) await untilText(page, '#rollbacks', /^([3-9]\d|\d{3,})$/);
    await screenshot(pages[1], 'physics');
    for (const page of pages) {
      expect(await textOf(page, '#where')).toBe('Room <b>A');
      expect(await textOf(page, '#desyncs')).toBe('0');
      expect(await panelOf(page)).toBe('playing');
      expect(page.errors).toEqual([]);
    }
  });
});
