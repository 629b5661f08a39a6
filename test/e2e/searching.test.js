import { describe, expect, it, onTestFinished } from 'vitest';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';

const game = { version: '1' };
const soon = (read) => expect.poll(read, { timeout: 15_000 });

/** A search that the test's end cancels, with what it has reported so far. */
function searching(quick, options) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const search = { stages: [], cancel: () => controller.abort() };
  const onProgress = (stage) => search.stages.push(stage);
  const onSearchers = (searchers) => Object.assign(search, { searchers });
  search.room = quick({ game, signal: controller.signal, onProgress, onSearchers, ...options });
  search.room.catch(() => {});
  return search;
}

describe('a change of network', { timeout: 30_000 }, () => {
  it.each(['before', 'after'])('does not part two players, if the other comes %s it is noticed', async (when) => {
    const { quick, via } = await realRooms({ limits: { heartbeatMs: 60_000 } });
    const WebSocket = watchedSockets();
    const phone = searching(quick, { transport: via({ WebSocket }) });
    await soon(() => phone.stages).toContain('waiting');
    WebSocket.made[0].muted = true;
    if (when === 'after') await soon(() => phone.searchers).toBe(1);
    const desk = searching(quick);
    expect((await desk.room).code).toBe((await phone.room).code);
    expect(desk.stages.filter((stage) => stage === 'connecting')).toHaveLength(when === 'after' ? 1 : 2);
  });

  it('does not hide a guest from a host who waits in a room', async () => {
    const { create, join, via } = await realRooms({ limits: { heartbeatMs: 60_000 } });
    const WebSocket = watchedSockets();
    const host = await create({ transport: via({ WebSocket }) });
    WebSocket.made[0].muted = true;
    await join({ code: host.code });
    await soon(() => host.members).toHaveLength(2);
  });
});

describe('choosing an opponent', { timeout: 30_000 }, () => {
  it('does not pair a refused user again when they begin another search', async () => {
    const { quick, via } = await realRooms({ authenticate: ({ token }) => ({ user: token }) });
    const offers = [];
    searching(quick, { transport: via({ auth: 'ann' }), accept: (offer) => !offers.push(offer) });
    const first = searching(quick, { transport: via({ auth: 'eve' }) });
    await soon(() => offers).toHaveLength(1);
    first.cancel();
    const second = searching(quick, { transport: via({ auth: 'eve' }) });
    await soon(() => second.searchers).toBe(2);
    expect(second.stages).toEqual(['signaling', 'waiting']);
    expect(offers).toMatchObject([{ jitter: expect.any(Number), loss: expect.any(Number) }]);
  });

  it('declines a ping above maxPing without asking', async () => {
    const { quick } = await realRooms();
    const offers = [];
    const picky = searching(quick, { maxPing: 1e-6, accept: (offer) => offers.push(offer) > 0 });
    searching(quick);
    await soon(() => picky.stages.slice(-3)).toEqual(['connecting', 'signaling', 'waiting']);
    expect(offers).toEqual([]);
  });

  it.each([
    { localPlayers: 2, size: 2 },
    { localPlayers: 0 },
    { block: 'eve' },
    { block: Array(101).fill('eve') },
    { block: Array(20).fill('e'.repeat(256)) },
    { widenTo: 'eu' },
    { maxPing: '100' },
  ])('names the option that is wrong (%#)', async (options) => {
    const { quick } = await realRooms();
    await expect(quick({ game, ...options })).rejects.toThrow(`${Object.keys(options)[0]} must be`);
  });
});
