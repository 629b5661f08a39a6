import { expect, test } from 'vitest';
import { createRandom, fx, Random, toNumber } from '../../src/math.js';
import { loadPhysics2D } from '../../src/physics2d.js';
import { loadPhysics3D } from '../../src/physics3d.js';

const flat = await loadPhysics2D({ layers: ['ghost'], ignore: [['ghost', 'default']] });
const solid = await loadPhysics3D({
  meshes: { tile: { vertices: [-5, 1, -5, 0, 1, 5, 5, 1, -5], indices: [0, 1, 2] } },
  heightfields: {
    ramp: [
      [0, 1, 2],
      [0, 1, 2],
    ],
  },
});
const v = (...parts) => Object.fromEntries(parts.map((part, i) => ['xyz'[i], fx(part)]));
const circle = { shape: 'circle', radius: fx(0.5) };
const run = (world, steps) => Array.from({ length: steps }, () => world.step());

test.each([
  [{ shape: 'mesh', mesh: 'tile' }, 1],
  [{ shape: 'heightfield', heightfield: 'ramp', size: v(4, 1, 4) }, 1.5],
])('a ray finds the surface of a $shape', (collider, height) => {
  const world = solid.createWorld({ tickRate: 60 });
  world.setBody(1, { type: 'static', colliders: [collider] });
  world.step();
  expect(toNumber(world.raycast(v(1, 9, 0.3), v(0, -1, 0), fx(20)).point.y)).toBeCloseTo(height);
});

test('a polygon holds up a ball, but not one whose layer it ignores, also when every step is rolled back', () => {
  const [straight, rolled] = [0, 1].map(() => ({ physics: flat.createWorld({ tickRate: 60 }), data: null }));
  for (const { physics } of [straight, rolled]) {
    physics.setBody(1, { type: 'static', colliders: [{ shape: 'polygon', points: [v(-4, 0), v(4, 0), v(0, -1)] }] });
    physics.setBody(2, { position: v(0, 1), colliders: [circle] });
    physics.setBody(3, { position: v(2, 1), colliders: [{ ...circle, layer: 'ghost' }] });
  }
  const { save, load, checksum } = flat.keeper;
  for (let tick = 0; tick < 90; tick++) {
    if (tick === 70) for (const { physics } of [straight, rolled]) physics.removeBody(2);
    if (tick === 69) expect(toNumber(rolled.physics.motion(2).position.y)).toBeCloseTo(0.5, 1);
    const saved = save(rolled);
    rolled.physics.step();
    load(rolled, saved);
    expect(rolled.physics.step()).toEqual(straight.physics.step());
    expect(checksum(save(rolled))).toBe(checksum(save(straight)));
  }
  expect(rolled.physics.motion(3).position.y).toBeLessThan(fx(-5));
});

test('a rope, a hinge and a lock each hold a body up', () => {
  const world = flat.createWorld({ tickRate: 60 });
  for (const id of [1, 2, 3]) world.setBody(id, { position: v(5 * id, 0), lockY: id === 3, colliders: [circle] });
  world.setJoint(1, { joint: 'rope', body: 1, connectedAnchor: v(5, 0), length: fx(2) });
  world.setJoint(2, {
    joint: 'hinge',
    body: 2,
    anchor: v(-1, 0),
    connectedAnchor: v(9, 0),
    limited: true,
    min: fx(-0.5),
  });
  run(world, 120);
  expect(toNumber(world.motion(1).position.y)).toBeCloseTo(-2, 1);
  expect(toNumber(world.motion(2).rotation)).toBeCloseTo(-0.5, 1);
  expect(world.motion(3).position.y).toBe(0);
});

test("a plain game's data is kept as plain state is", () => {
  const { save, load, checksum, serialize, deserialize } = flat.keeper;
  const physics = flat.createWorld({ tickRate: 60 });
  const hero = { health: 9 };
  const state = { physics, data: { random: createRandom(1), hero, target: hero } };
  const draw = () => new Random(state.data.random).next();
  const saved = save(state);
  const first = draw();
  for (const snapshot of [saved, deserialize(serialize(saved))]) {
    load(state, snapshot);
    expect([checksum(save(state)), draw(), state.data.target === state.data.hero]).toEqual([
      checksum(saved),
      first,
      true,
    ]);
  }
  const hashOf = (data) => checksum(save({ physics, data }));
  expect(hashOf({ a: 1, b: 2 })).toBe(hashOf({ b: 2, a: 1 }));
  expect(() => hashOf({ since: new Date(0) })).toThrow('state.data.since is an instance of Date');
});
