// A server for online-page.js, and the means to follow that page from outside.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect } from 'vitest';
import { attachSignaling } from '../../dist/server.js';
import { launchChromium, openTab, until } from '../support/browser.js';
import { freePort } from '../support/ports.js';
import { rules } from './online-rules.js';

export const ROUTES = [
  ['over a direct link', {}],
  ['over the relay', { relayOnly: true }],
];

const source = (path) => readFileSync(new URL(path, import.meta.url));
const HEAD = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width" />
<link rel="icon" href="data:," />`;
/** The build for script tags has no PeerJS. */
const withPeerJs = () => {
  const contents = ['', '/online', '/peerjs'].map((entry) => `export * from 'hitconfirm${entry}';`).join('');
  const stdin = { contents, resolveDir: import.meta.dirname };
  return buildSync({ stdin, bundle: true, globalName: 'hitconfirm', write: false, tsconfigRaw: {} }).outputFiles[0]
    .text;
};
const FILES = {
  '/': `${HEAD}<canvas></canvas><script src="/hitconfirm.js"></script><script src="/page.js"></script>`,
  '/elsewhere': `${HEAD}<input autofocus />`,
  '/hitconfirm.js': source('../../dist/hitconfirm.min.js'),
  '/page.js': `${rules}\n${source('online-page.js')}`,
};
/** The browser's own notices of a socket that has failed. */
const NOTICES = /WebSocket connection|net::ERR_|establish a connection|was interrupted while/;

/** Tests that run at once share it, so by default its hidden tabs keep their speed. */
export function useBrowser(launch = () => launchChromium({ ignoreDefaultArgs: [] })) {
  const shared = {};
  beforeAll(async () => {
    shared.browser = await launch();
  });
  afterAll(() => shared.browser.close());
  return shared;
}

/** `pageOptions` are for each page. The test fails if one of them reports an error. */
export async function startSite({ onTestFinished }, { browser }, pageOptions = {}, serverOptions = {}) {
  const port = await freePort();
  const files = pageOptions.peerServer ? { ...FILES, '/hitconfirm.js': withPeerJs() } : FILES;
  const pages = [];
  let stop;
  const site = {
    origin: `http://127.0.0.1:${port}`,
    async start() {
      const http = createServer(({ url }, response) => {
        const [path] = url.split('?');
        response.setHeader('content-type', `text/${path.endsWith('.js') ? 'javascript' : 'html'}; charset=utf-8`);
        response.end(files[path]);
      });
      const signaling = await attachSignaling(http, { relay: true, ...serverOptions });
      await once(http.listen(port, '127.0.0.1'), 'listening');
      stop = () => Promise.all([signaling.close(), http.close(), http.closeAllConnections()]);
    },
    stop: () => stop(),
    urlFor: (options, code) =>
      `${site.origin}/?options=${encodeURIComponent(JSON.stringify({ ...pageOptions, ...options }))}${code ? `#room=${code}` : ''}`,
    async visit(url) {
      const page = await openTab(browser, url);
      pages.push(page);
      return page;
    },
    open: (options, code) => site.visit(site.urlFor(options, code)),
    follow: async (host, options) => site.open(options, await read(host, 'online.room.code')),
    async duel(options) {
      const host = await site.open(options);
      await untilStatus(host, 'waiting');
      const guest = await site.visit(await read(host, 'online.invite'));
      await untilStatus([host, guest], 'playing');
      return [host, guest];
    },
  };
  await site.start();
  onTestFinished(async () => {
    const errors = pages.flatMap((page) => page.errors).filter((error) => !NOTICES.test(error));
    await Promise.all(pages.map((page) => page.isClosed() || page.close()));
    await stop();
    expect(errors).toEqual([]);
  });
  return site;
}

export const read = (page, expression) => page.evaluate(`JSON.stringify(${expression}) ?? 'null'`).then(JSON.parse);
export const untilTrue = (page, expression) => until(expression, () => page.evaluate(expression).catch(() => false));
export const reload = (...pages) => Promise.all(pages.map((page) => page.reload()));
export const win = (page) => page.evaluate('pad.win = true');

/** Waits until the status of each page has these fields. */
export async function untilStatus(pages, wanted, timeout) {
  const fields = typeof wanted === 'string' ? { kind: wanted } : wanted;
  const readAll = (expression) => Promise.all([pages].flat().map((page) => read(page, expression).catch(() => ({}))));
  const matches = (status) => Object.entries(fields).every(([name, value]) => status[name] === value);
  const late = new Error();
  try {
    const holds = async () => {
      const statuses = await readAll('online.status');
      if (statuses.every(matches)) return true;
      if (statuses.some(({ kind }) => kind === 'failed')) throw late;
    };
    await until('', holds, timeout);
  } catch {
    const past = await readAll(`statuses.slice(-9).map((status) => Object.values(status).map((value) =>
      value?.message ?? value?.reason ?? value).join(' ').trim())`);
    late.message = `No status ${JSON.stringify(fields)} after:\n${past.map((each) => JSON.stringify(each)).join('\n')}`;
    throw late;
  }
}

/** Waits until all play one match, and resolves to its seed. */
export async function untilPlaying(pages) {
  await untilStatus(pages, 'playing');
  const from = Math.max(...(await Promise.all(pages.map((page) => read(page, 'online.match.confirmedTick ?? 0')))));
  for (const page of pages) await untilTrue(page, `online.match.confirmedTick > ${from + 10}`);
  await untilStatus(pages, 'playing');
  const ids = await Promise.all(pages.map((page) => read(page, 'online.match.state.seed')));
  expect(new Set(ids).size).toBe(1);
  return ids[0];
}

export const PANEL = `document.querySelector('hitconfirm-panel').shadowRoot`;

export function press(page, label) {
  const button = `[...${PANEL}.querySelectorAll('button')].find((each) => each.textContent === '${label}')`;
  return untilTrue(page, `${button}.checkVisibility() && !${button}.click()`);
}

/** The causes that the page has named, in order and with no repeats. */
export async function causesOf(page) {
  return [...new Set((await read(page, 'statuses')).flatMap(({ cause }) => cause ?? []))];
}
