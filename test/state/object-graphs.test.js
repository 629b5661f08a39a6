import fc from 'fast-check';
import { expect, test } from 'vitest';
import { objectState } from '../../src/state.js';

class Thing {}
class Pile extends Array {}
class Index extends Map {}
const keeper = objectState({ classes: { Thing, Pile, Index } });
const MAKERS = [
  () => ({}),
  () => Object.create(null),
  () => new Thing(),
  () => [],
  () => new Pile(),
  () => new Map(),
  () => new Index(),
  () => new Set(),
  () => new Date(0),
  () => new Float32Array(3),
  () => new DataView(new ArrayBuffer(3)),
];
const KEYS = ['a', 'b', 'c', '7', '__proto__'];
const VALUES = [0, -0, 1.5, Number.NaN, '', '\ufeffx', null, undefined, true, 2n ** 70n];
const edits = fc.array(fc.tuple(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(3)), { maxLength: 40, size: 'max' });

const entriesOf = (node) => {
  if (node instanceof Date) return [node.getTime()];
  if (ArrayBuffer.isView(node)) return [...new Uint8Array(node.buffer)];
  return node instanceof Map || node instanceof Set ? [...node.entries()].flat() : Object.entries(node).flat();
};
function reachable(root) {
  const nodes = new Set([root]);
  for (const node of nodes)
    for (const value of entriesOf(node)) if (typeof value === 'object' && value) nodes.add(value);
  return [...nodes];
}
/** It shows classes, order, signs of zero and sharing. */
function picture(root) {
  const nodes = reachable(root);
  const shown = (value) => (nodes.includes(value) ? { node: nodes.indexOf(value) } : value);
  return nodes.map((node) => [Object.getPrototypeOf(node)?.constructor.name, entriesOf(node).map(shown)]);
}
function edit(root, list) {
  for (const [where, which, what, how] of list) {
    const nodes = reachable(root);
    const pick = (options, number) => options[number % options.length];
    const [node, key] = [pick(nodes, where), pick(KEYS, which)];
    const value = how === 1 ? pick(VALUES, what) : how === 2 ? pick(nodes, what) : pick(MAKERS, what)();
    const removes = how === 0 && which % 2;
    if (node instanceof Date) node.setTime(what);
    else if (ArrayBuffer.isView(node)) new Uint8Array(node.buffer)[which % 3] = what;
    else if (Array.isArray(node)) node.splice(which % 3, 1, ...(removes ? [] : [value, what]));
    else if (node instanceof Set || node instanceof Map) {
      if (removes) node.delete(node.keys().next().value);
      else if (node instanceof Set) node.add(value);
      else node.set(which % 3 ? key : pick(nodes, which), value);
    } else if (removes) delete node[key];
    else Object.defineProperty(node, key, { value, writable: true, enumerable: true, configurable: true });
  }
  return root;
}
function started(initial) {
  const state = edit(new Thing(), initial);
  keeper.save(state);
  return state;
}

test('a restore gives the same graph with the same identities, however often', () => {
  fc.assert(
    fc.property(edits, edits, edits, (initial, played, undone) => {
      const state = edit(started(initial), played);
      const [nodes, before, snapshot] = [reachable(state), picture(state), keeper.save(state, keeper.save(state))];
      for (const list of [undone, played]) {
        keeper.load(edit(state, list), snapshot);
        expect(picture(state)).toEqual(before);
        expect(reachable(state).every((node, i) => node === nodes[i])).toBe(true);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a copy that has travelled is the same graph, and hashes alike', () => {
  fc.assert(
    fc.property(edits, edits, edits, (initial, played, other) => {
      const [here, there] = [edit(started(initial), played), edit(started(initial), other)];
      const sent = keeper.save(here);
      const arrived = keeper.deserialize(keeper.serialize(keeper.deserialize(keeper.serialize(sent))));
      keeper.load(there, arrived);
      expect(picture(there)).toEqual(picture(here));
      expect([arrived, keeper.save(there)].map(keeper.checksum)).toEqual(Array(2).fill(keeper.checksum(sent)));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('damaged bytes are refused, or give a state that can be saved again', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(12), fc.nat(255))), { minLength: 1, maxLength: 3 });
  const outcomes = new Set();
  fc.assert(
    fc.property(edits, edits, damage, (initial, played, changes) => {
      const bytes = keeper.serialize(keeper.save(edit(started(initial), played)));
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      const there = started(initial);
      try {
        const arrived = keeper.deserialize(bytes);
        keeper.inspect(arrived);
        keeper.checksum(arrived);
        keeper.load(there, arrived);
        keeper.save(there);
        outcomes.add('taken');
      } catch (error) {
        outcomes.add(error.code ?? error.stack);
      }
    }),
    { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 600) },
  );
  expect([...outcomes].sort()).toEqual(['malformed', 'taken']);
});
