import { describe, expect, test } from 'vitest';
import { createMatch, defineGame, explainDesyncs, openReplay, outside, recordReplay } from '../../src/index.js';
import { createNetwork, syncTest } from '../../src/testing.js';
import { Behaviour, synced } from '../../src/world.js';
import { input, worldOf } from '../support/worlds.js';

const plain = (step) => defineGame({ version: '1', input, init: () => ({ players: [{ x: 0 }, { x: 0 }] }), step });
function fighters(update) {
  class Fighter extends Behaviour {
    static fields = { health: synced.int.initially(100), steps: synced.int };
    combo = 0;
    onSyncedUpdate() {
      this.steps += this.input.n;
      update(this, this.world.frame);
    }
  }
  return worldOf({ behaviours: { Fighter }, player: Fighter });
}

function outsideState() {
  let cooldown = 0;
  return plain((state, _, frame) => {
    if (frame.number >= 100) state.players[1].x = cooldown++;
  });
}
const BUGS = [
  [
    'an untracked field',
    () =>
      fighters(
        (self, frame) => frame >= 100 && self.owner === 1 && Object.assign(self, { health: 100 - self.combo++ }),
      ),
    /Fighter#2\.health/,
  ],
  [
    'the page’s Math.random',
    () =>
      plain((state, _, frame) => frame.number === 100 && Object.assign(state.players[1], { x: outside(Math.random) })),
    /players\[1\]\.x/,
  ],
  ['state outside the snapshot', outsideState, /players\[1\]\.x/],
];

function online(games, options) {
  const network = createNetwork({ conditions: { delay: 100, loss: 0.05 } });
  const peers = games.map((_, i) => `${i}`);
  const reports = games.map(() => []);
  const matches = games.map((game, i) => {
    const match = createMatch({ game, peers, transport: network.transport(`${i}`), ...options });
    // Only the first peer's guesses go wrong, on every tick, so the second runs each frame once.
    network.drive(match, () => ({ n: i === 1 ? match.tick % 15 : 0 }));
    explainDesyncs(match, (report) => reports[i].push(report));
    return match;
  });
  return { network, matches, reports };
}

describe('a desync report', () => {
  test.each(BUGS)('names the tick and the field of %s, on both sides', (_, make, field) => {
    const { network, reports } = online([make(), make()]);
    network.run(6000);
    for (const [i, list] of reports.entries()) {
      expect(list).toHaveLength(1);
      expect(list[0]).toMatchObject({
        tick: 100,
        peer: `${1 - i}`,
        engines: { ours: `Node ${process.version}`, theirs: `Node ${process.version}` },
      });
      expect(list[0].message).toMatch(new RegExp(`^tick 100: ${field.source} \\S+ here, \\S+ on player ${1 - i}$`));
    }
    expect(reports[0][0].differences[0].ours).toBe(reports[1][0].differences[0].theirs);
  });

  const buggy = (bug, end) =>
    fighters((self, frame) => {
      if (frame === 200 && bug && self.owner === 0) self.health = 88;
      if (frame === end) self.world.end([0]);
    });

  test('reads as promised, and carries a replay', () => {
    const { network, reports } = online([buggy(true), buggy(false)]);
    network.run(6000);
    expect(reports[0][0].message).toBe('tick 200: Fighter#1.health 88 here, 100 on player 1');
    expect(openReplay(buggy(true), reports[0][0].replay).length).toBeGreaterThan(200);
  });

  test('is made for the very last tick too', () => {
    const { network, reports } = online([buggy(true, 200), buggy(false, 200)]);
    network.run(6000);
    expect(reports[1][0].message).toBe('tick 200: Fighter#1.health 100 here, 88 on player 0');
  });

  test.each([208, 209, 210])('is made for tick %i, next to a checksum, by the peer that confirms it later', (tick) => {
    const game = (x) => plain((state, _, frame) => frame.number === tick && Object.assign(state.players[0], { x }));
    const { network, matches, reports } = online([game(1), game(2)]);
    network.conditions = { delay: 20 };
    matches[0].setInputDelay(8);
    network.run(6000);
    expect(reports.flat().map((report) => [report.tick, report.differences.length])).toEqual(Array(2).fill([tick, 1]));
  });

  test('lets no peer impose its state, unless the match allows it', () => {
    const { network, matches } = online([buggy(false), buggy(true), buggy(false)]);
    network.run(5000);
    expect(() => matches[1].resync()).toThrow(/allowResync/);
    matches[1].lifecycle.choose({ allowResync: true });
    matches[1].resync();
    network.run(15_000);
    expect(matches[0]).toMatchObject({ status: 'running', tick: expect.toSatisfy((tick) => tick > 500) });
    expect(matches[0].state.entities[0].behaviours[0].health).toBe(100);
  });

  test('may be followed by all going on from one peer’s state, which the replay records', () => {
    const { network, matches, reports } = online([buggy(false), buggy(true), buggy(false)], { allowResync: true });
    const recordings = matches.map((match) => recordReplay(match));
    for (const match of matches) match.on('desync', () => network.at(network.now + 1500, () => match.resync('1')));
    network.run(12_000);
    for (const { state, stats, status } of matches) {
      expect([status, state.entities[0].behaviours[0].health, stats.peers.map(({ checksum }) => checksum)]).toEqual([
        'running',
        88,
        ['equal', 'equal'],
      ]);
    }
    expect(reports.map((list) => list.length)).toEqual([1, 2, 1]);
    const replay = openReplay(buggy(false), recordings[0].bytes());
    const healthAt = (tick) => replay.seek(tick) ?? replay.state.entities[0].behaviours[0].health;
    expect([replay.length, 230, replay.length].map(healthAt)).toEqual([88, 100, 88]);
  });
});

describe('syncTest', () => {
  test.each(BUGS)('names the tick and the field of %s', (_, make, field) => {
    expect(() => syncTest(make(), { flagCalls: false })).toThrow(
      new RegExp(`^tick 100: ${field.source} \\S+ the first time, \\S+ after a rollback`),
    );
  });

  test('finds what only a wrong guess leaves behind, an init that varies, and a lossy serialize', () => {
    const sticky = fighters((self) => {
      self.combo ||= self.input.n;
      self.health = self.combo;
    });
    expect(() => syncTest(sticky, { input: () => ({}) })).toThrow(/Fighter#\d\.health 0 the first time/);
    let made = 0;
    expect(() => syncTest({ ...plain(() => {}), init: () => ({ id: made++ }) })).toThrow(
      'after init: id 0 the first time, 1 the second',
    );
    const own = {
      init: () => ({ x: 300 }),
      save: (state) => ({ ...state }),
      load: Object.assign,
      checksum: ({ x }) => x,
      serialize: ({ x }) => Uint8Array.of(x),
      deserialize: ([x]) => ({ x }),
    };
    expect(() => syncTest({ ...plain(() => {}), ...own })).toThrow(/x 300 when saved, 44 after serialize/);
  });

  test('passes a sound game through holds and several matches', () => {
    const sound = fighters((self, frame) => (frame === 20 ? self.world.hold() : frame === 99 && self.world.end([])));
    expect(syncTest(sound, { ticks: 350, players: 3, depth: 8 })).toEqual({ ticks: 350, matches: 4 });
  });
});
