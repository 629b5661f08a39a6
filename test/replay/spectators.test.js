import { expect, onTestFinished, test, vi } from 'vitest';
import { openReplay, recordReplay } from '../../src/index.js';
import { BulkChannel, isPiece } from '../../src/protocol/bulk-channel.js';
import { Feed } from '../../src/record/feed.js';
import { expectAgreement, expectPlayed, table, watchedGame } from '../support/table.js';
import { verified } from './replay-support.js';

const conditions = { delay: 40, jitter: 10, loss: 0.03 };
const open = (settings) => table({ conditions, options: { spectators: true }, ...settings });
const sourceOf = ({ match }) => match.finder.source;
const lagOf = (watcher, { match }) => match.confirmedTick - watcher.match.tick;

test('one who is there from the start sees every frame smoothly, never rolls back, and follows a rematch', () => {
  const { seats, run, watch } = open({ game: { step: (_, __, frame) => frame.number === 599 && frame.end([1]) } });
  const watcher = watch('s');
  run(3000);
  const steps = new Set();
  for (let i = 0; i < 60; i++) {
    const { tick } = watcher.match;
    run(100);
    steps.add(watcher.match.tick - tick);
  }
  expect(Math.min(...steps)).toBeGreaterThanOrEqual(5);
  expect(Math.max(...steps)).toBeLessThanOrEqual(7);
  run(3000);
  expect(watcher.frames).toEqual(seats[0].frames);
  expect(watcher.heard('ended')).toEqual(seats[0].heard('ended'));
  for (const { match } of seats) match.rematch();
  run(3000);
  expect(watcher.match).toMatchObject({ status: 'running', players: [{ local: false }, { local: false }] });
  expect(watcher.frames.length).toBeGreaterThan(100);
  expectAgreement([...seats, watcher]);
});

test('one who comes late starts from a snapshot, catches up at a bounded rate, and can record', () => {
  const { seats, run, watch } = open();
  run(64_000);
  const watcher = watch('s');
  const recording = recordReplay(watcher.match);
  while (!watcher.match.tick) run(10);
  expect(watcher.match.tick).toBeGreaterThan(3500);
  const { tick } = watcher.match;
  run(500);
  expect(watcher.match.tick - tick).toBeLessThanOrEqual(4 * 31);
  run(20_000);
  expect(lagOf(watcher, seats[0])).toBeLessThan(50);
  expectAgreement([...seats, watcher]);
  expect(openReplay(watchedGame({}, {}), recording.bytes())).toMatchObject({
    length: watcher.match.tick,
    complete: false,
  });
});

test('a broadcast delay is kept by the players', () => {
  const { seats, run, watch } = open({ options: { spectators: { delay: 20_000 } } });
  const early = watch('early', { buffer: 0 });
  run(40_000);
  const late = watch('late', { buffer: 0 });
  for (let i = 0; i < 100; i++) {
    run(100);
    for (const watcher of [early, late]) expect(lagOf(watcher, seats[0])).toBeGreaterThanOrEqual(1195);
  }
  expect(lagOf(late, seats[0])).toBeLessThan(1300);
});

test('with 32 watching, nobody feeds more than two, and the tree mends when some leave', () => {
  const { seats, run, watch } = open();
  const watchers = Array.from({ length: 32 }, (_, i) => watch(`s${i}`));
  const expectTree = (all) => {
    const sources = all.map(sourceOf);
    for (const source of sources) expect(sources.filter((other) => other === source).length).toBeLessThanOrEqual(2);
    for (const watcher of all) expect(lagOf(watcher, seats[0])).toBeLessThan(100);
    expectAgreement([...seats, ...all]);
  };
  run(15_000);
  expectTree(watchers);
  const roots = watchers.filter((watcher) => ['0', '1'].includes(sourceOf(watcher)));
  roots[0].match.close();
  for (const root of roots.slice(1)) root.freeze();
  run(25_000);
  expectTree(watchers.filter((watcher) => !roots.includes(watcher)));
  expect(seats[0].match.stats.total.stalls).toBe(0);
});

test.each(['quits', 'vanishes'])(
  'when its source %s, it moves to another player and sees the same drop tick',
  (how) => {
    const { seats, run, watch } = open({ peers: 3 });
    const watcher = watch('s');
    run(3000);
    const host = seats[sourceOf(watcher)];
    if (how === 'quits') host.quit();
    else host.freeze();
    run(15_000);
    const rest = seats.filter((seat) => seat !== host);
    expect(watcher.heard('playerLeft')).toEqual(rest[0].heard('playerLeft'));
    expect(watcher.heard('playerLeft')).toHaveLength(1);
    expect(lagOf(watcher, rest[0])).toBeLessThan(60);
    expectAgreement([...rest, watcher]);
  },
);

test('it follows a match through a player’s reload', () => {
  const { seats, run, watch } = open({ peers: 3, options: { spectators: true, rejoinTimeout: 20_000 } });
  const watchers = [watch('s'), watch('t'), watch('u')];
  run(3000);
  seats[sourceOf(watchers[0])].reload(8000);
  run(22_000);
  for (const watcher of watchers)
    expect([watcher.heard('playerBack').length, lagOf(watcher, seats[0]) < 60]).toEqual([1, true]);
  expectAgreement([...seats, ...watchers]);
});

test.each([
  ['when all players are gone', ({ seats }) => seats.map((seat) => seat.freeze()), 'connection-lost', []],
  ['when nobody may watch', undefined, 'connection-lost', ['spectators-refused']],
])('it is told %s', (_, leave, reason, errors) => {
  const made = leave ? open() : table({ conditions });
  const watcher = made.watch('s', { connectTimeout: 5000 });
  made.run(2000);
  leave?.(made);
  made.run(7000);
  expect([watcher.match.result.reason, watcher.heard('error').map(({ code }) => code)]).toEqual([reason, errors]);
});

test('it is told when it has another game, or one that behaves differently', () => {
  const { run, watch } = open();
  const other = watch('s', { game: watchedGame({}, { version: 'other' }) });
  const buggy = watch('t', {
    game: watchedGame({}, { step: (state, _, frame) => frame.number === 40 && state.hash++ }),
  });
  run(4000);
  expect(other.heard('error')[0].message).toMatch(/game version is "other" here/);
  expect([buggy.heard('desync')[0].tick, buggy.match.status]).toEqual([60, 'ended']);
  expect(buggy.match.stats.total.desyncs).toBe(buggy.heard('desync').length);
});

test('one that never reads, never answers or floods costs the players nothing', () => {
  let sent = 0;
  const { network, seats, run } = open({ tamper: ({ to }) => void (to === 'pest' && sent++) });
  const wire = network.transport('pest');
  const pest = new BulkChannel(wire);
  network.setLink('0', 'pest', { loss: 1 });
  pest.reply('0', { type: 'watch', subscription: 0 });
  for (let i = 0; i < 3000; i++) {
    for (const type of i < 2000 ? ['leave', 'watch', 'rejoin', 'welcome'] : []) {
      pest.reply('0', {
        type,
        subscription: i,
        from: { id: i, tick: (i % 3) - 1, departures: { since: 0, cuts: [] } },
      });
    }
    wire.send('0', Uint8Array.of(0x69, 1, i, 0, 255, 3, 1), true);
    run(20);
  }
  const fed = vi.spyOn(Feed.prototype, 'sendDue');
  onTestFinished(() => fed.mockRestore());
  run(100);
  const feeds = [...new Set(fed.mock.contexts)].map(({ size }) => size);
  expect(feeds).toEqual(seats.map(() => ({ watchers: 0, entries: expect.toSatisfy((count) => count < 200) })));
  expect([seats[0].match.context.bulk.isSending('pest'), sent > 0]).toEqual([false, true]);
  expect(seats[0].wire.buffered('pest')).toBeLessThan(50_000);
  expectPlayed(seats, 3550);
});

test('a 2 MB snapshot goes out while inputs flow, and a link that closes halfway settles it', () => {
  let pieces = 0;
  const init = () => ({ hash: 0, memory: new Uint8Array(2 ** 21).fill(7) });
  const tamper = ({ bytes, reliable }) => void (reliable && isPiece(bytes) && bytes.length > 10_000 && pieces++);
  const { network, seats, run, watch } = open({
    game: { init },
    tamper,
    conditions: { delay: 10 },
    options: { spectators: true, checksumInterval: 120 },
  });
  run(5500);
  const first = watch('s');
  while (pieces < 70) run(5);
  const { bulk } = seats[sourceOf(first)].match.context;
  expect(bulk.isSending('s')).toBe(true);
  network.disconnect('s');
  run(100);
  expect([bulk.isSending('s'), pieces < 80]).toEqual([false, true]);
  const second = watch('t');
  run(5000);
  expect(second.match.state.memory.at(-1)).toBe(7);
  expect(second.match.tick).toBeGreaterThan(500);
  for (const { match } of seats) expect(match.stats.total.stalls).toBe(0);
});

test('a delayed broadcast plays to its end, at its own pace and with effects, after the players have left', () => {
  const { seats, run, watch } = open({
    game: { step: (_, __, frame) => frame.number === 5999 && frame.end([1]) },
    options: { spectators: { delay: 90_000 } },
  });
  const watchers = ['a', 'b', 'c', 'd', 'e'].map((id) => watch(id));
  run(102_000);
  for (const seat of seats) seat.quit();
  run(80_000);
  for (const { match } of watchers) expect(match.status).toBe('running');
  run(15_000);
  for (const watcher of watchers) {
    expect([watcher.heard('ended'), watcher.heard('interrupted')]).toEqual([seats[0].heard('ended'), []]);
    expect(watcher.frames.filter(Boolean).length).toBeGreaterThan(5900);
  }
});

test("it hears an end for which the game gives the reason 'closed'", () => {
  const step = (_, __, frame) => frame.number === 100 && frame.end([0], 'closed');
  const { run, watch } = open({ game: { step } });
  const watcher = watch('s');
  run(5000);
  expect(watcher.heard('ended')).toMatchObject([{ winners: [0], reason: 'closed' }]);
});

test('it never joins the ticks of one side of a split to those of the other', () => {
  const { network, seats, run, watch } = open({ peers: 3, options: { spectators: true, rejoinTimeout: 30_000 } });
  const watcher = watch('s');
  run(3000);
  // Its source plays a few ticks on input that the others never get, and is then cut off from them.
  const source = sourceOf(watcher);
  const others = seats.map((_, i) => `${i}`).filter((id) => id !== source);
  for (const id of others) network.setLink(source, id, { loss: 1 });
  run(400);
  for (const id of others) network.setLink(id, source, { loss: 1 });
  run(15_000);
  expect(others).toContain(sourceOf(watcher));
  expect([watcher.heard('desync'), watcher.match.status]).toEqual([[], 'running']);
  expect(lagOf(watcher, seats[others[0]])).toBeLessThan(90);
});

test('when its source reloads, it prefers anyone who has the frames that it lacks', () => {
  const { seats, run, watch } = open({ options: { spectators: true, rejoinTimeout: 20_000 } });
  const watchers = ['a', 'b', 'c', 'd'].map((id) => watch(id));
  const recordings = watchers.map(({ match }) => recordReplay(match));
  run(4000);
  seats[1].reload(100);
  run(10_000);
  for (const recording of recordings) expect(verified(recording.bytes(), watchedGame({}, {})).restores).toBe(0);
  for (const watcher of watchers) expect(lagOf(watcher, seats[0])).toBeLessThan(90);
});

test('an error in its game closes it', () => {
  const { run, watch } = open();
  const step = (_, __, frame) => {
    if (frame.number === 40) throw new Error('bug');
  };
  const { match } = watch('s', { game: watchedGame({}, { step }) });
  expect(() => run(3000)).toThrow('bug');
  expect(match.closed).toBe(true);
});

test('a seeded run picks the same sources every time', () => {
  const sources = () => {
    const { run, watch } = open({ peers: 4 });
    const watchers = ['a', 'b', 'c', 'd', 'e', 'f'].map((id) => watch(id));
    run(1500);
    return watchers.map(sourceOf);
  };
  expect(sources()).toEqual(sources());
});

test('when its source gives way after a split, it goes back with it', () => {
  const options = { spectators: true, rejoinTimeout: 60_000, disconnectTimeout: 1000 };
  const { seats, run, watch, cut, heal } = open({ peers: 5, options });
  const watchers = ['a', 'b', 'c'].map((id) => watch(id, { peers: ['4'] }));
  const across = (change) => [0, 1, 2].map((large) => [3, 4].map((small) => change(large, small)));
  run(2000);
  across(cut);
  run(4000);
  // Which leaves the larger side behind the smaller.
  for (const seat of seats.slice(0, 3)) seat.freeze();
  run(700);
  for (const seat of seats.slice(0, 3)) seat.thaw();
  across(heal);
  run(10_000);
  for (const watcher of watchers) {
    expect(watcher.heard('desync')).toEqual([]);
    expect(watcher.match.players.map(({ away }) => away)).not.toContain(true);
    expect(watcher.frames.at(-1)).toEqual(seats[0].frames[watcher.frames.length - 1]);
    expect(lagOf(watcher, seats[0])).toBeLessThan(90);
  }
});
