import { expect, test } from 'vitest';
import { transform } from '../../src/plugin/transform.js';

const reportsOf = (source) => transform(source, 'game.ts', true).reports;
const inFunction = (body) => `export function make(list, self) {\nlet n = 0; const seen = [];\n${body} }`;

test.each([
  'return () => n++;',
  'return { up() { n += 1; } };',
  'self.update = () => { seen.push(1); };',
  'self.update = function () { seen[0].x = 1; }.bind(self);',
  'setTimeout(() => n--, 10); return n;',
  "addEventListener('keydown', () => { n = 1; });",
  'list.push(() => list.forEach(() => n++));',
  'function up() { n++; } return () => up();',
  'const up = () => n++, api = { up }; return api;',
  'let up; up = () => n++; self.up = up;',
  'const keep = (f) => list.push(f); keep(() => n++); return n;',
  'self.tween(() => n++);',
  'return class { id = n++; };',
  'return { add: (x) => seen.push(x), get all() { return seen; } };',
])('a closure that outlives its call is reported: %s', (body) => {
  const message = expect.stringMatching(`^"${body.includes('seen') ? 'seen' : 'n'}" .* line 3`);
  expect(reportsOf(inFunction(body))).toEqual([{ line: 2, message }]);
  expect(reportsOf(inFunction(`${body} // hitconfirm-skip\n`))).toEqual([]);
});

test.each([
  'list.forEach((x) => { n += x; seen.push(x); });',
  'list.sort((a, b) => (n++, a - b)); Array.from(list, () => n++);',
  'const up = () => n++; up(); list.map(up); up.call(null);',
  'function down(k) { n++; if (k) down(k - 1); } down(3);',
  '(() => n++)();',
  'const twice = (f) => { f(); if (f) f(); }; twice(() => n++);',
  'self.grid.near(1, () => n++); return n;',
  'const steps = { a() { n++; } }; steps[self.kind]();',
  'if (self) n = 2; seen.push(n); return () => n + seen.length;',
  'for (let i = 0; i < 3; i++) list.push(() => i);',
  'const me = { x: 0, move() { me.x++; } }; return me;',
  'return { seen, add: (x) => seen.push(x) };',
  'return () => { self.x++; let own = 0; own++; };',
])('a harmless closure is not: %s', (body) => expect(reportsOf(inFunction(body))).toEqual([]));

test.each([
  ['export const make = () => (() => { let id = 0; return () => id++; })();', /"id"/],
  ['for (const k of []) (() => { let id = 0; k.next = () => id++; })();', /"id"/],
  ['(function again() { let id = 0; all.push(again, () => id++); })();', /"id"/],
  ['(async () => { let id = await 0; all.push(() => id++); })();', /"id"/],
  ['class A { next = (() => { let id = 0; return () => id++; })(); }', /"id"/],
  ['export const from = (id) => () => id++;', /"id"/],
  ['{ let n = 0; var up = () => n++; }', /"n"/],
  ['namespace N { let n = 0; export let m = 0; export function up() { n++; m++; } }', /"n"/],
  ['export const run = (text) => eval(text);', /eval/],
  ['export const score = (name) => window[name]++;', /global object/],
  ['class A { accessor x = 1; }', /accessor/],
  ['class A { #x; constructor() { Object.freeze(this); } }', /freezes/],
  ['class A { constructor() { __privateAdd(this, _x, 1); } }', /ES2022/],
  ['for await (const x of []);', /for await/],
  ['module.exports = {};', /CommonJS/],
])('%s is reported', (source, message) => {
  expect(reportsOf(source)).toEqual([{ line: 1, message: expect.stringMatching(message) }]);
});
