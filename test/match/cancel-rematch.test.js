import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeControl } from '../../src/protocol/control.js';
import { table } from '../support/table.js';

const pick = (data) => ({ localPlayers: [{ data }] });
const picksOf = (match) => match.players.map(({ data }) => data);

/** A table whose first match is over. */
function afterAMatch({ spectator, ...options } = {}) {
  const at = table({ conditions: { delay: 40 }, options: { ...pick('first'), spectators: true }, ...options });
  const matches = at.seats.map((seat) => seat.match);
  if (spectator) at.watch('watcher');
  const all = (status, which = matches) => which.every((match) => match.status === status);
  at.runUntil(() => all('running', [...matches, ...at.watchers.map((seat) => seat.match)]));
  matches[0].end();
  at.runUntil(() => all('ended'));
  return { ...at, matches, all };
}

it('keeps the picks and settings of a rematch as they were given, though the game changes its own objects', () => {
  const { matches, run, all } = afterAMatch();
  const given = matches.map(() => ({ ...pick({ fighter: 'ken' }), settings: { stage: 1 } }));
  for (const [i, match] of matches.entries()) match.rematch(given[i]);
  given[0].localPlayers[0].data.fighter = 'ryu';
  given[0].settings.stage = 2;
  matches[0].setInputDelay(3);
  run(500);
  expect(all('running')).toBe(true);
  expect(picksOf(matches[1])).toEqual([{ fighter: 'ken' }, { fighter: 'ken' }]);
});

describe('cancelRematch', () => {
  it('goes back to the end, tells the other, and allows another offer', () => {
    const { matches, seats, run, all } = afterAMatch();
    const [ann, bo] = matches;
    const { result } = ann;
    expect(ann.cancelRematch()).toBe(false);
    ann.rematch({ ...pick('withdrawn'), seed: 5 });
    run(300);
    expect([ann.cancelRematch(), ann.cancelRematch(), ann.status, ann.result]).toEqual([true, false, 'ended', result]);
    run(300);
    expect(seats[1].heard('rematchCancelled')).toEqual([{ peer: '0' }]);
    bo.rematch();
    run(1000);
    expect([ann.status, bo.status, bo.waitingFor]).toEqual(['ended', 'waiting', ['0']]);
    ann.rematch(pick('second'));
    run(300);
    expect([all('running'), ann.cancelRematch()]).toEqual([true, false]);
    expect(matches.map(picksOf)).toEqual(Array(2).fill(['second', 'first']));
    expect(seats[0].heard('ended')).toHaveLength(1);
  });

  it('starts the match as first offered if the other had accepted already', () => {
    const { matches, seats, run, all } = afterAMatch();
    const [ann, bo] = matches;
    ann.rematch(pick('offered'));
    run(300);
    bo.rematch();
    run(20);
    expect(ann.cancelRematch()).toBe(true);
    ann.rematch({ localPlayers: [{}, {}], tickRate: 30 });
    run(2000);
    expect(all('running')).toBe(true);
    expect(matches.map(picksOf)).toEqual(Array(2).fill(['offered', 'first']));
    expect(Math.abs(ann.tick - bo.tick)).toBeLessThan(5);
    expect(seats[1].heard('rematchCancelled')).toEqual([]);
  });

  it('holds when the only peer who had not accepted is lost', () => {
    const { matches, seats, run, all } = afterAMatch({ peers: 3 });
    const [ann, bo] = matches;
    for (const match of [ann, bo]) match.rematch();
    run(300);
    seats[2].vanish();
    ann.cancelRematch();
    run(15_000);
    expect([ann.status, bo.status, bo.waitingFor]).toEqual(['ended', 'waiting', ['0']]);
    ann.rematch();
    run(500);
    expect(all('running', [ann, bo])).toBe(true);
  });

  it('bounds what a peer that toggles without end costs the other', () => {
    let passes = 0;
    const tamper = ({ bytes, reliable }) => {
      if (reliable && decodeControl(bytes)?.entry?.type === 'pass') passes++;
    };
    const { matches, seats, run, all } = afterAMatch({ tamper, conditions: { delay: 1 } });
    for (let toggles = 0; toggles < 500; toggles++) {
      if (!matches[0].cancelRematch()) matches[0].rematch();
      run(20);
    }
    for (const count of [passes, seats[1].heard('rematchCancelled').length]) {
      expect(count).toBeGreaterThan(20);
      expect(count).toBeLessThanOrEqual(1 + 8 + 4 * 10);
    }
    for (const match of matches) match.rematch();
    run(1000);
    expect(all('running')).toBe(true);
  });

  it('ends every race alike on all peers and their spectator', () => {
    const seen = { tooLate: 0, inTime: 0 };
    const toggle = fc.record({ who: fc.nat(11), wait: fc.nat(150) });
    const race = fc.record({
      seed: fc.nat(1e6),
      peers: fc.integer({ min: 2, max: 4 }),
      loss: fc.constantFrom(0, 0.05, 0.2),
      toggles: fc.array(toggle, { minLength: 2, maxLength: 10 }),
      quits: fc.boolean(),
    });
    const check = ({ seed, peers, loss, toggles, quits }) => {
      const conditions = { delay: 50, jitter: 20, loss };
      const { matches, seats, watchers, run, runUntil, all } = afterAMatch({
        seed,
        peers,
        conditions,
        spectator: true,
      });
      const offers = matches.map(() => []);
      const offer = (at) => matches[at].rematch(pick(offers[at].push(offers[at].length + 1)));
      const begun = (seat) => seat.heard('running').length === 2;
      for (let at = 1; at < peers; at++) offer(at);
      const withdrawn = new Set();
      for (const { who, wait } of toggles) {
        const at = who % peers;
        if (matches[at].cancelRematch()) withdrawn.add(at);
        else if (!begun(seats[at]) && offer(at)) withdrawn.delete(at);
        run(wait);
      }
      const stay = quits && peers > 2 ? seats.slice(0, -1) : seats;
      if (stay !== seats) seats.at(-1).quit();
      run(3000);
      expect(new Set([...stay, ...watchers].map(begun)).size).toBe(1);
      if (withdrawn.size) seen[begun(seats[0]) ? 'tooLate' : 'inTime']++;
      if (!begun(seats[0])) {
        expect(stay.some(({ match }) => match.status === 'ended')).toBe(true);
        for (const [at, { match }] of stay.entries()) if (match.status === 'ended') offer(at);
      }
      const shown = [...stay, ...watchers].map((seat) => seat.match);
      runUntil(() => all('running', shown) && shown.every((match) => match.confirmedTick > 60));
      for (const match of shown) {
        expect(picksOf(match)).toEqual(picksOf(shown[0]));
        expect(picksOf(match)).not.toContain('first');
        expect(match.stats.total.desyncs).toBe(0);
      }
    };
    fc.assert(fc.property(race, check), { seed: 16, numRuns: 30 });
    expect(Math.min(seen.tooLate, seen.inTime)).toBeGreaterThan(2);
  });
});
