import { expect, test } from 'vitest';
import { transform } from '../../src/plugin/transform.js';
import { runModule, urlOf } from './run-module.js';

const OTHER = urlOf('export const keys = {}, more = {}; export default 5; export const defineGame = (game) => game;');

test('every top-level binding is a variable, with a setter if it is reassigned', async () => {
  const { variables, exports } = await runModule(
    `export let score = 0, fixed = 1; const { a, b: [c], ...rest } = { a: 1, b: [2] }; { var hoisted; let inner; }
     export function up() { score++; [hoisted] = [1]; } class K {} enum E { A } namespace N { export const n = 1; }
     export { c as 'see', c };`,
    'game.ts',
  );
  expect(Object.keys(variables).sort().join(' ')).toBe('E K N a c fixed hoisted rest score up');
  expect(Object.keys(variables).filter((name) => variables[name].set)).toEqual(['score', 'hoisted']);
  expect(['score', 'up', 'c', 'a'].map((name) => variables[name].exports)).toEqual([
    ['score'],
    ['up'],
    ['see', 'c'],
    undefined,
  ]);
  variables.score.set(7);
  expect([exports.score, variables.score.get()]).toEqual([7, 7]);
});

test.each([
  ['export default { a: 1 }', 'default'],
  ['export default(1, [2])', 'default'],
  ['export default class{ static n = 0 }', 'default'],
  ['export default async function*() {}', 'default'],
  ['export default () => {}\n[1].at(0)', 'default'],
  ['let n = 1; export default n; n++', 'default'],
  ['export default class Named {}', 'Named'],
  ['const o = {}; export default o', 'o'],
])('%s is the variable %s', async (source, name) => {
  const { variables, exports } = await runModule(source);
  expect(variables[name].get()).toBe(exports.default);
  expect(variables[name].exports).toEqual(['default']);
});

test('a comment excludes a variable or a static field, and nothing near it', async () => {
  const { variables, exports, usedBy } = await runModule(`
    let a; // hitconfirm-skip
    let b;
    // hitconfirm-skip: only for drawing
    export let c,
      d;
    /**
     * hitconfirm-skip
     */
    let e;
    let f, /* hitconfirm-skip */
      g;
    const h = {
    }; // hitconfirm-skip
    const i = '// hitconfirm-skip';
    export class K {
      static loaded = false; // hitconfirm-skip
      static count = 0;
      // hitconfirm-skip
      static #cache;
    }
    export const read = () => [a, b];`);
  expect(Object.keys(variables)).toEqual(['b', 'g', 'i', 'K', 'read']);
  expect(variables.K.skip).toEqual(Object.keys(exports.K).filter((key) => key !== 'count'));
  expect(usedBy(exports.read)).toEqual(['b']);
});

test('code marks what it mentions itself, when it runs', async () => {
  const { exports, usedBy } = await runModule(`let a, b, c;
    export function outer(p = c) { let b; a = b; return () => c; }
    export class K { field = a; static n = b; get g() { return K.n; } static up() { this.n++; } own() { this.constructor.n++; } }
    export const Alias = class Inner { static m() { return Inner; } };
    export function* steps() { yield b; }`);
  const [inner, instance] = [exports.outer(), new exports.K()];
  expect(usedBy(() => exports.outer(1))).toEqual(['a']);
  expect(usedBy(exports.outer)).toEqual(['a', 'c']);
  expect(usedBy(inner)).toEqual(['c']);
  expect(usedBy(() => new exports.K())).toEqual(['a']);
  expect(usedBy(() => [instance.g, exports.K.up(), instance.own()])).toEqual(['K', 'K', 'K']);
  expect(usedBy(exports.Alias.m)).toEqual(['Alias']);
  expect(usedBy(() => exports.steps().next())).toEqual(['b']);
});

test('an import is borrowed under the name that it was exported by', async () => {
  const { exports, usedBy, used } =
    await runModule(`import five, { keys as pad } from '${OTHER}'; import * as all from '${OTHER}';
    export const named = () => [five, pad, all.more], whole = (key) => all[key];`);
  expect(usedBy(exports.named)).toEqual(['borrowed default', 'borrowed keys', 'borrowed more']);
  expect(used.map(({ get }) => get())).toEqual(exports.named());
  expect(usedBy(exports.whole)).toEqual(['borrowed undefined']);
  expect(used[0].get().default).toBe(5);
});

test('a module that defines the game only borrows', async () => {
  const source = `import { defineGame as define, keys } from '${OTHER}'; const own = {};
    export const game = define({ step: () => [keys, own, Math.ours, 2 ** 2] });`;
  const { exports, usedBy, variables, events } = await runModule(source, 'main.js', false);
  expect(usedBy(exports.game.step)).toEqual(['borrowed keys', 'borrowed undefined']);
  expect([exports.game.step(), variables, events]).toEqual([[{}, {}, undefined, 4], {}, []]);
  expect(transform('let a; export const f = () => a; // defineGame()', 'menu.js', false)).toBeUndefined();
});

test('a syntax error names its file and line', () => {
  expect(() => transform('let a;\nlet = = 1;', 'src/game.js', true)).toThrow(/^src\/game\.js:2: /);
});
