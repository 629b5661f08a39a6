import { describe, expect, test } from 'vitest';
import { readDemo, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { click, fieldOf, pick, untilNotice, untilText, useDemo } from './demo-page.js';
import { layoutFaults } from './layout-faults.js';

const SUITE = "the demo's lobby";
const MARKUP = '<img src=x>';
const NAMES = ['Ada', 'Bo', 'Cy', 'Di', MARKUP];
const SIZES = [
  [1366, 650],
  [390, 844],
  [844, 390],
];

const listOf = (page, selector) => page.$$eval(`${selector} li`, (items) => items.map((item) => item.textContent));

async function photograph(page, name) {
  await page.bringToFront();
  for (const [width, height] of SIZES) {
    await page.setViewport({ width, height });
    await screenshot(page, `demo-lobby-${name}-${width}x${height}`, { fullPage: false });
    expect.soft(await page.evaluate(layoutFaults), `${name} at ${width} x ${height}`).toEqual([]);
  }
}

async function say(page, text) {
  await page.bringToFront();
  await page.type('#chat-text', `${text}\n`);
}

async function giveUp(page) {
  await click(page, '#pause');
  await click(page, '#give-up');
}

describe.runIf(hasProgram('chromium', SUITE))(SUITE, () => {
  const demo = useDemo();

  test('five players chat, and the winner stays while the others watch', { timeout: 300_000 }, async () => {
    const pages = new Map();
    /** Everyone shows this queue, the first two play, and the rest watch ticks go by. */
    const expectQueue = async (...names) => {
      for (const name of names) {
        const page = pages.get(name);
        const queue = async () =>
          (await listOf(page, '#lobby-queue')).flatMap((item) => /^\d\. (.*?)( \(.*)?$/.exec(item)?.[1] ?? []);
        await expect.poll(queue, { timeout: 30_000 }).toEqual(names);
        // The fight before this one stays on the stage for a few seconds after the queue has moved on.
        const fighters = () => page.$eval('#fight', ({ ariaLabel }) => ariaLabel.split(' against ').sort());
        await expect.poll(fighters, { timeout: 30_000 }).toEqual(names.slice(0, 2).sort());
        const { confirmed } = await readDemo(page);
        await until(
          `${name} sees the fight`,
          async () => {
            const now = await readDemo(page);
            return !now.notice && now.confirmed > 0 && now.confirmed !== confirmed && now.desyncs === 0;
          },
          30_000,
        );
        expect(await page.$eval('#pause', ({ hidden }) => !hidden)).toBe(names.indexOf(name) < 2);
      }
    };
    let link;
    for (const name of NAMES) {
      const page = await demo.open(link ?? '/');
      pages.set(name, page);
      await page.setViewport({ width: 844, height: 390 });
      if (!link) await click(page, '#lobby');
      await page.waitForSelector('#select #name', { visible: true });
      await page.type('#name', name);
      if (name === 'Cy') {
        await say(page, 'Hello');
        await untilText(pages.get('Ada'), '#chat-log', /^Cy: Hello$/);
      }
      if (name === 'Bo') await photograph(page, 'select');
      await pick(page, 1 + (pages.size % 2));
      await untilText(page, '#lobby-queue', new RegExp(`${pages.size}\\. `));
      if (!link) await photograph(page, 'alone');
      link ??= await fieldOf(page, '#lobby-link');
    }
    const [ada, bo, cy, di, last] = pages.values();
    await expectQueue(...NAMES);
    await say(cy, 'I play the winner');
    await untilText(last, '#chat-log', /I play the winner/);
    await say(last, `${MARKUP} good luck`);
    for (const page of pages.values()) {
      await expect
        .poll(async () => (await listOf(page, '#chat-log')).slice(-2), { timeout: 20_000 })
        .toEqual(['Cy: I play the winner', `${MARKUP}: ${MARKUP} good luck`]);
      expect(await page.$('#lobby-panel img')).toBeNull();
      expect(await page.$eval('#moderation', ({ hidden }) => !hidden)).toBe(page === ada);
    }
    await photograph(ada, 'playing');
    await photograph(di, 'watching');

    const { confirmed } = await readDemo(ada);
    // The reloaded page gets its script only once the others have said why they wait.
    const session = await bo.createCDPSession();
    await session.send('Fetch.enable', { patterns: [{ urlPattern: '*/main.js' }] });
    const reloaded = bo.reload();
    await untilNotice(ada, /^The opponent is away\nDropping Bo in/);
    await untilNotice(di, /^A player is away/);
    await session.send('Fetch.disable');
    await reloaded;
    await cy.reload();
    await expectQueue(...NAMES);
    expect((await readDemo(bo)).confirmed).toBeGreaterThan(confirmed);

    await cy.bringToFront();
    await cy.type('#chat-text', 'was');
    await giveUp(bo);
    await untilNotice(ada, /^You win by forfeit\nThe next fight/);
    await ada.reload();
    await expectQueue('Ada', 'Cy', 'Di', MARKUP, 'Bo');
    await cy.bringToFront();
    await cy.keyboard.type(' sad\n');
    await untilText(di, '#chat-log', /Cy: was sad$/);
    expect(await cy.evaluate(() => document.activeElement.id)).toBe('');
    await giveUp(ada);
    await expectQueue('Cy', 'Di', MARKUP, 'Bo', 'Ada');

    await di.close();
    await untilNotice(cy, /^The opponent is away\nDropping Di in/);
    await expectQueue('Cy', MARKUP, 'Bo', 'Ada');
    for (const [name, action, notice] of [
      ['Bo', 'kick', /^You were removed/],
      [MARKUP, 'ban', /^You are banned/],
    ]) {
      const id = await ada.$$eval(
        '#lobby-member option',
        (all, text) => all.find((one) => one.text === text).value,
        name,
      );
      await ada.select('#lobby-member', id);
      await click(ada, `#${action}`);
      await untilNotice(pages.get(name), notice);
    }
    await expectQueue('Cy', 'Ada');
    await click(cy, '#sit-out');
    await untilNotice(ada, /^Waiting for a challenger/);
    expect([...pages.values()].flatMap(({ errors }) => errors)).toEqual([]);
  });
});
