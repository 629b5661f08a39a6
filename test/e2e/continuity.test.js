import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openReplay } from '../../dist/index.js';
import { startSignalingServer } from '../../dist/server.js';
import { launchChromium, launchFirefox, openTab, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { angleAt, gameWith, SINE_FROM, swayed } from './continuity-game.js';

const SUITE = 'spectators, rejoining and replays in browsers';
const ENGINES = 'Math.sin in Chromium against Firefox';
const PAGE = '<link rel="icon" href="data:,"><button>Save</button><script type="module" src="/page.js"></script>';
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const read = (page) =>
  page.evaluate(() => ({
    id: window.room?.id,
    status: window.match?.status,
    confirmed: window.match?.confirmedTick ?? 0,
    frame: window.match?.frame,
    checksums: window.match?.stats.peers.map(({ checksum }) => checksum),
    // Not public, but nothing else tells who feeds a spectator.
    source: window.match?.finder?.source,
    events: window.events,
  }));
const readAll = (pages) => Promise.all(pages.map(read));

async function untilAll(pages, what, check) {
  await until(what, async () => (await readAll(pages)).every(check)).catch(async (cause) => {
    const errors = pages.map((page) => page.errors);
    throw new Error(`Stuck at ${JSON.stringify([await readAll(pages), errors])}`, { cause });
  });
}
const untilTick = (pages, tick) => untilAll(pages, `tick ${tick} is confirmed`, ({ confirmed }) => confirmed >= tick);

/** What a page simulated on each of those frames. */
const mixesOf = async (page, from, to) => {
  const mixes = await page.evaluate(() => window.mixes);
  return Array.from({ length: to - from }, (_, i) => mixes[from + i]);
};

async function verify(file) {
  const args = [
    pathOf('../../dist/cli.js'),
    'replay',
    'verify',
    file,
    '--game',
    pathOf('continuity-game.js'),
    '--json',
  ];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

describe.runIf(hasProgram('chromium', SUITE))(SUITE, () => {
  let signaling;
  let site;
  let chromium;
  let downloads;

  beforeAll(async () => {
    downloads = mkdtempSync(join(tmpdir(), 'hitconfirm-replays-'));
    signaling = await startSignalingServer({ port: 0 });
    const entryPoints = [pathOf('continuity-page.js')];
    const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false, tsconfigRaw: {} });
    site = createServer(({ url }, response) => {
      response.setHeader('content-type', url === '/page.js' ? 'text/javascript' : 'text/html');
      response.end(url === '/page.js' ? outputFiles[0].text : PAGE);
    }).listen(0, '127.0.0.1');
    await once(site, 'listening');
    chromium = await launchChromium({ downloadBehavior: { policy: 'allow', downloadPath: downloads } });
  });
  afterAll(async () => {
    await Promise.all([chromium?.close(), signaling?.close(), site?.close()]);
    rmSync(downloads, { recursive: true, force: true });
  });

  async function enter(browser, fields) {
    const query = new URLSearchParams({ server: `ws://127.0.0.1:${signaling.port}`, role: 'player', ...fields });
    const page = await openTab(browser, `http://127.0.0.1:${site.address().port}/?${query}`);
    onTestFinished(() => browser.connected && page.close());
    return page;
  }

  async function download(page) {
    const file = join(downloads, `${(await read(page)).id}.replay`);
    await page.bringToFront();
    await page.click('button');
    await until('the replay is downloaded', () => existsSync(file));
    return file;
  }

  async function forfeit(player, pages) {
    await player.evaluate(() => window.match.forfeit());
    await untilAll(pages, 'the match has ended', ({ status }) => status === 'ended');
  }

  test('five tabs start watching mid-match, and a player reloads and plays on', async () => {
    const code = 'reload';
    const players = [await enter(chromium, { code }), await enter(chromium, { code })];
    const [stayer, leaver] = players;
    await untilTick(players, 320);
    // Two players feed at most four, so one of five must watch through another spectator.
    const spectators = [];
    while (spectators.length < 5) spectators.push(await enter(chromium, { code, role: 'spectator' }));
    const pages = [...players, ...spectators];
    // A page that has loaded may yet start from a snapshot that is still to be taken.
    await untilTick(spectators, 1);
    const watchedFrom = (await read(stayer)).confirmed;
    await untilTick(pages, watchedFrom + 30);
    const watching = await readAll(spectators);
    expect(watching.filter(({ source }) => watching.some(({ id }) => id === source))).not.toEqual([]);
    for (const page of spectators) expect(await mixesOf(page, 0, 1)).toEqual([undefined]);

    const { id } = await read(leaver);
    await leaver.reload();
    await untilAll([stayer], 'the player is back', ({ events }) => events.includes('playerBack'));
    const { confirmed, frame: backAt } = await read(stayer);
    await untilTick(pages, confirmed + 150);
    expect(await readAll(players)).toMatchObject([{ checksums: ['equal'] }, { checksums: ['equal'], id }]);
    await forfeit(leaver, pages);

    // Frames from here on: ticks go on while a match waits for a player, and frames do not.
    const result = await stayer.evaluate(() => window.match.result);
    const end = result.frame;
    expect(result.reason).toBe('forfeit');
    expect(end).toBeGreaterThan(backAt + 90);
    const played = await mixesOf(stayer, 0, end);
    expect(await mixesOf(leaver, backAt + 10, end)).toEqual(played.slice(backAt + 10));
    const sourceOf = (peer) => watching.find((spectator) => spectator.id === peer)?.source;
    const rootOf = (peer) => (sourceOf(peer) ? rootOf(sourceOf(peer)) : peer);
    for (const [i, page] of spectators.entries()) {
      const seen = await mixesOf(page, watchedFrom + 30, end);
      expect(seen).toEqual(played.slice(watchedFrom + 30).map((mix, at) => (seen[at] === undefined ? undefined : mix)));
      // The reloaded page has lost the ticks that it had not yet passed on, so its audience jumps over them.
      const skipped = seen.filter((mix) => mix === undefined).length;
      expect(skipped).toBeLessThanOrEqual(rootOf(watching[i].id) === id ? 30 : 0);
    }
    for (const page of pages) {
      expect(await page.evaluate(() => window.match.result.winners)).toEqual(result.winners);
      expect((await read(page)).events).not.toContain('desync');
      expect(page.errors).toEqual([]);
    }

    const file = await download(stayer);
    const replayed = [];
    const replay = openReplay(
      gameWith((tick, mix) => {
        replayed[tick] = mix;
      }),
      readFileSync(file),
    );
    expect(replay).toMatchObject({ firstTick: 0, complete: true });
    expect(replayed.slice(0, end)).toEqual(played);
    for (const saved of [file, await download(leaver), await download(spectators[4])]) {
      expect(await verify(saved)).toMatchObject({ ok: true });
    }
  });

  test("both players' downloaded replays verify in Node to the same hash", async () => {
    const players = [await enter(chromium, { code: 'ladder' }), await enter(chromium, { code: 'ladder' })];
    await untilTick(players, 130);
    await forfeit(players[0], players);
    const ours = await verify(await download(players[0]));
    const theirs = await verify(await download(players[1]));
    expect(ours).toMatchObject({ ok: true, inputsHash: expect.stringMatching(/\w{8}/) });
    expect(theirs).toMatchObject({ ok: true, inputsHash: ours.inputsHash });
    expect(players.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test.runIf(hasProgram('firefox', ENGINES))(`${ENGINES} is reported with its tick and field`, async () => {
    const firefox = await launchFirefox();
    onTestFinished(() => firefox.close());
    const pages = [await enter(firefox, { code: 'sine', sine: 1 }), await enter(chromium, { code: 'sine', sine: 1 })];

    // The right answer, from each engine's own sines and without the library.
    const angles = Array.from({ length: 600 }, (_, i) => angleAt(SINE_FROM + i));
    const sums = [];
    for (const page of pages) {
      let sum = 0;
      const sines = await page.evaluate((all) => all.map(Math.sin), angles);
      sums.push(sines.map((sine) => (sum = swayed(sum, sine))));
    }
    const first = sums[0].findIndex((sum, i) => sum !== sums[1][i]);
    expect(first, 'the engines must differ on some angle').toBeGreaterThanOrEqual(0);

    const tick = SINE_FROM + first;
    await untilTick(pages, tick);
    const names = [/Firefox\/\d/, /Chrome\/\d/].map((name) => expect.stringMatching(name));
    for (const [i, page] of pages.entries()) {
      await until('the desync is explained', () => page.evaluate(() => window.reports.length));
      const [report] = await page.evaluate(() => window.reports);
      const [ours, theirs] = [sums[i][first], sums[1 - i][first]];
      expect(report).toMatchObject({
        message: expect.stringContaining(`tick ${tick}: fighters[1].sway ${ours} here, ${theirs} on player`),
        tick,
        differences: [{ path: 'fighters[1].sway', ours, theirs }],
        engines: { ours: names[i], theirs: names[1 - i] },
      });
      expect(report.replay.length).toBeGreaterThan(0);
      expect(page.errors).toEqual([]);
    }
  });
});
