// Changed clients. The match between the players is a true one, and one of them tells the referee something else.
import { describe, expect, test } from 'vitest';
import { openTicks } from '../../signaling/ranked/agreed-record.js';
import { Command } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { encodeRecord, packTicks } from '../../src/record/records.js';
import { FIRST_FLOW } from '../../src/rollback/flow.js';
import { seededRandom } from '../../src/testing/random.js';
import { input } from '../support/table.js';
import { endingAt, refereedTable, USERS } from './refereed-table.js';

const codec = codecOf(input);
const FRAMES = 300;

/** `change` gives a player's input on a tick in place of the true one, or else nothing. */
function rewritten(record, change) {
  if (record.type !== 'ticks') return record;
  const rows = openTicks(codec, record).rows.map((row, player) =>
    row.map((real, i) => change(player, record.tick + i, real) ?? real),
  );
  return { ...record, inputs: packTicks(codec, rows) };
}
const flipped = ({ data }) => codec.pack({ ...data, left: !data.left }, Command.none);
const holds = (record, tick) => record.type === 'ticks' && record.tick <= tick && tick < record.end;
const winAt = (tick, player) => {
  const result = { winners: [player], reason: 'finished', frame: tick, majority: true };
  return { type: 'end', tick, result, digest: 1 };
};
const keyAt = (tick, flow) => {
  const lastPlayed = [codec.neutral.bytes, codec.neutral.bytes];
  return { type: 'key', tick, frame: tick, flow: { ...FIRST_FLOW, ...flow }, checksum: 0, lastPlayed };
};

const inputOf = (whose, change) => (record, at) => [
  rewritten(record, (player, tick, real) => (player === whose && tick === at ? change(real) : undefined)),
];
const startWith = (changes) => (record) => [record.type === 'start' ? { ...record, ...changes(record) } : record];
const after = (more) => (record, at) => (holds(record, at) ? [record, ...more(record.end)] : [record]);

/** What is sent in place of a record. `at` is the tick of the lie. */
const liesOf = (liar, honest = 1 - liar) => ({
  'claims a win': [after((tick) => [winAt(tick, liar)]), 'resimulation-differs'],
  'rewrites its own input': [inputOf(liar, flipped), 'records-differ'],
  "rewrites the other's input": [inputOf(honest, flipped), 'records-differ'],
  'says that the other forfeited': [inputOf(honest, () => codec.pack({}, Command.forfeit)), 'records-differ'],
  'says that the other ended': [inputOf(honest, () => codec.pack({}, Command.end)), 'records-differ'],
  'says that the other quit': [
    (record, at) => [holds(record, at) ? { ...record, cuts: [[honest, at, 'quit']] } : record],
    'records-differ',
  ],
  'says that the other is away': [
    (record, at) => [holds(record, at) ? { ...record, cuts: [[honest, at, 'away']] } : record],
    'no-progress',
  ],
  'has other checksums': [
    (record, at) => [record.end > at ? { ...record, checksums: record.checksums.map((sum) => sum >>> 1) } : record],
    'records-differ',
  ],
  'leaves its checksums out': [
    (record, at) => [record.end > at ? { ...record, checksums: [] } : record],
    'malformed-stream',
  ],
  'slips in a key': [after((tick) => [keyAt(tick, { forfeited: 1 << honest })]), 'records-differ'],
  'pretends to reload, and brings a key of its own': [
    (record, at, start) => after((tick) => [start, keyAt(tick, { forfeited: 1 << honest })])(record, at),
    'resimulation-differs',
  ],
  'skips a record': [(record, at) => (holds(record, at) ? [] : [record]), 'malformed-stream'],
  'sends bytes that are no record': [after(() => [Uint8Array.of(0xc1)]), 'malformed-stream'],
  'sends impossible inputs': [
    (record, at) => [holds(record, at) ? { ...record, inputs: new Uint8Array(9).fill(255) } : record],
    'malformed-stream',
  ],
  'jumps ahead by hours': [after(() => [keyAt(1e6)]), 'stream-too-fast'],
  'sends too much': [
    after((tick) => Array(40).fill(encodeRecord({ ...keyAt(tick), state: new Uint8Array(30_000) }))),
    /records-differ|stream-too-large/,
  ],
  'stops its record': [(record, at) => (record.end > at || record.type === 'end' ? [] : [record]), 'no-progress'],
  'has another seed': [startWith(({ setup }) => ({ setup: { ...setup, seed: 78 } })), 'other-terms'],
  'has other settings': [startWith(({ setup }) => ({ setup: { ...setup, settings: { rounds: 1 } } })), 'other-terms'],
  'has another game': [startWith(() => ({ game: 'table-2' })), 'other-terms'],
  'swaps the players': [startWith(() => ({ peerOf: [1, 0] })), 'other-terms'],
  'has other picks': [
    startWith(({ setup }) => ({ setup: { ...setup, players: setup.players.map((each) => ({ ...each, data: 1 })) } })),
    'records-differ',
  ],
});

function tableWith(liar, lie, at, seed) {
  const duel = refereedTable({ seed, game: endingAt(FRAMES) });
  let start;
  duel.reporters[liar].lie = (record) => {
    start ??= record;
    return lie(record, at, start);
  };
  return duel;
}

describe.each([0, 1])('when player %i lies and stays, the match is disputed', (liar) => {
  test.each(Object.entries(liesOf(liar)))('it %s', (_, [lie, reason]) => {
    const duel = tableWith(liar, lie, 100, 1);
    expect(duel.verdict()).toEqual({ outcome: 'disputed', winners: [], reason: expect.stringMatching(reason) });
  });
});

test('a claim of a win at the true end changes nothing', () => {
  for (const liar of [0, 1]) {
    const duel = tableWith(liar, (record) => [record.type === 'end' ? winAt(record.tick, liar) : record], 0, 1);
    expect(duel.verdict().winners).toEqual([USERS[duel.seats[1 - liar].match.result.winners[0]]]);
  }
});

test('a stream that trickles far behind the game is disputed while the game still runs', () => {
  const duel = refereedTable({ game: {} });
  const held = [];
  let count = 0;
  duel.reporters[0].lie = (record) => {
    held.push(record);
    return count++ % 8 ? [] : [held.shift()];
  };
  expect(duel.verdict()).toMatchObject({ outcome: 'disputed', reason: 'no-progress' });
  expect(duel.network.now).toBeLessThan(20_000);
});

describe("the ticks that an honest player's reload leaves on the other's word", () => {
  /** Player 0 streams nothing from tick 100, and reloads `ms` later. Player 1 rewrites what it may. */
  function reloading(ms, change) {
    const duel = refereedTable();
    duel.runToTick(100);
    const lostFrom = duel.seats[1].match.confirmedTick + 5;
    duel.reporters[1].lie = (record) => [
      rewritten(record, (player, tick) => (tick === lostFrom ? change(player) : undefined)),
    ];
    duel.reporters[0].lie = () => [];
    duel.run(ms);
    duel.seats[0].reload(300);
    duel.reporters[0].lie = (record) => [record];
    return duel.verdict();
  }
  const truth = () => undefined;

  test('may be under a second', () => expect(reloading(600, truth).outcome).toBe('decided'));
  test('may not be more', () => expect(reloading(1500, truth).outcome).toBe('disputed'));
  test.each(['forfeit', 'end'])('may not hold its %s', (command) => {
    const verdict = reloading(600, (player) => (player ? undefined : codec.pack({}, Command[command])));
    expect(verdict).toEqual({ outcome: 'disputed', winners: [], reason: 'records-differ' });
  });

  test('are none if it has not reloaded, since the other can drop it at will', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    // Without its second start, the stream is that of a page that was dropped and let back in.
    let hasLeft = true;
    duel.reporters[0].lie = (record) => {
      hasLeft &&= record.type !== 'key';
      return hasLeft ? [] : [record];
    };
    duel.run(600);
    duel.seats[0].reload(300);
    expect(duel.verdict()).toEqual({ outcome: 'disputed', winners: [], reason: 'records-differ' });
  });

  test('may not end the game', () => {
    const knockOut = codec.pack({ left: true, right: true, punch: true, lean: -3 }, Command.none);
    const step = (_, [{ punch, lean }], frame) => punch && lean === -3 && frame.end([1]);
    const duel = refereedTable({ game: { step }, source: () => () => ({}) });
    duel.runToTick(100);
    duel.reporters[0].lie = () => [];
    duel.reporters[1].lie = (record) => [rewritten(record, (_, tick) => (tick === 115 ? knockOut : undefined))];
    duel.run(600);
    duel.seats[0].reload(300);
    duel.reporters[0].lie = (record) => [record];
    duel.run(3000);
    duel.reporters[1].say({ type: 'dispute', why: 'to have it judged' });
    expect(duel.verdict()).toMatchObject({ outcome: 'disputed', winners: [] });
    expect(duel.referee.report.state).toBeDefined();
  });
});

test('whatever one player says and does, the other loses only by the true inputs, and there is one verdict', () => {
  const seen = new Set();
  for (let seed = 0; seed < 150; seed++) {
    const random = seededRandom(seed, 'lies');
    const pick = (items) => items[Math.floor(random() * items.length)];
    const liar = seed % 2;
    const [lie] = random() < 0.3 ? [(record) => [record]] : pick(Object.values(liesOf(liar)));
    const duel = tableWith(liar, lie, Math.floor(random() * (FRAMES + 30)), seed);
    const [cheat, honest] = [duel.seats[liar], duel.seats[1 - liar]];
    const say = (message) => () => duel.reporters[liar].say(message);
    const moves = [
      say({ type: 'dispute', why: 'lag' }),
      say({ type: 'overdue' }),
      say({ type: 'quit' }),
      () => cheat.match.close(),
      () => cheat.match.status === 'running' && cheat.match.end(),
      () => cheat.vanish(),
      () => cheat.match.status === 'running' && cheat.reload(500),
      () => honest.match.status === 'running' && honest.reload(3000 * random()),
      () => duel.cut(0, 1),
      () => (duel.reporters[liar].online = !duel.reporters[liar].online),
      () => {},
    ];
    duel.runToTick(20);
    for (let i = 0; i < 2; i++) {
      duel.run(3300 * random());
      moves.splice(Math.floor(random() * moves.length), 1)[0]();
    }
    const { outcome, winners } = duel.verdict();
    const { report } = duel.referee;
    seen.add(`${outcome} ${winners.map((user) => (user === USERS[liar] ? 'liar' : 'honest'))}`);
    if (outcome === 'decided' || winners.includes(USERS[liar])) {
      // The honest player's own game, which ran on the true inputs, must have reached the same end.
      expect(outcome, `seed ${seed}`).toBe('decided');
      expect(honest.match.state, `seed ${seed}`).toEqual(report.state);
      expect(winners, `seed ${seed}`).toEqual([USERS[report.state.hash & 1]]);
    }
    expect(outcome, `seed ${seed}`).not.toBe('void');
    for (const reporter of duel.reporters) reporter.say({ type: 'quit' });
    duel.run(1500);
    expect(duel.referee.report).toBe(report);
  }
  expect([...seen].sort()).toEqual(['abandoned honest', 'decided honest', 'decided liar', 'disputed ']);
});
