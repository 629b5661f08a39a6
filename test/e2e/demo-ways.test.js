// The ways into and out of the demo's screens.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readDemo, screenshot, startDemo, until, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { agreeing, click, fieldOf, pick, slide, textOf, untilNotice, untilText, useDemo } from './demo-page.js';

const SUITE = "the ways through the demo's screens";

const untilShown = (page, selector) =>
  until(`${selector} is shown`, () => page.$eval(selector, (found) => found.checkVisibility()).catch(() => false));
const back = (page) => page.evaluate(() => history.back());
const forward = (page) => page.evaluate(() => history.forward());
const playOn = async (page) => untilConfirmed([page], (await readDemo(page)).confirmed + 20);

async function pickBoth(pages) {
  for (const page of pages) await pick(page, 1);
  await untilConfirmed(pages, 20);
}

describe.runIf(hasProgram('chromium', SUITE))(SUITE, () => {
  const demo = useDemo();

  async function openRoom() {
    const host = await demo.open('/');
    await click(host, '#host');
    await untilNotice(host, /^Waiting for an opponent/);
    return { host, invite: await fieldOf(host, '#invite-link'), watch: await fieldOf(host, '#spectate-link') };
  }

  test('Back and Forward go between screens, an invite outlives its host, and a cut one says so', async () => {
    const { host: page, invite } = await openRoom();
    const room = await textOf(page, '#where');
    await back(page);
    await untilShown(page, '#menu');
    const guest = await demo.open(invite);
    await untilNotice(guest, /^Waiting for an opponent/);
    expect(await textOf(guest, '#where')).toBe(room);
    await guest.goto(`${demo.server.url}/#room=`);
    await untilNotice(guest, /^That is not a room code/);

    await forward(page);
    await untilNotice(page, /^Waiting for an opponent/);
    expect(await textOf(page, '#where')).toBe(room);
    await guest.goto(invite);
    await pickBoth([page, guest]);
    await back(page);
    await untilShown(page, '#menu');
    await untilNotice(guest, /^You win by forfeit\nThe opponent has left/);

    const linked = await demo.open('/?solo=1');
    await pick(linked, 1);
    await back(linked);
    await untilShown(linked, '#menu');
    expect([page, guest, linked].flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('a guest gives a name, and reloads at select, in the fight and at the result keep the seat', async () => {
    const { host, invite } = await openRoom();
    const guest = await demo.open(invite);
    await click(guest, '#name');
    await guest.type('#name', 'Grace');
    await screenshot(guest, 'demo-guest');
    await host.reload();
    await host.reload();
    await pick(host, 2);
    await untilText(guest, '#select-link', /the opponent is ready/);
    await guest.reload();
    await pick(guest, 1);
    await untilConfirmed([host, guest], 20);
    await guest.reload();
    await guest.reload();
    await untilConfirmed([guest], (await readDemo(host)).confirmed + 90);
    expect(await readDemo(host)).toMatchObject({ notice: '', matches: 0, peers: [agreeing] });
    await click(host, '#pause');
    await click(host, '#give-up');
    await untilNotice(host, /^Grace wins by forfeit/);
    await host.reload();
    await pickBoth([host, guest]);
    // The guest came second, and still has the second seat.
    expect(await textOf(host, '#peers td')).toBe('P2');
    expect([host, guest].flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('two who reload at once, so that nobody has the fight any more, are told so and begin another', async () => {
    const both = [await demo.open('/?room=BOTH'), await demo.open('/?room=BOTH')];
    await pickBoth(both);
    await Promise.all(both.map((page) => page.reload()));
    for (const page of both) await untilText(page, '#select-title', /^The reload ended the fight/);
    await screenshot(both[1], 'demo-both-reloaded');
    await pickBoth(both);
  });

  test('closed tabs have left, their seats are freed, and the spectator is told', async () => {
    const { host, invite, watch } = await openRoom();
    const [guest, spectator] = [await demo.open(invite), await demo.open(watch)];
    await pickBoth([host, guest]);
    await untilConfirmed([spectator], 20);
    await click(guest, '#pause');
    await click(guest, '#give-up');
    await untilNotice(spectator, /^P1 wins by forfeit/);
    await untilNotice(host, /^You win/);
    await host.close();
    await untilNotice(guest, /\nThe opponent has left/);

    const next = await demo.open(invite);
    await pickBoth([next, guest]);
    await untilNotice(spectator, /^$/);
    await next.close();
    await untilNotice(guest, /^The opponent is away\nDropping P\d in \d+ s/);
    await guest.close();
    await untilNotice(spectator, /^The players have left/);
    await screenshot(spectator, 'demo-players-left');
    expect(spectator.errors).toEqual([]);
  });

  test('a search outlives the server, goes on during practice, and begins anew with Next opponent', async () => {
    const player = await demo.open('/?quick=1');
    await untilNotice(player, /^Looking for an opponent/);
    await demo.server.stop();
    await untilNotice(player, /^Cannot reach the server/);
    demo.server = await startDemo(demo.server.port);
    await click(player, '#practise');
    await pick(player, 1);
    await playOn(player);

    const rival = await demo.open('/?quick=1');
    await untilText(player, '#select-link', /^Ping/);
    await rival.reload();
    await pickBoth([rival, player]);
    await click(rival, '#leave');
    await untilNotice(player, /^You win by forfeit\nThe opponent has left/);
    await player.bringToFront();
    await screenshot(player, 'demo-next-opponent');
    await click(player, '#next');
    await untilNotice(player, /^Looking for an opponent/);
    await back(rival);
    await pickBoth([rival, player]);
  });

  test('versus asks who gives up; its replay is saved later, and tells of a pause and of a cut', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-replay-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const page = await demo.open('/');
    const session = await page.createCDPSession();
    await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: folder });
    // The name that a player has against the bot, which must not become "You wins".
    await page.type('#name', 'You');
    await page.click('#versus', { count: 2 });
    expect(await textOf(page, '#select-title')).toMatch(/^Player 1/);
    await page.click('#characters button', { count: 2 });
    await untilShown(page, '#select');
    expect(await textOf(page, '#select-title')).toMatch(/^Player 2/);
    await pick(page, 2);
    await playOn(page);
    await page.keyboard.press('Escape');
    await untilNotice(page, /^Paused$/);
    const pausedAt = (await readDemo(page)).confirmed;
    await untilConfirmed([page], 150);
    await click(page, '#give-up');
    await screenshot(page, 'demo-who-gives-up');
    await click(page, '#give-up-2');
    await untilNotice(page, /^P1 wins by forfeit$/);

    await click(page, '#watch-replay');
    await page.reload();
    await click(page, '#replay-toggle');
    await slide(page, '#seek', pausedAt);
    await untilNotice(page, /^Paused by You\n.*paused here/);
    await screenshot(page, 'demo-replay-pause');
    await click(page, '#skip-pause');
    await untilNotice(page, /^P1 wins by forfeit\n.*end of the replay/);
    await click(page, '#replay-save');
    const file = join(folder, 'match.hcr');
    await until('the replay is saved', () => existsSync(file));

    writeFileSync(file, readFileSync(file).subarray(0, -5));
    await click(page, '#to-menu');
    const [chooser] = await Promise.all([page.waitForFileChooser(), click(page, '#open-replay')]);
    await chooser.accept([file]);
    await untilText(page, '#where', /^Replay, cut off/);
    await slide(page, '#seek', 100_000);
    await untilNotice(page, /^This replay is cut off/);
    expect(page.errors).toEqual([]);
  });
});
