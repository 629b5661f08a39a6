import { describe, expect, test } from 'vitest';
import { fx, PI, vec2 } from '../../src/math.js';
import { createNetwork } from '../../src/testing.js';
import { Behaviour, bindViews, script, synced, Transform2D, Transform3D, watch } from '../../src/world.js';
import { playWorld, worldOf } from '../support/worlds.js';

test('phases run in order, and within each the unowned first and then each player', () => {
  const log = [];
  class Logger extends Behaviour {
    static loop = script().repeat(Number.POSITIVE_INFINITY, (s) => s.do((self) => self.log('co')).wait(1));
    log(what) {
      log.push(`${what}${this.owner ?? '-'}`);
    }
    onSyncedStart() {
      this.log('start');
      this.start(Logger.loop);
    }
    onPreSyncedUpdate() {
      this.log('pre');
    }
    onSyncedUpdate() {
      this.log('up');
      if (this.pressed('a')) for (const owner of [1, null]) this.spawn(Logger, { owner });
    }
    onPlayerDisconnection() {
      this.log('left');
    }
    onSyncedDestroy() {
      this.log('destroy');
    }
    onGamePaused(player) {
      this.log(`paused${player}`);
    }
    onGameUnpaused() {
      this.log('unpaused');
    }
    onGameEnded({ reason }) {
      this.log(reason);
    }
  }
  const { match, play } = playWorld(
    { behaviours: { Logger }, scene: [Logger], player: Logger },
    { localPlayers: [{}, {}, {}] },
  );
  const taken = () => log.splice(0).join(' ');
  expect(taken()).toBe('start- start0 start1 start2');
  match.forfeit(2);
  play(1, (player) => ({ a: player === 0 }));
  expect(taken()).toBe('left- left0 left1 left2 destroy2 pre- pre0 pre1 up- up0 up1 co- co0 co1 start- start1');
  match.pause(1);
  play(3);
  expect(taken()).toBe('paused1- paused1- paused10 paused11 paused11');
  match.resume();
  play(1);
  expect(taken()).toMatch(/^(unpaused. ){5}pre- pre- pre0 pre1 pre1 up-/);
  match.end();
  play(1);
  expect(taken()).toBe('ended- ended- ended0 ended1 ended1');
});

test('siblings, queries, references and time', () => {
  class Base extends Behaviour {
    static fields = { other: synced.ref() };
  }
  class Sub extends Base {
    onSyncedUpdate() {
      const { world } = this;
      if (world.frame === 0) this.other = this.spawn(Base).entity;
      if (world.frame === 30) this.other.destroy();
    }
  }
  const { world, play } = playWorld({ behaviours: { Base, Sub }, scene: [{ prefab: Sub, with: [Transform2D] }] });
  const sub = world.first(Sub);
  expect(sub.get(Transform2D).get(Base)).toBe(sub);
  expect(() => sub.get(Transform3D)).toThrow(/Sub#1 has no Transform3D/);
  play(30);
  const before = world.all(Base);
  expect([before.length, sub.other.id, world.time, world.deltaTime]).toEqual([2, 2, fx(0.5), fx(1 / 60)]);
  play(1);
  expect([before.length, before[1].entity.alive, world.all(Base).length, sub.other]).toEqual([2, false, 1, null]);
  for (const action of [
    () => world.spawn(Base),
    () => sub.destroy(),
    () => world.random,
    () => Object.assign(sub, { enabled: false }),
  ]) {
    expect(action).toThrow(/outside a tick/);
  }
});

test('a full arena names the setting, and destroying makes room', () => {
  class Mote extends Behaviour {
    onSyncedUpdate() {
      this.spawn(Mote);
      if (!this.world.pressed(0, 'a')) this.destroy();
    }
  }
  const { match, play } = playWorld({ behaviours: { Mote }, scene: [Mote], arenaBytes: 4096 });
  expect(play(2000).entities).toHaveLength(1);
  expect(() => play(40, () => ({ a: match.tick % 2 === 0 }))).toThrow(
    /no room for a Mote .* Raise the world's arenaBytes, which is 4096/,
  );
});

test('what the scene emits as it starts belongs to frame 0', () => {
  class Bell extends Behaviour {
    onSyncedStart() {
      this.world.emit('ding');
    }
  }
  const { match, play } = playWorld({ behaviours: { Bell }, scene: [Bell] });
  const frames = [];
  match.onEffect('ding', ({ frame }) => frames.push(frame));
  play(3);
  expect(frames).toEqual([0]);
});

test('the local callbacks run on the owner’s machine only, never in a resimulation, and cannot write', () => {
  const calls = new Map();
  const count = (self, name) => calls.set(self.world, [...(calls.get(self.world) ?? []), `${name}${self.owner}`]);
  class Pilot extends Behaviour {
    static fields = { sum: synced.int };
    onSyncedStartLocalPlayer() {
      count(this, 'start');
      expect(() => this.sum++).toThrow(/outside a tick/);
    }
    onSyncedInput(input) {
      count(this, 'input');
      input.n = (calls.get(this.world).length >> 3) % 16;
    }
    onSyncedUpdate() {
      this.sum += this.input.n;
    }
  }
  const network = createNetwork({ conditions: { delay: 90 } });
  const matches = network.play(worldOf({ behaviours: { Pilot }, player: Pilot }), { input: () => () => ({}) });
  network.run(3000);
  for (const [i, { state, tick, stats }] of matches.entries()) {
    expect(calls.get(state)).toEqual([`start${i}`, ...Array(tick).fill(`input${i}`)]);
    expect([stats.total.rollbacks > 5, stats.total.desyncs, state.all(Pilot)[1 - i].sum > 500]).toEqual([
      true,
      0,
      true,
    ]);
  }
});

describe('coroutines', () => {
  /** The frames on which `mark` was reached. `control` runs in each update. */
  function trace(build, control) {
    const marks = [];
    class Actor extends Behaviour {
      static main = build(script(), (name) => (self) => marks.push(`${name}${self.world.frame}`));
      onSyncedUpdate() {
        if (this.world.frame === 0) this.start(Actor.main);
        control?.(this, this.world.frame, Actor.main);
      }
    }
    playWorld({ behaviours: { Actor }, scene: [Actor] }).play(40);
    return marks.join(' ');
  }
  const ticking = (s, mark) => s.repeat(4, (body) => body.do(mark('t')).wait(5));

  test.each([
    ['wait', (s, m) => s.do(m('a')).wait(0).do(m('b')).wait(3).do(m('c')).waitSeconds(0.25).do(m('d')), 'a0 b0 c3 d18'],
    [
      'until',
      (s, m) =>
        s
          .until(() => true)
          .do(m('a'))
          .until(({ world }) => world.frame >= 7)
          .do(m('b')),
      'a0 b7',
    ],
    [
      'repeat',
      (s, m) => s.repeat(2, (o) => o.do(m('o')).repeat(2, (i) => i.wait(1).do(m('i')))).repeat(0, (n) => n.do(m('x'))),
      'o0 i1 i2 o2 i3 i4',
    ],
    [
      'branch',
      (s, m) =>
        s.repeat(3, (o) =>
          o
            .branch(
              ({ world }) => world.frame % 2,
              (t) => t.do(m('odd')),
              (f) => f.do(m('even')),
            )
            .wait(1),
        ),
      'even0 odd1 even2',
    ],
    ['call', (s, m) => s.repeat(2, (o) => o.call(script().repeat(2, (i) => i.wait(2)))).do(m('a')), 'a8'],
    [
      'destroy',
      (s, m) =>
        s
          .do(m('a'))
          .do((self) => self.destroy())
          .do(m('b')),
      'a0',
    ],
  ])('%s', (_, build, expected) => expect(trace(build)).toBe(expected));

  test('cancel, restart and disable', () => {
    expect(trace(ticking, (self, frame, main) => frame === 7 && self.cancel(main))).toBe('t0 t5');
    expect(trace(ticking, (self, frame, main) => frame === 2 && self.start(main))).toBe('t0 t2 t7 t12 t17');
    expect(trace(ticking, (self, frame, main) => !self.isRunning(main) && frame < 30 && self.start(main))).toBe(
      't0 t5 t10 t15 t21 t26 t31 t36',
    );
    expect(trace(ticking, (self, frame) => Object.assign(self, { enabled: frame !== 7 }))).toBe('t0 t5');
  });

  test('mistakes are named', () => {
    expect(() => trace((s) => s.repeat(Number.POSITIVE_INFINITY, (body) => body))).toThrow(/loops without waiting/);
    expect(() => trace((s) => s.wait(0.5))).toThrow(/wait needs a whole number/);
    expect(() => trace(ticking, (self) => self.start(script()))).toThrow(/must be a static field/);
  });
});

test('transforms interpolate, the short way round, and stand still in a pause or after a teleport', () => {
  class Mover extends Behaviour {
    onSyncedUpdate() {
      const [flat, solid] = [this.get(Transform2D), this.get(Transform3D)];
      flat.position = vec2.add(flat.position, { x: fx(10), y: 0 });
      flat.rotation = this.world.frame ? fx(0.1) - PI : PI - fx(0.1);
      solid.position = { x: 0, y: 0, z: fx(this.world.frame) };
      solid.rotation = { x: 0, y: 0, z: 0, w: fx(this.world.frame ? -1 : 1) };
      if (this.world.inputOf(0).a) flat.teleport({ x: fx(500), y: 0 });
    }
  }
  const start = Transform2D.with({ position: { x: fx(100), y: fx(5) } });
  const { match, world, play } = playWorld({
    behaviours: { Mover },
    scene: [{ prefab: Mover, with: [start, Transform3D] }],
  });
  const flat = world.first(Transform2D);
  expect(flat.interpolated(0)).toEqual({ x: 100, y: 5, rotation: 0 });
  play(2);
  expect(flat.interpolated(0.25).x).toBe(112.5);
  expect(Math.cos(flat.interpolated(0.5).rotation)).toBeCloseTo(-1);
  expect(world.first(Transform3D).interpolated(0.5)).toMatchObject({ position: { z: 0.5 }, rotation: { w: -1 } });
  match.pause();
  play(1);
  expect(flat.interpolated(0).x).toBe(120);
  match.resume();
  play(1, () => ({ a: true }));
  expect(flat.interpolated(0).x).toBe(500);
});

describe('under rollback', () => {
  class Shot extends Behaviour {
    static life = script()
      .wait(20)
      .do((self) => self.destroy());
    onSyncedStart() {
      this.start(Shot.life);
    }
  }
  class Gunner extends Behaviour {
    static fields = { shots: synced.int, held: synced.list(synced.int, 1) };
    onSyncedUpdate() {
      if (this.input.a && this.world.frame % 4 === 0) this.spawn(this.input.n % 2 ? 'red' : 'blue');
      if (this.pressed('a')) this.shots++;
      this.held = [this.input.n];
    }
  }
  const prefabs = ['red', 'blue'].map((name) => ({ name, components: [Shot] }));
  const online = () => {
    const network = createNetwork({ conditions: { delay: 110, loss: 0.05 } });
    return { network, matches: network.play(worldOf({ behaviours: { Gunner, Shot }, prefabs, player: Gunner })) };
  };

  test('the views are exactly the entities, and outlast being undone and redone', () => {
    const { network, matches } = online();
    const stage = new Set();
    let created = 0;
    const views = bindViews({
      create({ id, prefab, owner }) {
        if (prefab === 'Gunner') return undefined;
        created++;
        return [...stage.add({ id, prefab, owner })].at(-1);
      },
      update: (view, entity) => expect([entity.alive, entity.id]).toEqual([true, view.id]),
      drop: (view) => expect(stage.delete(view)).toBe(true),
    });
    network.run(1000);
    const { state } = matches[0];
    const seen = new Set();
    let arrivals = 0;
    for (let frame = 0; frame < 1500; frame++) {
      network.run(16);
      views.sync(state);
      const names = (list) => list.map(({ id, prefab, owner }) => `${id} ${prefab} ${owner}`).sort();
      const shots = names(state.all(Shot).map(({ entity }) => entity));
      expect(names([...stage])).toEqual(shots);
      arrivals += shots.filter((name) => !seen.has(name)).length;
      seen.clear();
      for (const name of shots) seen.add(name);
    }
    expect(created).toBe(arrivals);
    expect(created).toBeGreaterThan(state.entities.at(-1).id);
    views.clear();
    expect(stage.size).toBe(0);
  });

  test('watchers hear each change once: confirmed ones alike on both peers, and local ones only their own', () => {
    const { network, matches } = online();
    const listen = (match, field, options) => {
      const heard = [];
      const stop = watch(
        match,
        Gunner,
        field,
        (value, { previous, player }) => heard.push({ value, previous, player }),
        options,
      );
      return Object.assign(heard, { stop });
    };
    const confirmed = matches.map((match) => listen(match, 'held', { confirmed: true }));
    const predicted = listen(matches[0], 'shots');
    const mine = listen(matches[1], 'shots', { local: true });
    network.run(20_000);
    matches[0].end();
    network.run(2000);
    expect(confirmed[0].length).toBeGreaterThan(100);
    expect([...confirmed[0]]).toEqual([...confirmed[1]]);
    for (const { value, previous } of [...confirmed[0], ...predicted]) expect(value).not.toEqual(previous);
    const { shots } = matches[1].state.all(Gunner)[1];
    expect([...mine]).toEqual(
      Array.from({ length: shots + 1 }, (_, value) => ({ value, previous: value ? value - 1 : undefined, player: 1 })),
    );
    expect(predicted.findLast(({ player }) => player === 1).value).toBe(shots);

    predicted.stop();
    predicted.length = mine.length = 0;
    for (const match of matches) match.rematch();
    network.run(2000);
    expect([predicted.length, mine[0]]).toEqual([0, { value: 0, previous: undefined, player: 1 }]);
  });
});

test('a class finds its own behaviour before that of a subclass', () => {
  class Box extends Behaviour {
    static fields = { size: synced.int };
  }
  class Foot extends Box {}
  class Maker extends Behaviour {
    static fields = { box: synced.ref(() => Box) };
    onSyncedStart() {
      const made = this.spawn('both', { with: [Box.with({ size: 1 })] });
      this.box = made.get(Box);
      expect(() => {
        this.box = made.get(Foot);
      }).toThrow(/Maker.box .* would read back as/);
    }
  }
  const prefabs = [{ name: 'both', components: [Box, Foot] }];
  const { world } = playWorld({ behaviours: { Foot, Box, Maker }, prefabs, scene: [Maker] });
  expect([world.first(Foot).size, world.first(Maker).box.size]).toEqual([0, 1]);
});

test('of an entity that is destroyed as it starts, only the behaviours that started hear of it', () => {
  const log = [];
  class First extends Behaviour {
    onSyncedStart() {
      this.destroy();
    }
    onSyncedDestroy() {
      log.push(this.constructor.name);
    }
  }
  class Second extends First {}
  playWorld({ behaviours: { First, Second }, scene: [{ name: 'both', components: [First, Second] }] });
  expect(log).toEqual(['First']);
});
