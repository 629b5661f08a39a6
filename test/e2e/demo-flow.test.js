import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readDemo, until, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import {
  agreeing,
  click,
  fieldOf,
  photograph,
  pick,
  runClockAt,
  slide,
  textOf,
  untilNotice,
  untilText,
  useDemo,
} from './demo-page.js';

const SUITE = "the demo's flow";
const MARKUP = '<img src=x>';

const playOn = async (pages, ticks) => {
  const before = await Promise.all(pages.map(readDemo));
  await Promise.all(pages.map((page, side) => untilConfirmed([page], before[side].confirmed + ticks)));
};

async function giveUp(page) {
  await click(page, '#pause');
  await click(page, '#give-up');
}

describe.runIf(hasProgram('chromium', SUITE))(SUITE, () => {
  const demo = useDemo();

  test('quick match, select, pause, replay, rematch and leave, with a name that is shown as text', async () => {
    const player = await demo.open('/?lag=40');
    await photograph(player, 'menu');
    await player.type('#name', MARKUP);
    await click(player, '#quick-match');
    await untilNotice(player, /^Looking for an opponent/);
    const rival = await demo.open('/');
    const both = [player, rival];
    await click(rival, '#quick-match');
    await untilText(rival, '#select-link', /^Ping ([4-9]\d|\d{3}) ms · input delay \d frames$/);
    await pick(player, 1);
    await untilText(rival, '#select-link', /the opponent is ready/);
    await photograph(rival, 'select');
    await pick(rival, 2);
    await untilConfirmed(both, 40);

    await player.bringToFront();
    await player.keyboard.press('Escape');
    for (const page of both) await untilNotice(page, new RegExp(`^Paused by ${MARKUP}$`));
    expect(await rival.$$('img')).toEqual([]);
    await click(player, '#resume');
    for (const page of both) await untilNotice(page, /^$/);

    await giveUp(rival);
    await untilNotice(player, /^You win by forfeit/);
    await click(rival, '#watch-replay');
    await untilText(rival, '#where', /^Replay/);
    await photograph(rival, 'replay-in-room');
    await click(player, '#rematch');
    await click(rival, '#back-to-room');
    await untilNotice(rival, /wins by forfeit\nThe opponent wants a rematch/);
    await photograph(rival, 'result');
    await click(player, '#cancel-rematch');
    await untilNotice(rival, /wins by forfeit$/);
    await click(player, '#rematch');
    await click(rival, '#reselect');
    await pick(rival, 1);
    await playOn(both, 70);
    expect(await readDemo(player)).toMatchObject({ notice: '', desyncs: 0, matches: 1, peers: [agreeing] });

    await click(rival, '#leave');
    await untilNotice(player, /^You win by forfeit\nThe opponent has left/, 3000);
    await rival.waitForSelector('#menu', { visible: true });
    expect(both.flatMap((page) => page.errors)).toEqual([]);
  });

  test('an invited bot, a spectator, a reload in mid-fight, and a rematch that the bot asks for', async () => {
    const host = await demo.open('/');
    await host.type('#name', 'Ada');
    await click(host, '#host');
    await untilNotice(host, /^Waiting for an opponent/);
    await photograph(host, 'invite');
    const guest = await demo.open((await fieldOf(host, '#invite-link')).replace('#', '?bot=1#'));
    await pick(host, 1);
    await untilConfirmed([host, guest], 120);
    const spectator = await demo.open(await fieldOf(host, '#spectate-link'));
    await untilConfirmed([spectator], 150);
    expect(await textOf(spectator, '#where')).toMatch(/^Watching room/);

    const { confirmed } = await readDemo(host);
    await host.bringToFront();
    await host.reload();
    await untilConfirmed([host, guest, spectator], confirmed + 90);
    expect(await readDemo(guest)).toMatchObject({ notice: '', matches: 0, desyncs: 0, peers: [agreeing] });

    await giveUp(host);
    await untilNotice(host, /^Bot wins by forfeit\nThe opponent wants a rematch/);
    await untilNotice(spectator, /^Bot wins by forfeit/);
    await click(host, '#rematch');
    await playOn([host, guest, spectator], 40);
    await click(host, '#overlay');
    expect(await host.$$('#devtools > *')).toHaveLength(1);
    await photograph(host, 'overlay');
    await click(host, '#pause');
    await untilNotice(spectator, /^Paused by Ada$/);
    await click(host, '#leave');
    expect(await host.$$('#devtools > *')).toHaveLength(0);
    expect([host, guest, spectator].flatMap((page) => page.errors)).toEqual([]);
  });

  test('local versus is won with keys and touch buttons, and its replay is saved, opened and sought', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-replay-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const page = await demo.open('/');
    await (await page.createCDPSession()).send('Browser.setDownloadBehavior', {
      behavior: 'allow',
      downloadPath: folder,
    });
    await click(page, '#versus');
    await pick(page, 1);
    await untilText(page, '#select-title', /^Player 2/);
    await pick(page, 2);
    await page.setViewport({ width: 390, height: 800 });
    await page.keyboard.down('KeyD');
    await page.keyboard.down('ArrowLeft');
    const heavyWins = async () => {
      await page.click('[data-control="heavy"]');
      return (await readDemo(page)).notice === 'P1 wins';
    };
    await runClockAt(page, 3);
    await until('the second player has lost two rounds', heavyWins, 50_000);
    await runClockAt(page, 1);
    await page.setViewport({ width: 1000, height: 820 });
    await click(page, '#save-replay');
    const file = join(folder, 'match.hcr');
    await until('the replay is saved', () => existsSync(file));
    await click(page, '#watch-replay');
    await untilText(page, '#replay-time', /^0:01/);

    const open = async (path) => {
      await click(page, '#leave');
      const [chooser] = await Promise.all([page.waitForFileChooser(), click(page, '#open-replay')]);
      await chooser.accept([path]);
    };
    await open(file);
    await click(page, '#replay-toggle');
    await untilText(page, '#replay-toggle', /Play/);
    await slide(page, '#seek', 600);
    await untilText(page, '#replay-time', /^0:10 /);
    await slide(page, '#seek', 300);
    await sleep(200);
    expect(await fieldOf(page, '#seek')).toBe('300');
    await photograph(page, 'replay');

    writeFileSync(join(folder, 'notes.hcr'), 'not a replay');
    await open(join(folder, 'notes.hcr'));
    await untilNotice(page, /^Cannot open this replay\n.*Choose a \.hcr file/);
    expect(page.errors).toEqual([]);
  });

  test('a gamepad alone gets from the menu into a fight with the bot, and pauses it', async () => {
    const page = await demo.open('/');
    await page.evaluate(() => {
      const buttons = Array.from({ length: 17 }, () => ({ pressed: false, value: 0 }));
      const pad = { index: 0, connected: true, mapping: 'standard', axes: [0, 0, 0, 0], buttons };
      navigator.getGamepads = () => [pad];
    });
    const [south, start, right] = [0, 9, 15];
    const press = (button) =>
      page.evaluate(async (index) => {
        for (const pressed of [true, false]) {
          Object.assign(navigator.getGamepads()[0].buttons[index], { pressed, value: Number(pressed) });
          for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        }
      }, button);
    const place = await page.$eval('#solo', (button) => [...button.parentNode.children].indexOf(button));
    for (const button of [...Array(place + 1).fill(right), south, right, south]) await press(button);
    await untilConfirmed([page], 30);
    expect(await textOf(page, '#where')).toBe('Against the bot');
    await press(start);
    await untilNotice(page, /^Paused by You/);
    expect(page.errors).toEqual([]);
  });
});
