// Two visible pages that play each other from the keyboard, for the test of hints and their benchmark.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { startSignalingServer } from '../../dist/server.js';
import { launchChromium, openTab, until } from '../support/browser.js';

const HTML = '<link rel="icon" href="data:,"><script type="module" src="/js"></script>';
const KEYS = ['KeyA', 'KeyD', 'KeyJ'];
/** More than the input delay, and the keyboard's backlog. */
const TICKS_TO_SETTLE = 6;

/** `delay` is added each way, in milliseconds. `options` are the match's. */
export async function startDuel({ delay, options }) {
  const entryPoints = [fileURLToPath(new URL('hints-page.js', import.meta.url))];
  const [script] = buildSync({ entryPoints, bundle: true, format: 'esm', write: false, tsconfigRaw: {} }).outputFiles;
  const site = createServer(({ url }, response) => {
    response.writeHead(200, { 'content-type': `text/${url === '/js' ? 'javascript' : 'html'}; charset=utf-8` });
    response.end(url === '/js' ? script.text : HTML);
  }).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const signaling = await startSignalingServer({ port: 0 });
  const browser = await launchChromium({ defaultViewport: { width: 200, height: 100 } });
  const stop = () => Promise.all([browser.close(), signaling.close(), site.close()]);
  try {
    const setup = JSON.stringify({ url: `ws://127.0.0.1:${signaling.port}`, delay, options });
    const address = `http://127.0.0.1:${site.address().port}/?${new URLSearchParams({ setup })}`;
    // Each context has a window of its own, so that neither page hides the other.
    const pages = await Promise.all([0, 1].map(async () => openTab(await browser.createBrowserContext(), address)));
    for (const page of pages) await until('it plays', () => page.evaluate(() => window.match?.confirmedTick > 60));
    return { pages, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Presses and lets go of keys for that many changes, 40 to 140 ms apart by Node's clock, which knows no frames. */
export async function tapKeys({ keyboard }, changes, random) {
  for (let tap = 0; tap < changes / 2; tap++) {
    const key = KEYS[Math.floor(random() * KEYS.length)];
    for (const action of ['down', 'up']) await Promise.all([keyboard[action](key), sleep(40 + 100 * random())]);
  }
}

/** Waits until each page has confirmed all that was pressed so far, and returns what each has counted. */
export async function settledCounts(pages) {
  const ticks = await Promise.all(pages.map((page) => page.evaluate(() => match.tick)));
  const goal = Math.max(...ticks) + TICKS_TO_SETTLE;
  for (const page of pages)
    await until('all is confirmed', () => page.evaluate((tick) => match.confirmedTick > tick, goal));
  const read = () => {
    const { total, peers } = match.stats;

    return { ...peers[0].total, ...total, rtt: peers[0].rtt, framesDrawn, hidden: document.hidden };
  };
  return Promise.all(pages.map((page) => page.evaluate(read)));
}
