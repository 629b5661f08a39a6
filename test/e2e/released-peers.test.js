// A released page and a new one meet in virtual time. Their rules get different `Math`, so they are told at once that
// they cannot play together.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import wrtc from '@roamhq/wrtc';
import { beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import * as current from '../../dist/index.js';
import { createNetwork } from '../../dist/testing.js';
import { fixtureGame } from '../fixtures/replay-game.js';
import { realRooms } from '../lobby/real-rooms.js';
import { canBuildReleased, releasedBuild } from '../support/released.js';
import { duel } from './ranked-players.js';

const SUITE = 'released peers beside new ones';
/** Far less than any timeout. A released page that is refused waits 3 s for another player to say yes. */
const AT_ONCE_MS = 1000;
const SECOND_OPINION_MS = 3000;

describe.runIf(canBuildReleased(SUITE))(SUITE, () => {
  const builds = { new: current };
  let dist;
  beforeAll(async () => {
    dist = releasedBuild();
    builds.released = await import(pathToFileURL(join(dist, 'index.js')));
  });

  test('playRanked is refused clearly by the released server', async (context) => {
    const { startSignalingServer } = await import(pathToFileURL(join(dist, 'server.js')));
    const server = await startSignalingServer({ port: 0 });
    context.onTestFinished(() => server.close());
    const { ada, meet } = duel(server, context);
    await meet();
    await expect(ada.play()).rejects.toMatchObject({ code: 'unsupported' });
  });

  test('a released page and a new one in one room are both told to update', async ({ onTestFinished }) => {
    const { url } = (await realRooms()).server;
    const errors = [join(dist, 'simple-peer.js'), '../../dist/simple-peer.js'].map(async (path, at) => {
      const { simplePeer } = await import(at ? path : pathToFileURL(path));
      const build = at ? builds.new : builds.released;
      const room = await build.joinRoom({
        transport: simplePeer({ url, wrtc, WebSocket }),
        code: 'dojo',
        create: true,
      });
      onTestFinished(room.leave);
      const match = await room.play(fixtureGame(build));
      const timer = setInterval(() => match.update(performance.now(), () => ({})), 16);
      onTestFinished(() => clearInterval(timer));
      return new Promise((resolve) => match.on('error', resolve));
    });
    const told = { code: 'mismatch', message: expect.stringContaining('protocol version') };
    expect(await Promise.all(errors)).toMatchObject([told, told]);
  });

  function meeting(playerBuilds) {
    const network = createNetwork({ conditions: { delay: 30 } });
    const peers = playerBuilds.map((_, i) => `${i}`);
    function open(build, make, id, options) {
      const game = fixtureGame(builds[build]);
      const match = builds[build][make]({ game, transport: network.transport(id), peers, ...options });
      const page = { match, errors: [], misbehaved: [], freeze: network.drive(match, () => ({})) };
      match.on('error', ({ code }) => page.errors.push(code));
      match.on('misbehaved', (event) => page.misbehaved.push(event));
      return page;
    }
    const terms = { settings: { frames: 9999 }, rejoinTimeout: 20_000, spectators: true };
    const join = (build, id, options) => open(build, 'createMatch', id, { ...terms, ...options });
    const players = playerBuilds.map((build, i) => join(build, peers[i]));
    return { network, players, join, watch: (build) => open(build, 'spectate', 's') };
  }

  function expectUndisturbed(network, players) {
    const before = players.map(({ match }) => match.frame);
    network.run(8000);
    for (const [i, { match, errors, misbehaved }] of players.entries())
      expect([errors, misbehaved, match.frame > before[i] + 120]).toEqual([[], [], true]);
  }

  test.each([
    [['released', 'new']],
    [['new', 'released']],
    [['new', 'released', 'new']],
    [['released', 'released', 'new']],
  ])('the players %j all get mismatch', (playerBuilds) => {
    const { network, players } = meeting(playerBuilds);
    network.run(AT_ONCE_MS);
    for (const { match, errors } of players) expect([errors, match.result?.reason]).toEqual([['mismatch'], 'mismatch']);
  });

  const crossings = [
    ['released', 'new'],
    ['new', 'released'],
  ];

  test.each(crossings)('a %s spectator of %s players is refused', (build, playerBuild) => {
    const { network, players, watch } = meeting([playerBuild, playerBuild]);
    network.run(7000);
    const { match, errors } = watch(build);
    network.run(AT_ONCE_MS);
    expect([errors, match.tick]).toEqual([['mismatch'], 0]);
    expectUndisturbed(network, players);
  });

  test.each(crossings)('a page that reloads as %s among %s players gets mismatch', (build, playerBuild) => {
    const { network, players, join } = meeting([playerBuild, playerBuild, playerBuild]);
    network.run(2000);
    const leaver = players.pop();
    leaver.freeze();
    network.disconnect('2');
    network.run(1000);
    const { match, errors } = join(build, '2', { rejoin: leaver.match.token });
    network.run(AT_ONCE_MS + SECOND_OPINION_MS);
    expect([errors, match.status]).toEqual([['mismatch'], 'ended']);
    expectUndisturbed(network, players);
  });
});
