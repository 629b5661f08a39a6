import { describe, expect, test } from 'vitest';
import { hasNatLab, natLab } from '../support/nat-lab.js';
import { meet, playerInHome, playOn, playToTheEnd, untilAll } from '../support/players.js';
import { hasProgram } from '../support/programs.js';

const SUITE = 'players behind real NATs';

async function meetInLab(kinds, flags, { engines = ['node', 'node'], numbered } = {}) {
  const { homes, serve } = await natLab(...kinds);
  const url = await serve(...flags);
  const players = await Promise.all(homes.map((home, side) => playerInHome(home, engines[side], url)));
  await meet(players, { url, numbered });
  return { homes, players };
}

const untilRoute = (players, wanted, timeout) =>
  untilAll(players, `the route is ${wanted}`, ({ route }) => route === wanted, timeout);

async function playsToTheEnd(kinds, flags, route, engines) {
  const { players } = await meetInLab(kinds, flags, { engines });
  await untilRoute(players, route);
  const reports = await playToTheEnd(players);
  const ms = Math.round(Math.max(...reports.map(({ msToPlay }) => msToPlay)));
  console.log(`${[...kinds, ...flags, ...engines].join(' ')}: playing ${ms} ms after meeting (target: 4000)`);
  for (const report of reports) {
    expect(report).toMatchObject({ route, relayed: route === 'relay' });
    // A pair may begin on the relay while its direct route opens.
    expect(report.routes.join()).toMatch(flags.length ? new RegExp(`^(relay,)?${route}$`) : /^direct$/);
  }
}

describe.runIf(hasNatLab(SUITE))(SUITE, () => {
  const inNode = ['node', 'node'];
  test.each([
    [['cone', 'cone'], [], 'direct', inNode],
    [['symmetric', 'symmetric'], ['--relay'], 'relay', inNode],
    [['no-udp', 'cone'], ['--relay'], 'relay', inNode],
    [['no-udp', 'no-udp'], ['--relay'], 'relay', inNode],
  ])('%j with the flags %j play by the route %s', playsToTheEnd);

  const BROWSERS = 'Chromium against Firefox behind real NATs';
  test.runIf(hasProgram('chromium', BROWSERS) && hasProgram('firefox', BROWSERS)).each([
    [['cone', 'cone'], ['--relay'], 'direct', ['chromium', 'firefox']],
    [['cone', 'symmetric'], ['--relay'], 'relay', ['firefox', 'chromium']],
  ])('%j with the flags %j play by the route %s, in %j', playsToTheEnd);

  test('the relay takes over while UDP is cut, and no reliable message is lost, doubled or reordered', async () => {
    const { homes, players } = await meetInLab(['cone', 'cone'], ['--relay'], { numbered: true });
    await untilRoute(players, 'direct');
    await playOn(players, 30);
    homes[0].cutUdp();
    const cutAt = performance.now();
    await untilRoute(players, 'relay');
    console.log(`on the relay ${Math.round(performance.now() - cutAt)} ms after UDP was cut`);
    await playOn(players, 60);
    homes[0].restoreUdp();
    await untilRoute(players, 'direct', 60_000);
    const ends = await playToTheEnd(players);
    const sentTo = (side) => Array.from({ length: ends[1 - side].numbersSent }, (_, number) => number);
    const arrived = ({ numbers }, side) => numbers.at(-1) === sentTo(side).at(-1);
    for (const [side, { numbers, routes }] of (await untilAll(players, 'the last number arrives', arrived)).entries()) {
      expect(numbers.length).toBeGreaterThan(100);
      expect(numbers).toEqual(sentTo(side));
      expect(routes.join()).toMatch(/^(relay,)?direct,relay,direct$/);
    }
  });

  test('without a relay, both players of a pair with no route are told so, and what to do', async () => {
    const { players } = await meetInLab(['cone', 'symmetric'], []);
    for (const { error } of await untilAll(players, 'both have an error', (report) => report.error, 60_000)) {
      expect(error).toEqual({ code: 'connection-failed', message: expect.stringContaining('--relay') });
    }
  });
});
