import { expect, onTestFinished, test } from 'vitest';
import {
  DEMO_COMMAND,
  launchChromium,
  openTab,
  readDemo,
  startServerProcess,
  untilConfirmed,
} from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { openWebKit } from '../support/webkit.js';

const canRun = ['chromium', 'webkit', 'xvfb'].every((program) => hasProgram(program, 'WebKit against Chromium'));

// Debian's WebKit has no WebRTC, so they play over the relay.
test.runIf(canRun)('WebKit plays the demo against Chromium, and goes on after a reload', async () => {
  const demo = await startServerProcess(DEMO_COMMAND);
  onTestFinished(demo.stop);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const url = `${demo.url}/?bot=1&lag=75&room=webkit`;
  const pages = [await openTab(browser, url), await openWebKit(url)];
  const [chromium, webkit] = pages;
  await untilConfirmed(pages, 120);
  await webkit.reload();
  await untilConfirmed(pages, (await readDemo(chromium)).confirmed + 240);
  for (const { rollbacks, desyncs, matches, peers } of await Promise.all(pages.map(readDemo))) {
    expect(rollbacks).toBeGreaterThan(0);
    expect([desyncs, matches, peers[0].checksum]).toEqual([0, 0, expect.stringMatching(/^equal/)]);
  }
  expect(chromium.errors).toEqual([]);
});
