// What a rollback of rigid bodies costs, against the same restore, steps and snapshots on bare Rapier in the same run.
import { defineInput } from '../../dist/index.js';
import { fx, toNumber } from '../../dist/math.js';
import { Behaviour, defineWorld, Transform2D, Transform3D } from '../../dist/world.js';
import { judge, race } from './measure.js';

const DEPTH = 8;
const TICK_RATE = 60;
/** Long enough for the pile to press together, and too short for Rapier to put it to sleep. */
const SETTLING_TICKS = 10;
const PILE_HEIGHT = 5;
const FLOOR_WIDTH = 400;
const FRAME = { gone: () => false, away: () => false };
const input = defineInput({ a: 'button' });

/** Neither Rapier nor the library shows the WebAssembly memory, so it is caught as the module starts. */
async function withMemory(load) {
  const { instantiate } = WebAssembly;
  let memory;
  WebAssembly.instantiate = async (...args) => {
    const made = await instantiate(...args);
    memory = (made.instance ?? made).exports.memory;
    return made;
  };
  const physics = await load().finally(() => {
    WebAssembly.instantiate = instantiate;
  });
  return { physics, memory };
}

async function loadSpace(axes) {
  const name = `${axes.length}D`;
  const library = await import(`../../dist/physics${axes.length}d.js`);
  const loaded = await withMemory(library[`loadPhysics${name}`]);
  const { default: rapier } = await import(`@dimforge/rapier${axes.length}d-deterministic-compat`);
  const vector = (parts, convert = Number) => Object.fromEntries(axes.map((axis, i) => [axis, convert(parts[i])]));
  const components = { Body: library[`RigidBody${name}`], Box: library[`BoxCollider${name}`] };
  return { ...loaded, ...components, name, axes, rapier, vector, Transform: axes[2] ? Transform3D : Transform2D };
}

/** A wall of unit boxes, each of which touches its neighbours. */
const pile = (count) =>
  Array.from({ length: count }, (_, i) => [Math.floor(i / PILE_HEIGHT), (i % PILE_HEIGHT) + 0.5, 0]);
const FLOOR = { position: [0, -0.5, 0], size: [FLOOR_WIDTH * 2, 1, 10] };

/** Takes `save(reusable)`, `load(snapshot)` and `step()`, and adds a rollback through them. */
function rolling(simulation, depth = DEPTH) {
  const { save, load, step } = simulation;
  for (let tick = 0; tick < SETTLING_TICKS; tick++) step();
  const start = save();
  const saves = [];
  const rollback = () => {
    load(start);
    for (let tick = 0; tick < depth; tick++) {
      step();
      saves[tick] = save(saves[tick]);
    }
    return saves[depth - 1];
  };
  return { ...simulation, rollback };
}

function bare({ rapier, vector, axes }, count) {
  const { World, RigidBodyDesc, ColliderDesc } = rapier;
  let world = new World(vector([0, -9.81, 0]));
  world.timestep = 1 / TICK_RATE;
  const add = (body, position, size) => {
    const made = world.createRigidBody(body.setTranslation(...position.slice(0, axes.length)));
    world.createCollider(ColliderDesc.cuboid(...size.map((side) => side / 2)).setMass(1), made);
    return made.handle;
  };
  add(RigidBodyDesc.fixed(), FLOOR.position, FLOOR.size);
  const handles = pile(count).map((position) => add(RigidBodyDesc.dynamic(), position, [1, 1, 1]));
  return {
    save: () => world.takeSnapshot(),
    load(snapshot) {
      world.free();
      world = World.restoreSnapshot(snapshot);
    },
    step: () => world.step(),
    top: () => world.getRigidBody(handles.at(-1)).translation().y,
    asleep: () => handles.some((handle) => world.getRigidBody(handle).isSleeping()),
  };
}

const keeping = (keeper, state) => ({
  save: (reusable) => keeper.save(state, reusable),
  load: (snapshot) => keeper.load(state, snapshot),
  checksum: (snapshot) => keeper.checksum(snapshot),
});

function plain({ physics, vector }, count) {
  const state = { physics: physics.createWorld({ tickRate: TICK_RATE }), data: {} };
  const box = (position, size) => ({
    position: vector(position, fx),
    colliders: [{ shape: 'box', size: vector(size, fx) }],
  });
  state.physics.setBody(0, { type: 'static', ...box(FLOOR.position, FLOOR.size) });
  for (const [i, position] of pile(count).entries()) state.physics.setBody(i + 1, box(position, [1, 1, 1]));
  return {
    ...keeping(physics.keeper, state),
    step: () => state.physics.step(),
    top: () => toNumber(state.physics.motion(count).position.y),
  };
}

function behaviours({ physics, vector, Transform, Body, Box }, count, { churn = false } = {}) {
  const at = (position) => Transform.with({ position: vector(position, fx) });
  class Churn extends Behaviour {
    onSyncedUpdate() {
      this.world.first(Body).destroy();
      this.spawn('box', { with: [at([this.world.frame % count, 0.5, 0])] });
    }
  }
  const game = defineWorld({
    version: '1',
    input,
    physics,
    behaviours: { Churn },
    prefabs: [
      { name: 'floor', components: [at(FLOOR.position), Box.with({ size: vector(FLOOR.size, fx) })] },
      { name: 'box', components: [Transform, Body, Box] },
    ],
    scene: [
      'floor',
      ...pile(count).map((position) => ({ prefab: 'box', with: [at(position)] })),
      ...(churn ? [Churn] : []),
    ],
  });
  const world = game.init({ seed: 1, players: [], tickRate: TICK_RATE, settings: {} });
  return {
    save: (reusable) => game.save(world, reusable),
    load: (snapshot) => game.load(world, snapshot),
    checksum: (snapshot) => game.checksum(snapshot),
    step: () => game.step(world, [], FRAME),
    top: () => toNumber(world.all(Body).at(-1).get(Transform).position.y),
  };
}

/** It never yields, so no finalizer can tidy up after it. */
function memory(space) {
  const { rollback } = rolling(behaviours(space, 3, { churn: true }), 2);
  const bytesAfter = (rollbacks) => {
    for (let left = rollbacks; left > 0; left--) rollback();
    return space.memory.buffer.byteLength;
  };
  const [before, after] = [bytesAfter(200), bytesAfter(10_000)];
  const what = `${space.name}: kB of WebAssembly memory gained over 10,000 rollbacks with spawns and destroys`;
  return judge(what, (after - before) / 1000, { atMost: 0 }, `${after} bytes, from ${before}`);
}

function overhead(space, count) {
  const runs = [bare, plain, behaviours].map((make) => rolling(make(space, count)));
  const calls = Math.ceil((space.axes[2] ? 50 : 200) / count);
  const [base, ...ours] = race(
    runs.map(({ rollback }) => rollback),
    { calls, rounds: 31, warmUpRounds: 10 },
  );
  const what = `${space.name}: a rollback of ${count} touching bodies`;
  if (runs[0].asleep() || runs.some(({ top }) => Math.abs(top() - runs[0].top()) > 0.01))
    return [`${what}: the three did not do the same work`];
  return ['a plain game', 'a world'].flatMap((kind, i) => {
    const detail = `${(ours[i] / 1000).toFixed(2)} ms, against ${(base / 1000).toFixed(2)} ms`;
    return judge(`${what} in ${kind}, against bare Rapier`, ours[i] / base, { atMost: 1.25 }, detail);
  });
}

/** The cost is close to linear in the bodies, so each guess is scaled by how far it is from the budget. */
function bodiesThatFit(space, milliseconds) {
  let count = 50;
  for (let guess = 0; guess < 4; guess++) {
    const { rollback, checksum } = rolling(behaviours(space, count));
    const [time] = race([() => checksum(rollback())], { calls: 1, rounds: 9, warmUpRounds: 3 });
    count = Math.max(1, Math.floor((count * milliseconds * 1000) / time));
  }
  return count;
}

export default async function run() {
  const misses = [];
  for (const axes of ['xy', 'xyz']) {
    const space = await loadSpace([...axes]);
    // First, since memory never shrinks, and the room that a large pile leaves would hide a leak.
    misses.push(...memory(space), ...overhead(space, 10), ...overhead(space, 100));
    const [whole, half] = [1000 / TICK_RATE, 500 / TICK_RATE].map((budget) => bodiesThatFit(space, budget));
    console.log(`${space.name}: a world rolls back ${whole} touching bodies in a frame, and ${half} in half of one`);
  }
  return misses;
}
