// What it costs to roll back a game that keeps its state in classes. Every figure is a ratio within this one run.
import { createLocalMatch, defineGame, defineInput } from '../../dist/index.js';
import { hashBytes, objectState } from '../../dist/state.js';
import { createNetwork } from '../../dist/testing.js';
import { judge, race } from './measure.js';
import hashing from './state-memory.js';

const SAVES = 9;
const input = defineInput({ left: 'button' });

class Fighter {
  constructor(i) {
    this.x = i;
    this.y = 0;
    this.speed = 0.5;
    this.health = 100;
    this.frame = 0;
    this.move = 'idle';
    this.grounded = true;
    this.facing = 1;
  }
}
const fighters = (count) => Array.from({ length: count }, (_, i) => new Fighter(i));
const nudge = (state) => {
  for (const fighter of state.fighters.values()) fighter.x++;
};

/** One restore and nine saves, through the store of a real match, with every object changed in between. */
function rollback(init, keeper) {
  const { store } = createLocalMatch({ game: defineGame({ version: '1', input, init, step() {}, ...keeper }) }).played
    .simulation;
  const first = store.save();
  return () => {
    // Or `nudge` would count as a write from outside the rules.
    store.release(store.wake());
    nudge(store.state);
    store.load(first);
    for (const snapshot of Array.from({ length: SAVES }, () => store.save())) store.release(snapshot);
  };
}
const ofClasses = (make) => rollback(() => ({ fighters: make() }), objectState({ classes: { Fighter } }));

function againstOthers() {
  const plain = () => ({ fighters: fighters(1000).map((fighter) => ({ ...fighter })) });
  const cloned = plain();
  const clone = () => {
    nudge(cloned);
    for (let copy = 0; copy <= SAVES; copy++) structuredClone(cloned);
  };
  const [classes, data, clones] = race([ofClasses(() => fighters(1000)), rollback(plain), clone], { calls: 3 });
  const detail = (other) => `${classes.toFixed(0)} µs, against ${other.toFixed(0)} µs`;
  return [
    ...judge(
      'rollback of 1,000 class instances, cost against plain state',
      classes / data,
      { atMost: 2 },
      detail(data),
    ),
    ...judge('the same, against structuredClone', classes / clones, { atMost: 0.2 }, detail(clones)),
  ];
}

/** Of objects that hold numbers, text and each other, as a game's do. */
function checksum() {
  const make = () =>
    fighters(1000).map((fighter, i) => Object.assign(fighter, { box: { x: i / 3, y: 0, size: [8, 20] } }));
  const game = defineGame({ version: '1', input, init: () => ({ fighters: make() }), step() {}, ...objectState() });
  const { store } = createLocalMatch({ game }).played.simulation;
  store.release(store.wake());
  const snapshot = store.save();
  const [hash, save] = race([() => store.checksum(snapshot), () => store.release(store.save())], { calls: 10 });
  return judge(
    'a checksum of 3,000 objects, in saves',
    hash / save,
    { atMost: 2 },
    `${hash.toFixed(0)} µs, against ${save.toFixed(0)} µs`,
  );
}

function growth(what, make) {
  const [few, many] = race([ofClasses(() => make(1000)), ofClasses(() => make(10_000))], { calls: 2, rounds: 11 });
  return judge(
    `ten times the ${what}`,
    many / few,
    { atMost: 15 },
    `${many.toFixed(0)} µs, against ${few.toFixed(0)} µs`,
  );
}

/** Ten seconds of a duel at a round trip of 80 ms, with the default delay and the test network's random players. */
function largeMatch(megabytes, saveInterval) {
  const counts = { saves: 0, steps: 0 };
  const game = defineGame({
    version: '1',
    input,
    init: () => new Int32Array(megabytes << 18),
    step(memory, inputs, { number }) {
      counts.steps++;
      memory[number] = inputs[0].left + 2 * inputs[1].left;
    },
    save(memory, into = new Int32Array(memory.length)) {
      counts.saves++;
      into.set(memory);
      return into;
    },
    load: (memory, snapshot) => memory.set(snapshot),
    checksum: (snapshot) => hashBytes(new Uint8Array(snapshot.buffer)),
  });
  const network = createNetwork({ conditions: { delay: 40 } });
  const matches = network.play(game, { saveInterval });
  network.run(1000);
  Object.assign(counts, { saves: 0, steps: 0 });
  const [start, ticks] = [process.cpuUsage(), () => matches[0].tick + matches[1].tick];
  const before = ticks();
  network.run(10_000);
  const { user, system } = process.cpuUsage(start);
  const played = ticks() - before;
  return { cost: (user + system) / played, saves: counts.saves / played, steps: counts.steps / played };
}

function savingSeldom(megabytes) {
  const [often, seldom] = [1, 5].map((saveInterval) => largeMatch(megabytes, saveInterval));
  const what = `${megabytes} MB with saveInterval 5`;
  const against = (key) => `against ${often[key].toFixed(2)} with 1`;
  return [
    ...judge(
      `${what}, cost against 1`,
      seldom.cost / often.cost,
      { atMost: 0.5 },
      `${seldom.cost.toFixed(0)} µs a tick, ${against('cost')}`,
    ),
    ...judge(`${what}, saves a tick`, seldom.saves, { atMost: 0.3 }, against('saves')),
    ...judge(`${what}, steps a tick`, seldom.steps, { atMost: 2 }, against('steps')),
  ];
}

export default function run() {
  return [
    ...againstOthers(),
    ...checksum(),
    ...growth('objects', fighters),
    ...growth('map entries', (count) => new Map(fighters(count).entries())),
    ...hashing(),
    ...[4, 16].flatMap(savingSeldom),
  ];
}
