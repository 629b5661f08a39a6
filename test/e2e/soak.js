// Bots play the demo, Chromium against Firefox, over lag and loss and through rematches: node test/e2e/soak.js SECONDS
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DEMO_COMMAND,
  launchChromium,
  launchFirefox,
  openTab,
  readDemo,
  startServerProcess,
  untilConfirmed,
} from '../support/browser.js';

const SECONDS = Number(process.argv[2] ?? 600);
const CHECK_SECONDS = 5;
/** From the middle to the end. Code that is compiled late, and the recording of the current match, fit in it. */
const HEAP_SLACK_MB = 1;

async function heapOf(page) {
  const devtools = await page.createCDPSession();
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  await devtools.detach();
  return usedSize / 2 ** 20;
}

/** Returns what went wrong. */
async function soak(pages) {
  await untilConfirmed(pages, 120);
  const read = () => Promise.all(pages.map(readDemo));
  const misses = [];
  const heaps = [await heapOf(pages[0])];
  const first = await read();
  const checks = Math.ceil(SECONDS / 2 / CHECK_SECONDS);
  let last = first;
  while (heaps.length < 3 && !misses.length) {
    for (let check = 0; check < checks && !misses.length; check++) {
      await sleep((SECONDS * 1000) / 2 / checks);
      const now = await read();
      if (now.some(({ desyncs }) => desyncs > 0)) misses.push('A desync');
      if (now.some(({ confirmed }, side) => confirmed <= last[side].confirmed)) {
        misses.push(`Play stopped at ${JSON.stringify(now)}`);
      }
      last = now;
    }
    heaps.push(await heapOf(pages[0]));
  }

  ['Chromium', 'Firefox'].forEach((name, side) => {
    const { confirmed, at, matches, rollbacks, desyncs } = last[side];
    const speed = ((confirmed - first[side].confirmed) / (at - first[side].at)).toFixed(1);
    console.log(`${name}: ${speed} ticks a second, ${matches} rematches, ${rollbacks} rollbacks, ${desyncs} desyncs`);
    misses.push(...pages[side].errors.map((error) => `${name} logged: ${error}`));
  });
  console.log(`Chromium's heap at the start, middle and end: ${heaps.map((heap) => heap.toFixed(2)).join(', ')} MB`);
  if (heaps[2] - heaps[1] > HEAP_SLACK_MB) misses.push('The heap grows');
  return misses;
}

if (!(SECONDS >= 2)) throw new Error('Give the length in seconds, at least 2: node test/e2e/soak.js 600');
const server = await startServerProcess(DEMO_COMMAND);
const browsers = [];
try {
  for (const launch of [launchChromium, launchFirefox]) browsers.push(await launch());
  const url = `${server.url}/?room=SOAK&bot=1&lag=75&loss=5`;
  const misses = await soak(await Promise.all(browsers.map((browser) => openTab(browser, url))));
  console.log(misses.join('\n') || 'No desync, no stop, and a flat heap');
  process.exitCode = misses.length ? 1 : 0;
} finally {
  await Promise.all([server.stop(), ...browsers.map((browser) => browser.close())]);
}
