import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { DEMO_COMMAND, launchChromium, openTab, screenshot, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

const PHONE = { width: 390, height: 800 };
const textOf = (page, selector) => page.$eval(selector, ({ textContent }) => textContent);
const untilText = (page, selector, pattern) =>
  until(`${selector} is ${pattern}`, async () => pattern.test(await textOf(page, selector)), 60_000);
const pilots = (page) =>
  page.$$eval('#scoreboard td:first-child', (cells) => cells.map((cell) => cell.textContent).sort());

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
    const url = `${server.url}/arena/?room=<b>A&players=2&bot=1`;
    const pages = [await openTab(browser, url), await openTab(browser, url)];
    for (const page of pages) await untilText(page, '#feed', /shot down/);
    for (const page of pages) {
      expect(await pilots(page)).toEqual(['Bot 1', 'Bot 2', expect.stringMatching(/^P[12]$/), 'You']);
      expect(await textOf(page, '#where')).toBe('Room <b>A');
      expect(await textOf(page, '#desyncs')).toBe('0');
      expect(page.errors).toEqual([]);
    }
  });
});
