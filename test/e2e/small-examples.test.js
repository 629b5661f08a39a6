import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startSignalingServer } from '../../dist/server.js';
import { launchChromium, openTab, screenshot } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { root } from './package-apps.js';
import {
  edgesOnRow,
  openAndInvite,
  pressInPanel,
  untilBothDrawTheSame,
  untilKeyIsHinted,
  untilPanel,
  walkInBothTabs,
} from './small-examples-play.js';

const MINIMAL = pathToFileURL(join(root, 'examples/minimal/index.html'));

describe.runIf(hasProgram('chromium', 'the small examples'))('the small examples', () => {
  let browser;
  let signaling;
  beforeAll(async () => {
    [browser, signaling] = await Promise.all([launchChromium(), startSignalingServer({ port: 0 })]);
  });
  afterAll(() => Promise.all([browser.close(), signaling.close()]));

  test('the one-file game is played to its end between two tabs, straight from disk', async () => {
    const tabs = await openAndInvite(browser, `${MINIMAL}?server=ws://127.0.0.1:${signaling.port}`);
    await walkInBothTabs(tabs, { row: 120, start: [80, 200] });
    await tabs[1].keyboard.down('ArrowLeft');
    await untilPanel(tabs[0], 'ended');
    await tabs[1].keyboard.up('ArrowLeft');
    // Whoever stands on the left goes off first.
    const isLeft = await tabs[1].$eval(
      'canvas',
      (canvas) => canvas.getContext('2d').getImageData(25, 120, 1, 1).data[0] > 0,
    );
    await untilPanel(tabs[1], isLeft ? 'You lose' : 'You win');
    await untilPanel(tabs[0], isLeft ? 'You win' : 'You lose');
    await screenshot(tabs[1], 'minimal');
    for (const tab of tabs) await pressInPanel(tab, 'Rematch');
    for (const tab of tabs) await untilPanel(tab, 'playing');
    await untilKeyIsHinted(tabs[1]);
  });

  test('the one-file game says what to do when its server has stopped', async () => {
    const stopped = await startSignalingServer({ port: 0 });
    const url = `${MINIMAL}?server=ws://127.0.0.1:${stopped.port}`;
    await stopped.close();
    const page = await openTab(browser, url);
    await untilPanel(page, 'The server cannot be reached Run "npx hitconfirm serve".');
    await page.close();
  });

  test('the Phaser game is played between two tabs, and outlives a long stay in a hidden one', async () => {
    const server = { host: '127.0.0.1', port: 0, watch: null };
    const vite = await createServer({ root: join(root, 'examples/phaser'), server, logLevel: 'error' });
    onTestFinished(() => vite.close());
    await vite.listen();
    const tabs = await openAndInvite(browser, vite.resolvedUrls.local[0]);
    await untilPanel(tabs[1], 'playing');
    expect(await tabs[0].evaluate(() => document.hidden)).toBe(true);
    const longerThanDisconnectTimeout = 5500;
    await sleep(longerThanDisconnectTimeout);
    await walkInBothTabs(tabs, { row: 120, start: [100, 360] });
    await screenshot(tabs[1], 'phaser');
    const reached = await untilBothDrawTheSame(tabs, 120);
    await tabs[1].reload();
    await untilPanel(tabs[1], 'playing');
    await expect.poll(() => edgesOnRow(tabs[1], 120), { timeout: 20_000 }).toEqual(reached);
    await untilKeyIsHinted(tabs[1]);
  });
});
