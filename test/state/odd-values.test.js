import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { objectState } from '../../src/state.js';
import { syncTest } from '../../src/testing.js';
import { warnings } from '../support/console.js';
import { duel, gameOf, local } from '../support/small-games.js';

/** As in a browser, its numbers are behind getters and setters of the prototype. */
class DOMRect {
  #numbers = {};
  get [Symbol.toStringTag]() {
    return 'DOMRect';
  }
  static {
    for (const key of ['x', 'y', 'width', 'height']) {
      Object.defineProperty(DOMRect.prototype, key, {
        get() {
          return this.#numbers[key] ?? 0;
        },
        set(value) {
          this.#numbers[key] = value;
        },
      });
    }
  }
}
beforeAll(() => vi.stubGlobal('DOMRect', DOMRect));
afterAll(() => vi.unstubAllGlobals());

class Vector extends Float32Array {
  uses = 0;
  constructor(x, y) {
    super([x, y]);
  }
}

// Each makes a value, and changes it and returns something that depends on all the changes before.
const KEPT = {
  'holes in an array': [
    () => new Array(8),
    (slots, n) => {
      if (n % 8 in slots) delete slots[n % 8];
      else slots[n % 8] = n % 2 ? undefined : n;
      return Object.keys(slots).length + slots.length;
    },
  ],
  'holes at the end of an array': [
    () => [],
    (slots, n) => {
      slots.length += n % 3;
      return slots.length + Object.keys(slots).length;
    },
  ],
  'a function’s properties': [() => Object.assign(() => {}, { calls: 0 }), (counter) => ++counter.calls],
  'properties that a function gains and loses': [
    () => () => {},
    (counter, n) => (counter.seen ? delete counter.seen : Object.assign(counter, { seen: n + 2 }).seen),
  ],
  'a subclass of a typed array': [() => new Vector(1, 2), (vector) => ++vector[1] + ++vector.uses],
  'RegExp.lastIndex': [() => /./g, (pattern) => pattern.exec('abcde')?.index ?? 9],
  'a DOMRect': [() => new DOMRect(), (rect) => ++rect.x + --rect.height * 2],
  'an Error': [() => Object.assign(new Error('no'), { count: 0 }), (error) => ++error.count],
};

describe.each(Object.entries(KEPT))('%s', (_, [make, change]) => {
  const game = () =>
    gameOf({
      init: () => ({ value: make(), sum: 0 }),
      step(state, pads, frame) {
        for (const pad of pads) if (pad.a) state.sum = (3 * state.sum + change(state.value, frame.number)) % 9973;
      },
      ...objectState(),
    });

  test('rolls back', () => {
    const { network, expectSound } = duel(game);
    network.run(5000);
    expectSound();
    warnings();
    syncTest(game(), { ticks: 200 });
  });

  test('travels, in both directions', () => {
    for (const ahead of [0, 1]) {
      const keeper = objectState();
      const states = [{ value: make() }, { value: make() }];
      for (const state of states) keeper.save(state);
      for (const n of [1, 2, 4]) change(states[ahead].value, n);
      const arrived = keeper.deserialize(keeper.serialize(keeper.save(states[0])));
      keeper.load(states[1], arrived);
      const hashes = [arrived, ...states.map((state) => keeper.save(state))].map(keeper.checksum);
      expect(new Set(hashes).size).toBe(1);
      expect(change(states[1].value, 5)).toBe(change(states[0].value, 5));
    }
  });
});

test('an Error hashes alike wherever it was made, and whatever the engine has added', () => {
  const keeper = objectState();
  const inWebKit = Object.defineProperties(new Error('no'), { line: { value: 3 }, sourceURL: { value: 'a.js' } });
  const hashes = [new Error('no'), inWebKit, new Error('yes')].map((error) => keeper.checksum(keeper.save({ error })));
  expect([hashes[0] === hashes[1], hashes[0] === hashes[2]]).toEqual([true, false]);
});

test.each([
  ['one item at index 1e9', ({ list }) => (list[1e9] = 1), /^state\.list has a length of 1000000001/],
  ['a changed prototype', ({ body }) => Object.setPrototypeOf(body, Vector), /^state\.body has changed its prototype/],
  ['a later property of an array', ({ list }) => (list.total = 1), /^state\.list has gained the property total/],
  ['one of a typed array', ({ bytes }) => (bytes.total = 1), /^state\.bytes has gained the property total/],
  ['a later symbol key', ({ body }) => (body[Symbol('id')] = 1), /^state\.body has gained the property Symbol\(id\)/],
])('%s is refused with its path', (_, change, message) => {
  const game = gameOf({
    init: () => ({ list: [], body: {}, bytes: new Uint8Array(2) }),
    step: (state, __, frame) => frame.number === 5 && change(state),
    ...objectState(),
  });
  expect(() => local(game).play(30)).toThrow(message);
  expect(() => syncTest(game)).toThrow(message);
});

describe('what would not arrive as it is', () => {
  class Shot {
    hit() {}
  }
  class Bound extends Shot {
    constructor() {
      super();
      this.hit = this.hit.bind(this);
    }
  }
  const picture = new URL('https://example.invalid/spark.png');
  const travel = (add) => {
    const skip = (_, key) => key === 'sprite';
    const step = ({ shots }, _, frame) => frame.number || shots.push(...add());
    const { match, play } = local(
      gameOf({ init: () => ({ shots: [] }), step, ...objectState({ classes: { Shot, Bound }, skip }) }),
    );
    play(3);
    return match.played.simulation.serializeConfirmed() && match.played.simulation.confirmedTravelsWhole();
  };

  test.each([
    ['an image', () => [Object.assign(new Shot(), { picture })], /^state\.shots\[0\]\.picture is skipped or belongs/],
    ['another object’s method', () => [Object.assign(new Shot(), { hit: Shot.prototype.hit.bind({}) })], /hit is a f/],
    [
      'a bound method that two objects hold',
      () => [new Bound()].flatMap((shot) => [Object.assign(new Bound(), { hit: shot.hit }), shot]),
      /hit is a function/,
    ],
  ])('%s is refused', (_, add, message) => {
    expect(() => travel(add)).toThrow(message);
  });

  test('a field that is skipped by name, or a bound method, is sent only where inputs cannot be', () => {
    const kinds = [() => [new Shot()], () => [Object.assign(new Shot(), { sprite: {} })], () => [new Bound()]];
    expect(kinds.map(travel)).toEqual([true, false, false]);
  });
});
