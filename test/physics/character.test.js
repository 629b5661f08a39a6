import RAPIER from '@dimforge/rapier2d-deterministic-compat';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fx, toNumber, vec2, vec3 } from '../../src/math.js';
import {
  BoxCollider2D,
  CharacterController2D,
  CircleCollider2D,
  loadPhysics2D,
  RigidBody2D,
} from '../../src/physics2d.js';
import { loadPhysics3D } from '../../src/physics3d.js';
import { syncTest } from '../../src/testing.js';
import { Behaviour, Transform2D } from '../../src/world.js';
import { playWorld, worldOf } from '../support/worlds.js';

const physics = await loadPhysics2D();
const solid = await loadPhysics3D();
const v = vec2.fromNumbers;
class Roof extends BoxCollider2D {}

/** A character that presses down on a floor whose top is at 0. `each` gets the two entities and the frame. */
function standing({ floor = [], each, speed = 0.2 }) {
  class Hero extends Behaviour {
    onSyncedUpdate() {
      this.get(CharacterController2D).move(v(0, -speed));
      each?.(this.entity, this.world.entities[0], this.world.frame);
    }
  }
  const at = (y) => Transform2D.with({ position: v(0, y) });
  const scene = [
    { name: 'floor', components: [at(-0.5), BoxCollider2D.with({ size: v(20, 1) }), ...floor] },
    { name: 'hero', components: [at(0.52), CircleCollider2D, CharacterController2D, Hero] },
  ];
  const definition = { physics, behaviours: { Hero, Roof }, scene };
  syncTest(worldOf(definition), { ticks: 40 });
  const [ground, hero] = playWorld(definition).play(60).entities;
  const heightOf = (entity) => toNumber(entity.get(Transform2D).position.y);
  return { gap: heightOf(hero) - heightOf(ground) - 1, grounded: hero.get(CharacterController2D).grounded };
}

const ON_TOP = { gap: expect.closeTo(0.01, 2), grounded: true };

test.each([false, true])('it does not sink into a floor that came on the same frame (one-way: %s)', (oneWay) => {
  expect(standing({ floor: [BoxCollider2D.with({ oneWay })] })).toEqual(ON_TOP);
});

test('it does not sink when a body of several colliders is changed', () => {
  const each = (_, floor, frame) => {
    if (frame === 20) floor.get(Roof).friction = fx(0.1);
  };
  expect(standing({ floor: [Roof.with({ offset: v(0, 9) })], each })).toEqual(ON_TOP);
});

test.each([false, true])('it rides a rising platform (one-way: %s)', (oneWay) => {
  const floor = [BoxCollider2D.with({ oneWay }), RigidBody2D.with({ type: 'kinematic' })];
  const each = (_, lift, frame) => {
    lift.get(RigidBody2D).velocity = v(0, frame > 10 && frame < 50 ? 4 : 0);
  };
  expect(standing({ floor, each, speed: 0.01 })).toEqual(ON_TOP);
});

test('while its collider is disabled, nothing stops it', () => {
  const each = (hero, _, frame) => {
    hero.get(CircleCollider2D).enabled = frame < 50;
  };
  expect(standing({ each })).toEqual({ gap: expect.closeTo(-2, 1), grounded: false });
});

test.each([1, 1.03, 1.06, 1.1])('it lands from a height of %f on a one-way platform that is rising', (height) => {
  const floor = [BoxCollider2D.with({ oneWay: true }), RigidBody2D.with({ type: 'kinematic', velocity: v(0, 3) })];
  const each = (hero, _, frame) => {
    if (frame === 0) hero.get(Transform2D).position = v(0, height);
  };
  expect(standing({ floor, each, speed: 0.05 })).toEqual(ON_TOP);
});

describe.each([2, 3])('in %iD', (d) => {
  const at = (x, y, z = 0) => (d === 2 ? v(x, y) : vec3.fromNumbers(x, y, z));
  test.each([
    { shape: 'capsule', radius: fx(0.3), height: fx(1) },
    { shape: 'box', size: at(1, 1, 1) },
  ])('a $shape that presses on a level floor walks at its full speed, up to a wall', (shape) => {
    for (const down of [0.003, 0.1]) {
      const world = (d === 2 ? physics : solid).createWorld({ tickRate: 60 });
      const block = (position, size) => ({ type: 'static', position, colliders: [{ shape: 'box', size }] });
      world.setBody(1, block(at(0, -0.5), at(80, 1, 80)));
      world.setBody(2, block(at(3, 1), at(2, 2, 2)));
      world.setBody(3, { type: 'character', position: at(-20, 0.51), colliders: [shape] });
      const moves = Array.from({ length: 300 }, () => [world.step(), world.moveCharacter(3, at(0.1, -down))][1]);
      expect(moves.slice(0, 200).filter(({ movement, grounded }) => movement.x < fx(0.09) || !grounded)).toEqual([]);
      const { x, y } = world.motion(3).position;
      expect([toNumber(x) < 1.7, toNumber(y)]).toEqual([true, expect.closeTo(0.51, 1)]);
    }
  });
});

test.each([
  [20, true],
  [40, true],
  [60, false],
])('it climbs a slope of %i degrees: %s', (degrees, climbs) => {
  const world = physics.createWorld({ tickRate: 60 });
  const points = [v(1, 0), v(9, 0), v(9, 8 * Math.tan((degrees * Math.PI) / 180))];
  world.setBody(1, { type: 'static', position: v(0, -0.5), colliders: [{ shape: 'box', size: v(80, 1) }] });
  world.setBody(2, { type: 'static', colliders: [{ shape: 'polygon', points }] });
  world.setBody(3, { type: 'character', position: v(0, 0.51), colliders: [{ shape: 'circle', radius: fx(0.5) }] });
  for (let i = 0; i < 120; i++) {
    world.step();
    world.moveCharacter(3, v(0.05, -0.01));
  }
  expect(world.motion(3).position.y > fx(0.7)).toBe(climbs);
});

test.each([
  { shape: 'capsule', radius: fx(0.3), height: fx(1) },
  { shape: 'circle', radius: fx(0.5) },
  { shape: 'box', size: v(1, 1) },
])('a $shape goes up a step that is within its stepHeight, and no other', (shape) => {
  const getsUp = (height, speed) => {
    const world = physics.createWorld({ tickRate: 60 });
    const block = (position, size) => ({ type: 'static', position, colliders: [{ shape: 'box', size }] });
    world.setBody(1, block(v(0, -0.5), v(80, 1)));
    world.setBody(2, block(v(21, height / 2), v(40, height)));
    world.setBody(3, { type: 'character', position: v(0, 0.51), colliders: [shape] });
    for (let i = 0; i < 120; i++) {
      world.step();
      world.moveCharacter(3, v(speed, -0.02), { stepHeight: fx(0.3) });
    }
    return world.motion(3).position.x > fx(1.5);
  };
  for (const speed of [0.03, 0.1])
    expect([0.1, 0.2, 0.28, 0.45, 0.6].map((height) => getsUp(height, speed))).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
});

test('an error inside Rapier is not hidden by the one that cleaning up would then throw', () => {
  const fail = (method, message) =>
    vi.spyOn(RAPIER.KinematicCharacterController.prototype, method).mockImplementation(() => {
      throw new Error(message);
    });
  onTestFinished(() => vi.restoreAllMocks());
  fail('computeColliderMovement', 'Out of bounds memory access');
  fail('free', 'attempted to take ownership of Rust value while it was borrowed');
  expect(() => standing({})).toThrow('Out of bounds');
});
