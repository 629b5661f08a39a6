// Large maps, crowds and chains of variants. Work is counted, never timed.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { vec2 } from '../../src/math.js';
import { Behaviour, readPrefabs, synced } from '../../src/world.js';
import { worldOf } from '../support/worlds.js';

/** A world, and `tick(action)`, which runs an action inside one of its frames. */
function stage(behaviours, scene) {
  let pending;
  class Director extends Behaviour {
    onSyncedUpdate() {
      pending();
    }
  }
  const game = worldOf({ behaviours: { Director, ...behaviours }, scene: [Director, ...scene] });
  const world = game.init({ seed: 1, players: [], tickRate: 60 });
  const tick = (action) => {
    pending = action;
    game.step(world, [], {});
  };
  return { game, world, tick };
}

const upTo = (count) => Array.from({ length: count }, (_, i) => i);

const KEYS = [
  ['int', synced.int, (n) => n],
  ['string', synced.string(4), (n) => `k${n}`],
  ['vec2', synced.vec2, (n) => vec2.fromNumbers(n % 10, Math.floor(n / 10))],
];

describe.each(KEYS)('a large map with %s keys', (_, keyType, keyOf) => {
  class Grid extends Behaviour {
    static fields = { cells: synced.map(keyType, synced.float, 1000) };
  }
  const pairs = (model) => [...model].map(([n, value]) => [keyOf(n), value]);

  test('agrees with a Map through changes, rollbacks and moves, and saves as if it had been assigned', () => {
    const keys = fc.uniqueArray(fc.nat(99), { maxLength: 100, size: 'max' });
    const kind = fc.constantFrom('set', 'set', 'set', 'delete', 'delete', 'assign', 'clear', 'save', 'load', 'move');
    const agrees = (steps) => {
      const { game, world, tick } = stage({ Grid }, [Grid]);
      const grid = () => world.first(Grid);
      let model = new Map();
      let saved = [game.save(world), []];
      const actions = {
        set(chosen, value) {
          for (const n of chosen) grid().cells.set(keyOf(n), model.set(n, value).get(n));
        },
        delete(chosen) {
          for (const n of chosen) expect(grid().cells.delete(keyOf(n))).toBe(model.delete(n));
        },
        assign(chosen, value) {
          model = new Map(chosen.map((n) => [n, value]));
          grid().cells = pairs(model);
        },
        clear() {
          model.clear();
          grid().cells.clear();
        },
        // Closing the gap puts another map where this one was.
        move(chosen, value) {
          grid().destroy();
          world.spawn(Grid);
          actions.assign(chosen, value);
        },
      };
      for (const [value, [name, chosen]] of steps.entries()) {
        if (name === 'save') saved = [game.save(world), [...model]];
        else if (name === 'load') {
          game.load(world, saved[0]);
          model = new Map(saved[1]);
        } else tick(() => actions[name](chosen, value));
        expect(upTo(100).map((n) => grid().cells.get(keyOf(n)))).toEqual(upTo(100).map((n) => model.get(n)));
      }
      const checksumAfter = (snapshot, action) => {
        game.load(world, snapshot);
        tick(action);
        return game.checksum(game.save(world));
      };
      const end = game.save(world);
      expect(checksumAfter(end, () => {})).toBe(checksumAfter(end, () => (grid().cells = pairs(model))));
    };
    fc.assert(fc.property(fc.array(fc.tuple(kind, keys), { maxLength: 25, size: 'max' }), agrees), {
      seed: 1,
      numRuns: 25,
    });
  });

  test('is built without reading every entry for each key', () => {
    const readsFor = (count) => {
      const { world, tick } = stage({ Grid }, [Grid]);
      const { arena } = world.population;
      let reads = 0;
      arena.ints = new Proxy(arena.ints, {
        get(ints, key) {
          reads++;
          return typeof ints[key] === 'function' ? ints[key].bind(ints) : ints[key];
        },
        set: (ints, key, value) => Reflect.set(ints, key, value),
      });
      tick(() => {
        for (const n of upTo(count)) world.first(Grid).cells.set(keyOf(n), n);
      });
      return reads;
    };
    expect(readsFor(1000)).toBeLessThan(12 * readsFor(100));
  });
});

test('clearing a class with world.first looks at each entity a few times, and finds later spawns', () => {
  class Shot extends Behaviour {}
  const { world, tick } = stage({ Shot }, Array(500).fill(Shot));
  let looks = 0;
  for (const shot of world.all(Shot)) {
    const { entity } = shot;
    Object.defineProperty(shot, 'entity', { get: () => ++looks && entity });
  }
  let late;
  tick(() => {
    while (world.first(Shot)) world.first(Shot).destroy();
    late = world.spawn(Shot);
    expect(world.first(Shot)).toBe(late);
  });
  expect(looks).toBeLessThan(10 * 500);
  expect(world.first(Shot)).toBe(late);
});

describe.each([
  ['bases first', (level) => `p${10_000 + level}`],
  ['variants first', (level) => `p${90_000 - level}`],
  ['mixed', (level) => `p${(level * 37) % 10_007}`],
])('variants whose names sort %s', (_, nameOf) => {
  const inFile = (depth) => {
    const entries = upTo(depth + 1).map((level) => [nameOf(level), level ? { extends: nameOf(level - 1) } : {}]);
    return readPrefabs({ version: 1, prefabs: Object.fromEntries(entries) });
  };
  const inCode = (depth) =>
    upTo(depth + 1).reduce((base, level) => ({ name: nameOf(level), extends: base, components: [] }), undefined);

  test.each([inFile, inCode])('nest 64 deep and no deeper (%#)', (chain) => {
    const define = (depth) => () => worldOf({ prefabs: [chain(depth)], scene: [nameOf(depth)] });
    expect(define(64)).not.toThrow();
    for (const depth of [65, 9000]) expect(define(depth)).toThrow('variants nest deeper than 64 levels');
  });
});
