import { beforeEach, describe, expect, test } from 'vitest';
import { warnings } from '../support/console.js';
import { duel, openPage } from './module-pages.js';

const three = (...given) => [0, 1, 2].map(() => openPage(...given));
let said;
beforeEach(() => {
  said = warnings();
});

const COUNTING = `
  export let count = 5;
  export const log = [], names = new Map();
  export class Shot { static made = 0; static volume = 1; }
  export let ratio = 1;
  export const setUp = (n) => { ratio = Shot.volume = n; };
  export const setCount = (n) => { count = n; };
  export function init() { log.push('init'); return { began: [count, log.length, names.size, Shot.made, id.last] }; }
  function id() { return (id.last = (id.last ?? 0) + 1); }
  export function step(state, pads, frame) {
    count += 1 + pads[0].a + pads[1].a;
    if (pads[0].a) names.set(id() % 4, Shot.made++);
    if (frame.number === 300) frame.end([0]);
  }`;
const BEGAN = [5, 1, 0, 0, undefined];

describe('the modules as they were before the first init', () => {
  test('begin each match', () => {
    const { practise, own } = openPage(COUNTING);
    for (let round = 0; round < 3; round++) {
      const { match, play } = practise();
      expect(play(20, { a: true }).began).toEqual(BEGAN);
      expect([own.count, own.Shot.made]).toEqual([5 + 3 * match.frame, match.frame]);
      match.close();
    }
  });

  test('begin a rematch', () => {
    const { network, matches, expectAgreement } = duel([openPage(COUNTING), openPage(COUNTING)]);
    network.run(7000);
    expect(matches.map((match) => match.rematch())).toEqual([true, true]);
    network.run(3000);
    for (const { state, result } of matches) expect([state.began, result]).toEqual([BEGAN, undefined]);
    expectAgreement();
  });

  test('begin the matches of two games that share them', () => {
    const { practise, define, own } = openPage(COUNTING);
    const first = practise();
    first.play(10);
    const twice = (...given) => own.step(...given) ?? own.step(...given);
    const second = practise(define({ init: own.init, step: twice }));
    for (let round = 0; round < 3; round++) {
      expect([second.play(10).began, own.count]).toEqual([BEGAN, 5 + 2 * second.match.frame]);
      expect([first.play(10).began, own.count]).toEqual([BEGAN, 5 + first.match.frame]);
    }
    expect(said).toEqual([]);
  });
});

test('variables and static fields that the rules never use are left alone, and are not hashed', () => {
  const pages = three(COUNTING);
  pages[0].own.setUp(2);
  const { network, expectAgreement } = duel(pages.slice(0, 2));
  network.run(1500);
  pages[1].own.setUp(3);
  network.run(2500);
  expectAgreement(pages[2]);
  expect([pages.flatMap(({ own }) => [own.ratio, own.Shot.volume]), said]).toEqual([[2, 2, 3, 3, 1, 1], []]);
});

test('`skip` and a comment exclude what the rules do use', () => {
  const rules = `
    export let steps = 0; // hitconfirm-skip
    export let calls = 0;
    export class Meter {
      // hitconfirm-skip
      static steps = 0;
      static calls = 0;
    }
    export const cache = { calls: 0 };
    export function step(state, pads) { steps++; calls++; Meter.steps++; Meter.calls++; cache.calls++; state.a = pads[0].a; }`;
  const pages = three(rules, { state: { skip: (_, key) => key === 'calls' } });
  const { network, matches, expectAgreement } = duel(pages.slice(0, 2));
  network.run(4000);
  expectAgreement(pages[2]);
  const { steps, calls, Meter, cache } = pages[0].own;
  expect(steps).toBeGreaterThan(matches[0].frame + 20);
  expect([calls, Meter.steps, Meter.calls, cache.calls]).toEqual(Array(4).fill(steps));
});

describe('what only one peer has used', () => {
  const RARE = `
    export let combos = 0, picked = null, chosen = null;
    const MOVES = [{ uses: 0 }, { uses: 0 }];
    class Roster { static first = { bouts: 0 }; }
    export const pick = (index) => { picked = MOVES[index]; chosen = Roster.first; };
    export const seen = { combo: false }; // hitconfirm-skip
    function combo(state) { seen.combo = true; state.move = MOVES[1]; state.move.uses += ++combos; Roster.first.bouts++; }
    export function step(state, pads, frame) {
      state.held = pads[0].a ? state.held + 1 : 0;
      if (state.held === 12 || (frame.number === 200 && seen.later)) combo(state);
    }
    export const init = () => ({ held: 0 });`;
  const tapping = (side, match) => () => ({ a: !side && match.tick % 30 >= 20 });

  test.each([
    ['on a wrong guess', () => {}, [false, true]],
    ['in practice', ([page]) => page.practise().play(30, { a: true }), [true, true]],
    ['in a menu, which keeps an entry of a table', ([page]) => page.own.pick(1), [false, true]],
  ])('%s causes no desync, then or when both use it', (_, before, seen) => {
    const pages = three(RARE);
    before(pages);
    const { network, matches, expectAgreement } = duel(pages.slice(0, 2), { inputDelay: 0 }, tapping);
    network.run(2500);
    expectAgreement();
    expect(pages.slice(0, 2).map(({ own }) => own.seen.combo)).toEqual(seen);
    for (const { own } of pages) own.seen.later = true;
    network.run(3000);
    expectAgreement(pages[2]);
    expect([matches.map(({ state }) => state.move.uses), said]).toEqual([[1, 1], []]);
  });
});

test('a module that is imported after the first init, at different times, is state too', () => {
  const rules = `
    export const stages = {}; // hitconfirm-skip
    export function step(state, pads, frame) { if (frame.number > 150) state.wave = stages.late.advance(pads[0].a + pads[1].a); }`;
  const late = `const waves = [Math.random()]; export let at = 0; class Wave { height = waves[0] * at; }
    export function advance(by) { at += by; return new Wave(); }`;
  const pages = three(rules, { files: { './late.js': late } });
  const load = (page) => (page.own.stages.late = page.load('./late.js'));
  load(pages[2]);
  const { network, expectAgreement } = duel(pages.slice(0, 2));
  for (const page of pages.slice(0, 2)) {
    network.run(700);
    load(page);
  }
  network.run(4000);
  expectAgreement(pages[2]);
  const { late: stage } = pages[0].own.stages;
  expect(stage.at).toBeGreaterThan(20);
  pages[0].practise().play(5);
  expect(stage.at).toBe(0);
});

test('drawing reads the clock of the match, and the page’s once that is closed', () => {
  const { own, practise } = openPage(`
    export const read = () => [Date.now(), +new Date(), performance.now()];
    export function step(state) { state.at = read(); }`);
  const { match, play } = practise();
  const { at } = play(120);
  for (const [index, time] of own.read().entries()) expect(Math.abs(time - at[index])).toBeLessThan(18);
  match.close();
  expect(Math.abs(own.read()[0] - Date.now())).toBeLessThan(1000);
});

test('a write from outside is undone, and the warning names the variable', () => {
  const { own, practise } = openPage(COUNTING);
  const { match, play } = practise();
  play(5);
  own.setCount(1000);
  play(5);
  expect([own.count, said]).toEqual([
    5 + match.frame,
    [expect.stringMatching(/rules\.js:count.* was changed from outside/)],
  ]);
});

test('verifyReplay leaves a live match as it was', () => {
  const pages = [openPage(COUNTING), openPage(COUNTING)];
  const { network, recording, expectAgreement } = duel(pages);
  for (let round = 0; round < 4; round++) {
    network.run(1000);
    const { own, game, verifyReplay } = pages[0];
    const { count } = own;
    expect([verifyReplay(game, recording.bytes()).ok, own.count]).toEqual([true, count]);
  }
  expectAgreement();
  expect(said).toEqual([]);
});

test('a private field is named as it was written', () => {
  const { game, practise } = openPage(`
    class Ship { #x = 1; x() { return this.#x; } }
    class Boat extends Ship { #x = 2; #sail = {}; hoist() { this.#sail.cloth = new WeakMap(); return this.#x; } }
    export const init = () => new Boat();
    export function step(boat, pads) { if (pads[0].a) boat.hoist(); }`);
  const { play } = practise();
  const shown = Object.entries(game.inspect(game.save(play(1))));
  expect(shown).toEqual([
    ['#x', 1],
    [expect.stringMatching(/^#x@/), 2],
    ['#sail', {}],
  ]);
  expect(() => play(5, { a: true })).toThrow(/^state\.#sail\.cloth is a WeakMap/);
});
