import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { openLadder } from '../../examples/ladder/ladder.js';
import { launchChromium, openTab, screenshot, startServerProcess } from '../support/browser.js';
import { freePort } from '../support/ports.js';
import { hasProgram } from '../support/programs.js';
import { untilPanel } from './small-examples-play.js';

const SERVER = [process.execPath, fileURLToPath(new URL('../../examples/ladder/server.js', import.meta.url))];
const PASSWORD = 'open sesame';

const soon = (read) => expect.poll(read, { timeout: 20_000 });
const statusOf = (page) => soon(() => page.$eval('#status', ({ textContent }) => textContent));
const boardOf = (page) =>
  soon(() =>
    page.$$eval('#board tr', (rows) => rows.map(({ cells }) => [...cells].map((it) => it.textContent).join(' '))),
  );

test('a report counts once, a void match changes no rating, and a session needs its password', async () => {
  const ladder = openLadder(':memory:');
  const [{ token }] = [await ladder.signIn('ann', PASSWORD), await ladder.signIn('bob', PASSWORD)];
  expect(await ladder.signIn('ANN', 'another one')).toBeUndefined();
  const report = { id: '1', users: ['ann', 'bob'], outcome: 'abandoned', winners: ['bob'], replay: Uint8Array.of(1) };
  ladder.onResult(report);
  ladder.onResult(report);
  ladder.onResult({ ...report, id: '2', outcome: 'void', winners: [], replay: undefined });
  expect(ladder.board()).toEqual([
    { name: 'bob', rating: 1662, wins: 1, losses: 0 },
    { name: 'ann', rating: 1338, wins: 0, losses: 1 },
  ]);
  expect(ladder.authenticate({ token })).toEqual({ user: 'ann', rating: expect.closeTo(1338, 0) });
  expect([ladder.authenticate({ token: 'guess' }), ladder.authenticate({})]).toEqual([false, false]);
});

test.runIf(hasProgram('chromium', 'the ladder'))(
  'two sign in and fight through a reload, and the leaderboard survives a restart',
  { timeout: 90_000 },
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
    async function signIn(name, viewport) {
      const page = await openTab(await browser.createBrowserContext(), server.url);
      await page.setViewport(viewport);
      await page.type('#name', name);
      await page.type('#password', PASSWORD);
      await screenshot(page, `ladder-sign-in-${name}`);
      await page.click('#sign-in button');
      await statusOf(page).toBe('Ready to fight.');
      return page;
    }
    const ann = await signIn('ann', { width: 1280, height: 720 });
    const bob = await signIn('bob', { width: 390, height: 800 });
    await ann.click('#search');
    await untilPanel(ann, 'Looking for an opponent');
    await ann.click('#cancel');
    await statusOf(ann).toBe('Ready to fight.');
    await ann.click('#search', { count: 2 });
    await untilPanel(ann, 'Looking for an opponent');
    await ann.reload();
    await untilPanel(ann, 'Looking for an opponent');
    await screenshot(ann, 'ladder-search-laptop');
    await bob.click('#search');
    for (const page of [ann, bob]) await untilPanel(page, 'playing');
    await statusOf(ann).toBe('Fighting bob.');
    await statusOf(bob).toBe('Fighting ann.');
    await bob.keyboard.press('KeyJ');
    await screenshot(bob, 'ladder-fight-phone');
    await bob.reload();
    await statusOf(bob).toBe('Fighting ann.');
    await statusOf(ann).toBe('Fighting bob.');
    for (const page of [ann, bob]) await untilPanel(page, 'playing');
    await ann.click('#give-up');
    await statusOf(bob).toBe('You win.');
    await statusOf(ann).toBe('You lose.');
    const standings = ['bob 1662 1 0', 'ann 1338 0 1'];
    await boardOf(ann).toEqual(standings);
    await screenshot(ann, 'ladder-result-laptop');
    expect([...ann.errors, ...bob.errors]).toEqual([]);

    await server.stop();
    server = await start(new URL(server.url).port);
    await bob.reload();
    await boardOf(bob).toEqual(standings);
    await statusOf(bob).toBe('You win.');
  },
);
