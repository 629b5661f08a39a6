import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { openTab, until } from '../support/browser.js';

/** The left edges of what is drawn on one row of the canvas, against the colour of its last pixel. */
export const edgesOnRow = (page, y) =>
  page.evaluate((y) => {
    const canvas = document.querySelector('canvas');
    if (!canvas) return [];
    const row = new Uint32Array(canvas.getContext('2d').getImageData(0, y, canvas.width, 1).data.buffer);
    const drawn = (x) => x >= 0 && row[x] !== row.at(-1);
    return [...row.keys()].filter((x) => drawn(x) && !drawn(x - 1));
  }, y);

/** Opens a page twice, as a person would: the first tab has made the room and is hidden when the second joins. */
export async function openTwoTabs(browser, url) {
  const context = await browser.createBrowserContext();
  onTestFinished(() => context.close());
  const first = await openTab(context, url);
  await sleep(500);
  return [first, await openTab(context, url)];
}

/** Opens a page of `playOnline`, and then its invite link in a second tab. */
export async function openAndInvite(browser, url) {
  const context = await browser.createBrowserContext();
  onTestFinished(() => context.close());
  const first = await openTab(context, url);
  await untilPanel(first, 'waiting');
  return [first, await openTab(context, await first.$eval('>>> [part=field]', ({ value }) => value))];
}

/** What the panel of `playOnline` shows: the kind of status, and then its words. Empty while the page loads. */
export const panelOf = (page) =>
  page
    .$eval('hitconfirm-panel', ({ dataset, shadowRoot }) =>
      [dataset.status, ...[...shadowRoot.querySelectorAll('p')].map((line) => line.textContent)].join(' ').trim(),
    )
    .catch(() => '');

export const untilPanel = (page, words, timeout = 40_000) =>
  expect.poll(() => panelOf(page), { timeout }).toMatch(words);

export async function pressInPanel(page, label) {
  await page.bringToFront();
  await page.locator(`::-p-aria(${label}[role="button"])`).click();
}

/** A hidden tab draws nothing, so each comes to the front in turn. The last of `tabs` stays there. */
export async function untilBothDrawTheSame(tabs, row) {
  const drawn = [];
  await until('both tabs draw the same', async () => {
    for (const [side, tab] of tabs.entries()) {
      await tab.bringToFront();
      await tab.evaluate(() => new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)));
      drawn[side] = await edgesOnRow(tab, row);
    }
    return `${drawn[0]}` === `${drawn[1]}`;
  });
  return drawn[0];
}

/** Each tab in turn comes to the front and walks left, and the other must then draw the same. */
export async function walkInBothTabs(tabs, { row, start }) {
  let expected = start;
  for (const tab of [tabs[1], tabs[0]]) {
    await tab.bringToFront();
    await until(`it draws ${expected}`, async () => `${await edgesOnRow(tab, row)}` === `${expected}`);
    await tab.keyboard.down('ArrowLeft');
    await until('a player has walked', async () => `${await edgesOnRow(tab, row)}` !== `${expected}`);
    await tab.keyboard.up('ArrowLeft');
    await sleep(400);
    expected = await untilBothDrawTheSame(tabs, row);
  }
  expect(expected.map((x, player) => x < start[player])).toEqual([true, true]);
  expect(tabs.flatMap((tab) => tab.errors)).toEqual([]);
}

/** For a page that keeps its match to itself: a packet that leaves while a key event is being handled is a hint. */
export async function untilKeyIsHinted(page) {
  await page.evaluate(() => {
    let key;
    addEventListener('keydown', (event) => (key = event), { capture: true });
    const { send } = RTCDataChannel.prototype;
    RTCDataChannel.prototype.send = function (data) {
      window.hinted ||= key !== undefined && key.eventPhase !== Event.NONE;
      send.call(this, data);
    };
  });
  await until('a key is hinted', async () => {
    await page.keyboard.press('ArrowLeft', { delay: 40 });
    return page.evaluate(() => window.hinted);
  });
}
