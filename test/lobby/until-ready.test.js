import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { untilReady } from '../../src/lobby/until-ready.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Waits as member `b`. `set` changes the links to the others; `after` moves time on and tells the outcome so far. */
function waiting(size) {
  const watchers = new Set();
  const controller = new AbortController();
  let links = {};
  let closedBy;
  let outcome = 'waiting';
  const membership = {
    size,
    transport: { id: 'b' },
    others: () => new Map(Object.entries(links)),
    closedBy: () => closedBy,
    watch(changed) {
      watchers.add(changed);
      return () => watchers.delete(changed);
    },
  };
  untilReady(membership, { signal: controller.signal, report() {} }).then(
    (peers) => (outcome = peers),
    (error) => (outcome = error.code),
  );
  return {
    controller,
    set(...situation) {
      [links, closedBy] = situation;
      for (const changed of watchers) changed();
    },
    async after(ms) {
      await vi.advanceTimersByTimeAsync(ms);
      if (outcome !== 'waiting') expect([watchers.size, vi.getTimerCount()]).toEqual([0, 0]);
      return outcome;
    },
  };
}

describe('untilReady', () => {
  it('waits for a full room with every link open', async () => {
    const room = waiting(3);
    room.set({ c: 'open' });
    expect(await room.after(60_000)).toBe('waiting');
    room.set({ c: 'open', a: 'connecting' });
    expect(await room.after(1000)).toBe('waiting');
    room.set({ c: 'open', a: 'open' });
    expect(await room.after(0)).toEqual(['a', 'b', 'c']);
  });

  it.each(['connecting', 'failed'])('goes ahead without a link that is %s when another is open', async (state) => {
    const room = waiting(3);
    room.set({ a: 'open', c: 'connecting' });
    expect(await room.after(2000)).toBe('waiting');
    room.set({ a: 'open', c: state });
    expect(await room.after(1000)).toEqual(['a', 'b', 'c']);
  });

  it('fails when every link has', async () => {
    const room = waiting(3);
    room.set({ a: 'failed', c: 'connecting' });
    expect(await room.after(10_000)).toBe('waiting');
    room.set({ a: 'failed', c: 'failed' });
    expect(await room.after(1000)).toBe('connection-failed');
  });

  it('does not take a member who leaves for a failure', async () => {
    const room = waiting(2);
    room.set({ a: 'failed' });
    await room.after(200);
    room.set({});
    expect(await room.after(60_000)).toBe('waiting');
  });

  it('fails on losing the server only if a seat is empty', async () => {
    const lost = { code: 'signaling-lost' };
    const empty = waiting(2);
    empty.set({}, lost);
    expect(await empty.after(0)).toBe('signaling-lost');
    const full = waiting(2);
    full.set({ a: 'connecting' }, lost);
    full.set({ a: 'open' }, lost);
    expect(await full.after(0)).toEqual(['a', 'b']);
  });

  it('stops when aborted', async () => {
    const room = waiting(3);
    room.set({ a: 'open', c: 'connecting' });
    room.controller.abort({ code: 'aborted' });
    expect(await room.after(0)).toBe('aborted');
  });
});
