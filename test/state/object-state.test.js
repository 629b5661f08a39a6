import { describe, expect, test } from 'vitest';
import { objectState } from '../../src/state.js';

const failure = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });

/** Two peers' copies of one game, both seen by the keeper straight after `init`. */
function peers(init, options) {
  const keeper = objectState(options);
  const [here, there] = [init(), init()];
  for (const state of [here, there]) keeper.save(state);
  const hash = (state) => keeper.checksum(keeper.save(state));
  const send = () => {
    const arrived = keeper.deserialize(keeper.serialize(keeper.save(here)));
    keeper.load(there, arrived);
    expect([keeper.checksum(arrived), hash(there)]).toEqual([hash(here), hash(here)]);
  };
  const undo = (change) => {
    const [snapshot, before] = [keeper.save(here), hash(here)];
    change(here);
    keeper.load(here, snapshot);
    expect(hash(here)).toBe(before);
  };
  return { keeper, here, there, hash, send, undo };
}

class Body {
  x = 0;
  get right() {
    return this.x + 10;
  }
}
class Shot extends Body {
  hits = 0;
  constructor(owner) {
    super();
    this.owner = owner;
    this.hit = this.hit.bind(this);
  }
  hit() {
    this.hits++;
  }
}
class Fighter extends Body {
  health = 100;
  handlers = { hurt: this.hurt.bind(this) };
  hurt() {
    this.health--;
  }
}
class Scene {
  fighters = [new Fighter(), new Fighter()];
  shots = [];
}
const classes = { Scene, Fighter, Shot };

describe('a rollback', () => {
  test('goes back into the same objects, so that bound handlers stay right', () => {
    const { here, undo } = peers(() => new Scene(), { classes });
    const [first] = here.fighters;
    undo(({ fighters, shots }) => {
      shots.push(new Shot(first));
      fighters.shift().handlers.hurt();
    });
    here.fighters[0].handlers.hurt();
    expect([here.fighters[0] === first, first.health, here.shots]).toEqual([true, 99, []]);
  });

  test('restores properties that came and went, in their order', () => {
    const { here, undo } = peers(() => ({ a: 1, b: 2, c: -0 }));
    undo((state) => {
      delete state.a;
      Object.assign(state, { d: 4, a: 1, c: 0 });
    });
    expect(Object.entries(here)).toEqual(Object.entries({ a: 1, b: 2, c: -0 }));
  });

  test('restores symbol keys, hidden properties, setters and the properties of an array', () => {
    const key = Symbol('key');
    let seed = 1;
    const roots = Object.defineProperty({}, 'seed', { get: () => seed, set: (value) => (seed = value) });
    const init = () => ({
      [key]: 1,
      list: Object.assign([1], { total: 1 }),
      inner: Object.defineProperty({}, 'hidden', { value: 1, writable: true }),
      get twice() {
        return 2 * this[key];
      },
    });
    const { here, undo } = peers(init, { roots });
    undo((state) => {
      seed = state[key] = state.list.total = state.inner.hidden = 2;
    });
    expect([seed, here[key], here.list.total, here.inner.hidden, here.twice]).toEqual([1, 1, 1, 1, 2]);
  });

  test('restores the static fields of a class among the roots, and objects of constructor functions', () => {
    function Old() {
      this.n = Old.made++;
    }
    Old.made = 0;
    Old.prototype.method = () => {};
    const keeper = objectState({ classes: { Old }, roots: { Old } });
    const state = { list: [new Old()] };
    const snapshot = keeper.save(state);
    state.list.push(new Old());
    keeper.load(state, snapshot);
    expect([Old.made, state.list.map(Object.keys)]).toEqual([1, [['n']]]);
  });

  test('takes a chain of any length', () => {
    const { here, send, undo } = peers(() => ({ next: null }));
    for (let i = 0; i < 20_000; i++) here.next = { next: here.next };
    undo((state) => Object.assign(state, { next: null }));
    send();
  });
});

describe('what is skipped', () => {
  class Sprite {
    frame = 0;
  }
  const skip = (value, key) => value instanceof Sprite || key === 'drawn';
  const init = () => ({
    idle: new Sprite(),
    punch: new Sprite(),
    shown: null,
    drawn: 0,
    url: new URL('a:b'),
    shots: [],
  });

  test('is neither restored nor hashed, but goes back to its place', () => {
    const { here, undo } = peers(init, { skip });
    here.shown = here.idle;
    undo((state) => {
      state.idle.frame = state.drawn = 5;
      state.url.hash = 'changed';
      state.shown = state.punch;
      state.attached = new Sprite();
    });
    expect(here).toMatchObject({ idle: { frame: 5 }, drawn: 5, attached: { frame: 0 } });
    expect([here.shown === here.idle, here.url.hash]).toEqual([true, '#changed']);
  });

  test('is the receiver’s own after a journey', () => {
    const { here, there, send } = peers(init, { skip });
    const { idle, punch, url } = there;
    there.drawn = 7;
    here.shots.push({ sprite: here.punch, trail: new Sprite() }, new Set([here.idle, new Sprite()]));
    send();
    expect([there.idle === idle, there.url === url, there.shots[0].sprite === punch]).toEqual([true, true, true]);
    expect([there.drawn, there.shots[0].trail, [...there.shots[1]]]).toEqual([7, undefined, [idle]]);
  });
});

test('a frozen table is read once, and is the receiver’s own after a journey', () => {
  let reads = 0;
  const watched = (table) =>
    new Proxy(Object.freeze(table), { ownKeys: (target) => ++reads && Reflect.ownKeys(target) });
  const MOVES = watched({ jab: watched({ damage: 1 }) });
  const { here, there, send, undo } = peers(() => ({ move: null }), { roots: { MOVES } });
  reads = 0;
  here.move = MOVES.jab;
  undo((state) => Object.assign(state, { move: MOVES }));
  send();
  expect([reads, there.move === MOVES.jab]).toEqual([0, true]);
});

describe('a state that travels', () => {
  test('reuses what init made, and makes the rest without its constructors', () => {
    const { here, there, send } = peers(() => new Scene(), { classes });
    const [first, second] = there.fighters;
    here.shots.push(new Shot(here.fighters.reverse()[0]));
    here.fighters[0].action = here.fighters[0].hurt;
    send();
    const { hit, owner } = there.shots[0];
    hit();
    there.fighters[1].handlers.hurt();
    expect([owner === second, first.health, second.action]).toEqual([true, 99, Fighter.prototype.hurt]);
    expect([there.shots[0].hits, there.shots[0].right, here.shots[0].hits]).toEqual([1, 10, 0]);
  });

  const buffer = new ArrayBuffer(8);
  test.each([
    ['a closure', { done: () => {} }, /^state\.shots\[0\]\.done is a function\. It was made after init/],
    ['a method of another object', { hit: Fighter.prototype.hurt.bind({}) }, /^state\.shots\[0\]\.hit is a function/],
    ['an unknown class', new Map([['a b', new Body()]]), /^state\.shots\[0\]\["a b"\] is a Body, which is not among/],
    ['a getter', Object.defineProperty({}, 'x', { get: () => 1 }), /^state\.shots\[0\] has a getter .* x/],
    [
      'overlapping views',
      [new Uint8Array(buffer), new Int32Array(buffer)],
      /^state\.shots\[0\]\[1\] shares its memory/,
    ],
  ])('is refused with the path of %s', (_, value, message) => {
    const { here, send, undo } = peers(() => new Scene(), { classes });
    here.shots.push(value);
    undo(({ shots }) => shots.pop());
    expect(send).toThrow(failure('invalid-state', message));
  });

  test('can make only registered classes', () => {
    const { keeper, here } = peers(() => new Scene(), { classes });
    here.shots.push(new Shot(null));
    const bytes = keeper.serialize(keeper.save(here));
    const read = () => objectState({ classes: { Scene, Fighter } }).deserialize(bytes);
    expect(read).toThrow(failure('malformed', /Shot" is not among the classes/));
  });

  test('is refused, with nothing changed, by a peer whose init made something else', () => {
    const keeper = objectState();
    const there = { n: 1, list: new Map() };
    const arrived = keeper.deserialize(keeper.serialize(keeper.save({ n: 2, list: [] })));
    expect(() => keeper.load(there, arrived)).toThrow(failure('malformed', /does not fit/));
    expect(there.n).toBe(1);
  });
});

describe('state that cannot be seen is refused with its path', () => {
  class Secretive {
    #combo = 0;
    hit() {
      return ++this.#combo;
    }
  }
  test.each([
    [new (class extends Secretive {})(), /^state\.parts\[0\] has the private field #combo/],
    [new WeakMap(), /^state\.parts\[0\] is a WeakMap/],
    [(function* () {})(), /is a Generator/],
    [new WebAssembly.Memory({ initial: 1 }), /Use memoryState/],
  ])('%o', (part, message) => {
    expect(() => objectState().save({ parts: [part] })).toThrow(failure('invalid-state', message));
    expect(objectState({ skip: (value) => value === part }).save({ parts: [part] })).toBeDefined();
  });

  test('but a private method is no state', () => {
    class Tidy {
      colour = '#fff';
      #help() {}
      run() {
        this.#help();
      }
    }
    expect(objectState().save(new Tidy())).toBeDefined();
  });
});

test.each([
  [{ classes: [Scene] }, /classes must be an object/],
  [{ classes: { Scene: undefined } }, /classes\.Scene must be a class/],
  [{ skip: 'sprite' }, /skip must be a function/],
  [{ root: {} }, /"root"/],
])('the options %o are refused', (options, message) => {
  expect(() => objectState(options)).toThrow(failure('invalid-option', message));
});
