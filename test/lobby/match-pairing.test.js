import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { createMatch, spectate } from '../../src/index.js';
import { MatchPairing } from '../../src/lobby/match-pairing.js';
import { game } from '../transport/matches.js';
import { roomLinks, seeded } from './room-links.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function lobby(ids) {
  const network = roomLinks();
  const matches = [];
  const kept = (match) => matches.push(match) && match;
  setInterval(() => {
    for (const match of matches) match.update(performance.now(), () => ({ right: match.tick % 6 < 3 }));
  }, 16);
  const members = [...ids].map((id) => {
    const links = network.enter(id);
    const pairing = new MatchPairing(links);
    let current;
    return {
      play(peers, options) {
        current?.close();
        const create = (transport) => createMatch({ game, transport, peers: [...peers], spectators: true, ...options });
        current = kept(pairing.begin([...peers], create));
        return current;
      },
      watch: (peers) =>
        kept(spectate({ game, room: { transport: links.transport, peers: [...ids] }, peers: [...peers] })),
    };
  });
  return [...members, network];
}

const statuses = (...matches) => matches.map(({ status }) => status);

describe('matches that follow each other in a room', () => {
  it.each(Array.from({ length: 15 }, (_, seed) => seed))(
    'find each other however they are begun and closed (seed %i)',
    (seed) => {
      const random = seeded(seed);
      const [a, b] = lobby('abc');
      const members = [a, b];
      const last = members.map((member) => member.play('ab'));
      for (let step = 0; step < 12; step++) {
        vi.advanceTimersByTime(random() ** 3 * 400);
        const who = Math.floor(random() * 2);
        last[who] = members[who].play(step < 8 && random() < 0.2 ? 'abc' : 'ab');
        last[who].on('error', (error) => expect.fail(error.message));
      }
      // One that was paired with a match that has since been closed ends, and its member plays again.
      vi.advanceTimersByTime(1000);
      for (const who of [0, 1])
        if (last[who].result || last[who].context.ids.length > 2) last[who] = members[who].play('ab');
      vi.advanceTimersByTime(1500);
      expect(statuses(...last)).toEqual(['running', 'running']);
    },
  );

  it('do not hear a peer who lingers in the last one', () => {
    const [a, b] = lobby('ab');
    const first = [a.play('ab'), b.play('ab')];
    vi.advanceTimersByTime(1000);
    const next = a.play('ab');
    vi.advanceTimersByTime(10_000);
    expect([next.status, next.stats.peers[0]?.total.packetsRejected ?? 0]).toEqual(['waiting', 0]);
    expect(first[1].result.winners).toEqual([1]);
    const other = b.play('ab');
    vi.advanceTimersByTime(500);
    expect(statuses(next, other)).toEqual(['running', 'running']);
  });

  it('begin although their first words were lost with a link', () => {
    const [a, b, network] = lobby('ab');
    const matches = [a.play('ab'), b.play('ab')];
    network.cut('a', 'b');
    network.mend('a', 'b');
    vi.advanceTimersByTime(1000);
    expect(statuses(...matches)).toEqual(['running', 'running']);
  });

  it('are watched by their players, not by who is still in an earlier one', () => {
    const [a, b, c, d] = lobby('abcd');
    const first = [a.play('ab'), b.play('ab')];
    vi.advanceTimersByTime(1000);
    first[1].forfeit();
    vi.advanceTimersByTime(500);
    const watchers = [d.watch('ac'), b.watch('ca')];
    vi.advanceTimersByTime(2000);
    expect(watchers.map(({ state }) => state)).toEqual([undefined, undefined]);
    a.play('ac');
    c.play('ac');
    vi.advanceTimersByTime(5000);
    expect(statuses(...watchers)).toEqual(['running', 'running']);
    for (const { players } of watchers) expect(players.map(({ peer }) => peer)).toEqual(['a', 'c']);
  });
});
