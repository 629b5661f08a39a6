import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  DEMO_COMMAND,
  launchChromium,
  launchFirefox,
  openTab,
  readDemo,
  startServerProcess,
  until,
  untilConfirmed,
} from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { startPeerServer } from '../transport/servers.js';

const SUITE = 'Chromium against Firefox';

/** Runs in the page: keeps each connection that gets a channel, so that the test can break it. */
function catchConnections() {
  const { createDataChannel } = RTCPeerConnection.prototype;
  window.caught = new Set();
  RTCPeerConnection.prototype.createDataChannel = function (...args) {
    window.caught.add(this);
    return createDataChannel.apply(this, args);
  };
}

describe.runIf(hasProgram('chromium', SUITE) && hasProgram('firefox', SUITE))(SUITE, () => {
  let demo;
  const browsers = [];
  beforeAll(async () => {
    demo = await startServerProcess(DEMO_COMMAND);
    for (const launch of [launchChromium, launchFirefox]) browsers.push(await launch());
  });
  afterAll(() => Promise.all([demo?.stop(), ...browsers.map((browser) => browser.close())]));

  it('goes on with a fight after Firefox has reloaded, though it closes its sockets before pagehide', async () => {
    const pages = [];
    for (const browser of browsers) pages.push(await openTab(browser, `${demo.url}/?bot=1&room=reload`));
    onTestFinished(() => Promise.all(pages.map((page) => page.close())));
    const [stayer, reloader] = pages;
    await untilConfirmed(pages, 30);
    await reloader.reload();
    await untilConfirmed(pages, (await readDemo(stayer)).confirmed + 90);
    expect(await readDemo(stayer)).toMatchObject({ notice: '', matches: 0, desyncs: 0 });
  });

  it.each(['simple-peer', 'peerjs'])('plays the demo over %s, through torn connections and a rematch', async (name) => {
    const query = new URLSearchParams({ bot: 1, lag: 75, loss: 5, room: name });
    if (name === 'peerjs') query.set('peerjs', (await startPeerServer()).url);
    const pages = [];
    for (const browser of browsers) {
      const page = await openTab(browser, 'about:blank');
      onTestFinished(() => page.close());
      await page.evaluateOnNewDocument(catchConnections);
      await page.goto(`${demo.url}/?${query}`);
      pages.push(page);
    }
    const readAll = () => Promise.all(pages.map(readDemo));
    await untilConfirmed(pages, 120);
    for (const page of pages) {
      const closed = await page.evaluate(() => {
        const live = [...window.caught].filter(({ connectionState }) => connectionState === 'connected');
        for (const connection of live) connection.close();
        return live.length;
      });
      expect(closed).toBeGreaterThan(0);
      await untilConfirmed(pages, (await readDemo(page)).confirmed + 90);
    }
    // Giving up ends the match sooner than the bots would, and both then ask for another.
    await pages[1].$eval('#give-up', (button) => button.click());
    await until('the match has ended', async () => (await readAll()).every(({ matches }) => matches === 1));
    const before = await readAll();
    await Promise.all(pages.map((page, side) => untilConfirmed([page], before[side].confirmed + 240)));
    for (const [side, page] of pages.entries()) {
      const { rollbacks, desyncs, peers } = await readDemo(page);
      expect(rollbacks).toBeGreaterThan(before[side].rollbacks);
      expect([desyncs, peers[0].checksum, page.errors]).toEqual([0, expect.stringMatching(/^equal/), []]);
      expect(await page.$eval('#invite', ({ search }) => new URLSearchParams(search).get('peerjs'))).toBe(
        query.get('peerjs'),
      );
    }
  });
});
