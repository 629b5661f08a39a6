// Places for state that games had before there were modules and classes.
import { afterEach, beforeEach, expect, test } from 'vitest';
import { transform } from '../../src/plugin/transform.js';
import { warnings } from '../support/console.js';
import { duel, openPage } from './module-pages.js';

let said;
beforeEach(() => {
  said = warnings();
  globalThis.window = globalThis;
});
afterEach(() => {
  for (const name of ['window', 'tally', 'Arcade']) delete globalThis[name];
});

/** Each declares `add(n)`, which adds to a sum that begins at 0, and returns it. */
test.each([
  [
    'a function that runs once',
    `const Till = (function (sum) { 'use strict'; var coins = []; return { add(n) { coins.push(n); return (sum += coins.pop()); } }; })(0);
     const add = (n) => Till.add(n);`,
  ],
  [
    'two such functions, one within the other, with variables of one name',
    `const Till = new function () { let sum = 0; const inner = (() => { let sum = 0; return (n) => (sum += n); }).call(this);
       this.add = (n) => ((sum += n) + inner(n)) / 2; };
     const add = (n) => Till.add(n);`,
  ],
  [
    'an object that such a function hides',
    `const purse = () => ({ sum: 0, add(n) { return (this.sum += n); } });
     const add = (() => { const own = purse(); return (n) => own.add(n); })();`,
  ],
  ['a property of window', 'window.tally = 0; const add = (n) => (window.tally = tally + n);'],
  ['a global that the rules make', 'const add = (n) => ((globalThis.tally ??= { sum: 0 }).sum += n);'],
  ['a namespace that another module makes', `import './arcade.js'; const add = (n) => (Arcade.till.sum += n);`],
  [
    'a number on a prototype',
    'function Till() {} Till.prototype.sum = 0; const add = (n) => (Till.prototype.sum += n);',
  ],
  [
    'an object that all heirs share, beside a getter',
    `const kinds = { Till: function () {}, Base: function () { this.purse = { sum: 0 }; } };
     kinds.Till.prototype = new kinds.Base();
     Object.defineProperty(kinds.Till.prototype, 'x', { enumerable: true, get() { return this.at.x; }, set(x) {} });
     const add = (n) => (new kinds.Till().purse.sum += n);`,
  ],
  [
    'the prototype of an object that was made at load',
    `const make = () => Object.create(Object.create({ purse: { sum: 0 } })), till = make();
     const add = (n) => (till.purse.sum += n);`,
  ],
  [
    'an object that also holds a loader’s promise',
    'const till = { sum: 0, loaded: Promise.resolve() }; const add = (n) => (till.sum += n);',
  ],
])('what is kept in %s rolls back, and begins each match anew', (_, declarations) => {
  const rules = `${declarations}
    export const init = () => ({ sum: 0, wrong: 0 });
    export function step(state, pads, frame) {
      const n = 1 + pads[0].a + pads[1].a;
      if (add(n) !== (state.sum += n)) state.wrong++;
      if (frame.number === 99) frame.end([]);
    }`;
  expect(transform(rules, 'rules.js', true).reports).toEqual([]);
  const page = openPage(rules, { files: { './arcade.js': 'window.Arcade = { till: { sum: 0 } };' } });
  page.syncTest(page.game, { ticks: 200 });
  const { network, matches, expectAgreement } = duel([page, page]);
  network.run(1500);
  expectAgreement(page);
  expect([matches.map(({ state }) => state.wrong), said]).toEqual([[0, 0], []]);
});

test('a global that no tracked module assigns, or whose assignment a comment excludes, is left to the page', () => {
  const { practise } = openPage(`export function step() {
    Arcade.steps++;
    window.tally++; // hitconfirm-skip
  }`);
  Object.assign(globalThis, { Arcade: { steps: 0 }, tally: 0 });
  for (const { play } of [practise(), practise()]) play(10);
  expect([globalThis.Arcade.steps > 15, globalThis.tally > 15, said]).toEqual([true, true, []]);
});

test('two classes of one name may be loaded in either order', () => {
  const kind = (speed) =>
    `class Brain { x = 0; think() { this.x += ${speed}; } } export const make = () => new Brain();`;
  const files = { './bat.js': kind(1), './rat.js': kind(100) };
  const rules = `
    export const kinds = {}; // hitconfirm-skip
    export function step(state, pads, frame) {
      state.brains ??= [kinds['./bat.js'].make(), kinds['./rat.js'].make()];
      for (const [side, brain] of state.brains.entries()) if (pads[side].a) brain.think();
    }`;
  const pages = [0, 1, 1].map((isReversed) => {
    const page = openPage(rules, { files });
    for (const path of isReversed ? Object.keys(files).reverse() : Object.keys(files))
      page.own.kinds[path] = page.load(path);
    return page;
  });
  const { network, expectAgreement } = duel(pages.slice(0, 2), { spectators: true });
  network.run(3000);
  const { spectate, game } = pages[2];
  const spectator = spectate({ game, peers: ['0', '1'], transport: network.transport('s') });
  network.drive(spectator);
  network.run(3000);
  expectAgreement();
  const [bat, rat] = spectator.state.brains;
  expect([bat.x > 0, rat.x > bat.x, rat.x % 100, spectator.stats.total.desyncs, said]).toEqual([true, true, 0, 0, []]);
});
