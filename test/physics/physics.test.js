import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { defineInput } from '../../src/index.js';
import { fx, toNumber } from '../../src/math.js';
import { loadRapier } from '../../src/physics/rapier.js';
import * as flat from '../../src/physics2d.js';
import * as solid from '../../src/physics3d.js';
import { Behaviour, defineWorld, synced, Transform2D, Transform3D } from '../../src/world.js';
import { SETUP, stepWith } from '../world/churn.js';

const loaded = { 2: await flat.loadPhysics2D(), 3: await solid.loadPhysics3D() };

describe.each([2, 3])('%iD', (d) => {
  const physics = loaded[d];
  const part = (name) => ({ ...flat, ...solid, Transform2D, Transform3D })[`${name}${d}D`];
  const [Transform, Body, Box] = ['Transform', 'RigidBody', 'BoxCollider'].map(part);
  const v = (x, y, z = 0) => ({ x: fx(x), y: fx(y), ...(d === 3 && { z: fx(z) }) });
  const ball = { shape: d === 2 ? 'circle' : 'sphere', radius: fx(0.5) };
  const joints = ['Fixed', 'Hinge', 'Slider', 'Spring', 'Rope'].map((name) => part(`${name}Joint`));

  // It throws on a doubled enter, and on a stay or an exit without one.
  class Ear extends Behaviour {
    static fields = { open: synced.map(synced.int, synced.boolean, 64), heard: synced.int };
    hear({ otherId, contacts }, before, after) {
      if (this.open.has(otherId) !== before) throw new Error('A callback is doubled or missing');
      if (after) this.open.set(otherId, true);
      else this.open.delete(otherId);
      this.heard = (this.heard + 1 + (contacts[0]?.point.x ?? 0)) | 0;
    }
  }
  for (const kind of ['Collision', 'Trigger'])
    for (const [phase, ...states] of [
      ['Enter', false, true],
      ['Stay', true, true],
      ['Exit', true, false],
    ])
      Ear.prototype[`on${kind}${phase}`] = function (collision) {
        this.hear(collision, ...states);
      };
  class Hand extends Behaviour {
    onSyncedUpdate() {
      const {
        world,
        input: { n },
      } = this;
      const bodies = world.all(Body);
      const body = bodies[world.random.int(0, 999) % bodies.length];
      const at = Transform.with({ position: v(world.random.int(-8, 8) / 4, 1.2) });
      this.get(part('CharacterController')).move(v(n % 2 ? 0.1 : -0.1, -0.1));
      if (n < 5 && bodies.length < 10)
        world.spawn(`joined${n}`, { with: [at, joints[n].with({ connected: body?.entity })] });
      else if (n === 5 || n === 6) body?.destroy();
      else if (n === 7) body?.addImpulse(v(1, 3));
      else if (n === 8) body?.get(Transform).teleport(v(0, 2));
      else if (n === 9 && body) body.mass += fx(1);
      else if (n === 10) physics.of(world).raycast(v(0, 9), v(0, -1), fx(9))?.entity.find(Body)?.addForce(v(9, 0));
    }
  }
  const game = defineWorld({
    version: '1',
    input: defineInput({ n: { type: 'int', min: 0, max: 15 } }),
    physics,
    behaviours: { Ear, Hand },
    prefabs: [
      { name: 'floor', components: [Transform, Box.with({ size: v(40, 1, 40) }), Ear] },
      { name: 'zone', components: [Transform, Box.with({ size: v(1, 5, 1), trigger: true }), Ear] },
      ...joints.map((joint, i) => ({ name: `joined${i}`, components: [Transform, Body, Box, Ear, joint] })),
    ],
    scene: ['floor', 'zone'],
    player: {
      name: 'hand',
      components: [Transform.with({ position: v(2, 1.6) }), part('CapsuleCollider'), part('CharacterController'), Hand],
    },
  });

  test('random rollbacks and late joins across spawns, destroys, joints and triggers equal the straight run', () => {
    const pads = fc.tuple(fc.nat(15), fc.nat(15));
    const tick = fc.tuple(pads, fc.array(pads, { maxLength: 3 }), fc.nat(6));
    const property = fc.property(fc.array(tick, { minLength: 50, maxLength: 60 }), (ticks) => {
      const [straight, rolled] = [game.init(SETUP), game.init(SETUP)];
      const saves = [];
      for (const [now, [real, guesses, depth]] of ticks.entries()) {
        saves[now] = game.save(rolled);
        for (const guess of guesses) stepWith(game, rolled, guess);
        const from = Math.max(0, now - depth);
        game.load(rolled, depth === 1 ? game.deserialize(game.serialize(saves[from])) : saves[from]);
        for (let again = from; again < now; again++) stepWith(game, rolled, ticks[again][0]);
        for (const world of [straight, rolled]) stepWith(game, world, real);
        expect(game.checksum(game.save(rolled))).toBe(game.checksum(game.save(straight)));
      }
      expect(straight.first(Ear).heard).not.toBe(0);
    });
    fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
  }, 60_000);

  function stage(floor = {}) {
    const world = physics.createWorld(SETUP);
    world.setBody(1, { type: 'static', colliders: [{ shape: 'box', size: v(20, 1, 20), ...floor }] });
    world.setBody(2, { position: v(3, 2), mass: fx(2), colliders: [ball] });
    return world;
  }
  const run = (world, steps) => Array.from({ length: steps }, () => world.step()).flat();
  const near = (value, expected) => expect(toNumber(value)).toBeCloseTo(expected, 1);

  test('a ball lands, is found by queries, and leaves', () => {
    const world = stage();
    expect(run(world, 60)).toEqual([{ phase: 'enter', a: 1, b: 2, trigger: false }]);
    const [{ point, normal }] = world.contacts(2, 1);
    const cast = world.shapeCast(ball, v(3, 5), v(0, -2), fx(9));
    for (const [value, expected] of [
      [point.x, 3],
      [normal.y, 1],
      [cast.distance, 3],
      [cast.point.y, 1.5],
      [cast.normal.y, 1],
    ])
      near(value, expected);
    expect(world.raycastAll(v(3, 5), v(0, -1), fx(9)).map(({ id }) => id)).toEqual([2, 1]);
    expect(world.overlap(ball, v(3, 0.6), { exclude: 1 })).toEqual([2]);
    expect(world.debugLines().vertices.length).toBeGreaterThan(0);
    world.push(2, { impulse: v(0, 4) });
    near(world.motion(2).velocity.y, 2);
    world.removeBody(2);
    expect(world.step()).toEqual([{ phase: 'exit', a: 1, b: 2, trigger: false }]);
  });

  test("a slider's motor stops at its limit", () => {
    const world = stage();
    world.setJoint(1, {
      joint: 'slider',
      body: 2,
      connectedAnchor: v(3, 2),
      limited: true,
      max: fx(1),
      motor: true,
      motorSpeed: fx(2),
    });
    run(world, 60);
    near(world.motion(2).position.x, 4);
  });

  test('a character stands on a floor, and in 2D rises and drops through a one-way one', () => {
    const world = stage(d === 2 ? { oneWay: true } : {});
    world.setBody(2, { type: 'character', position: v(0, d === 2 ? -1.5 : 1.5), colliders: [ball] });
    const walk = (y, options) =>
      Array.from({ length: 40 }, () => [world.step(), world.moveCharacter(2, v(0, y), options)][1]).at(-1);
    walk(0.1);
    walk(-0.1);
    expect(walk(-0.1).grounded).toBe(true);
    near(world.motion(2).position.y, 1);
    expect(walk(-0.1, { dropThrough: true }).grounded).toBe(d === 3);
  });

  test('bad input and damaged bytes are refused by name', () => {
    const world = stage();
    expect(() => world.setBody(3, { colliders: [{ ...ball, radius: 0 }] })).toThrow(
      'Body#3.colliders[0].radius must be more than 0',
    );
    expect(() => world.push(2, { force: { ...v(0, 0), x: NaN } })).toThrow(/Body#2.force.x .* NaN/);
    const { keeper } = physics;
    const bytes = keeper.serialize(keeper.save({ physics: world, data: { n: 1 } }));
    expect(keeper.inspect(keeper.deserialize(bytes))).toMatchObject({
      data: { n: 1 },
      'Body#2': { position: { x: 3 } },
    });
    for (const damaged of [bytes.slice(0, 3), bytes.slice(0, -1), bytes.with(20, 0)])
      expect(() => keeper.deserialize(damaged)).toThrow('cannot be read');
    expect(game.contentHash).toContain(`rapier${d}d@0.`);
  });
});

test('a missing Rapier says what to install', async () => {
  await expect(loadRapier(2, () => Promise.reject(new Error('absent')))).rejects.toThrow(
    'npm install @dimforge/rapier2d',
  );
});
