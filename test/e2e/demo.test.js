import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import {
  DEMO_COMMAND,
  launchChromium,
  measurePlay,
  openTab,
  readDemo,
  screenshot,
  startServerProcess,
  until,
  untilConfirmed,
} from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

const PHONE = { width: 390, height: 800 };
const agreeing = expect.objectContaining({ status: 'connected', checksum: expect.stringMatching(/^equal/) });

const untilNotice = (page, pattern, timeout) =>
  until(`the notice is ${pattern}`, async () => pattern.test((await readDemo(page)).notice), timeout);

/** Where the first player's red trousers are on the canvas, and how much of the second's blue health bar is left. */
const readCanvas = (page) =>
  page.$eval('canvas', (canvas) => {
    const find = (y, colour) => {
      const { data } = canvas.getContext('2d').getImageData(0, y, canvas.width, 1);
      return [...Array(canvas.width).keys()].filter((x) => colour.every((value, i) => data[4 * x + i] === value));
    };
    return { x: find(385, [255, 93, 93])[0], rivalHealth: find(40, [62, 197, 255]).length };
  });

describe.runIf(hasProgram('chromium', 'the demo in Chromium'))('the demo in Chromium', () => {
  let server;
  let browser;
  beforeEach(async () => {
    [server, browser] = await Promise.all([startServerProcess(DEMO_COMMAND), launchChromium()]);
  });
  afterEach(() => Promise.all([browser.close(), server.stop()]));

  /** One after another, so that players are numbered in this order and the last tab is the visible one. */
  async function join(...queries) {
    const pages = [];
    for (const query of queries) {
      if (pages.length) await untilNotice(pages.at(-1), /^Waiting/);
      pages.push(await openTab(browser, `${server.url}/?${query}`));
    }
    return pages;
  }

  test('two bots, one in a hidden tab, play at full speed over lag and loss, with the server stopped', async () => {
    const pages = await join(...Array(2).fill('room=BOTS&bot=1&lag=50&loss=5'));
    await untilConfirmed(pages, 60);
    expect(pages.flatMap((page) => page.errors)).toEqual([]);
    await server.stop();
    const sides = await measurePlay(pages, 12);
    console.log(sides.map(({ visibility, speed, rollbacks, depth }) => ({ visibility, speed, rollbacks, depth })));
    expect(sides.map(({ visibility }) => visibility)).toEqual(['hidden', 'visible']);
    for (const side of sides) {
      expect(side.speed).toBeGreaterThan(55);
      expect(side.speed).toBeLessThan(63);
      expect(side.rollbacks).toBeGreaterThan(5);
      expect(side).toMatchObject({ desyncs: 0, peers: [agreeing] });
      expect(side.peers[0].ping).toBeGreaterThan(90);
    }
    // The browser itself logs each attempt to reach the stopped server.
    expect(pages.flatMap((page) => page.errors).filter((error) => !/^WebSocket connection/.test(error))).toEqual([]);
    await screenshot(pages[1], 'fight');
    await pages[1].setViewport(PHONE);
    await screenshot(pages[1], 'fight-phone');
    expect(await pages[1].evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  });

  test('a player invites an opponent, walks, pauses, wins with real keys, and has a rematch', async () => {
    const [player] = await join('');
    await untilNotice(player, /^Waiting for an opponent/);
    await screenshot(player, 'waiting');
    const opened = new Promise((resolve) => player.once('popup', resolve));
    await player.click('#invite');
    const rival = await opened;
    const both = [player, rival];
    await untilConfirmed(both, 70);
    await player.bringToFront();

    await player.keyboard.press('Escape');
    for (const page of both) await untilNotice(page, /^Paused by P1/);
    const start = await readCanvas(player);
    await player.keyboard.down('KeyD');
    await sleep(300);
    expect(await readCanvas(player)).toEqual(start);
    await player.click('#resume');
    for (const page of both) await untilNotice(page, /^$/);
    await until('the fighter has walked', async () => (await readCanvas(player)).x > start.x + 150);

    const punchWins = async () => {
      await player.keyboard.press('KeyJ');
      return (await readDemo(player)).notice.startsWith('You win');
    };
    await until('the rival is knocked out', punchWins, 40_000);
    await untilNotice(rival, /^P1 wins/);
    await player.keyboard.up('KeyD');
    expect((await readCanvas(player)).rivalHealth).toBe(0);
    await screenshot(player, 'won');

    const { confirmed } = await readDemo(player);
    await player.click('#rematch');
    await untilNotice(player, /^Waiting for the others/);
    await rival.bringToFront();
    await rival.click('#rematch');
    await untilConfirmed(both, confirmed + 70);
    expect((await readCanvas(rival)).rivalHealth).toBe(start.rivalHealth);
    expect(await readDemo(player)).toMatchObject({ notice: '', desyncs: 0, peers: [agreeing] });

    await rival.close();
    await untilNotice(player, /^You win by forfeit/, 3000);
    expect(player.errors).toEqual([]);
  });

  test('four tabs play; one is closed; three go on in agreement', async () => {
    const [first, ...rest] = await join(...Array(4).fill('room=FOUR&players=4&bot=1&lag=50&loss=5'));
    await untilConfirmed([first, ...rest], 180);
    await screenshot(rest[2], 'four');
    await first.close();
    for (const page of rest) {
      await until('the first is gone', async () => (await readDemo(page)).peers[0].status === 'gone');
    }
    const atDrop = await Promise.all(rest.map(readDemo));
    const sides = await measurePlay(rest, 5);
    console.log(sides.map(({ speed }) => speed));
    sides.forEach((side, i) => {
      expect(side.speed).toBeGreaterThan(50);
      expect(side.rollbacks).toBeGreaterThan(atDrop[i].rollbacks);
      expect(side).toMatchObject({ desyncs: 0, peers: [{ status: 'gone' }, agreeing, agreeing] });
      for (const peer of [1, 2]) expect(side.peers[peer].checksum).not.toBe(atDrop[i].peers[peer].checksum);
    });
    expect(rest.flatMap((page) => page.errors)).toEqual([]);
  });

  test('the loss slider interrupts the match, with a countdown, and play resumes', async () => {
    const [cut, other] = await join('room=CUT&bot=1', 'room=CUT&bot=1');
    await untilConfirmed([cut, other], 30);
    const setLoss = (value) =>
      cut.$eval(
        '#loss',
        (slider, value) => Object.assign(slider, { max: 100, value }).dispatchEvent(new Event('input')),
        value,
      );
    await setLoss(100);
    await untilNotice(other, /^Connection interrupted\nDropping P1 in 4 s/);
    await setLoss(0);
    await untilConfirmed([cut, other], (await readDemo(other)).confirmed + 60);
    expect(await readDemo(other)).toMatchObject({ notice: '', desyncs: 0 });
  });

  test('a full room says so, and its code is shown as text', async () => {
    const code = '<img src=x>';
    const query = new URLSearchParams({ room: code });
    await untilConfirmed(await join(query, query), 1);
    const [late] = await join(query);
    await untilNotice(late, /^This room is full/);
    expect(await late.$eval('#room', (room) => [room.textContent, room.childElementCount])).toEqual([code, 0]);
    await late.setViewport(PHONE);
    await screenshot(late, 'full-phone');
    await Promise.all([late.waitForNavigation(), late.click('#new-room')]);
    await untilNotice(late, /^Waiting for an opponent/);
    expect(late.errors).toEqual([]);
  });

  test('a server that goes away, or cannot be reached, gives a message', async () => {
    const [page] = await join('');
    await untilNotice(page, /^Waiting/);
    const files = new Map();
    for (const path of ['/', '/main.js', '/style.css', '/icon.svg']) {
      const response = await fetch(server.url + path);
      files.set(path, { contentType: response.headers.get('content-type'), body: await response.text() });
    }
    await server.stop();
    await untilNotice(page, /^The server went away/);
    await page.setRequestInterception(true);
    page.on('request', (request) => request.respond(files.get(new URL(request.url()).pathname)));
    await Promise.all([page.waitForNavigation(), page.click('#retry')]);
    await untilNotice(page, /^Cannot reach the server/);
    expect((await readDemo(page)).notice).toContain('npm start');
  });
});
