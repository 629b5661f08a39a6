import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DEMO_COMMAND, launchChromium, openTab, screenshot, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

describe.runIf(hasProgram('chromium', 'the side-by-side page'))('the side-by-side page', () => {
  let server;
  let browser;
  beforeAll(async () => {
    server = await startServerProcess(DEMO_COMMAND);
    browser = await launchChromium({ defaultViewport: { width: 1200, height: 820 } });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });

  test('plays over WebRTC, and switches between rollback and delay', async () => {
    const page = await openTab(browser, `${server.url}/side-by-side/`);
    const textOf = (selector) => page.$eval(selector, ({ textContent }) => textContent);
    const untilText = (selector, pattern) =>
      until(`${selector} says ${pattern}`, async () => pattern.test(await textOf(selector)));
    const figure = async (key, side = 'you') =>
      Number.parseFloat(await textOf(`#${side}-overlay >>> [data-measure=${key}]`));

    await untilText('#verdict', /^Rollback: .* 33 ms/);
    await until('the added ping shows', async () => (await figure('ping')) > 180);
    await until("the bot's input is rolled back", async () => (await figure('depth')) > 0);
    await until("our keys are rolled back on the bot's side", async () => {
      await page.keyboard.press('KeyJ', { delay: 40 });
      return (await figure('depth', 'bot')) > 0;
    });
    await screenshot(page, 'side-by-side');

    await page.click('label:has([value=delay])');
    await untilText('#verdict', /^Delay only: .* 117 ms/);
    expect(await page.evaluate(() => document.activeElement.tagName)).toBe('BODY');
    await untilText('#you-overlay >>> aside', /^running · tick \d{3,} · 0 unconfirmed.*Checksum equal/s);
    expect(await figure('depth')).toBe(0);
    await screenshot(page, 'side-by-side-delay');

    await page.focus('#ping');
    await page.keyboard.press('End');
    await untilText('#verdict', /^Delay only: .* 167 ms/);
    await until('the longer ping shows', async () => (await figure('ping')) > 280);

    await page.click('label:has([value=rollback])');
    await untilText('#verdict', /^Rollback: .* 33 ms/);
    await untilText('#bot-overlay >>> aside', /^running · tick \d+ · [1-9].*Checksum equal/s);
    await page.setViewport({ width: 390, height: 800 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await screenshot(page, 'side-by-side-phone');
    expect(page.errors).toEqual([]);
  });
});
