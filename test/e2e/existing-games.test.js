import { join } from 'node:path';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, openTab, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { root } from './package-apps.js';
import { edgesOnRow, openAndInvite, panelOf } from './small-examples-play.js';

/** Past this tick, a spectator starts from a snapshot. */
const LATE = 330;

// As text, because Vitest would rewrite the import.
const read = (tab, path) => tab.evaluate(`import('/main.ts').then(({ online }) => online.match?.${path})`);
const confirmed = (tab) => read(tab, 'confirmedTick');
const untilTick = (tab, tick) => until(`tick ${tick}`, async () => (await confirmed(tab)) >= tick, 60_000);
/** From the row `top` down, where nothing moves by itself. */
const pictureOf = (tab, top) =>
  tab.$eval(
    'canvas',
    (canvas, y) =>
      canvas
        .getContext('2d')
        .getImageData(0, y, canvas.width, canvas.height - y)
        .data.join(),
    top,
  );

/** Holds keys for some ticks, and then lets everything come to rest. */
async function hold(tab, keys) {
  await tab.bringToFront();
  for (const key of keys) await tab.keyboard.down(key);
  await untilTick(tab, (await confirmed(tab)) + 15);
  for (const key of keys) await tab.keyboard.up(key);
  await untilTick(tab, (await confirmed(tab)) + 90);
}

describe.runIf(hasProgram('chromium', 'the examples of existing games'))('the examples of existing games', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function serve(name) {
    const server = { host: '127.0.0.1', port: 0, watch: null };
    const vite = await createServer({ root: join(root, 'examples', name), server, logLevel: 'error' });
    onTestFinished(() => vite.close());
    await vite.listen();
    return vite.resolvedUrls.local[0];
  }

  test('the game of classes is played offline', async () => {
    const tab = await openTab(browser, `${await serve('classes')}offline.html`);
    await until('it is drawn', async () => `${await edgesOnRow(tab, 243)}` === '120,340');
    await tab.keyboard.down('KeyG');
    await until('a fireball has pushed Green back', async () => (await edgesOnRow(tab, 243))[1] > 340);
    await screenshot(tab, 'classes-offline');
    expect(tab.errors).toEqual([]);
    await tab.close();
  });

  test.each([
    { name: 'classes', row: 243, start: [120, 340], still: 240 },
    { name: 'nes', row: 117, start: [100, 180], still: 0 },
  ])('two tabs play $name, and a late spectator sees the same', async ({ name, row, start, still }) => {
    const players = await openAndInvite(browser, await serve(name));
    await until('the game is drawn', async () => `${await edgesOnRow(players[1], row)}` === `${start}`);
    for (const player of players) await hold(player, ['ArrowLeft', 'Space']);
    expect((await edgesOnRow(players[1], row)).map((x, player) => x < start[player])).toEqual([true, true]);
    await untilTick(players[1], LATE);

    const spectator = await openTab(players[0].browserContext(), players[1].url().replace('#', '?watch#'));
    await untilTick(spectator, LATE);
    await hold(players[1], ['ArrowRight', 'Space']);
    const expected = await pictureOf(players[1], still);
    for (const tab of [players[0], spectator]) {
      await tab.bringToFront();
      await until('it draws the same', async () => (await pictureOf(tab, still)) === expected);
    }
    await screenshot(spectator, name);
    for (const tab of [...players, spectator]) {
      expect(await panelOf(tab)).toBe('playing');
      expect(await read(tab, 'players.filter(({ local }) => local).length')).toBe(tab === spectator ? 0 : 1);
      expect(await read(tab, 'stats.total.desyncs')).toBe(0);
      expect(tab.errors).toEqual([]);
    }
  });
});
