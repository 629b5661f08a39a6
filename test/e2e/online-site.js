// A server with a page that is little more than a call of playOnline, and the means to follow it from outside.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { attachSignaling } from '../../dist/server.js';
import { openTab, until } from '../support/browser.js';

const PAGE = `<!doctype html>
<meta name="viewport" content="width=device-width" /><link rel="icon" href="data:," />
<canvas></canvas>
<script src="/hitconfirm.js"></script>
<script>
  const { defineGame, defineInput, keyboard, playOnline, simplePeer } = hitconfirm;
  const { relayOnly, version = '1', ...options } = JSON.parse(new URLSearchParams(location.search).get('options') ?? '{}');
  const game = defineGame({
    version,
    players: 2,
    input: defineInput({ right: 'button', win: 'button' }),
    init: () => ({ x: [20, 200] }),
    step({ x }, inputs, frame) {
      inputs.forEach((pad, player) => (x[player] += +pad.right));
      if (inputs.some((pad) => pad.win)) frame.end([inputs.findIndex((pad) => pad.win)]);
    },
  });
  const pen = document.querySelector('canvas').getContext('2d');
  function render({ state }) {
    pen.clearRect(0, 0, 300, 150);
    for (const x of state.x) pen.fillRect(x % 280, 100, 20, 40);
  }
  if (relayOnly) options.transport = simplePeer({ url: '/', relayOnly });
  const online = playOnline({ game, input: keyboard({ right: 'ArrowRight', win: 'KeyW' }), render, ...options });
  const statuses = [];
  online.on('changed', (status) => statuses.push(status));
</script>`;

export async function startSite(options = {}) {
  const library = readFileSync(new URL('../../dist/hitconfirm.min.js', import.meta.url));
  const http = createServer(({ url }, response) => {
    const isLibrary = url === '/hitconfirm.js';
    response.setHeader('content-type', `text/${isLibrary ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(isLibrary ? library : PAGE);
  });
  const signaling = await attachSignaling(http, { relay: true, ...options });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => Promise.all([signaling.close(), http.close(), http.closeAllConnections()]));
  const urlFor = (page = {}) => `http://127.0.0.1:${http.address().port}/?options=${JSON.stringify(page)}`;
  return { urlFor, signaling };
}

export async function open(browser, url) {
  const page = await openTab(browser, url);
  onTestFinished(() => page.isClosed() || page.close());
  return page;
}

export const read = (page, expression) => page.evaluate(`JSON.stringify(${expression}) ?? 'null'`).then(JSON.parse);

/** Waits until the status of each page has these fields. */
export async function untilStatus(pages, wanted, timeout) {
  const fields = typeof wanted === 'string' ? { kind: wanted } : wanted;
  let seen;
  const holds = async () => {
    seen = await Promise.all([pages].flat().map((page) => read(page, 'online.status').catch(() => ({}))));
    return seen.every((status) => Object.entries(fields).every(([name, value]) => status[name] === value));
  };
  await until(`the status is ${JSON.stringify(fields)}`, holds, timeout).catch((cause) => {
    throw new Error(`${cause.message}. It is ${JSON.stringify(seen)}`);
  });
}

export async function duel(browser, url) {
  const host = await open(browser, url);
  await untilStatus(host, 'waiting');
  const guest = await open(browser, await read(host, 'online.invite'));
  await untilStatus([host, guest], 'playing');
  return [host, guest];
}

export async function press(page, label) {
  await page.bringToFront();
  await page.locator(`::-p-aria(${label}[role="button"])`).click();
}

export async function win(page) {
  await page.bringToFront();
  await page.keyboard.press('KeyW', { delay: 80 });
}
