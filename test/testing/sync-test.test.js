import { beforeEach, describe, expect, test } from 'vitest';
import { asEffect, outside } from '../../src/index.js';
import { objectState } from '../../src/state.js';
import { syncTest } from '../../src/testing.js';
import { warnings } from '../support/console.js';
import { gameOf } from '../support/small-games.js';

let said;
beforeEach(() => {
  said = warnings();
});
const ticks = 200;
const findings = (game, options) => {
  try {
    syncTest(game, { ticks, ...options });
    return [];
  } catch (error) {
    return error.message.split('\n');
  }
};

describe('passes', () => {
  class Actor {
    x = 0;
    speed() {
      return 2;
    }
  }
  test.each([
    ['classes', () => new Actor()],
    ['closures', () => ({ x: 0, speed: () => 2 })],
  ])('a game whose init rebuilds a root from %s', (_, build) => {
    const level = { actors: [] };
    const init = () => Object.assign(level, { actors: [build(), build()] }) && {};
    const step = (_, pads) => {
      for (const [i, actor] of level.actors.entries()) if (pads[i].a) actor.x += actor.speed();
    };
    expect(findings(gameOf({ init, step, ...objectState({ roots: { level } }) }))).toEqual([]);
  });

  test('a game that uses random numbers, the clock and sines, and the page’s functions through outside', () => {
    const step = (state) => {
      state.x = Math.sin(Math.random() + Date.now() + performance.now());
      state.order = [3, 1, 2].sort((a, b) => a - b);
      outside(() => [crypto.randomUUID(), state.x.toLocaleString()]);
    };
    expect(findings(gameOf({ step }))).toEqual([]);
  });

  test('a state that cannot travel, and says what follows from that', () => {
    const step = (state, pads) => Object.assign(state, { later: () => {}, held: pads[0].a });
    expect(findings(gameOf({ step, ...objectState() }))).toEqual([]);
    expect(said[0]).toMatch(/state\.later is a function.* catch up from the inputs/);
  });
});

describe('finds', () => {
  test.each([
    ['crypto.getRandomValues', () => crypto.getRandomValues(new Uint8Array(1))],
    ['Intl.NumberFormat', () => new Intl.NumberFormat()],
    ['localeCompare', () => 'a'.localeCompare('b')],
    ['getHours', () => new Date().getHours()],
    ['toString', () => `${new Date()}`],
    ['queueMicrotask', () => queueMicrotask(() => {})],
    ['await or then', () => void Promise.resolve().then(() => {})],
    ['await or then', () => void (async () => await new Promise(() => {}))()],
    ['sorted by a random', () => [1, 2, 3, 4, 5].sort(() => Math.random() - 0.5)],
    ['true-or-false', () => [1, 2].sort((a, b) => a > b)],
  ])('%s, and puts the functions back', (name, call) => {
    const promise = () => Object.getOwnPropertyDescriptor(Promise.prototype, 'constructor').value;
    const own = () => [crypto.getRandomValues, Intl.NumberFormat, ''.localeCompare, [].sort, queueMicrotask, promise()];
    const before = own();
    const game = gameOf({ step: (_, __, frame) => frame.number === 7 && call() });
    expect(findings(game)).toEqual([expect.stringMatching(new RegExp(`^tick 7: the game .*${name}`))]);
    expect(own().every((each, at) => each === before[at])).toBe(true);
    expect(findings(game, { flagCalls: false })).toEqual([]);
  });

  test.each([
    ['the end', (frame, hidden) => frame.end([hidden % 2])],
    ['frame.hold', (frame, hidden) => hidden === 1 && frame.hold()],
    ['effects\\[0]', (frame, hidden) => frame.emit('hit', { data: { combo: hidden } })],
    ['effects\\[0]', (frame) => frame.resimulating || frame.emit('hit')],
    [
      'effects\\[0]',
      (
        (play) => (_, hidden) =>
          play(`hit ${hidden}`)
      )(asEffect(() => {})),
    ],
  ])('%s that differs while the state does not', (what, act) => {
    let hidden = 0;
    const step = (_, __, frame) => frame.number === 9 && act(frame, ++hidden);
    expect(findings(gameOf({ step }), { depth: 1 + what.length })[0]).toMatch(new RegExp(`^tick 9: ${what} `));
  });

  test('a variable that is set once, and that init does not reset', () => {
    let hasBegun = false;
    const step = (state, _, frame) => {
      if (frame.number === 20) hasBegun = true;
      if (frame.number === 5 && hasBegun) state.lives--;
    };
    expect(findings(gameOf({ init: () => ({ lives: 3 }), step }))).toEqual([
      expect.stringMatching(/lives 3 the first time, 2 when the match was played again.* since tick 5$/),
    ]);
  });

  test.each([
    ['objectState', objectState()],
    ['plain state', {}],
  ])('what drawing writes to %s', (_, keeper) => {
    const game = gameOf({ init: () => ({ boat: { x: 0 } }), ...keeper });
    expect(findings(game, { render: ({ state }) => state.boat.x })).toEqual([]);
    expect(findings(game, { render: ({ state }) => state.boat.x++ })[0]).toMatch(/boat\.x was changed from outside/);
  });

  test('several mistakes at once, each once', () => {
    const hidden = { combo: 0, heat: 0 };
    const step = (state, _, frame) => {
      if (frame.number > 10 && frame.number < 20) state.combo = hidden.combo++;
      if (frame.number > 50) state.heat = hidden.heat++;
      if (frame.number > 80) crypto.randomUUID();
    };
    const game = gameOf({ init: () => ({ combo: 0, heat: 0, sway: 0 }), step, ...objectState() });
    const lines = findings(game, { render: ({ state }) => state.sway++ });
    expect(lines.map((line) => line.match(/sway|combo|heat|crypto/)[0])).toEqual(['sway', 'combo', 'heat', 'crypto']);
  });
});

test('says when all that the players control is hidden from objectState', () => {
  const gameWith = (init) => {
    const step = (state, pads, frame) => void (frame.number < 99 ? state.move(pads[0].a) : frame.end([]));
    return gameOf({ init, step, ...objectState() });
  };
  const moving = (at) => ({ move: (by) => (at.x += by) });
  syncTest(
    gameWith((_, at = { x: 0 }) => ({ at, ...moving(at) })),
    { ticks },
  );
  expect(said).toEqual([]);
  syncTest(
    gameWith(() => moving({ x: 0 })),
    { ticks },
  );
  expect(said).toEqual([expect.stringMatching(/No input ever changed the state.* closure/)]);
});

test('says when no match has ended', () => {
  syncTest(gameOf({ step: (_, __, frame) => frame.number === 150 && frame.end([]) }), { ticks });
  expect(said).toEqual([]);
  syncTest(gameOf({}), { ticks });
  expect(said).toEqual([expect.stringMatching(/No match ended in 200 ticks of random input/)]);
});

test.each([
  ['objectState', objectState()],
  ['plain state', {}],
])('names a large table that never changed in %s, until it is frozen', (_, keeper) => {
  const game = (freeze) => {
    const rows = (count) => Array.from({ length: count }, (_, x) => freeze({ x, y: 0 }));
    const init = () => ({ stage: { frames: freeze(rows(300)), time: 0 }, crowd: rows(100).map((row) => ({ ...row })) });
    const step = ({ stage, crowd }, pads, frame) => {
      crowd[++stage.time % 100].y += 1 + pads[0].a;
      if (frame.number === 99) frame.end([]);
    };
    return gameOf({ init, step, ...keeper });
  };
  syncTest(game(Object.freeze), { ticks });
  expect(said).toEqual([]);
  syncTest(
    game((row) => row),
    { ticks },
  );
  expect(said).toEqual([expect.stringMatching(/stage\.frames has 901 values, and never changed.* about 75%/)]);
});
