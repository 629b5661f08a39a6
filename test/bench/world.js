// What tracked state costs, against bare copies and plain fields in the same run.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { defineInput } from '../../dist/index.js';
import { Behaviour, defineWorld, synced, Transform2D } from '../../dist/world.js';
import { judge, race } from './measure.js';
import { Mover, PlainMover, plain, tracked } from './world-cast.js';

const DEPTH = 8;
const input = defineInput({ a: 'button' });
const FRAME = { gone: () => false, away: () => false };

/** A world that calls `start` once and `update` on every tick, beside the callbacks of its other entities. */
function worldOf(types, { start, update, ...definition }) {
  class Director extends Behaviour {}
  Object.assign(Director.prototype, { onSyncedStart: start, onSyncedUpdate: update });
  const behaviours = { Director, ...Object.fromEntries(types.map((type) => [type.name, type])) };
  const game = defineWorld({ version: '1', input, behaviours, scene: [Director], ...definition });
  const world = game.init({ seed: 1, players: [], tickRate: 60 });
  const saves = Array.from({ length: DEPTH + 1 }, () => game.save(world));
  const step = () => game.step(world, [], FRAME);
  const roll = (between) => () => {
    game.load(world, saves[1]);
    for (const snapshot of saves) {
      game.save(world, snapshot);
      between?.();
    }
  };
  const redo = () => {
    game.load(world, saves[0]);
    step();
  };
  return { world, step, redo, copy: roll(), rollback: roll(step) };
}

/** The classes take turns, as they do where things are spawned during play. */
function crowd(count, { types = tracked, ...options } = {}) {
  function start() {
    for (let i = 0; i < count; i++) this.spawn(types[i % types.length]);
  }
  return worldOf(types, { start, ...options });
}

function saving() {
  const { world, copy } = crowd(1000);
  const fields = tracked.flatMap((type) => world.all(type).flatMap(() => Object.keys(type.fields)));
  const live = new Int32Array(fields.length);
  const saves = Array.from({ length: DEPTH + 1 }, () => live.slice());
  const bare = () => {
    live.set(saves[1]);
    for (const save of saves) save.set(live);
  };
  const [ours, copies] = race([copy, bare], { calls: 100, rounds: 101 });
  const detail = `${ours.toFixed(1)} µs, against ${copies.toFixed(1)} µs for ${live.byteLength} bytes, four for each field`;
  return judge(
    'one restore and nine saves of 1,000 entities, against bare copies',
    ours / copies,
    { atMost: 3 },
    detail,
  );
}

function timeStep(classes) {
  const types = tracked.slice(0, classes);
  const { world, step } = crowd(1000, { types });
  const objects = Array.from({ length: 1000 }, (_, i) => new plain[i % classes]());
  const stepPlain = () => {
    for (let i = 0; i < objects.length; i++) objects[i].onSyncedUpdate();
  };
  const times = race([step, stepPlain], { calls: 5, rounds: 1001, warmUpRounds: 400 });
  const agrees = (type, i) => Object.entries(objects[i]).every(([name, value]) => world.first(type)[name] === value);
  if (!types.every(agrees)) throw new Error('The two did not do the same work');
  return times;
}

/** In a thread of its own, since an engine optimises the world's loop for all the classes that it has met there. */
async function stepping(classes) {
  const [[ours, bare]] = await once(new Worker(new URL(import.meta.url), { workerData: classes }), 'message');
  const what = `a step of 1,000 entities of ${classes === 1 ? 'one class' : `${classes} classes`}, against plain fields`;
  return judge(what, ours / bare, { atMost: 3 }, `${ours.toFixed(1)} µs, against ${bare.toFixed(1)} µs`);
}

function moving() {
  const prefabs = [{ name: 'mover', components: [Transform2D, Mover] }];
  function start() {
    for (let i = 0; i < 1000; i++) this.spawn('mover');
  }
  const objects = Array.from({ length: 1000 }, () => new PlainMover());
  const stepPlain = () => {
    for (let i = 0; i < objects.length; i++) objects[i].onSyncedUpdate();
  };
  const [ours, bare] = race([worldOf([Mover], { start, prefabs }).step, stepPlain], { calls: 2, rounds: 1001 });
  const detail = `${ours.toFixed(1)} µs, against ${bare.toFixed(1)} µs`;
  return judge(
    'a step of 1,000 entities that move a Transform2D, against plain objects',
    ours / bare,
    { atMost: 3 },
    detail,
  );
}

function scaling() {
  function update() {
    this.world.first(tracked[1]).destroy();
    this.spawn(tracked[1]);
  }
  const runs = [crowd(1000), crowd(1000, { arenaBytes: 2 ** 26 }), crowd(10_000), crowd(1000, { update })];
  const [base, roomy, large, churning] = race(
    runs.map(({ rollback }) => rollback),
    { calls: 3, rounds: 151 },
  );
  const against = (time) => `${time.toFixed(0)} µs, against ${base.toFixed(0)} µs`;
  console.log(`a whole rollback with a spawn and a destroy on every tick: ${against(churning)}`);
  return [
    ...judge('a whole rollback with 64 times the capacity', roomy / base, { atMost: 1.2 }, against(roomy)),
    // Ten thousand entities and their snapshots no longer fit the processor's nearer caches.
    ...judge('a whole rollback of 10,000 entities, per entity', large / base / 10, { atMost: 1.5 }, against(large)),
  ];
}

function mapBuilder(count) {
  class Grid extends Behaviour {
    static fields = { cells: synced.map(synced.int, synced.int, count) };
    onSyncedUpdate() {
      for (let i = 0; i < count; i++) this.cells.set(i, i);
    }
  }
  return crowd(1, { types: [Grid] }).redo;
}

/** With new entities each time: a rollback keeps the objects of only so many, which would favour the smaller crowd. */
function sweeper(count) {
  const [, Shot] = tracked;
  function update() {
    while (this.world.first(Shot)) this.world.first(Shot).destroy();
    for (let i = 0; i < count; i++) this.spawn(Shot);
  }
  return worldOf([Shot], { update }).step;
}

function growth(what, make) {
  const [small, large] = race([make(1000), make(10_000)], { calls: 1 });
  const detail = `${large.toFixed(0)} µs, against ${small.toFixed(0)} µs`;
  return judge(`${what}, 10,000 against 1,000`, large / small, { atMost: 20 }, detail);
}

export default async function run() {
  const misses = saving();
  for (const classes of [1, 3, 6]) misses.push(...(await stepping(classes)));
  return [
    ...misses,
    ...scaling(),
    ...moving(),
    ...growth('building a map', mapBuilder),
    ...growth('clearing a class with world.first and spawning it again', sweeper),
  ];
}

if (!isMainThread) parentPort.postMessage(timeStep(workerData));
