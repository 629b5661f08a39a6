import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startSignalingServer } from '../../dist/server.js';
import { launchChromium, openTab, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { root } from './package-apps.js';
import { openTwoTabs, untilKeyIsHinted, walkInBothTabs } from './small-examples-play.js';

const MINIMAL = pathToFileURL(join(root, 'examples/minimal/index.html'));
const statusOf = (page) => page.$eval('p', (line) => line.textContent);

describe.runIf(hasProgram('chromium', 'the small examples'))('the small examples', () => {
  let browser;
  let signaling;
  beforeAll(async () => {
    [browser, signaling] = await Promise.all([launchChromium(), startSignalingServer({ port: 0 })]);
  });
  afterAll(() => Promise.all([browser.close(), signaling.close()]));

  test('the one-file game is played to its end between two tabs, straight from disk', async () => {
    const tabs = await openTwoTabs(browser, `${MINIMAL}?server=ws://127.0.0.1:${signaling.port}`);
    await walkInBothTabs(tabs, { row: 120, start: [80, 200] });
    await tabs[1].keyboard.down((await statusOf(tabs[1])).includes('right') ? 'ArrowLeft' : 'ArrowRight');
    await until('one is pushed off', async () => (await statusOf(tabs[0])).startsWith('You are out'));
    await until('the other has won', async () => (await statusOf(tabs[1])).startsWith('You win'));
    await tabs[1].reload();
    await until('both play again', async () =>
      (await Promise.all(tabs.map(statusOf))).every((text) => /Push/.test(text)),
    );
    await untilKeyIsHinted(tabs[1]);
  });

  test('the one-file game says what to do when its server has stopped', async () => {
    const stopped = await startSignalingServer({ port: 0 });
    const url = `${MINIMAL}?server=ws://127.0.0.1:${stopped.port}`;
    await stopped.close();
    const page = await openTab(browser, url);
    await until('it gives up', async () => !(await statusOf(page)).startsWith('Open'));
    expect(await statusOf(page)).toContain('npx hitconfirm serve');
    await page.close();
  });

  test('the Phaser game is played between two tabs, and outlives a long stay in a hidden one', async () => {
    const server = { host: '127.0.0.1', port: 0, watch: null };
    const vite = await createServer({ root: join(root, 'examples/phaser'), server, logLevel: 'error' });
    onTestFinished(() => vite.close());
    await vite.listen();
    const tabs = await openTwoTabs(browser, `${vite.resolvedUrls.local[0]}?server=ws://127.0.0.1:${signaling.port}`);
    await until('it runs', async () => (await statusOf(tabs[1])).startsWith('You start'));
    expect(await tabs[0].evaluate(() => document.hidden)).toBe(true);
    const longerThanDisconnectTimeout = 5500;
    await sleep(longerThanDisconnectTimeout);
    await walkInBothTabs(tabs, { row: 120, start: [100, 360] });
    await screenshot(tabs[1], 'phaser');
    await tabs[1].reload();
    await walkInBothTabs(tabs, { row: 120, start: [100, 360] });
    await untilKeyIsHinted(tabs[1]);
  });
});
