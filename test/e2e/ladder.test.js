import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium, openTab, screenshot, startServerProcess } from '../support/browser.js';
import { freePort } from '../support/ports.js';
import { hasProgram } from '../support/programs.js';
import { untilPanel } from './small-examples-play.js';

const SERVER = [process.execPath, fileURLToPath(new URL('../../examples/ladder/server.js', import.meta.url))];
const PASSWORD = 'open sesame';

async function submit(page, form, fields) {
  for (const [name, text] of Object.entries(fields)) await page.locator(`${form} [name=${name}]`).fill(text);
  await page.click(`${form} button`);
}

const soon = (read) => expect.poll(read, { timeout: 40_000 });
const statusOf = (page) => soon(() => page.$eval('#status', ({ textContent }) => textContent));
const boardOf = (page) =>
  soon(() =>
    page.$$eval('#board tr', (rows) => rows.map(({ cells }) => [...cells].map((it) => it.textContent).join(' '))),
  );

test.runIf(hasProgram('chromium', 'the ladder'))(
  'two sign up and fight through a reload, miss no result, and sign out, and the ladder survives a restart',
  { timeout: 120_000 },
  async () => {
    const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-ladder-'));
    const start = (PORT) =>
      startServerProcess(SERVER, { env: { ...process.env, PORT, LADDER_DB: join(folder, 'db') } });
    let server = await start(`${await freePort()}`);
    const browser = await launchChromium();
    onTestFinished(async () => {
      await Promise.all([browser.close(), server.stop()]);
      rmSync(folder, { recursive: true });
    });
    expect((await fetch(server.url, { method: 'HEAD' })).status).toBe(200);
    async function signUp(name, viewport) {
      const page = await openTab(await browser.createBrowserContext(), server.url);
      await page.setViewport(viewport);
      await submit(page, '#sign-in', { name, password: PASSWORD });
      await statusOf(page).toMatch(/^No account has that name/);
      expect(page.errors.splice(0)).toEqual([expect.stringContaining('400')]);
      await screenshot(page, `ladder-sign-in-${viewport.width}`);
      await page.click('#to-sign-up');
      await submit(page, '#sign-up', { name, password: PASSWORD, again: 'open sesam' });
      await statusOf(page).toBe('The two passwords differ.');
      await screenshot(page, `ladder-sign-up-${viewport.width}`);
      await submit(page, '#sign-up', { again: PASSWORD });
      await statusOf(page).toBe('Ready to fight.');
      return page;
    }
    const zoe = await signUp('Zoë', { width: 1280, height: 720 });
    const bob = await signUp('bob ', { width: 390, height: 800 });
    await boardOf(bob).toEqual(['– bob 1500 0 0']);
    await zoe.click('#search');
    await untilPanel(zoe, 'Looking for an opponent');
    await zoe.click('#cancel');
    await statusOf(zoe).toBe('Ready to fight.');
    await zoe.click('#search', { count: 2 });
    await untilPanel(zoe, 'Looking for an opponent');
    await zoe.reload();
    await untilPanel(zoe, 'Looking for an opponent');
    await screenshot(zoe, 'ladder-search-laptop');
    await bob.click('#search');
    for (const page of [zoe, bob]) await untilPanel(page, 'playing');
    await statusOf(zoe).toBe('Fighting bob.');
    await statusOf(bob).toBe('Fighting Zoë.');
    await bob.keyboard.press('KeyJ');
    await screenshot(bob, 'ladder-fight-phone');
    await bob.reload();
    await statusOf(bob).toBe('Fighting Zoë.');
    await statusOf(zoe).toBe('Fighting bob.');
    for (const page of [zoe, bob]) await untilPanel(page, 'playing');
    await zoe.click('#give-up');
    await statusOf(bob).toBe('You win.');
    await statusOf(zoe).toBe('You lose.');
    const standings = ['1 bob 1662 1 0', '2 Zoë 1338 0 1'];
    await boardOf(zoe).toEqual(standings);
    await screenshot(zoe, 'ladder-result-laptop');
    expect([...zoe.errors, ...bob.errors]).toEqual([]);

    await server.stop();
    server = await start(new URL(server.url).port);
    await bob.reload();
    await boardOf(bob).toEqual(standings);
    await statusOf(bob).toBe('You win.');

    // This page leaves a fight, and comes back when the fight is over and the server has forgotten its seat.
    for (const page of [zoe, bob]) await page.click('#search');
    for (const page of [zoe, bob]) await untilPanel(page, 'playing');
    await bob.goto(`${server.url}/board`);
    await untilPanel(zoe, 'A player has lost the connection');
    await screenshot(zoe, 'ladder-opponent-away-laptop');
    await statusOf(zoe).toMatch(/^You win: your opponent left/);
    await server.stop();
    server = await start(new URL(server.url).port);
    await bob.goto(server.url);
    await statusOf(bob).toMatch(/^You lose: you left/);
    await screenshot(bob, 'ladder-result-phone');

    const session = await zoe.evaluate(() => sessionStorage.getItem('session'));
    await zoe.click('#sign-out');
    await statusOf(zoe).toBe('You are signed out.');
    expect(await zoe.$$eval('input', (fields) => fields.map(({ value }) => value).join(''))).toBe('');
    await zoe.evaluate((kept) => sessionStorage.setItem('session', kept), session);
    await zoe.reload();
    await zoe.click('#search');
    await statusOf(zoe).toBe('Your session has ended. Sign in again.');
    await submit(zoe, '#sign-in', { name: ' ZOE\u0308', password: PASSWORD });
    await statusOf(zoe).toBe('Ready to fight.');
  },
);
