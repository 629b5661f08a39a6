import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { createMatch } from '../../src/index.js';
import { hasProgram } from '../support/programs.js';
import { drive, expectToPlayOn, game } from '../transport/matches.js';
import { expectLinked, meshes } from '../transport/meshes.js';
import { eventually } from '../transport/recorder.js';
import { startTurn } from '../transport/servers.js';

async function playRelayed(iceServers, passes) {
  const ends = meshes(passes).pair({ iceServers, relayOnly: true });
  await expectLinked(...ends);
  const matches = ends.map(({ mesh }) => drive(createMatch({ game, transport: mesh.transport, peers: ['a', 'b'] })));
  await expectToPlayOn(matches);
  return { ends, matches };
}

describe.runIf(hasProgram('turnserver', 'through coturn'))('through coturn', () => {
  it('relay-only play shows the other side no candidate but the relay', async () => {
    const signals = [];
    const { ends } = await playRelayed((await startTurn()).iceServers, (signal) => signals.push(signal));
    expect(new Set(JSON.stringify(signals).match(/ typ \w+/g))).toEqual(new Set([' typ relay']));
    await eventually(() => expect([ends[0].relayed('b'), ends[1].relayed('a')]).toEqual([true, true]));
  });

  it('a direct route is preferred', async () => {
    const [a, b] = meshes().pair({ iceServers: (await startTurn()).iceServers });
    await expectLinked(a, b);
    await eventually(() => expect(a.relayed('b')).toBe(false));
  });

  it('the relay is used when there is no direct route', async () => {
    const onlyRelays = (signal) => {
      if (signal.sdp) signal.sdp = signal.sdp.replace(/a=candidate.*\r\n/g, '');
      return signal.type !== 'candidate' || signal.candidate.candidate.includes('typ relay');
    };
    const [a, b] = meshes(onlyRelays).pair({ iceServers: (await startTurn()).iceServers });
    await expectLinked(a, b);
    await eventually(() => expect(a.relayed('b')).toBe(true));
  });

  it('a blip of 2 s ends nothing', async () => {
    const { child, iceServers } = await startTurn();
    const { ends, matches } = await playRelayed(iceServers);
    child.kill('SIGSTOP');
    await sleep(2000);
    child.kill('SIGCONT');
    await expectToPlayOn(matches);
    expect(ends[0].events).toContain('down b');
    expect(ends[0].events).not.toContain('gone b');
  });

  it('a match moves to another relay when its own is killed', async () => {
    const [first, second] = [await startTurn(), await startTurn()];
    const turn = { ...first };
    const { ends, matches } = await playRelayed(() => turn.iceServers);
    // Not before, or the link would be renewed while it still works.
    ends[0].mesh.news.listen({ linkDown: () => Object.assign(turn, second) });
    first.child.kill('SIGKILL');
    await expectToPlayOn(matches);
    expect(ends[0].events).toEqual(['added b', 'down b', 'added b']);
  });
});
