import { expect, test } from 'vitest';
import { createMatch, explainDesyncs, openReplay, recordReplay, spectate } from '../../src/index.js';
import { fx, toNumber } from '../../src/math.js';
import { CircleCollider2D, loadPhysics2D, RigidBody2D } from '../../src/physics2d.js';
import { createNetwork, randomInput, syncTest } from '../../src/testing.js';
import { Behaviour, Transform2D } from '../../src/world.js';
import { input, playWorld, worldOf } from '../support/worlds.js';

const physics = await loadPhysics2D();
const v = (x, y) => ({ x: fx(x), y: fx(y) });
const placed = (x, y, components) => ({ components: { Transform2D: { position: { x, y } }, ...components } });
const file = (...scene) => ({ version: 1, scene });
const FLOOR = placed(0, -1, { BoxCollider2D: { size: { x: 400, y: 1 } } });
const ball = (x, body) =>
  placed(x, 5, { RigidBody2D: { useGravity: false, ...body }, CircleCollider2D: { radius: 0.1 } });

function definition(bugAt) {
  class Roller extends Behaviour {
    onSyncedStart() {
      this.get(Transform2D).teleport(v(this.owner, 1));
    }
    onSyncedUpdate() {
      const body = this.get(RigidBody2D);
      if (this.pressed('a')) body.addImpulse(v(1 - 2 * this.owner, 3));
      if (this.world.frame === bugAt && this.owner === 1) body.velocity = v(9, 9);
    }
  }
  const player = { name: 'roller', components: [Transform2D, RigidBody2D, CircleCollider2D, Roller] };
  return { physics, behaviours: { Roller }, prefabs: [file(FLOOR)], player };
}

test('drag, torque, continuous collision and gravity act on bodies from a prefab file', () => {
  class Weather extends Behaviour {
    onSyncedUpdate() {
      this.world.all(RigidBody2D)[2].addTorque(fx(0.01));
      if (this.world.frame === 30) physics.of(this.world).gravity = v(0, 20);
    }
  }
  const wall = placed(60.3, 5, { BoxCollider2D: { size: { x: 0.05, y: 1 } } });
  const slow = { velocity: { x: 1, y: 0 } };
  const bullet = { velocity: { x: 150, y: 0 }, continuous: true };
  const scene = file(
    ball(0, slow),
    ball(10, { ...slow, drag: 3 }),
    ball(20),
    ball(50, bullet),
    ball(30, { useGravity: true }),
    wall,
  );
  const [free, dragged, spun, shot, falling] = playWorld({
    physics,
    behaviours: { Weather },
    prefabs: [scene],
    scene: [Weather],
  })
    .play(60)
    .all(RigidBody2D);
  expect(toNumber(free.velocity.x)).toBeCloseTo(1);
  expect(toNumber(dragged.velocity.x)).toBeLessThan(0.1);
  expect(toNumber(spun.angularVelocity)).toBeCloseTo(2, 1);
  expect(toNumber(shot.get(Transform2D).position.x)).toBeLessThan(60.3);
  expect(toNumber(falling.velocity.y)).toBeCloseTo(5.1, 0);
});

test("a removed player's body goes with it", () => {
  const { match, world, play } = playWorld(definition(), { localPlayers: [{}, {}, {}] });
  const heightAt = (x) => toNumber(physics.of(world).raycast(v(x, 9), v(0, -1), fx(20)).point.y);
  play(90);
  expect(heightAt(2)).toBeCloseTo(0.5, 1);
  match.forfeit(2);
  play(2);
  expect(heightAt(2)).toBeCloseTo(-0.5, 1);
});

function online(games) {
  const network = createNetwork({ conditions: { delay: 80, loss: 0.05 } });
  const matches = games.map((game, i) => {
    const match = createMatch({ game, transport: network.transport(`${i}`), peers: ['0', '1'], spectators: true });
    network.drive(match, randomInput(input, i));
    return match;
  });
  return { network, matches };
}

test('it passes syncTest, can be watched from the middle, and replays with seeks', () => {
  const game = worldOf(definition());
  expect(syncTest(game, { ticks: 200 }).ticks).toBe(200);
  const { network, matches } = online([game, game]);
  const recording = recordReplay(matches[0]);
  network.run(7000);
  const watcher = spectate({ game, transport: network.transport('s'), peers: ['0', '1'] });
  network.drive(watcher);
  network.run(4000);
  const replay = openReplay(game, recording.bytes());
  replay.seek(watcher.tick);
  const positions = ({ state }) => state.all(Transform2D).map(({ position }) => position);
  expect([watcher.tick > 600, matches[0].stats.total.rollbacks > 10, matches[0].stats.total.desyncs]).toEqual([
    true,
    true,
    0,
  ]);
  expect(positions(watcher)).toEqual(positions(replay));
});

test('a desync report names the body and the field', () => {
  const { network, matches } = online([worldOf(definition()), worldOf(definition(100))]);
  const reports = [];
  for (const match of matches) explainDesyncs(match, (report) => reports.push(report));
  network.run(4000);
  expect(reports.map(({ tick }) => tick)).toEqual([100, 100]);
  expect(reports[0].differences.map(({ path }) => path)).toContain('RigidBody2D#3.velocity.x');
});

test('both entities see each other, even if the first to be told destroys itself', () => {
  const seen = [];
  class Bullet extends Behaviour {
    onTriggerEnter() {
      this.destroy();
    }
  }
  class Target extends Behaviour {
    onTriggerEnter({ other }) {
      seen.push(other?.get(Transform2D).position);
    }
  }
  const bullet = placed(0, 1, { RigidBody2D: { type: 'kinematic' }, CircleCollider2D: { trigger: true }, Bullet: {} });
  const target = placed(0, 1, { BoxCollider2D: {}, Target: {} });
  for (const scene of [file(bullet, target), file(target, bullet)])
    playWorld({ physics, behaviours: { Bullet, Target }, prefabs: [scene] }).play(3);
  expect(seen).toEqual([v(0, 1), v(0, 1)]);
});

test('physics components in a world without physics are refused', () => {
  const scene = [{ name: 'ball', components: [Transform2D, RigidBody2D] }];
  for (const behaviours of [{}, { RigidBody2D }])
    expect(() => worldOf({ behaviours, scene })).toThrow(/RigidBody2D needs .*physics/);
});

test('an unknown layer in a prefab is refused at load, not at its first spawn', () => {
  const prefabs = [{ version: 1, prefabs: { bolt: placed(0, 0, { BoxCollider2D: { layer: 'defualt' } }) } }];
  expect(() => worldOf({ physics, prefabs })).toThrow(
    'prefabs.bolt.components.BoxCollider2D.layer: there is no layer "defualt". Did you mean "default"?',
  );
});
