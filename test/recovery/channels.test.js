import { describe, expect, test } from 'vitest';
import { table } from '../support/table.js';
import { endingAfter } from './recovery-support.js';

const LINE_EVERY_MS = 50;

/** Everyone counts aloud on a channel. */
function chatting({ conditions = { delay: 40 }, ...settings }) {
  const made = table({ conditions, options: { allowResync: true, rejoinTimeout: 20_000, tickRate: 20 }, ...settings });
  const { seats, network, run } = made;
  const heard = seats.map(() => seats.map(() => []));
  const channels = seats.map(({ match }) => match.channel('count', Number.isInteger));
  for (const [i, channel] of channels.entries()) channel.onMessage((line, from) => heard[i][from].push(line));
  run(1500);
  const pages = seats.map(({ match }) => match);
  let lines = 0;
  let talking = true;
  (function talk() {
    if (!talking) return;
    for (const [i, channel] of channels.entries()) if (seats[i].match === pages[i]) channel.send(lines);
    lines++;
    network.at(network.now + LINE_EVERY_MS, talk);
  })();

  function expectAllHeard(stayers = [...seats.keys()]) {
    run(4000);
    talking = false;
    run(8000);
    for (const to of stayers) {
      expect(seats[to].heard('peerLeft').filter(({ peer }) => stayers.includes(+peer))).toEqual([]);
      for (const from of stayers.filter((from) => from !== to))
        expect(heard[to][from], `from ${from} to ${to}`).toEqual([...Array(lines).keys()]);
    }
  }
  return { ...made, expectAllHeard };
}

describe('every message arrives once and in order', () => {
  test.each([3000, 3800, 4400, 4800])('through an outage of %i ms in a halt', (ms) => {
    const { seats, run, runUntil, cut, heal, expectAllHeard } = chatting({});
    seats[0].match.resync();
    runUntil(() => seats.every(({ match }) => match.status === 'waiting'), 2000, 1);
    cut(0, 1);
    run(ms);
    heal(0, 1);
    expectAllHeard();
  });

  test('to a peer that is suspected while its vote for the halt is on its way', () => {
    const { network, seats, run, expectAllHeard } = chatting({ peers: 3 });
    const { match } = seats[0];
    for (const from of ['0', '1']) network.setLink(from, '2', { delay: 800 });
    match.resync();
    run(500);
    expect([match.status, match.phase.name]).toEqual(['waiting', 'playing']);
    match.phase.session.drops.dismiss(match.context.peerAt(2));
    // What is sent in the next session now overtakes what the second peer forwards of this one.
    network.setLink('0', '2', undefined);
    expectAllHeard();
  });

  test.each([0, 100, 200, 300, 400, 500])('when the link is made anew %i ms after a resync is asked for', (ms) => {
    const { seats, run, renew, expectAllHeard } = chatting({});
    seats[0].match.resync();
    run(ms);
    renew(0, 1);
    expectAllHeard();
  });

  test.each([1, 2, 3])('through a resync and another’s reload on a slow and lossy mesh (seed %i)', (seed) => {
    const conditions = { delay: 120, jitter: 5, loss: 0.1 };
    const { seats, run, expectAllHeard } = chatting({ seed, peers: 5, conditions });
    run(1000);
    seats[1].match.resync();
    run(150);
    seats[2].reload(2000);
    run(3000);
    expectAllHeard([0, 1, 3, 4]);
  });

  test('through halts, around a dead link', () => {
    const { seats, run, cut, expectAllHeard } = chatting({ peers: 3 });
    cut(0, 2);
    for (const { match } of seats) {
      run(2500);
      match.resync();
    }
    expectAllHeard();
  });

  test('through an end and a rematch', () => {
    const { seats, run, expectAllHeard } = chatting({
      peers: 3,
      game: endingAfter(50),
      conditions: { delay: 60, loss: 0.1 },
    });
    for (const { match } of seats) match.on('ended', () => match.rematch());
    run(6000);
    expect(seats[0].heard('ended').length).toBeGreaterThan(1);
    expectAllHeard();
  });
});
