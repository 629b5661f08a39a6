// What it costs to roll back a game that keeps its state in classes. Every figure is a ratio within this one run.
import { createLocalMatch, defineGame, defineInput } from '../../dist/index.js';
import { objectState } from '../../dist/state.js';
import { judge, race } from './measure.js';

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

function growth(what, make) {
  const [few, many] = race([ofClasses(() => make(1000)), ofClasses(() => make(10_000))], { calls: 2, rounds: 11 });
  return judge(
    `ten times the ${what}`,
    many / few,
    { atMost: 15 },
    `${many.toFixed(0)} µs, against ${few.toFixed(0)} µs`,
  );
}

export default function run() {
  return [
    ...againstOthers(),
    ...growth('objects', fighters),
    ...growth('map entries', (count) => new Map(fighters(count).entries())),
  ];
}
