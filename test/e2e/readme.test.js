import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { attachSignaling } from '../../dist/server.js';
import { launchChromium, openTab, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { codeBlocks } from './package-apps.js';

const root = new URL('../..', import.meta.url);

/** The left edges of the two fighters, read off the canvas. */
const drawn = (page) =>
  page.evaluate(() => {
    const row = document.querySelector('canvas')?.getContext('2d').getImageData(0, 120, 300, 1).data ?? [];
    return [...Array(300).keys()].filter((x) => row[4 * x + 3] && !row[4 * x - 1]);
  });

describe.runIf(hasProgram('chromium', "the README's game"))("the README's game", () => {
  test('is played between two tabs', async () => {
    const stdin = { contents: codeBlocks('README.md', 'js')[0], resolveDir: fileURLToPath(root) };
    const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false, tsconfigRaw: {} });
    const site = createServer(({ url }, response) => {
      response.setHeader('content-type', url === '/game.js' ? 'text/javascript' : 'text/html');
      response.end(url === '/game.js' ? outputFiles[0].text : '<body><script type="module" src="/game.js"></script>');
    }).listen(0, '127.0.0.1');
    const [browser] = await Promise.all([launchChromium(), once(site, 'listening')]);
    const signaling = await attachSignaling(site);
    onTestFinished(() => Promise.all([browser.close(), signaling.close(), site.close()]));

    const url = `http://127.0.0.1:${site.address().port}/`;
    const first = await openTab(browser, url);
    await until('the address is the invite', () => first.url().includes('#room='));
    const second = await openTab(browser, first.url());
    await until('both fighters are drawn', async () => `${await drawn(second)}` === '20,260');
    await second.keyboard.down('ArrowLeft');
    await until('the second fighter has walked', async () => (await drawn(second))[1] < 220);
    await second.keyboard.up('ArrowLeft');
    await sleep(300);
    const seen = await drawn(second);
    await first.bringToFront();
    await until('the first tab shows the same', async () => `${await drawn(first)}` === `${seen}`);
    expect(seen).toEqual([20, expect.toSatisfy((x) => x < 220)]);
    expect([...first.errors, ...second.errors]).toEqual([]);
  });
});
