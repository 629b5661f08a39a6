// What tracked state costs, against bare copies and plain fields in the same run.
import { defineInput } from '../../dist/index.js';
import { Behaviour, defineWorld, synced } from '../../dist/world.js';
import { judge, race } from './measure.js';

const DEPTH = 8;
const FIELDS = ['x', 'y', 'vx', 'vy', 'health', 'timer', 'kind', 'hits'];
const input = defineInput({ a: 'button' });
const FRAME = { gone: () => false, away: () => false };

// The two bodies are the same text, kept apart so that the engine optimises each for its own kind of object.
class Tracked extends Behaviour {
  static fields = Object.fromEntries(FIELDS.map((name) => [name, synced.int.initially(1)]));
  onSyncedUpdate() {
    this.x += this.vx;
    this.y += this.vy;
    if (this.x > 800 || this.x < 0) this.vx = -this.vx;
    if (this.y > 600 || this.y < 0) this.vy = -this.vy;
    this.timer = (this.timer + this.kind) & 63;
    if (this.timer === 0) this.hits = (this.hits + this.health) & 255;
  }
}

class Plain {
  x = 1;
  y = 1;
  vx = 1;
  vy = 1;
  health = 1;
  timer = 1;
  kind = 1;
  hits = 1;
  onSyncedUpdate() {
    this.x += this.vx;
    this.y += this.vy;
    if (this.x > 800 || this.x < 0) this.vx = -this.vx;
    if (this.y > 600 || this.y < 0) this.vy = -this.vy;
    this.timer = (this.timer + this.kind) & 63;
    if (this.timer === 0) this.hits = (this.hits + this.health) & 255;
  }
}

class Crowd extends Behaviour {
  onSyncedStart() {
    for (let i = 0; i < this.world.settings.count; i++) this.spawn(Tracked);
  }
  // In another phase than Tracked's: V8 inlines up to four classes' callbacks into a phase's loop on one budget, and
  // whether this or Tracked's setters got it would decide all of the figures.
  onPreSyncedUpdate() {
    if (!this.world.settings.churn) return;
    this.world.first(Tracked).destroy();
    this.spawn(Tracked);
  }
}

// A real game has many classes, which all go through the library's accessors.
const others = Object.fromEntries(
  FIELDS.map((name) => [
    name,
    class extends Behaviour {
      static fields = { [name]: synced.int };
      onSyncedStart() {
        for (let i = 0; i < 1000; i++) this[name]++;
        this.destroy();
      }
    },
  ]),
);

const games = new Map(
  [2 ** 20, 2 ** 26].map((arenaBytes) => [
    arenaBytes,
    defineWorld({
      version: '1',
      input,
      behaviours: { Crowd, Tracked, ...others },
      scene: [Crowd, ...Object.values(others)],
      arenaBytes,
    }),
  ]),
);

function crowd(count, { arenaBytes = 2 ** 20, churn = false } = {}) {
  const game = games.get(arenaBytes);
  const world = game.init({ seed: 1, players: [], tickRate: 60, settings: { count, churn } });
  const saves = Array.from({ length: DEPTH + 1 }, () => game.save(world));
  const step = () => game.step(world, [], FRAME);
  const roll = (between) => () => {
    game.load(world, saves[1]);
    for (const snapshot of saves) {
      game.save(world, snapshot);
      between?.();
    }
  };
  return { world, step, copy: roll(), rollback: roll(step) };
}

function saving() {
  const live = new Int32Array(1000 * FIELDS.length);
  const saves = Array.from({ length: DEPTH + 1 }, () => live.slice());
  const bare = () => {
    live.set(saves[1]);
    for (const save of saves) save.set(live);
  };
  const [ours, copies] = race([crowd(1000).copy, bare], { calls: 2000 });
  const detail = `${ours.toFixed(1)} µs, against ${copies.toFixed(1)} µs for the 32,000 bytes of the fields alone`;
  return judge(
    'one restore and nine saves of 1,000 entities, against bare copies',
    ours / copies,
    { atMost: 3 },
    detail,
  );
}

function stepping() {
  const { world, step } = crowd(1000);
  const plain = Array.from({ length: 1000 }, () => new Plain());
  const stepPlain = () => {
    for (let i = 0; i < plain.length; i++) plain[i].onSyncedUpdate();
  };
  const [ours, bare] = race([step, stepPlain], { calls: 1000 });
  if (FIELDS.some((name) => world.first(Tracked)[name] !== plain[0][name])) return ['the two did not do the same work'];
  return judge(
    'a step of 1,000 entities, against plain fields',
    ours / bare,
    { atMost: 2.5 },
    `${ours.toFixed(1)} µs, against ${bare.toFixed(1)} µs`,
  );
}

function scaling() {
  const runs = [crowd(1000), crowd(1000, { arenaBytes: 2 ** 26 }), crowd(10_000), crowd(1000, { churn: true })];
  const [base, roomy, large, churning] = race(
    runs.map(({ rollback }) => rollback),
    { calls: 50 },
  );
  const against = (time) => `${time.toFixed(0)} µs, against ${base.toFixed(0)} µs`;
  console.log(`a whole rollback with a spawn and a destroy on every tick: ${against(churning)}`);
  return [
    ...judge('a whole rollback with 64 times the capacity', roomy / base, { atMost: 1.2 }, against(roomy)),
    // Ten thousand entities and their snapshots no longer fit the processor's nearer caches.
    ...judge('a whole rollback of 10,000 entities, per entity', large / base / 10, { atMost: 1.5 }, against(large)),
  ];
}

export default function run() {
  return [...saving(), ...stepping(), ...scaling()];
}
