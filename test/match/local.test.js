import { expect, test } from 'vitest';
import { createLocalMatch, createMatch, defineGame, defineInput } from '../../src/index.js';

const input = defineInput({ punch: 'button', stance: { type: 'enum', values: ['stand', 'crouch'] } });
const gameWith = (parts) => defineGame({ version: '1', input, init: () => ({ log: [] }), step() {}, ...parts });
function play(match, ticks, source = () => ({})) {
  for (const end = match.tick + ticks; match.tick < end && match.status !== 'ended'; )
    match.update((match.tick * 1000) / 60, source);
}

test('a local match has its state at once, and the input delay of an online one', () => {
  const match = createLocalMatch({
    game: gameWith({ step: (state, pads) => state.log.push(pads.map(({ punch }) => +punch).join('')) }),
  });
  expect(match).toMatchObject({
    status: 'notStarted',
    state: { log: [] },
    players: [{ local: true }, { local: true }],
  });
  play(match, 5, [() => ({ punch: match.tick === 0 }), () => ({ punch: match.tick === 1 })]);
  expect(match).toMatchObject({
    status: 'running',
    tick: 5,
    confirmedTick: 5,
    state: { log: ['00', '00', '10', '01', '00'] },
  });
});

test('update says when the next tick is due', () => {
  const match = createLocalMatch({ game: gameWith(), tickRate: 50 });
  expect([1000, 1005, 1020].map((now) => Math.round(match.update(now, () => ({}))))).toEqual([20, 15, 20]);
  expect(match.tick).toBe(2);
});

test('edges compare with the last frame played, so a button held through a pause is not pressed again', () => {
  const step = (state, _, { number, pressed, released }) => {
    for (const field of ['punch', 'stance']) {
      if (pressed(0, field)) state.log.push(`${field} down ${number}`);
      if (released(0, field)) state.log.push(`${field} up ${number}`);
    }
  };
  const match = createLocalMatch({ game: gameWith({ step }), inputDelay: 0 });
  play(match, 2, () => ({ punch: true }));
  match.pause();
  play(match, 5);
  match.resume();
  play(match, 2, () => ({ punch: true, stance: 'crouch' }));
  play(match, 1);
  expect(match.state.log).toEqual(['punch down 0', 'stance down 2', 'punch up 4', 'stance up 4']);
  expect([match.tick, match.frame]).toEqual([10, 5]);
});

test('produceInput has the last word', () => {
  const produceInput = (_, player, sampled) => (player === 1 ? { punch: true } : sampled);
  const match = createLocalMatch({ game: gameWith({ produceInput }), inputDelay: 0 });
  play(match, 1);
  expect([0, 1].map((player) => match.syncedData(player, 0).input.punch)).toEqual([false, true]);
});

test('a bad input throws, and the match goes on with a good one', () => {
  const match = createLocalMatch({ game: gameWith() });
  expect(() => play(match, 1, () => ({ kick: true }))).toThrow(/no field "kick"/);
  expect(() => match.update(0)).toThrow(/needs a function that gives the input/);
  play(match, 3);
  expect(match).toMatchObject({ closed: false, tick: 3 });
});

test.each([
  [(state) => state.log.push(() => {}), /state\.log\[0\] is a function/],
  [(_, __, frame) => frame.pressed(0, 'kick'), /no input field "kick"/],
  [(_, __, frame) => frame.end(0), /list of the winning players/],
  [(_, __, frame) => frame.end([0], { ko: true }), /reason must be a string/],
])('an error in the game closes the match: %#', (step, message) => {
  const match = createLocalMatch({ game: gameWith({ step }) });
  expect(() => play(match, 40)).toThrow(message);
  expect(match).toMatchObject({ closed: true, status: 'ended', result: { reason: 'closed' } });
});

test('a listener that throws loses no event, for itself or for others', () => {
  const match = createLocalMatch({ game: gameWith({ step: (_, __, frame) => frame.end([1], 'ko') }) });
  const heard = [];
  match.on('running', () => {
    throw new Error('oops');
  });
  for (const name of ['running', 'ended']) match.on(name, () => heard.push(name));
  expect(() => match.update(0, () => ({}))).toThrow('oops');
  match.update(1, () => ({}));
  expect(heard).toEqual(['running', 'ended']);
  expect(match.result).toEqual({ winners: [1], reason: 'ko', frame: 1, majority: true });
});

test('a match can be closed from inside step', () => {
  const match = createLocalMatch({ game: gameWith({ step: () => match.close() }) });
  play(match, 5);
  expect(match).toMatchObject({ closed: true, tick: 1 });
});

test('a forfeit ends it, and a rematch begins from a fresh state', () => {
  const START = { log: [] };
  const match = createLocalMatch({ game: gameWith({ init: () => START, step: (state) => state.log.push(1) }) });
  play(match, 5);
  expect(() => match.rematch()).toThrow(/has ended/);
  match.forfeit(0);
  play(match, 5);
  expect(match.result).toMatchObject({ winners: [1], reason: 'forfeit' });
  expect(match.rematch()).toBe(true);
  match.update(1000, () => ({}));
  expect(match).toMatchObject({ status: 'running', tick: 1, result: undefined, state: { log: [1] } });
});

test.each([
  [{ inputDelay: -1 }, /inputDelay.* from 0 to 30, not -1/],
  [{ inputDelay: { min: 3, max: 2 } }, /inputDelay\.max/],
  [{ rollbackWindow: '8' }, /rollbackWindow.*not "8"/],
  [{ inputdelay: 1 }, /no match option "inputdelay".*inputDelay/],
  [{ game: { ...gameWith(), rules: { pauses: 1 } } }, /no rule "pauses"/],
  [{ localPlayers: 2 }, /localPlayers must be a list/],
  [{ localPlayers: [{ name: 'x'.repeat(65) }] }, /at most 64 characters/],
  [{ localPlayers: [{ data: { born: new Date(0) } }] }, /data\.born must be plain data/],
  [{ settings: 'x'.repeat(2000) }, /settings may take 1024 bytes/],
  [{ game: { version: '1', input: { punch: 'button' } } }, /must come from defineInput/],
  [{ game: { ...gameWith(), save() {} } }, /Missing: load, checksum/],
  [{ game: { ...gameWith(), version: 1 } }, /version must be a string/],
])('a bad option is named: %#', (options, message) => {
  expect(() => createLocalMatch({ game: gameWith(), ...options })).toThrow(message);
});

test('other mistakes are named too', () => {
  expect(() => createMatch({ game: gameWith(), peers: [] })).toThrow(/use createLocalMatch/);
  expect(() => createLocalMatch({ game: gameWith() }).on('end', () => {})).toThrow(/no event "end".*ended/);
  expect(() => createLocalMatch({ game: gameWith() }).update(undefined, () => ({}))).toThrow(/now must be a time/);
});
