import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { serve } from '../signaling/clients.js';
import { launchChromium, openTab, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

const SCRIPT = fileURLToPath(new URL('../../dist/hitconfirm.min.js', import.meta.url));
const HEARTBEAT_MS = 700;

async function start() {
  const server = await serve({ limits: { heartbeatMs: HEARTBEAT_MS, resumeMs: 1500 } });
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  return async function openPlayer(prepare = () => {}) {
    const page = await openTab(browser, `${server.url}/healthz`);
    await page.evaluate(prepare);
    await page.addScriptTag({ path: SCRIPT });
    await page.evaluate(async () => {
      const { defineGame, defineInput, joinRoom, simplePeer } = hitconfirm;
      const game = defineGame({ version: '1', input: defineInput({ a: 'button' }), init: () => ({}), step() {} });
      window.room = await joinRoom({ transport: simplePeer({ url: '/' }), game, code: 'dojo', create: true });
      window.wentOffline = false;
      room.on('onlineChanged', () => (window.wentOffline = true));
      window.play = () => room.play(game).then(() => room.peers);
    });
    return page;
  };
}

describe.runIf(hasProgram('chromium', 'frozen pages'))('a page in Chromium', () => {
  it('shows as away while it is frozen, and meets its friend on waking after its seat has expired', async () => {
    const openPlayer = await start();
    const [host, friend] = [await openPlayer(), await openPlayer()];
    const lifecycle = await host.createCDPSession();
    const online = () => friend.evaluate(() => `${room.members.map((member) => member.online)}`);
    await lifecycle.send('Page.setWebLifecycleState', { state: 'frozen' });
    await until('the host is away', async () => (await online()) === 'false,true');
    await until('its seat is freed', async () => (await online()) === 'true');
    await lifecycle.send('Page.setWebLifecycleState', { state: 'active' });
    await until('the host is back', async () => (await online()) === 'true,true');
    const [ours, theirs] = await Promise.all([host, friend].map((page) => page.evaluate(() => play())));
    expect([ours.length, ours]).toEqual([2, theirs]);
  });

  it('stays online while only its timers stand still, as in a tab that has long been hidden', async () => {
    const openPlayer = await start();
    const host = await openPlayer(() => {
      window.setInterval = window.setTimeout = () => 1;
    });
    await sleep(4 * HEARTBEAT_MS);
    expect(await host.evaluate(() => wentOffline)).toBe(false);
  });
});
