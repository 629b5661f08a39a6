import { describe, expect, onTestFinished, test } from 'vitest';
import { load, runModule } from './run-module.js';

const JS = {
  'powers nest and keep their brackets':
    'let a = 2; export const out = [a ** 3 ** 2, (a ** 3) ** 2, (-a) ** (1, 2), 2n ** 70n, a /* ** */ **a**a];',
  'a power right after a keyword': 'function f(a){return(a)**2} export const out = f(3);',
  '**= evaluates each part once, in order': `const log = [], o = { x: 2, y: [3] }, say = (v) => (log.push(typeof v), v);
    let n = 2; n **= n **= 2; say(o).x **= (o.x = 9, say(3)); (say(o).y)[say(1), 0] **= 2; (o . x) **= 2; o.y[0 ** 1] **= 2 ** 1;
    export const out = [log, o, n];`,
  '**= with await, yield and super': `const o = { x: 2 }; o.x **= await 3;
    function* g() { o.x **= yield; } const it = g(); it.next(); it.next(2);
    const p = { __proto__: { v: 3 }, m() { super.v **= 2; return this.v; } };
    export const out = [o, p.m()];`,
  'private members of every kind': `class A { #x = 2; static #n = 0; #m() { return this.#x; } get #g() { return 7; } set #g(v) { this.#x = v; }
      static#s() { return ++A.#n; } *#gen() { yield this.#x; }
      run(o) { this.#g = 3; this.#x **= 2; this . /* . */ #x++; [this.#x] = [this.#x + 1]; this.#x ??= 0;
        return [this.#m(), this.#g, A.#s(), #x in this, #m in {}, o?.#x, this?.#m(), [...this.#gen()]]; } }
    export const out = new A().run();`,
  'a private name in a subclass, a namesake and a nested class': `const Base = class A { #x = 1; a() { return this.#x; } };
    class A extends Base { #x = 2; #y = 3; b() { const o = this; return new (class { #x = 4; c() { return [this.#x, o.#y]; } })().c().concat(this.#x); } }
    export const out = [new A().a(), new A().b()];`,
  'no semicolons': `let a = 2, b = 1, log = []
    let c = a ** b++
    (log).push(c)
    const f = () => b++
    [1].forEach((n) => log.push(n))
    class K { x = b++
      ['y'] = 2
      #z = a
      #w
      z() { return this.#z } }
    for (let i = a ** 1; i < 3; i++) log.push(i)
    if (a) b **= a++
    else b = 0
    export const out = [log, f(), b, new K().x, new K().y, new K().z()]`,
  'directives and empty bodies': `'use strict'\nlet a = 1; function f() { 'use strict'\n return a } function g(){return a} export const out = [f(), g()]`,
  'defaults and patterns in parameters': `let a = 1, k = 'p'; const f = (x = a, { [k]: y = (a, 5), z = () => a } = {}) => ({ x, y, z: z.name });
    export const out = [f(), f(2, { p: 3 }), f.length];`,
  'a constructor of a subclass':
    'let a = 1; class A {} class B extends A { f = a; constructor() { super(); this.g = a; } } export const out = { ...new B() };',
  'names like ours':
    'const $hc0 = 1, $hcmodule = 2, $hc_use = 3; let $hcvalue = 0; const f = () => $hcvalue++ + $hc0 + $hcmodule + $hc_use; export const out = f();',
  'a Math of its own':
    'const Math = { ours: false }; function f(Date) { return Date; } export const out = [Math.ours, f(1)];',
  'top-level await':
    'const a = await(1, 2), b = await await Promise.resolve(3); let c = 0; for await (const n of [4]) c += n; export const out = [a, b, c, (await 2) ** 2];',
  'text beyond ASCII': 'const é = "🥊🥊"; /* 🥊 */ let 点 = 2; const f = () => 点 ** é.length; export const out = f();',
  'a shebang, CRLF and a last line of comment': '#!/usr/bin/env node\r\nlet a = 2\r\nexport const out = a ** 2 // end',
  'a byte order mark': '\ufefflet a = 2; export const out = (() => a ** 2)();',
  'nothing but a comment': '// empty',
};

const TS = {
  'types, overloads and ambient names': `import type { T } from 'nowhere'; import { U, type V } from 'nowhere';
    declare const ambient: number; declare class D {} interface I { a: typeof ambient } type J = U;
    namespace Types { export type K = 1 } declare global { var g: number }
    function f(a: string): U; function f(a: any): any { const b: typeof U | Date = a as V; return b; }
    abstract class A<X extends U> implements I { abstract m(): void; declare a: number; constructor(public p = f('p')) {} }
    export type { J }; export default I; export const out = [f('x'), new (A as any)().p];`,
  'enums and namespaces': `enum E { A = 2 ** 2, B } const enum C { X = 1 } namespace N { export let n = 1; export const up = () => ++n + E.B; }
    function merged() { return C.X; } namespace merged { export const m = 2; } export const out = [N.up(), merged(), merged.m];`,
  'casts around targets': `let a: any = 2; const o: any = { x: 2 }; class P { #v?: number = 2; m() { this.#v! **= 2; (this.#v as number) **= 2; return this.#v; } }
    function f() { a! **= 2; (a as number) **= 2; (<any>o).x **= 2; o['x']! **= 2; } f(); export const out = [a, o, new P().m()];`,
};

describe.each([
  ['game.js', JS],
  ['game.ts', { ...JS, ...TS }],
])('%s gives what it gave before', (id, cases) => {
  test.each(Object.entries(cases))('%s', async (name, source) => {
    const { exports, events, variables, code } = await runModule(source, id);
    expect(exports.out).toEqual((await load(source, name in JS ? 'game.js' : id)).out);
    expect(events.at(-1)).toBe(`loaded ${id}`);
    for (const { get } of Object.values(variables)) get();
    expect(code.replace('/* ** */', '').replace('A = 2 ** 2', '')).not.toMatch(/\*\*|[\w$)\]?]\.#\w/);
  });
});

test.each(['game.jsx', 'game.tsx'])('a component in %s is a use', async (id) => {
  const source =
    'const h = (tag, props) => props; let n = 2; const Bar = 1; export const view = () => <Bar hp={n ** 2} />;';
  const { exports, usedBy } = await runModule(source, id);
  expect(exports.view()).toEqual({ hp: 4 });
  expect(usedBy(exports.view)).toEqual(['Bar', 'n']);
});

test('Math, the clocks and the timers come from the runtime, however they are reached', async () => {
  const { exports } = await runModule(`const { ours } = Math; function f(Math) { return self['Math'].ours; }
    export const out = [ours, Date.ours, performance.ours, window.performance.ours, globalThis?.Date.ours, f(), setTimeout.ours];`);
  expect(exports.out).toEqual(Array(7).fill(true));
});

test("what a module adds to Math, or puts in a global's place, is the whole page's", async () => {
  onTestFinished(() => void delete Math.half);
  const { exports } =
    await runModule(`Math.half = (n) => n / 2; const patch = () => { window.setTimeout = Date = null; };
    export const out = [Math.half(4), Math.ours, setTimeout, Date];`);
  expect([Math.half(4), ...exports.out]).toEqual([2, 2, true, setTimeout, Date]);
});

test('a top-level await lets go of the loading rules, and one in a function does not', async () => {
  const { events } = await runModule('const f = async () => await 1; await f();');
  expect(events).toEqual(['pause', 'resume', 'loaded game.js']);
  expect((await runModule('try { await Promise.reject(); } catch {}')).events).toEqual(events);
});

test('private keys depend on the module and the class, and not on types or layout', async () => {
  const keys = async (source, id) => Object.keys((await runModule(source, id)).exports.a);
  const [key] = await keys('export const a = new (class { #x = 1 })', 'game.ts');
  expect(key).toMatch(/^#x@/);
  expect(await keys('type T = 1;\r\nexport const a = new (class { #x: T = 1 })', 'game.ts')).toEqual([key]);
  expect(await keys('export const a = new (class { #x = 1 })', 'other.ts')).not.toEqual([key]);
});
