import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { expectLinked, meshes, silence } from '../transport/meshes.js';
import { eventually } from '../transport/recorder.js';

const anew = (peer) => [`added ${peer}`, `down ${peer}`, `added ${peer}`];

describe('a link is made anew', () => {
  it.each([0, 1])('when end %i closes its connection with no goodbye, reading iceServers again', async (end) => {
    const iceServers = vi.fn(() => []);
    const renewed = [];
    const [a, b] = meshes().pair({ iceServers });
    await expectLinked(a, b);
    iceServers.mockReturnValue(renewed);
    [a, b][end].rtc.connections[0].close();
    await eventually(() => expect([a.events, b.events]).toEqual([anew('b'), anew('a')]));
    await expectLinked(a, b);
    for (const { rtc } of [a, b]) expect(rtc.connections.at(-1).given.iceServers).toBe(renewed);
  });

  it.each(['request', 'offer', 'answer'])('when its route dies in silence and the first %s is lost', async (type) => {
    let lose;
    const [a, b] = meshes((signal) => {
      if (signal.type !== lose) return true;
      lose = undefined;
      return false;
    }).pair();
    await expectLinked(a, b);
    lose = type;
    const start = performance.now();
    silence(a.rtc);
    silence(b.rtc);
    await eventually(() => expect([a.events, b.events]).toEqual([anew('b'), anew('a')]));
    expect(performance.now() - start).toBeLessThan(4000);
    await expectLinked(a, b);
    expect(a.rtc.connections.map(({ signalingState }) => signalingState)).toEqual(['closed', 'stable']);
  });

  it.each(['a', 'b'])('at once when %s comes back after a page reload', async (id) => {
    const { add, pair } = meshes();
    const [a, b] = pair();
    await expectLinked(a, b);
    const [unloaded, stays] = id === 'a' ? [a, b] : [b, a];
    silence(unloaded.rtc);
    const reloaded = add(id);
    reloaded.mesh.connect(stays.id);
    await expectLinked(reloaded, stays);
    expect([reloaded.events, stays.events]).toEqual([[`added ${stays.id}`], anew(id)]);
  });

  it.each(['a', 'b'])('when %s comes back after saying goodbye', async (id) => {
    const { add, pair } = meshes();
    const [a, b] = pair();
    await expectLinked(a, b);
    const [leaves, stays] = id === 'a' ? [a, b] : [b, a];
    await leaves.mesh.close();
    const reloaded = add(id);
    reloaded.mesh.connect(stays.id);
    await expectLinked(reloaded, stays);
    expect(stays.events).toEqual([`added ${id}`, `gone ${id}`, `added ${id}`]);
  });
});

describe('with no signaling', () => {
  it('the old connection carries on after a blip', async () => {
    let signaling = true;
    const [a, b] = meshes(() => signaling).pair();
    await expectLinked(a, b);
    signaling = false;
    const restore = [silence(a.rtc), silence(b.rtc)];
    await eventually(() => expect([a.events.at(-1), b.events.at(-1)]).toEqual(['down b', 'down a']));
    for (const undo of restore) undo();
    await expectLinked(a, b);
    expect([a.events, b.events]).toEqual([anew('b'), anew('a')]);
  });

  it('a peer who stays silent is gone after 30 s', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
    onTestFinished(() => vi.useRealTimers());
    let signaling = true;
    const [a, b] = meshes(() => signaling).pair();
    await expectLinked(a, b);
    signaling = false;
    vi.advanceTimersByTime(29_000);
    expect(a.events).toEqual(['added b', 'down b']);
    vi.advanceTimersByTime(3000);
    expect(a.events).toEqual(['added b', 'down b', 'gone b']);
    await eventually(() =>
      expect(new Set(a.rtc.connections.map((rtc) => rtc.signalingState))).toEqual(new Set(['closed'])),
    );
  });
});

it.each([[[0]], [[1]], [[0, 1]]])('a link on demand costs nothing until ends %j send', async (senders) => {
  const ends = meshes().pair({}, { onDemand: true });
  const connections = () => ends.map(({ rtc }) => rtc.connections.length);
  await sleep(100);
  expect([ends[0].mesh.state('b'), ...connections()]).toEqual(['idle', 0, 0]);
  for (const at of senders) ends[at].send(ends[1 - at].id, Uint8Array.of(0), false);
  await expectLinked(...ends);
  expect([ends[0].events, ends[1].events, ...connections()]).toEqual([['added b'], ['added a'], 1, 1]);
});
