import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, startServerProcess } from '../support/browser.js';
import { runDoctor } from '../support/doctor.js';
import { DIST, playerInTab } from '../support/player.js';
import { meet, playToTheEnd, untilAll } from '../support/players.js';
import { hasProgram } from '../support/programs.js';
import { canBuildReleased, releasedBuild } from '../support/released.js';

const SUITE = 'beside the released version';

describe.runIf(canBuildReleased(SUITE) && hasProgram('chromium', SUITE))(SUITE, () => {
  const builds = { new: DIST };
  let browser;
  beforeAll(async () => {
    builds.released = releasedBuild();
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function serve(build, flags = []) {
    const command = [process.execPath, join(builds[build], 'cli.js'), 'serve', '--port', '0', '--log-level', 'error'];
    const { url, stop } = await startServerProcess([...command, ...flags]);
    onTestFinished(stop);
    return url;
  }

  async function meetAt(url, pages) {
    const players = [];
    for (const build of pages) players.push(await playerInTab(browser, url, builds[build]));
    for (const { close } of players) onTestFinished(close);
    await meet(players, { url });
    return players;
  }

  // `--host` alone turns the server's STUN on.
  test.each([
    ['released', 'new', ['--host']],
    ['released', 'new', ['--host', '--relay']],
    ['new', 'released', []],
  ])('%s pages play through the %s server with the flags %j', async (pages, server, flags) => {
    await playToTheEnd(await meetAt(await serve(server, flags), [pages, pages]));
  });

  test.each([
    ['released', 'new', 'new', ['--relay']],
    ['new', 'released', 'new', ['--relay']],
    ['new', 'released', 'released', []],
  ])('a %s host and a %s guest both get mismatch, on the %s server', async (host, guest, server, flags) => {
    const players = await meetAt(await serve(server, flags), [host, guest]);
    const reports = await untilAll(players, 'they play or fail', ({ confirmedTick, error }) => confirmedTick || error);
    expect(reports.map(({ error }) => error?.code)).toEqual(['mismatch', 'mismatch']);
  });

  test('the doctor passes the released server, and says what the relay would bring', async () => {
    expect(await runDoctor([await serve('released')])).toMatchObject({
      exitCode: 0,
      statuses: 'ok Health, ok WebSocket, ok Origin, note STUN, note TURN, note Relay',
      stdout: expect.stringContaining('Start the server with --relay'),
    });
  });
});
