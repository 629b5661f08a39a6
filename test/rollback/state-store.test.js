import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { StateStore } from '../../src/rollback/state-store.js';

const storeOf = (state, keeper = {}) => new StateStore(keeper, () => state, {});
const hashOf = (state) => {
  const store = storeOf(state);
  return store.checksum(store.save());
};
/** Unlike toEqual, it sees key order, holes and -0. */
const picture = (value) =>
  typeof value !== 'object' || !value
    ? [typeof value, Object.is(value, -0) ? '-0' : String(value)]
    : [
        Object.getPrototypeOf(value)?.constructor.name,
        Array.isArray(value) && value.length,
        Object.entries(value).map(([key, item]) => [key, picture(item)]),
      ];

const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.double(), fc.nat(2), fc.string(), fc.constantFrom(null, undefined, true, -0, 7n)),
    fc.constantFrom('half of \ud83e', '\udd4a', `\ufeff${'é'.repeat(70)}`),
    fc.oneof(fc.uint8Array({ maxLength: 3 }), fc.float32Array({ maxLength: 3 })),
    fc.array(tie('data'), { maxLength: 3 }),
    fc.sparseArray(tie('data'), { maxLength: 4 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'c', '1', '__proto__'), tie('data')),
  ),
}));
const record = fc.dictionary(fc.constantFrom('a', 'b', 'c'), data, { noNullPrototype: true });

test('a load restores any state exactly, over any other, as often as asked', () => {
  fc.assert(
    fc.property(record, fc.array(record, { minLength: 1, maxLength: 3 }), (first, later) => {
      const store = storeOf(first);
      const { state } = store;
      const saved = [[store.save(), picture(first)]];
      for (const next of later) {
        for (const key of Object.keys(state)) delete state[key];
        Object.assign(state, next);
        saved.push([store.save(), picture(state)]);
      }
      for (const [snapshot, expected] of [...saved, ...saved.toReversed()]) {
        store.load(snapshot);
        expect(picture(state)).toEqual(expected);
        store.release(store.save());
      }
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('any state survives being serialised, with its shared parts, and damaged bytes are refused', () => {
  fc.assert(
    fc.property(record, fc.nat(), fc.nat(255), (value, at, byte) => {
      const [sender, receiver] = [storeOf({ value, again: value }), storeOf({})];
      const bytes = sender.serialize(sender.save());
      receiver.load(receiver.deserialize(bytes));
      expect(picture(receiver.state)).toEqual(picture(sender.state));
      expect(receiver.state.again).toBe(receiver.state.value);
      try {
        receiver.load(receiver.deserialize(bytes.with(at % bytes.length, byte)));
        receiver.save();
      } catch (error) {
        expect(['malformed', 'invalid-state']).toContain(error.code);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a state is refused by its sender if its receiver would refuse it', () => {
  const nested = (levels) => (levels ? [nested(levels - 1)] : 0);
  const travel = (state) => {
    const store = storeOf(state);
    return store.deserialize(store.serialize(store.save()));
  };
  for (const state of [nested(200), [-(10n ** 1999n)]]) expect(travel(state)).toBeDefined();
  for (const state of [nested(201), [10n ** 2000n]])
    expect(() => travel(state)).toThrow(expect.objectContaining({ code: 'state-too-large' }));
});

test('a load never writes into a table that the game shares', () => {
  const MOVES = { jab: { damage: 1 }, kick: { damage: 5 } };
  const store = storeOf({ move: MOVES.jab });
  const snapshot = store.save();
  store.state.move = MOVES.kick;
  store.load(snapshot);
  expect([store.state.move.damage, MOVES.kick.damage]).toEqual([1, 5]);
});

test('frozen tables keep their identity, and hash like their contents', () => {
  const JAB = Object.freeze({ frames: Object.freeze([3, 2]) });
  const store = storeOf({ move: JAB });
  const snapshot = store.save();
  store.state.move = null;
  store.load(snapshot);
  expect(store.state.move).toBe(JAB);
  expect(store.checksum(snapshot)).toBe(hashOf({ move: { frames: [3, 2] } }));
});

test('an object that is frozen only on top is still copied', () => {
  const store = storeOf({ box: Object.freeze({ inner: { x: 1 } }) });
  const snapshot = store.save();
  store.state.box.inner.x = 2;
  store.load(snapshot);
  expect(store.state.box.inner.x).toBe(1);
});

test('two references to one object stay one object, and stay two when they were two', () => {
  const store = storeOf({ a: { x: 1 }, b: { x: 2 } });
  const { state } = store;
  const apart = store.save();
  state.b = state.a;
  const shared = store.save();
  store.load(apart);
  expect(state).toEqual({ a: { x: 1 }, b: { x: 2 } });
  store.load(shared);
  expect(state.b).toBe(state.a);
  expect(store.checksum(shared)).toBe(hashOf({ b: { x: 1 }, a: { x: 1 } }));
});

describe('state that cannot be copied is named', () => {
  class Fighter {}
  const loop = { list: [] };
  loop.list.push(loop);
  const memory = new ArrayBuffer(8);
  test.each([
    [{ players: [{}, { think() {} }] }, /state\.players\[1\]\.think is a function/],
    [{ 'the boss': new Fighter() }, /state\["the boss"\] is an instance of Fighter/],
    [{ seen: new Map() }, /state\.seen is an instance of Map/],
    [{ moves: Object.freeze({ run() {} }) }, /state\.moves\.run is a function/],
    [loop, /state\.list\[0\] refers back/],
    [{ a: new Uint8Array(memory), b: new Int32Array(memory, 4) }, /state\.b shares memory with state\.a/],
    [5, /init must return an object/],
  ])('%#', (state, message) => {
    expect(() => storeOf(state)).toThrow(message);
  });
});

describe('checksums', () => {
  test('ignore key order, the sign of zero and the kind of NaN', () => {
    expect(hashOf({ a: 1, b: { c: 0, d: 2 } })).toBe(hashOf({ b: { d: 2, c: -0 }, a: 1 }));
    const oddNaN = new Float64Array(new BigUint64Array([0xfff8000000000123n]).buffer);
    expect(hashOf([oddNaN, Float32Array.of(-0)])).toBe(hashOf([Float64Array.of(Number.NaN), Float32Array.of(0)]));
  });

  test('change with every bit of states of 1 to 65 bytes', () => {
    for (let size = 1; size <= 65; size++) {
      const store = storeOf({ bytes: new Uint8Array(size).map((_, i) => i * 37) });
      const clean = store.checksum(store.save());
      for (let bit = 0; bit < 8 * size; bit++) {
        store.state.bytes[bit >> 3] ^= 1 << (bit & 7);
        if (store.checksum(store.save()) === clean) expect.fail(`bit ${bit} of ${size} bytes went unnoticed`);
        store.state.bytes[bit >> 3] ^= 1 << (bit & 7);
      }
      expect(store.checksum(store.save())).toBe(clean);
    }
  });

  test('tell apart states that only look alike', () => {
    const states = [
      { a: 1, b: 2 },
      { a: 2, b: 1 },
      { a: '1', b: 2 },
      [1, 2],
      [2, 1],
      [[1], 2],
      [1, [2]],
      [null],
      [undefined],
      [],
      {},
      [true],
      ['true'],
    ];
    expect(new Set(states.map(hashOf)).size).toBe(states.length);
  });
});

test("a game's own snapshots are reused, and each is disposed of once", () => {
  const disposed = [];
  let made = 0;
  const save = (_, into) => into ?? { id: made++ };
  const store = storeOf({}, { save, dispose: ({ id }) => disposed.push(id) });
  for (let i = 0; i < 10; i++) for (const snapshot of [store.save(), store.save()]) store.release(snapshot);
  store.dispose();
  expect(disposed.sort()).toEqual([0, 1]);
});
