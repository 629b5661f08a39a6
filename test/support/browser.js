import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';
import { freePort } from './ports.js';
import { findProgram } from './programs.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const CHROMIUM_ON_LOOPBACK = [
  '--allow-loopback-in-peer-connection',
  // Without permission for the microphone, Chromium gathers no candidate where there is no default route.
  '--use-fake-ui-for-media-stream',
  '--disable-features=WebRtcHideLocalIpsWithMdns',
];

const FIREFOX_ON_LOOPBACK = {
  'media.peerconnection.ice.loopback': true,
  'media.peerconnection.ice.obfuscate_host_addresses': false,
  // Like Chromium, it gathers no candidate without permission for the microphone.
  'permissions.default.microphone': 1,
  'media.navigator.permission.disabled': true,
};

/**
 * Starts Chromium with background tabs throttled as a user's are. WebRTC works with loopback alone, unless
 * `ordinaryWebRtc` keeps the settings that a player has.
 */
export function launchChromium({ args = [], ordinaryWebRtc = false, ...options } = {}) {
  return puppeteer.launch({
    executablePath: findProgram('chromium'),
    defaultViewport: { width: 1000, height: 820 },
    ignoreDefaultArgs: [
      '--disable-background-timer-throttling',
      '--disable-backgrounding-occluded-windows',
      '--disable-renderer-backgrounding',
    ],
    ...options,
    args: [
      ...(ordinaryWebRtc ? [] : CHROMIUM_ON_LOOPBACK),
      // The address bar's popups are pages too, which cost each window most of a second though nobody sees them.
      '--disable-features=MediaRouter,WebUIOmniboxPopup,WebUIOmniboxAimPopup',
      '--disable-component-update',
      '--disable-gpu',
      '--disable-quic',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      ...args,
    ],
  });
}

/** Starts Firefox, with `ordinaryWebRtc` as for Chromium. */
export function launchFirefox({ extraPrefsFirefox = {}, ordinaryWebRtc = false, ...options } = {}) {
  return puppeteer.launch({
    browser: 'firefox',
    executablePath: findProgram('firefox'),
    defaultViewport: { width: 1000, height: 820 },
    ...options,
    extraPrefsFirefox: { ...(!ordinaryWebRtc && FIREFOX_ON_LOOPBACK), ...extraPrefsFirefox },
  });
}

/** Runs a command that prints its address, such as `hitconfirm demo`, until `stop`. */
export async function startServerProcess([command, ...args], options = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'inherit'], ...options });
  const exited = once(child, 'exit');
  const url = await new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => {
      const address = /(?:http|ws)(:\/\/\S+:\d+)/.exec(text);
      if (address) resolve(`http${address[1]}`);
    });
    exited.then(([code]) => reject(new Error(`${command} ${args.join(' ')} exited with ${code}`)), reject);
  });
  const stop = async () => {
    // A detached command leads a process group, and its children must go with it.
    if (options.detached) process.kill(-child.pid);
    else child.kill();
    await exited;
  };
  return { url, stop };
}

export const HITCONFIRM = [process.execPath, pathOf('../../dist/cli.js')];
export const DEMO_COMMAND = [...HITCONFIRM, 'demo', '--port', '0'];

/** Serves the demo on a port that stays free when it stops. `startDemo(server.port)` brings it back. */
export async function startDemo(knownPort) {
  const port = knownPort ?? (await freePort());
  return { port, ...(await startServerProcess([...HITCONFIRM, 'demo', '--port', `${port}`])) };
}

/**
 * Runs in the page. With no GPU, painting a large canvas on every frame takes most of a core, so this lets through the
 * strokes of one frame in eight. The page's own code still runs on every frame.
 */
function paintSeldom() {
  const { prototype } = CanvasRenderingContext2D;
  let [frames, frameAt] = [0];
  for (const name of ['clearRect', 'drawImage', 'fill', 'fillRect', 'fillText', 'stroke', 'strokeRect', 'strokeText']) {
    const paint = prototype[name];
    prototype[name] = function (...args) {
      const isLarge = this.canvas.width >= 960 && this.canvas.isConnected;
      // This clock stands still during a frame.
      const now = document.timeline.currentTime;
      if (isLarge && now !== frameAt) [frames, frameAt] = [frames + 1, now];
      if (!isLarge || frames % 8 === 1) paint.apply(this, args);
    };
  }
}

/** Opens a tab in front of the others. `page.errors` collects its console errors and uncaught exceptions. */
export async function openTab(browser, url) {
  const page = await browser.newPage();
  page.errors = [];
  page.on('console', (message) => message.type() === 'error' && page.errors.push(message.text()));
  page.on('pageerror', (error) => page.errors.push(error.message));
  if (process.env.PAINT_SELDOM) await page.evaluateOnNewDocument(paintSeldom);
  await page.goto(url);
  return page;
}

/** Polls from outside, since a hidden page's own frames and timers stand still. */
export async function until(what, check, timeout = 20_000) {
  for (const deadline = performance.now() + timeout; performance.now() < deadline; await sleep(50)) {
    if (await check()) return;
  }
  throw new Error(`Waited ${timeout} ms in vain until ${what}`);
}

/** The demo's stats panel and notice. `at` is the page's clock, in seconds. */
export function readDemo(page) {
  return page.evaluate(() => ({
    ...Object.fromEntries(
      [...document.querySelectorAll('[data-stat]')].map((stat) => [stat.dataset.stat, Number(stat.textContent)]),
    ),
    peers: [...document.querySelectorAll('#peers tr')].map(({ cells }) => ({
      status: cells[1].textContent,
      ping: Number.parseInt(cells[2].textContent, 10),
      loss: Number.parseInt(cells[3].textContent, 10),
      checksum: cells[4].textContent,
    })),
    notice: ['title', 'detail']
      .map((part) => document.querySelector(`#notice-${part}`).textContent)
      .join('\n')
      .trim(),
    visibility: document.visibilityState,
    at: performance.now() / 1000,
  }));
}

export async function untilConfirmed(pages, ticks) {
  let panels;
  const reached = async () => {
    panels = await Promise.all(pages.map(readDemo));
    return panels.every(({ confirmed }) => confirmed >= ticks);
  };
  await until(`all have confirmed ${ticks} ticks`, reached).catch((cause) => {
    throw new Error(`Play stopped at ${JSON.stringify(panels)}`, { cause });
  });
}

/** Lets the demo play, and returns each page's panel with its `speed` in confirmed ticks a second. */
export async function measurePlay(pages, seconds) {
  const before = await Promise.all(pages.map(readDemo));
  await sleep(seconds * 1000);
  const after = await Promise.all(pages.map(readDemo));
  return after.map((end, i) => ({ ...end, speed: (end.confirmed - before[i].confirmed) / (end.at - before[i].at) }));
}

/** Saves a picture of the page in test/screenshots, for a person to look at. */
export async function screenshot(page, name, { fullPage = true } = {}) {
  mkdirSync(pathOf('../screenshots'), { recursive: true });
  await page.screenshot({ path: pathOf(`../screenshots/${name}.png`), fullPage });
}
