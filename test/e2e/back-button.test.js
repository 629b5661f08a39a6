import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { trackModulesInEsbuild } from '../../dist/plugin.js';
import { attachSignaling, startSignalingServer } from '../../dist/server.js';
import { launchChromium, openTab, startDemo, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { textOf } from './demo-page.js';
import { root } from './package-apps.js';
import { edgesOnRow, untilBothDrawTheSame, untilPanel } from './small-examples-play.js';

const read = (path) => readFileSync(join(root, path), 'utf8');
/** Chromium's own notices: the page that the tests leave for has no icon, and a cached page loses its sockets. */
const NOTICES = /404|^WebSocket connection to \S+ failed: Page entered Back-Forward Cache\.$/;
const exceptionsOf = (...pages) => pages.flatMap(({ errors }) => errors).filter((error) => !NOTICES.test(error));

/** Asks the browser, since a page that calls `history.back()` may be gone before it has answered. */
async function pressBack(page) {
  const session = await page.createCDPSession();
  const { entries, currentIndex } = await session.send('Page.getNavigationHistory');
  await session.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
}

describe.runIf(hasProgram('chromium', 'the ways in and out of the examples'))(
  'the ways in and out of the examples',
  () => {
    let browser;
    let demo;
    let signaling;
    beforeAll(async () => {
      demo = await startDemo();
      signaling = await startSignalingServer({ port: 0 });
      browser = await launchChromium();
    });
    afterAll(() => Promise.all([browser.close(), demo.stop(), signaling.close()]));

    let tabs;
    beforeEach(async () => {
      tabs = await browser.createBrowserContext();
    });
    afterEach(() => tabs.close());
    const open = (url) => openTab(tabs, url);

    /** Not through Vite, whose own socket reloads a page that comes back. */
    async function serve({ html, main = '', folder = '.' }) {
      const local = (text) => text.replaceAll('localhost:8080', `127.0.0.1:${signaling.port}`);
      const stdin = { contents: main, resolveDir: join(root, folder), loader: 'ts' };
      const plugins = [];
      if (folder === 'examples/classes') plugins.push(trackModulesInEsbuild({ include: `${folder}/game/**` }));
      const { outputFiles } = await build({
        stdin,
        plugins,
        bundle: true,
        format: 'esm',
        write: false,
        tsconfigRaw: {},
      });
      const site = createServer(({ url }, response) => {
        const script = url.startsWith('/dist/') ? read('dist/hitconfirm.min.js') : outputFiles[0].text;
        response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
        response.end(local(url === '/' ? html : script));
      }).listen(0, '127.0.0.1');
      const own = await attachSignaling(site, { path: '/hitconfirm' });
      onTestFinished(() => own.close().then(() => site.close()));
      await once(site, 'listening');
      return `http://127.0.0.1:${site.address().port}/`;
    }

    /** Goes to another page and comes back. Resolves to whether the page came from the back/forward cache. */
    async function leaveAndComeBack(page, meanwhile) {
      await page.bringToFront();
      await page.evaluate(() => {
        sessionStorage.persisted = false;
        addEventListener('pageshow', ({ persisted }) => sessionStorage.setItem('persisted', persisted));
      });
      const here = page.url();
      await page.goto(`${demo.url}/icon.svg`);
      await meanwhile?.();
      await pressBack(page);
      let persisted;
      await until('the page is back', async () => {
        // A page that reloads takes away the context that is being asked.
        persisted = await page
          .evaluate(
            (url) => location.href === url && document.readyState === 'complete' && sessionStorage.persisted,
            here,
          )
          .catch(() => false);
        return persisted;
      });
      return persisted === 'true';
    }

    const example = (name) => ({
      html: read(`examples/${name}/index.html`),
      main: read(`examples/${name}/main.ts`),
      folder: `examples/${name}`,
    });

    test.each([
      ['minimal', { html: read('examples/minimal/index.html') }, 120, [80, 200]],
      ['phaser', example('phaser'), 120, [100, 360]],
      ['classes', example('classes'), 243, [120, 340]],
      ['nes', example('nes'), 117, [100, 180]],
    ])('%s keeps its room and its match through Back', async (_, site, row, start) => {
      const first = await open(await serve(site));
      await untilPanel(first, 'waiting');
      expect(await leaveAndComeBack(first)).toBe(true);
      await untilPanel(first, 'waiting');

      const second = await open(first.url());
      const edges = () => edgesOnRow(second, row).then(String, () => 'reloading');
      async function walkFrom(place, key) {
        await until(`it draws ${place}`, async () => (await edges()) === place);
        await second.keyboard.down(key);
        await until('a player has walked', async () => (await edges()) !== place);
        await second.keyboard.up(key);
      }
      await walkFrom(`${start}`, 'ArrowRight');
      // Chromium does not cache a page whose link to the opponent is still closing, so this may be an ordinary load.
      await leaveAndComeBack(second);
      for (const tab of [first, second]) await untilPanel(tab, 'playing');
      await sleep(400);
      const reached = await untilBothDrawTheSame([first, second], row);
      expect(reached).toHaveLength(2);
      expect(reached).not.toEqual(start);
      await walkFrom(`${reached}`, 'ArrowLeft');
      expect(exceptionsOf(second)).toEqual([]);
    });

    const pictureOf = (page) => page.$eval('.stage > *', (picture) => picture.toDataURL?.() ?? picture.innerHTML);
    async function untilPlaying(page) {
      await page.bringToFront();
      await page.waitForSelector('#notice', { hidden: true });
      const before = await pictureOf(page);
      await until('the picture moves', async () => (await pictureOf(page)) !== before);
    }

    test.each(['arena', 'physics'])('/%s/ plays again after Back, offline and in a room', async (name) => {
      const page = await open(`${demo.url}/${name}/?bot=1`);
      await untilPlaying(page);
      expect(await leaveAndComeBack(page)).toBe(true);
      await untilPlaying(page);

      await page.goto(`${demo.url}/${name}/?online`);
      await untilPanel(page, 'waiting');
      expect(await leaveAndComeBack(page)).toBe(true);
      await untilPanel(page, 'waiting');
      const other = await open(await page.$eval('#bot', ({ href }) => href));
      async function untilAllPlay(...pages) {
        for (const tab of pages) await untilPanel(tab, 'playing');
        for (const tab of pages) await untilPlaying(tab);
      }
      await untilAllPlay(other, page);
      await leaveAndComeBack(page, () => untilPanel(other, 'A player has lost the connection'));
      await untilAllPlay(other, page);

      const third = await open(other.url());
      await untilPanel(third, 'The room is full');
      await other.goto('about:blank');
      await untilPanel(page, 'A player has lost the connection');
      await untilAllPlay(third, page);
      expect(exceptionsOf(page, other)).toEqual([]);
    });

    test('side by side plays again after Back', async () => {
      const page = await open(`${demo.url}/side-by-side/`);
      const tick = () =>
        textOf(page, '#you-overlay >>> aside').then(
          (text) => Number(/^running · tick (\d+)/.exec(text)?.[1] ?? 0),
          () => 0,
        );
      await until('it runs', tick);
      await leaveAndComeBack(page);
      const before = await tick();
      await until('it runs again', async () => (await tick()) > before + 30);
    });

    test('the arena says that its server is away, and joins again by itself', async () => {
      const server = await startDemo();
      const page = await open(`${server.url}/arena/?online`);
      await untilPanel(page, 'waiting');
      await server.stop();
      await untilPanel(page, 'The server cannot be reached');
      const restarted = await startDemo(server.port);
      onTestFinished(restarted.stop);
      await untilPanel(page, 'waiting');
    });
  },
);
