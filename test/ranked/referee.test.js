import { describe, expect, test } from 'vitest';
import { recordReplay, verifyReplay } from '../../src/index.js';
import { Command } from '../../src/input/codec.js';
import { objectState } from '../../src/state.js';
import { seededRandom } from '../../src/testing/random.js';
import { CALM, changedPage } from './changed-page.js';
import { gameOf, table } from './table.js';

const hitting = { hands: () => ({ hit: true }) };
const idle = { hands: () => ({}) };
const named = (page, name) => page.events.filter((event) => event.name === name);

/** Ann hits all the time, and so wins any match that is played out. */
function against(mood, { at: from = 2000, frames = 600, ...options } = {}) {
  const game = gameOf(frames);
  const at = table({ game, rejoinTimeout: 5000, ...options });
  const ann = at.open(0, hitting);
  const bo = changedPage(at, 1, seededRandom(1, 'bo'));
  at.network.at(from, () => Object.assign(bo, { mood: { ...CALM, ...mood } }));
  return { ...at, game, ann, bo };
}

describe('two honest pages', () => {
  test('play with rollbacks to a verdict, with one simulation on the server and nobody charged', () => {
    const game = gameOf(900);
    const at = table({ game, direct: { delay: 60, loss: 0.02 } });
    const pages = [at.open(0, { localPlayers: [{ name: 'Ann', data: { fighter: 2 } }] }), at.open(1)];
    at.run(300);
    const recording = recordReplay(pages[0].match);
    const report = at.finish();
    expect(report).toMatchObject({ outcome: 'decided', reason: 'ko', blamed: undefined, incidents: [] });
    expect([at.server.jobs, at.server.timeLeft]).toEqual([1, [20_000, 20_000]]);
    for (const { match } of pages) {
      expect(match.result).toMatchObject({ reason: 'ko', frame: 900, majority: true });
      expect(match.result.winners.map((player) => report.users[player])).toEqual(report.winners);
      expect([match.state, match.stats.total.rollbacks > 20]).toEqual([report.state, true]);
      expect(match.players[0]).toMatchObject({ name: 'Ann', data: { fighter: 2 }, peer: '0' });
    }
    const [ours, theirs] = [report.replay, recording.bytes()].map((bytes) => verifyReplay(game, bytes));
    expect(ours).toMatchObject({ ok: true, decided: true, inputsHash: theirs.inputsHash });
  });

  test.each([59.583, 60.0988])('keep a tick rate of %f on 60 Hz displays, and nobody is charged', (tickRate) => {
    const game = gameOf(4000);
    const at = table({ game, tickRate });
    const [page] = [at.open(0), at.open(1)];
    at.run(3000);
    const { match } = page;
    const first = match.frame;
    at.run(60_000);
    expect(Math.abs((match.frame - first) / 60 / tickRate - 1)).toBeLessThan(0.0005);
    expect(verifyReplay(game, at.finish().replay)).toMatchObject({ ok: true, decided: true, tickRate });
    expect(at.server.timeLeft).toEqual([20_000, 20_000]);
  });

  test('go on with no direct link at all', () => {
    const at = table({ game: gameOf(600), direct: { loss: 1 }, toServer: [{ delay: 150 }, { delay: 150 }] });
    const [{ match }] = [at.open(0), at.open(1)].map((page) => at.run(500) ?? page);
    expect(at.finish().outcome).toBe('decided');
    expect([match.stats.total.stalls, at.server.timeLeft]).toEqual([0, [20_000, 20_000]]);
  });

  test.each([
    ['one', [0]],
    ['both', [0, 1]],
  ])('go on when %s reload, at any moment', (_, players) => {
    for (const ms of [20, 130, 400, 2000, 5480, 5600]) {
      const at = table({ game: gameOf(300) });
      const pages = [at.open(0, hitting), at.open(1, idle)];
      at.run(ms);
      for (const player of players) pages[player].unload();
      at.run(3000);
      for (const player of players) pages[player] = at.open(player, [hitting, idle][player]);
      expect(at.finish()).toMatchObject({ outcome: 'decided', winners: ['ann'], incidents: [] });
      expect(pages.map(({ verdict }) => verdict.outcome)).toEqual(['decided', 'decided']);
    }
  });

  test('hear of each other’s absence, and not of their own', () => {
    const at = table({ game: gameOf(900) });
    const pages = [at.open(0), at.open(1)];
    at.toServer[0].outages = [[3000, 6000]];
    at.run(5000);
    expect(pages[1].match.stats.peers[0]).toMatchObject({
      status: 'interrupted',
      timeLeft: expect.closeTo(18_500, -3),
    });
    expect(at.finish().outcome).toBe('decided');
    expect(pages.map((page) => named(page, 'interrupted').length + named(page, 'resumed').length)).toEqual([0, 2]);
    expect(at.server.timeLeft[1]).toBe(20_000);
  });

  test('a page that must catch up for longer than its allowance gets its time, and raises no old effects', () => {
    const game = gameOf(7200, { step: (_, __, frame) => frame.emit('tick') });
    const at = table({ game, rejoinTimeout: 3000 });
    const [ann] = [at.open(0), at.open(1)];
    at.run(110_000);
    ann.unload();
    const back = at.open(0, { stepMs: 1 });
    const heard = [];
    back.onMatch = (match) => match.onEffect('tick', ({ frame }) => heard.push(frame));
    at.run(3500);
    expect([back.match.status, back.match.stats.transfer.unit]).toEqual(['waiting', 'ticks']);
    expect(at.finish().outcome).toBe('decided');
    expect(heard[0]).toBeGreaterThan(6500);
  });

  test.each([10, 30, 60])('play at %i ticks a second with the longest input delay', (tickRate) => {
    const at = table({ game: gameOf(4 * tickRate), tickRate });
    const pages = [at.open(0, { inputDelay: 30 }), at.open(1)];
    at.run(2000);
    pages[1].match.setInputDelay(30);
    expect([at.finish().outcome, at.server.timeLeft]).toEqual(['decided', [20_000, 20_000]]);
    expect(pages.map((page) => named(page, 'ended').length)).toEqual([1, 1]);
  });

  test('who both go have a void match', () => {
    const at = table({ game: gameOf(900), rejoinTimeout: 5000 });
    const pages = [at.open(0), at.open(1)];
    at.run(3000);
    pages[0].unload();
    at.run(150);
    pages[1].unload();
    expect(at.finish()).toMatchObject({ outcome: 'void', reason: 'both-gone' });
  });

  test('are not charged for a stall of the server', () => {
    const at = table({ game: gameOf(600), rejoinTimeout: 2000 });
    for (const player of [0, 1]) at.open(player);
    at.run(3000);
    at.server.stalledUntil = 15_000;
    expect([at.finish().outcome, at.server.timeLeft]).toEqual(['decided', [2000, 2000]]);
  });

  test('a winner who closes on seeing the blow still wins, however late the loser logs', () => {
    const at = table({ game: gameOf(120), toServer: [{ delay: 10 }, { delay: 140 }] });
    const [ann] = [at.open(0, hitting), at.open(1, idle)];
    ann.onMatch = (match) => match.on('updated', () => match.frame === 120 && match.close());
    expect(at.finish()).toMatchObject({ outcome: 'decided', winners: ['ann'] });
  });
});

describe('a page whose state goes wrong', () => {
  const wrongOnce = (more) => {
    let isDone = false;
    const step = (state, _, frame) => {
      more?.step(state);
      if (frame.number < 100 || isDone) return;
      state.hits[1] = 1000;
      isDone = frame.number > 130;
    };
    return gameOf(600, { ...more, step });
  };
  const closures = { ...objectState(), step: (state) => Object.assign(state, { later: () => {} }) };
  const large = { init: () => ({ hits: [0, 0], moves: 0, map: new Uint8Array(2 ** 20) }), step() {} };

  test.each([
    ['takes the server’s', undefined],
    ['takes a large one while it plays on', large],
    ['plays the log again if the state cannot travel', closures],
  ])('%s, and the report says so', (_, more) => {
    const at = table({ game: gameOf(600, more) });
    const [, bo] = [at.open(0, hitting), at.open(1, { ...idle, game: wrongOnce(more) })];
    const report = at.finish();
    expect(report).toMatchObject({ winners: ['ann'], incidents: [{ kind: 'desync', user: 'bo', tick: 120 }] });
    expect([bo.match.result, bo.match.state.hits]).toMatchObject([{ winners: [0], majority: true }, [600 - 2, 0]]);
    expect([named(bo, 'desync').length, at.server.timeLeft]).toEqual([1, [20_000, 20_000]]);
  });

  test('and ends too soon is told to go on', () => {
    let isDone = false;
    const step = (_, __, frame) => {
      if (frame.number === 100 && !isDone) frame.end([1]);
    };
    const at = table({ game: gameOf(400), judgeMs: 1500 });
    const [, bo] = [at.open(0, hitting), at.open(1, { ...idle, game: gameOf(400, { step }) })];
    bo.onMatch = (match) => match.on('desync', () => (isDone = true));
    expect(at.finish()).toMatchObject({ outcome: 'decided', winners: ['ann'] });
    expect([bo.match.result.winners, named(bo, 'ended').length, at.server.timeLeft]).toEqual([
      [0],
      1,
      [20_000, 20_000],
    ]);
  });
});

describe('a changed page', () => {
  const forging = (fields) => ({ forge: (message) => ({ ...message, ...fields(message) }) });

  test.each([
    ['sends false checksums', forging(({ from }) => ({ check: [from - (from % 30), from] }))],
    ['claims to have won', forging(({ from }) => ({ end: [from - 30, 1] }))],
    ['claims an end and takes it back', forging(({ from }) => ({ end: from % 2 ? [0, 0] : undefined }))],
    ['sends garbage directly', { direct: 'garbage' }],
    ['sends nothing directly', { direct: 'nothing' }],
    ['stays as late as it may', { lateBy: 180 }],
  ])('that %s changes nothing, and costs the server a few simulations at most', (_, mood) => {
    const { finish, server, ann } = against(mood, { frames: 1800 });
    expect(finish()).toMatchObject({ outcome: 'decided', winners: ['ann'] });
    expect([server.jobs <= 7, server.timeLeft[0], ann.match.stats.total.stalls]).toEqual([true, 5000, 0]);
  });

  test('that stays a tick ahead of a distant player cannot have that player charged', () => {
    const toServer = [{ delay: 300 }, { delay: 1 }];
    const { finish, server, network } = against({ aheadBy: 1 }, { frames: 1800, toServer });
    expect(finish().winners).toEqual(['ann']);
    expect([network.now > 36_000, server.timeLeft[0]]).toEqual([true, 5000]);
  });

  test('cannot have an old input of the other’s called late', () => {
    const { finish } = against(
      forging(() => ({ contradicted: 0 })),
      { frames: 1800, at: 25_000 },
    );
    expect(finish().incidents).toEqual([]);
  });

  test('can take back half a second, once, and the report shows it', () => {
    const { finish, ann, network, bo } = against({ lateBy: 500 }, { at: 1500 });
    const depths = [];
    network.at(1900, () => Object.assign(bo, { mood: { ...bo.mood, direct: 'lies' } }));
    network.at(2700, () => Object.assign(bo, { mood: { ...CALM, direct: 'lies' } }));
    network.at(3500, () => depths.push(ann.match.stats.total.deepestRollback));
    const { outcome, incidents } = finish();
    expect([outcome, incidents]).toMatchObject(['decided', [{ kind: 'contradiction', user: 'bo' }]]);
    expect([incidents[0].lateMs > 400, depths[0] > 20, depths[0] <= 30]).toEqual([true, true, true]);
    // Since then its input has only been guessed, as far ahead as the log is behind.
    expect(ann.match.stats.recent.deepestRollback).toBeLessThan(12);
  });

  test.each([
    ['goes silent', { sendEvery: Infinity, direct: 'nothing' }, 'silent', 6000],
    ['plays without logging', { sendEvery: Infinity }, 'silent', 6000],
    ['runs at half speed', { speed: 0.5 }, 'slow', 12_000],
    ['stays too late', { lateBy: 600 }, 'slow', 20_000],
    ['says that it is loading', { speed: 0, ...forging(() => ({ isLoading: true })) }, 'silent', 10_000],
    ['runs far ahead', { speed: 20 }, 'too-early', 4000],
    ['logs an end', { command: Command.end }, 'ended', 1000],
    ['logs a halt', { command: Command.halt }, 'bad-input', 1000],
    ['quits', { deed: 'quit' }, 'quit', 1000],
  ])('that %s has abandoned the match', (_, mood, reason, withinMs) => {
    const { run, referee, ann, server, game } = against(mood, { frames: 6000, limits: { loadMs: 4000 } });
    run(2000 + withinMs);
    expect(referee.report).toMatchObject({ outcome: 'abandoned', reason, winners: ['ann'], blamed: 'bo' });
    expect([verifyReplay(game, referee.report.replay).ok, server.timeLeft[0]]).toEqual([true, 5000]);
    run(200);
    expect(ann.match.result).toMatchObject({ winners: [0], reason: 'forfeit' });
  });
});

describe('before the start', () => {
  test('neither hears the other’s pick, or the seed, until it has picked', () => {
    const at = table({ game: gameOf(60) });
    const ann = at.open(0, { localPlayers: [{ data: 'secret' }] });
    const bo = at.open(1, { ready: false });
    at.run(5000);
    expect([bo.match.players, bo.match.waitingFor, ann.match.waitingFor]).toEqual([[], ['1'], ['1']]);
    bo.match.ready([{ data: 'late' }]);
    expect(at.finish().outcome).toBe('decided');
    expect(bo.match.players.map(({ data }) => data)).toEqual(['secret', 'late']);
  });

  test.each([
    ['leaves', 'quit', (match) => match.close()],
    ['never picks', 'no-pick', () => {}],
    ['brings what the game refuses', 'pick-refused', (match) => match.ready([{ data: { fighter: 'boss' } }])],
    ['brings what its check throws at', 'pick-refused', (match) => match.ready([{}])],
  ])('one who %s is named', (_, reason, act) => {
    const game = gameOf(60, { rules: { allowPick: ({ data }) => data.fighter !== 'boss' } });
    const at = table({ game, limits: { startMs: 4000 } });
    at.open(0, { localPlayers: [{ data: { fighter: 'ash' } }] });
    const bo = at.open(1, { ready: false });
    at.run(1000);
    act(bo.match);
    expect(at.finish()).toMatchObject({ outcome: 'abandoned', reason, blamed: 'bo', replay: undefined });
  });

  test('one who never comes is named, and nobody wins', () => {
    const at = table({ game: gameOf(60) });
    at.open(0);
    expect(at.finish()).toMatchObject({ outcome: 'void', reason: 'never-began', blamed: 'bo' });
  });
});

describe('when the budget is spent, play resumes by itself', () => {
  const limits = { stallMs: 3000 };

  test('from a pause, and the next is refused', () => {
    const at = table({ game: gameOf(300), limits });
    const [ann] = [at.open(0, hitting), at.open(1, idle)];
    at.run(2000);
    ann.match.pause();
    at.run(2500);
    expect(ann.match.status).toBe('paused');
    at.run(1000);
    ann.match.pause();
    expect(at.finish()).toMatchObject({ outcome: 'decided', winners: ['ann'] });
    expect([named(ann, 'paused').length, named(ann, 'refused').length]).toEqual([1, 1]);
  });

  test('from a hold, in the replay too', () => {
    const game = gameOf(300, { step: (_, __, frame) => frame.number % 100 === 50 && frame.hold() });
    const at = table({ game, limits });
    const [, bo] = [at.open(0, hitting), at.open(1, idle)];
    bo.onMatch = (match) => match.on('waiting', () => match.ready());
    const report = at.finish();
    expect(report).toMatchObject({ outcome: 'decided', winners: ['ann'] });
    expect(verifyReplay(game, report.replay)).toMatchObject({ ok: true, ticks: expect.closeTo(490, -2) });
  });
});

describe('when the server must stop', () => {
  test.each([
    ['nobody is blamed for a match that is merely not over', CALM, { outcome: 'void', reason: 'server-stopped' }],
    ['one who has held play up since the warning is', { speed: 0.1 }, { outcome: 'abandoned', blamed: 'bo' }],
  ])('%s', (_, mood, expected) => {
    const { run, referee, finish } = against(mood, { frames: 6000, rejoinTimeout: 20_000 });
    run(2000);
    referee.warn();
    run(6000);
    referee.stop('server-stopped', 3000);
    expect(finish()).toMatchObject(expected);
  });
});

test('a game that throws on the server voids its match, and the report has the inputs', () => {
  const step = (_, __, frame) => frame.number === 100 && JSON.parse('{');
  const at = table({ game: gameOf(200, { step }) });
  for (const player of [0, 1]) at.open(player, { game: gameOf(200) });
  const report = at.finish();
  expect(report).toMatchObject({ outcome: 'void', reason: 'game-threw' });
  expect(verifyReplay(gameOf(200, { step }), report.replay)).toMatchObject({ ok: false, badTick: 100 });
});
