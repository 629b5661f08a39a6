import { describe, expect, test, vi } from 'vitest';
import { asEffect, openReplay, outside, recordReplay, verifyReplay } from '../../src/index.js';
import { PORTABLE_MATH } from '../../src/math/portable.js';
import { objectState } from '../../src/state.js';
import { syncTest } from '../../src/testing.js';
import { warnings } from '../support/console.js';
import { duel, gameOf, local } from '../support/small-games.js';

const globals = () => [
  ...Object.getOwnPropertyNames(Math).map((name) => Math[name]),
  ...[Date, Date.now, performance.now, setTimeout, setInterval, clearTimeout, clearInterval],
];
const same = (a, b) => a.every((value, at) => value === b[at]);

describe('while the rules run', () => {
  test('random numbers and the clock roll back, in every hook', () => {
    const note = (state) => {
      state.sum +=
        Math.random() + Math.sin(state.sum) + (Date.now() % 1000) + performance.now() + new Date().getUTCSeconds();
    };
    const { network, matches, expectSound } = duel(
      gameOf({
        init: () => ({ sum: Math.random() }),
        step(state, pads, frame) {
          for (const pad of pads) if (pad.a) note(state);
          if (frame.number === 400) frame.end([0]);
        },
        onPause: note,
        onResume: note,
        onEnd: note,
      }),
    );
    network.run(2000);
    matches[0].pause();
    network.run(1000);
    matches[1].resume();
    network.run(8000);
    expectSound();
    expect(matches.map(({ result }) => result.winners)).toEqual([[0], [0]]);
    expect(matches[0].state).toEqual(matches[1].state);
  });

  test('the numbers are even, differ by seed and by frame, and never change, since replays depend on them', () => {
    const draw = (seed) => {
      const drawn = [];
      const step = () => drawn.push(...Array.from({ length: 100 }, Math.random));
      local(gameOf({ step }), { seed }).play(400);
      return drawn.slice(0, 40_000);
    };
    const [first, second] = [draw(0), draw(1)];
    expect(new Set([...first, ...second]).size).toBe(80_000);
    expect(first.every((value) => value >= 0 && value < 1)).toBe(true);
    // Pairs of neighbours within a frame, across frames and across seeds, in 100 cells. 149 is the 99.9th percentile.
    for (const partner of [(at) => first[at + 1], (at) => first[at + 100], (at) => second[at]]) {
      const cells = Array(100).fill(0);
      for (let at = 0; at < 39_000; at++) cells[10 * Math.floor(10 * first[at]) + Math.floor(10 * partner(at))]++;
      expect(cells.reduce((sum, count) => sum + (count - 390) ** 2 / 390, 0)).toBeLessThan(149);
    }
    expect([first[0], second[101]]).toMatchInlineSnapshot(`
      [
        0.03074905107640269,
        0.35466094705802254,
      ]
    `);
  });

  test('the clock is the frame times the period, and a Date is still a Date', () => {
    const seen = [];
    const step = (_, __, { number }) => {
      class Stamp extends Date {}
      const dates = [new Date(), new Stamp(), new Date(5)];
      seen[number] = [performance.now(), Date.now(), ...dates.map(Number), dates.every((date) => date instanceof Date)];
    };
    local(gameOf({ step }), { tickRate: 50 }).play(60);
    expect(seen[50]).toEqual([1000, 1_700_000_001_000, 1_700_000_001_000, 1_700_000_001_000, 5, true]);
  });

  test('every function that engines may round differently is ours', () => {
    let used;
    local(gameOf({ step: () => (used = Object.keys(PORTABLE_MATH).map((name) => Math[name])) })).play(1);
    expect(same(used, Object.values(PORTABLE_MATH))).toBe(true);
  });

  test('outside gives the page’s own, and uses up no random number', () => {
    const own = globals();
    const draws = (log) => {
      const drawn = [];
      local(gameOf({ step: () => drawn.push(Math.random(), log?.() && Math.random()) })).play(3);
      return drawn;
    };
    expect(draws(() => outside(() => Math.random() < 1 && same(own, globals())))).toEqual(draws(() => true));
  });
});

describe('outside the rules', () => {
  test('the page has its own functions: in other members of the game, and after a step has thrown', () => {
    const own = globals();
    const checks = [];
    const check = () => checks.push(same(own, globals()));
    const step = (_, __, frame) => frame.number === 3 && outside(() => JSON.parse('{'));
    const { play } = local(gameOf({ step, afterTick: check, produceInput: (_, __, pad) => check() && pad }));
    expect(() => play(10)).toThrow(SyntaxError);
    check();
    expect([checks.length > 6, checks.every(Boolean)]).toEqual([true, true]);
  });

  test('a function that the page puts in later stays the page’s, and one that the rules kept is the page’s too', () => {
    const kept = {};
    const step = (state) => {
      Object.assign(kept, { random: Math.random, Date });
      state.x = Math.random();
    };
    const { match, play } = local(gameOf({ step }));
    play(2);
    const spy = vi.spyOn(Math, 'random').mockReturnValue(2);
    play(2);
    const seen = [match.state.x < 1, Math.random(), kept.random(), Math.abs(kept.Date.now() - Date.now()) < 1000];
    spy.mockRestore();
    expect(seen).toEqual([true, 2, 2, true]);
  });
});

test.each(['init', 'step', 'onEnd'])('an async %s is an error, however it is written', (name) => {
  expect(() => gameOf({ [name]: async () => ({}) })).toThrow(`${name} is async`);
  const game = gameOf({ step: (_, __, frame) => frame.end([]), [name]: () => Promise.resolve({}) });
  expect(() => local(game).play(5)).toThrow(`${name} is async`);
  expect(() => syncTest(game)).toThrow(`${name} is async`);
});

describe('timers', () => {
  const logging = (start) =>
    gameOf({
      init() {
        const state = { frame: 0, log: [] };
        start((what) => state.log.push(`${what}@${state.frame}`));
        return state;
      },
      step: (state) => state.frame++,
      ...objectState(),
    });

  test('fire before the first frame that is late enough, in the order of their times', () => {
    const { match, play } = local(
      logging((log) => {
        setTimeout(log, 50, 'three frames');
        setTimeout(() => log('sooner'), 40);
        setTimeout(() => log('at once') && setTimeout(() => log('chained')));
        clearTimeout(setTimeout(() => log('never'), 10));
        let count = 0;
        const every = setInterval(() => (++count === 3 ? clearInterval(every) : log('again')), 100);
      }),
    );
    play(60);
    expect(match.state.log).toEqual(['at once@0', 'chained@1', 'sooner@3', 'three frames@3', 'again@6', 'again@12']);
  });

  test('an interval keeps its rate, whether that is above or below the tick rate', () => {
    const { match, play } = local(
      logging((log) => [7, 1000 / 60, 25].map((ms, at) => setInterval(() => log(at), ms))),
      { checksumInterval: 0 },
    );
    play(601);
    const counts = [0, 1, 2].map((at) => match.state.log.filter((line) => line.startsWith(`${at}@`)).length);
    const ms = ((match.frame - 1) * 1000) / 60;
    expect(counts).toEqual([Math.floor(ms / 7), match.frame - 1, Math.floor(ms / 25)]);
  });

  test('roll back, with their ids', () => {
    const game = gameOf({
      init: () => ({ fighters: [0, 1].map(() => ({ attacks: 0, timer: 0, busy: false })) }),
      step({ fighters }, _, frame) {
        for (const [player, fighter] of fighters.entries()) {
          if (!frame.pressed(player, 'a')) continue;
          clearTimeout(fighter.timer);
          fighter.busy = true;
          fighter.timer = setTimeout(() => Object.assign(fighter, { busy: false, attacks: fighter.attacks + 1 }), 90);
        }
      },
      ...objectState(),
    });
    const { network, matches, expectSound } = duel(game);
    network.run(8000);
    expectSound();
    expect(matches[0].state.fighters[1].attacks).toBeGreaterThan(5);
  });

  test('of the page can still be cleared by the rules, or set through outside', async () => {
    const fired = [];
    const pending = setTimeout(() => fired.push('cleared'), 1);
    await new Promise((resolve) => {
      const step = () => {
        clearTimeout(pending);
        outside(() => setTimeout(resolve, 20));
      };
      local(gameOf({ step, ...objectState() })).play(1);
    });
    expect(fired).toEqual([]);
  });

  test('with other state are an error in syncTest, and one warning in a match', async () => {
    const said = warnings();
    const callback = vi.fn();
    const game = gameOf({ step: (_, __, frame) => frame.number > 4 && setTimeout(callback) });
    expect(() => syncTest(game, { ticks: 20 })).toThrow(/^tick 5: step called setTimeout, which only objectState/);
    await new Promise((resolve) => setTimeout(resolve, 5));
    expect(callback).not.toHaveBeenCalled();
    said.length = 0;
    local(game).play(20);
    expect(said).toEqual([expect.stringMatching(/step called setTimeout/)]);
  });
});

describe('asEffect', () => {
  test('is heard once for each hit, after the tick and outside the rules, although a rollback changes its place', () => {
    const own = globals();
    const peers = [0, 1].map(() => {
      const heard = [];
      const playSound = asEffect((name) => heard.push(same(own, globals()) && name));
      const init = () => {
        playSound('music');
        return { x: 0 };
      };
      const step = (state, pads, frame) => {
        state.x += pads[0].a + pads[1].a;
        if (frame.number % 10 === 0) for (const name of ['hit', 'grunt']) playSound(name, state.x, { at: state.x });
        if (frame.number === 299) frame.end([]);
      };
      return { heard, game: gameOf({ init, step }) };
    });
    const { network, recording, expectSound } = duel((peer) => peers[peer].game);
    network.run(8000);
    expectSound();
    openReplay(peers[0].game, recording.bytes()).seek(200);
    for (const { heard } of peers) expect(heard).toEqual(['music', ...Array(30).fill(['hit', 'grunt']).flat()]);
  });

  test('keeps its this and arguments, and outside the rules is called at once', () => {
    const calls = [];
    const sound = {
      play: asEffect(function (...given) {
        calls.push([this, ...given]);
      }),
    };
    sound.play(1);
    expect(calls).toEqual([[sound, 1]]);
    local(gameOf({ step: (_, __, frame) => frame.number || sound.play(2, 3) })).play(5);
    expect(calls[1]).toEqual([sound, 2, 3]);
    expect(() => asEffect('beep')).toThrow(/must be a function/);
  });
});

test('a frame step in training, and the recording of it, see the same numbers', () => {
  const note = (state) => (state.sum += Math.random() + performance.now());
  const game = gameOf({ init: () => ({ sum: 0 }), step: note, onPause: note, onResume: note });
  const { match, play } = local(game, { checksumInterval: 1 });
  const recording = recordReplay(match);
  play(10);
  const saved = match.save();
  const stepped = () => {
    match.step();
    const { sum } = match.state;
    match.load(saved);
    return sum;
  };
  expect(stepped()).toBe(stepped());
  expect(verifyReplay(game, recording.bytes()).ok).toBe(true);
});
