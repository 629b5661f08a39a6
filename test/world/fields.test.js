import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fx } from '../../src/math.js';
import { Behaviour, synced } from '../../src/world.js';
import { playWorld, worldOf } from '../support/worlds.js';
import { Boss, Fighter, Runner } from './decorated.js';

/** Runs `action` on a behaviour with these fields, inside a frame. */
function inTick(fields, action, definition) {
  class Probe extends Behaviour {
    static fields = fields;
    onSyncedUpdate() {
      action(this);
    }
  }
  const { match, play } = playWorld({ behaviours: { Probe }, scene: [Probe], ...definition });
  return { probe: play(1).first(Probe), match };
}
const bytesAfter = (fields, action) => [...inTick(fields, action).probe.$ints];

test('decorated fields have their defaults, are inherited, and are tracked', () => {
  const { world, play } = playWorld({
    behaviours: { Fighter, Boss },
    scene: [Fighter, Boss.with({ hits: [4] })],
    development: true,
  });
  const [fighter, boss] = world.all(Fighter);
  expect([fighter.health, fighter.x, fighter.move, fighter.target]).toEqual([99, fx(1.5), 'jab', null]);
  play(2);
  expect([fighter.health, boss.health, boss.angry, [...boss.hits]]).toEqual([97, 498, true, [4]]);
  expect(boss.target).toBe(boss);
});

const vec = (...parts) => Object.fromEntries(parts.map((part, i) => ['xyzw'[i], fx(part)]));
test('a default or a constant may be worked out from an earlier default', () => {
  const { play } = playWorld({ behaviours: { Runner }, scene: [Runner, Runner] });
  const runners = play(1).all(Runner);
  expect(runners.map(({ run, dash, laps }) => [run, dash, [...laps]])).toEqual(Array(2).fill([fx(6), fx(12), [1]]));
});

test.each([
  ['int', synced.int, 0, -(2 ** 31), 1.5],
  ['fixed', synced.fixed, 0, fx(-1e9), 0.5],
  ['float', synced.float, 0, 0.1, Number.NaN],
  ['boolean', synced.boolean, false, true, 1],
  ['enum', synced.oneOf(['a', 'b']), 'a', 'b', 'c'],
  ['string', synced.string(2), '', '🥊é', 'abc'],
  ['vec2', synced.vec2, vec(0, 0), vec(1, -2), vec(1, 2, 3)],
  ['vec3', synced.vec3, vec(0, 0, 0), vec(1, 2, 3), vec(1, 2)],
  ['quat', synced.quat, vec(0, 0, 0, 1), vec(0, 1, 0, 0), null],
  [
    'record',
    synced.record({ n: synced.int, at: synced.vec2 }),
    { n: 0, at: vec(0, 0) },
    { n: 1, at: vec(2, 3) },
    { n: 1, at: 5 },
  ],
  ['ref', synced.ref(), null, null, {}],
])('a field of type %s holds its values and names itself when refusing others', (_, type, initial, good, bad) => {
  const { probe } = inTick(
    { before: synced.int.initially(7), value: type, zafter: synced.int.initially(8) },
    (self) => {
      expect(self.value).toEqual(initial);
      self.value = good;
    },
  );
  expect([probe.before, probe.value, probe.zafter]).toEqual([7, good, 8]);
  expect(() => Object.assign(probe, { value: good })).toThrow(/Probe\.value was written outside a tick/);
  expect(() => inTick({ value: type }, (self) => Object.assign(self, { value: bad }))).toThrow(
    /^Probe\.value\S* (must be|is wrong)/,
  );
});

test('equal values have equal bytes, however they came about', () => {
  const fields = {
    f: synced.float,
    x: synced.fixed,
    v: synced.vec2,
    s: synced.string(4),
    l: synced.list(synced.int, 3),
  };
  const direct = bytesAfter(fields, (self) => Object.assign(self, { s: 'a', l: [2] }));
  const roundabout = bytesAfter(fields, (self) => {
    Object.assign(self, { s: 'long', l: [1, 2, 3] }, { f: -0, x: -0, v: { x: -0, y: -0 }, s: 'a' });
    self.l.removeAt(0);
    self.l.removeAt();
  });
  expect(direct).toContain(97);
  expect(roundabout).toEqual(direct);
});

test('lists and maps behave like arrays and Maps', () => {
  const operation = fc.tuple(
    fc.constantFrom('push', 'push', 'set', 'remove', 'clear'),
    fc.integer({ min: -4, max: 4 }),
    fc.nat(3),
  );
  const fields = {
    list: synced.list(synced.fixed, 4),
    narrow: synced.map(synced.int, synced.float, 9),
    wide: synced.map(synced.float, synced.int, 9),
  };
  fc.assert(
    fc.property(fc.array(operation, { maxLength: 30 }), (operations) => {
      inTick(fields, ({ list, narrow, wide }) => {
        const [array, model] = [[], new Map()];
        for (const [name, index, value] of operations) {
          if (name === 'push' && array.length < 4) for (const target of [list, array]) target.push(value);
          if (name === 'set' && index in array) list.set(index, array.fill(value, index, index + 1)[index]);
          if (name === 'remove')
            expect(list.removeAt(index)).toBe(array.at(index) === undefined ? undefined : array.splice(index, 1)[0]);
          if (name === 'clear') for (const target of [list, narrow, wide, model]) target.clear(array.splice(0));
          for (const map of [narrow, wide, model]) map[name === 'remove' ? 'delete' : 'set'](index, value);
          expect([[...list], list.at(index), list.indexOf(value)]).toEqual([
            array,
            array.at(index),
            array.indexOf(value),
          ]);
          for (const map of [narrow, wide])
            expect([[...map], map.get(value), map.has(1)]).toEqual([[...model], model.get(value), model.has(1)]);
        }
      });
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('a full list, a bad item and a change from outside are named', () => {
  const fields = { hits: synced.list(synced.int, 1) };
  expect(() => inTick(fields, ({ hits }) => [hits.push(1), hits.push(2)])).toThrow(
    /Probe\.hits is full: raise its capacity of 1/,
  );
  expect(() => inTick(fields, (self) => Object.assign(self, { hits: ['x'] }))).toThrow(/Probe\.hits\[0\] must be/);
  expect(() => inTick(fields, () => {}).probe.hits.push(1)).toThrow(/Probe\.hits was changed outside a tick/);
});

describe('development mode', () => {
  const play = (change, development = true) => {
    class Fighter extends Behaviour {
      static fields = { position: synced.vec2 };
      combo = 0;
      history = { moves: [] };
      onSyncedUpdate() {
        change(this);
      }
    }
    const made = playWorld({ behaviours: { Fighter }, scene: [Fighter], development });
    made.play(1);
    made.world.first(Fighter).sprite = { frame: 1 };
    return made.play(1);
  };

  test.each([
    [(self) => self.combo++, /Fighter#1\.combo changed in a tick, but is not tracked/],
    [(self) => self.history.moves.push(1), /Fighter#1\.history changed/],
    [(self) => Object.assign(self, { fresh: 1 }), /Fighter#1\.fresh changed/],
    [(self) => self.position.x++, TypeError],
    [(self) => self.world.all(Behaviour).pop(), TypeError],
  ])('catches mistake %#', (change, error) => {
    expect(() => play(change)).toThrow(error);
    expect(play(change, false).frame).toBe(2);
  });

  test('lets a renderer keep its own things on a behaviour', () => {
    expect(play(() => {}).frame).toBe(2);
  });
});

test.each([
  [
    class extends Behaviour {
      static fields = { hp: 'int' };
    },
    /Bad\.fields\.hp must be a type/,
  ],
  [
    class extends Behaviour {
      static fields = { hp: synced.int };
      hp = 3;
    },
    /Bad\.hp is tracked, but a plain class field hides it/,
  ],
  [
    class extends Behaviour {
      static fields = { owner: synced.int };
    },
    /Bad\.owner: Behaviour uses that name/,
  ],
  [
    class extends Behaviour {
      static fields = { hp: synced.int.initially(0.5) };
    },
    /Bad\.hp must be a whole number/,
  ],
  [class {}, /must be a class that extends Behaviour/],
])('a wrong declaration is named: %#', (Bad, message) => {
  expect(() => worldOf({ behaviours: { Bad } })).toThrow(message);
});
