import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DEMO_COMMAND, launchChromium, openTab, screenshot, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { click, pick, slide, untilNotice, untilText } from './demo-page.js';
import { layoutFaults } from './layout-faults.js';

const SIZES = [
  { width: 844, height: 390 },
  { width: 1366, height: 650 },
  { width: 390, height: 844 },
  { width: 320, height: 568 },
];

describe.runIf(hasProgram('chromium', 'the layout of the pages'))('the layout of the pages', () => {
  let browser;
  let server;
  beforeAll(async () => {
    [browser, server] = await Promise.all([launchChromium(), startServerProcess(DEMO_COMMAND)]);
  });
  afterAll(() => Promise.all([browser.close(), server.stop()]));

  async function open(address) {
    const page = await openTab(browser, new URL(address, server.url).href);
    onTestFinished(() => page.close());
    return page;
  }

  async function expectToFit(page, name, sizes = SIZES) {
    await page.bringToFront();
    for (const size of sizes) {
      await page.setViewport(size);
      await page.evaluate(() => scrollTo(0, 0));
      await screenshot(page, `layout-${name}-${size.width}`, { fullPage: false });
      expect.soft(await page.evaluate(layoutFaults), `${name} at ${size.width} x ${size.height}`).toEqual([]);
    }
  }

  const untilTicks = (page, ticks) =>
    until('the fight is on', () =>
      page.$eval('[data-stat="confirmed"]', (stat, least) => stat.textContent > least, ticks),
    );
  const slidersOf = (page) =>
    page.$$eval('>>> input[type="range"]:not(#seek)', (all) => all.map(({ disabled }) => (disabled ? 'off' : 'on')));

  test('a local fight fits, from the menu to its replay', async () => {
    const page = await open('/');
    await expectToFit(page, 'menu');
    await click(page, '#versus');
    await expectToFit(page, 'select');
    await pick(page, 1);
    await untilText(page, '#select-title', /^Player 2/);
    await pick(page, 2);
    await untilTicks(page, 10);
    await expectToFit(page, 'fight');
    await click(page, '#overlay');
    await expectToFit(page, 'overlay');
    expect(await slidersOf(page)).toEqual(['off', 'off']);
    await click(page, '#overlay');
    await click(page, '#pause');
    await untilNotice(page, /Paused/);
    await expectToFit(page, 'pause');
    await click(page, '#give-up');
    await expectToFit(page, 'give-up');
    await click(page, '#give-up-1');
    await untilNotice(page, /wins/);
    await expectToFit(page, 'result');
    await click(page, '#watch-replay');
    await page.waitForSelector('#seek', { visible: true });
    await expectToFit(page, 'replay');

    await page.setViewport({ width: 390, height: 844 });
    const seekBarAt = async (end, label, notice) => {
      await slide(page, '#seek', await page.$eval('#seek', (seek, name) => seek[name], end));
      await Promise.all([untilText(page, '#replay-toggle', label), untilNotice(page, notice)]);
      return (await page.$('#seek')).boundingBox();
    };
    const atEnd = await seekBarAt('max', /Play/, /end of the replay/);
    await expectToFit(page, 'replay-end');
    await page.setViewport({ width: 390, height: 844 });
    await click(page, '#replay-toggle');
    expect(await seekBarAt('min', /Pause/, /^$/)).toEqual(atEnd);
    expect(atEnd.width).toBeGreaterThan(350);
    expect(page.errors).toEqual([]);
  });

  test('a room fits, with its links and the overlay', async () => {
    const page = await open('/');
    await click(page, '#host');
    await untilNotice(page, /Waiting for an opponent/);
    await expectToFit(page, 'waiting');
    await open(await page.$eval('#bot', ({ href }) => href));
    await page.bringToFront();
    await page.waitForSelector('#characters button', { visible: true });
    await expectToFit(page, 'online-select');
    await pick(page, 2);
    await untilTicks(page, 10);
    await click(page, '#overlay');
    await expectToFit(page, 'online-overlay');
    expect(await slidersOf(page)).toEqual(['on', 'on', 'on', 'on']);
  });

  test('the controls screen fits', async () => {
    const page = await open('/');
    await click(page, '#controls');
    await expectToFit(page, 'controls');
  });

  test('training fits, with its bar', async () => {
    const page = await open('/');
    await click(page, '#training');
    await pick(page, 1);
    await untilText(page, '#select-title', /dummy/);
    await pick(page, 2);
    await page.waitForSelector('#training-bar', { visible: true });
    await expectToFit(page, 'training');
  });

  test('a lobby fits, with its chat and the overlay', async () => {
    const page = await open('/');
    await click(page, '#lobby');
    await pick(page, 1);
    await untilText(page, '#lobby-queue', /1\. /);
    await expectToFit(page, 'lobby');
    const challenger = await open(await page.$eval('#lobby-link', ({ value }) => value));
    await pick(challenger, 2);
    await untilTicks(page, 10);
    await expectToFit(page, 'lobby-fight');
    await click(page, '#overlay');
    await expectToFit(page, 'lobby-overlay');
  });

  test.each(['arena', 'physics'])('/%s/ fits, in play and while it waits', async (name) => {
    const page = await open(`/${name}/`);
    await page.waitForFunction(() => document.querySelector('#where').textContent);
    await expectToFit(page, name);
    await click(page, '#online');
    await page.waitForSelector('#bot', { visible: true });
    await expectToFit(page, `${name}-waiting`);
  });

  test('the two screens side by side fit', async () => {
    const page = await open('/side-by-side/');
    await page.waitForFunction(() => document.querySelector('#verdict').textContent.startsWith('Rollback'));
    await expectToFit(page, 'side-by-side', SIZES.slice(0, -1));
    // The smallest window has no room for the switches, which follow the pictures and the buttons.
    await page.setViewport(SIZES.at(-1));
    const { y, height } = await (await page.$('#controls')).boundingBox();
    expect(y + height).toBeLessThan(SIZES.at(-1).height);
    expect((await page.evaluate(layoutFaults)).filter((fault) => !fault.endsWith('is outside'))).toEqual([]);
  });
});
