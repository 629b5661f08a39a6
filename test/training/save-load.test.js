import { describe, expect, test } from 'vitest';
import { createLocalMatch, defineGame, openReplay, recordReplay } from '../../src/index.js';
import { fx } from '../../src/math.js';
import { loadPhysics2D } from '../../src/physics2d.js';
import { memoryState, objectState } from '../../src/state.js';
import { Behaviour, defineWorld, synced } from '../../src/world.js';
import { verified } from '../replay/replay-support.js';
import { displayFor, errorOf, game, input, logic, script } from './support.js';

class Walker extends Behaviour {
  static fields = { x: synced.int };
  onSyncedUpdate() {
    this.x += this.world.random.int(0, 100) * (this.input.left ? -1 : 1);
  }
}
const ownKeeper = {
  save: (state) => JSON.stringify(state),
  load: (state, text) => Object.assign(state, JSON.parse(text)),
  checksum: (text) => text.length,
};
const physics = await loadPhysics2D();
const json = (state) => JSON.stringify(state);
const KINDS = {
  plain: [game, json],
  own: [
    {
      ...logic,
      ...ownKeeper,
      serialize: (text) => Buffer.from(text),
      deserialize: (bytes) => Buffer.from(bytes).toString(),
    },
    json,
  ],
  objects: [{ ...logic, ...objectState() }, json],
  memory: [
    {
      ...logic,
      ...memoryState((state) => state.cells),
      init: () => ({ cells: new Int32Array(4) }),
      step: ({ cells }, [pad], { number }) => (cells[number % 4] += pad.left ? number : 1),
    },
    json,
  ],
  world: [
    defineWorld({ version: '1', input, behaviours: { Walker }, player: Walker }),
    (world) => json(world.all(Walker).map(({ x }) => x)),
  ],
  physics: [
    {
      ...logic,
      ...physics.keeper,
      init({ tickRate }) {
        const world = physics.createWorld({ tickRate });
        world.setBody(1, { type: 'static', colliders: [{ shape: 'box', size: { x: fx(200), y: fx(1) } }] });
        world.setBody(2, { position: { x: fx(0), y: fx(2) }, colliders: [{ shape: 'circle', radius: fx(0.5) }] });
        return { physics: world, data: null };
      },
      step(state, [pad]) {
        state.physics.push(2, { impulse: { x: fx(pad.left ? -0.04 : 0.03), y: fx(0) } });
        state.physics.step();
      },
    },
    (state) => json(state.physics.motion(2)),
  ],
};

describe.each(Object.entries(KINDS))('%s state', (_, [played, look]) => {
  test.each([{ inputDelay: 0 }, { inputDelay: 3, saveInterval: 5 }])(
    'plays the same after each load, with %o',
    (options) => {
      let steps = 0;
      const counted = { ...played, afterTick: () => steps++ };
      const match = createLocalMatch({ game: counted, ...options });
      const run = displayFor(match, script(match));
      run(23);
      const [early, atEarly] = [match.save(), look(match.state)];
      run(40);
      const [late, atLate] = [match.save(), look(match.state)];
      expect(atLate).not.toBe(atEarly);
      run(700);
      for (let round = 0; round < 3; round++) {
        if (round === 2) {
          match.end();
          run(9);
          match.rematch();
          run(9);
        }
        steps = 0;
        match.load(early);
        expect([match.frame, look(match.state), look(match.previous), steps]).toEqual([23, atEarly, atEarly, 0]);
        run(40);
        expect([match.frame, look(match.state), steps]).toEqual([63, atLate, 40]);
        run(5);
        match.load(late);
        expect(look(match.state)).toBe(atLate);
      }
    },
  );

  test('a replay of loads, steps, pauses and speeds verifies, and shows what was played', () => {
    const match = createLocalMatch({ game: played, checksumInterval: 1 });
    const recording = recordReplay(match);
    const run = displayFor(match, script(match));
    const saves = [match.save()];
    const seen = new Map();
    const acts = [
      () => saves.push(match.save()),
      (n) => match.load(saves[n % saves.length]),
      () => match.step(),
      () => match.pause(),
      () => match.resume(),
      () => match.resume(),
      (n) => (match.speed = [0.3, 1, 3][n % 3]),
      ...Array(4).fill((n) => run(n % 12)),
    ];
    for (let i = 0, random = 7; i < 300; i++) {
      random = (random * 48271) % 2147483647;
      acts[random % acts.length](random >> 8);
      seen.set(match.tick, [match.frame, look(match.state)]);
    }
    match.close();
    const facts = verified(recording.bytes(), played);
    expect(facts).toMatchObject({ badTick: undefined, complete: true, ticks: match.tick });
    expect(facts.restores).toBeGreaterThan(10);
    const replay = openReplay(played, recording.bytes());
    for (const [tick, shown] of [...seen, ...[...seen].reverse().slice(0, 20)]) {
      replay.seek(tick);
      expect([replay.frame, look(replay.state)]).toEqual(shown);
    }
  });
});

function started(options) {
  const match = createLocalMatch({ game, ...options });
  const events = [];
  for (const name of ['running', 'paused', 'waiting', 'ended']) match.on(name, () => events.push(name));
  const run = displayFor(match);
  run(10);
  events.length = 0;
  return { match, run, events, saved: match.save() };
}

test('a load brings back a match that has ended, from its listener too, and it can end again', () => {
  const { match, run, events, saved } = started();
  const first = recordReplay(match);
  const stop = match.on('ended', () => match.load(saved));
  run(3, () => ({ ko: true }));
  expect(match).toMatchObject({ status: 'running', result: undefined, frame: 10 });
  expect(events).toEqual(['ended', 'running']);
  stop();
  run(3, () => ({ ko: true }));
  expect(match.result).toMatchObject({ winners: [0], frame: 13, majority: true });
  expect(() => match.save()).toThrow(errorOf('not-playing', /ended/));
  const second = recordReplay(match);
  match.rematch();
  match.load(saved);
  run(5);
  expect(match).toMatchObject({ status: 'running', frame: 15 });
  match.step(() => ({ ko: true }));
  expect(match.status).toBe('ended');
  for (const { bytes } of [first, second])
    expect(verified(bytes(), game)).toMatchObject({ decided: true, badTick: undefined });
  match.rematch();
  run(1);
  expect(match).toMatchObject({ status: 'running', frame: 1 });
});

test("a pause is the player's: a load keeps it, and the game's hooks follow", () => {
  const hooks = { onPause: (state) => (state.paused = true), onResume: (state) => (state.paused = false) };
  const { match, run, events, saved } = started({ game: defineGame({ ...logic, ...hooks }) });
  const recording = recordReplay(match);
  run(5);
  match.pause(1);
  match.load(saved);
  run(9);
  expect(match).toMatchObject({ status: 'paused', pausedBy: 1, frame: 10, state: { paused: true } });
  const inPause = match.save();
  match.resume();
  run(9);
  match.load(inPause);
  run(30);
  expect(match).toMatchObject({ status: 'running', frame: 40, state: { paused: false } });
  match.step();
  run(40);
  expect(match).toMatchObject({ status: 'paused', frame: 41, state: { paused: true } });
  expect(events).toEqual(['paused', 'running', 'paused']);
  expect(verified(recording.bytes(), match.game).badTick).toBeUndefined();
});

test('a hold that is loaded waits for ready again, and one that is left is gone', () => {
  const { match, run, saved } = started({ inputDelay: 0 });
  run(3, () => ({ hold: true }));
  const held = match.save();
  for (let i = 0; i < 2; i++) {
    match.load(held);
    run(5);
    expect(match).toMatchObject({ status: 'waiting', frame: 11 });
    match.ready();
    run(5);
    expect(match).toMatchObject({ status: 'running', frame: 16 });
  }
  match.load(held);
  match.load(saved);
  expect(match.status).toBe('running');
  match.load(held);
  match.step();
  expect(match.frame).toBe(11);
  match.ready();
  match.step();
  expect(match).toMatchObject({ status: 'paused', frame: 12 });
});

test('effects play again after a load, which cancels those it takes back unless they were confirmed', () => {
  const { match, run } = started({ inputDelay: 0 });
  const [calls, confirming] = [[], []];
  match.onEffect('swing', {
    play({ frame }) {
      calls.push(`play ${frame}`);
      return frame;
    },
    cancel: (_, handle) => calls.push(`cancel ${handle}`),
  });
  match.onEffect(
    'swing',
    Object.fromEntries(['play', 'confirm', 'cancel'].map((stage) => [stage, () => confirming.push(stage)])),
  );
  const swing = () => [true, false].map((left) => run(1, () => ({ left })));
  swing();
  const saved = match.save();
  swing();
  match.load(saved);
  swing();
  expect(calls).toEqual(['play 10', 'play 12', 'cancel 12', 'play 12']);
  expect(confirming).toEqual(Array(3).fill(['play', 'confirm']).flat());
});

test('saves are freed once, when the match is closed', () => {
  const live = new Set();
  const keeper = {
    ...ownKeeper,
    save: (state) => [...live.add({ text: json(state) })].at(-1),
    load: (state, { text }) => ownKeeper.load(state, text),
    checksum: () => 0,
    dispose: (snapshot) => expect(live.delete(snapshot)).toBe(true),
  };
  const { match, run, saved } = started({ game: { ...logic, ...keeper } });
  run(99);
  match.load(saved);
  match.close();
  expect(live.size).toBe(0);
});

test('mistakes are named, and change nothing', () => {
  const { match, run, saved } = started({ game: { ...logic, ...ownKeeper } });
  for (const bad of [undefined, null, 5, { ...saved }, started().saved])
    expect(() => match.load(bad)).toThrow(errorOf('invalid-option', /this same match/));
  expect(() => run(1, () => match.load(saved))).toThrow(errorOf('reentrant', /^load/));
  expect(() => match.step(() => ({ nothing: true }))).toThrow(/nothing/);
  const recording = recordReplay(match);
  run(3);
  const { frame } = match;
  expect(() => match.load(saved)).toThrow(errorOf('invalid-game', /serialize/));
  expect(match).toMatchObject({ frame, status: 'running', state: { log: { length: frame } } });
  recording.stop();
  match.load(saved);
  match.end();
  run(5);
  match.rematch({ settings: { stage: 2 } });
  run(1);
  expect(() => match.load(saved)).toThrow(errorOf('mismatch', /settings/));
  match.close();
  expect(() => match.load(saved)).toThrow(errorOf('not-playing', /closed/));
  expect(() => createLocalMatch({ game, ready: false }).save()).toThrow(errorOf('not-playing', /not begun/));
});

test('a replay that is taken over can be saved and loaded', () => {
  const { match } = started();
  const practice = openReplay(game, recordReplay(match).bytes()).takeOver();
  const saved = practice.save();
  practice.step();
  expect(practice.frame).toBe(1);
  practice.load(saved);
  expect(practice.state.log).toEqual([]);
});
