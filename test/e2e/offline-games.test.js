import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startSignalingServer } from '../../dist/server.js';
import { bundle, GAMES } from '../games/bundle.js';
import { HITCONFIRM, launchChromium, launchFirefox, openTab, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { evaluateInJsc } from './engines-jsc.js';

/** Past this tick, a spectator does not simply start from the beginning. */
const LATE = 330;
/** The project's own tsconfig.json would lead 'hitconfirm' to the source. */
const ON_BUILD = { tsconfigRaw: {} };
const confirmed = (tab) => tab.evaluate(() => window.match?.confirmedTick ?? 0);
async function untilTick(tab, tick) {
  await tab.bringToFront();
  await until(`tick ${tick}`, async () => tab.errors.length || (await confirmed(tab)) >= tick, 60_000);
  expect(tab.errors).toEqual([]);
}

async function serve(script) {
  const html = '<link rel="icon" href="data:,"><canvas height="300"></canvas><script src="page.js"></script>';
  const site = createServer(({ url }, response) => {
    response.setHeader('content-type', url === '/page.js' ? 'text/javascript' : 'text/html');
    response.end(url === '/page.js' ? script : html);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => site.close());
  await once(site, 'listening');
  return `http://127.0.0.1:${site.address().port}/`;
}

/** The game has a copy of the library in its bundle, and the command has another. */
async function verifyByCommand(name, bytes) {
  const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-games-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(
    join(folder, 'game.mjs'),
    await bundle(`${GAMES[name]} export { game };`, { format: 'esm', ...ON_BUILD }),
  );
  writeFileSync(join(folder, 'a.hcr'), Uint8Array.from(bytes));
  const [node, ...args] = [...HITCONFIRM, ...'replay verify a.hcr --game game.mjs --json'.split(' ')];
  const { stdout, stderr } = spawnSync(node, args, { cwd: folder, encoding: 'utf8' });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** An expression for the replay's verdict and the hash of every twentieth state. */
async function hashing(name, bytes) {
  const code = `${GAMES[name]} import { openReplay, verifyReplay } from 'hitconfirm';
    const bytes = Uint8Array.from([${bytes}]), replay = openReplay(game, bytes);
    export const { ok } = verifyReplay(game, bytes), hashes = [];
    for (let tick = 0; tick < replay.length; tick += 20) {
      replay.seek(tick);
      hashes.push(game.checksum(game.save(replay.state)));
    }`;
  return `(() => { ${await bundle(code, ON_BUILD)}; return { ...bundled }; })()`;
}

const canRun = ['chromium', 'firefox', 'jsc'].every((program) => hasProgram(program, 'offline games that go online'));

describe.runIf(canRun)('offline games that go online with no edit', () => {
  let chromium;
  let firefox;
  let signaling;
  beforeAll(async () => {
    [chromium, firefox, signaling] = await Promise.all([
      launchChromium({ defaultViewport: { width: 1000, height: 600, deviceScaleFactor: 2 } }),
      launchFirefox(),
      startSignalingServer({ port: 0 }),
    ]);
  });
  afterAll(() => Promise.all([chromium.close(), firefox.close(), signaling.close()]));

  test.each(Object.keys(GAMES))('%s: Chromium plays Firefox, with a late spectator and a reload', async (name) => {
    const script = `${GAMES[name]} import { play } from './test/e2e/offline-games-page.js'; play(game, draw);`;
    const url = `${await serve(await bundle(script, { minify: true, ...ON_BUILD }))}?server=ws://127.0.0.1:${signaling.port}`;
    const stayer = await openTab(firefox, `${url}&seed=1`);
    const reloader = await openTab(chromium, `${url}&seed=2`);
    await untilTick(reloader, LATE);
    const spectator = await openTab(await chromium.createBrowserContext(), `${url}&watch`);
    await untilTick(spectator, LATE + 60);
    await reloader.reload();
    const last = (await confirmed(stayer)) + 240;
    const tabs = [reloader, stayer, spectator];
    for (const tab of tabs) await untilTick(tab, last);
    await screenshot(spectator, `offline-${name}`);

    const stats = await Promise.all(
      tabs.map((tab) => tab.evaluate(() => JSON.stringify(match.stats)).then(JSON.parse)),
    );
    expect(stats.map(({ total }) => total.desyncs)).toEqual([0, 0, 0]);
    expect(stats.slice(0, 2).map(({ peers }) => peers[0].checksum)).toEqual(['equal', 'equal']);
    expect(stats[0].total.rollbacks + stats[1].total.rollbacks).toBeGreaterThan(10);
    const bytes = await stayer.evaluate(() => [...recording.bytes()]);
    expect(tabs.flatMap((tab) => tab.errors)).toEqual([]);
    for (const tab of tabs) await tab.close();

    expect(await verifyByCommand(name, bytes)).toMatchObject({
      ok: true,
      ticks: expect.toSatisfy((n) => n > last - 60),
    });
    const expression = await hashing(name, bytes);
    const inNode = new Function(`return ${expression}`)();
    expect([inNode.ok, new Set(inNode.hashes).size > 20]).toEqual([true, true]);
    expect(await evaluateInJsc(expression)).toEqual(inNode);
  });
});
