// What the library itself costs. Every figure is a ratio of things measured in turns, in this one run.
import { createMatch, defineGame, defineInput } from '../../dist/index.js';
import { createNetwork } from '../../dist/testing.js';
import ours from './adapters/hitconfirm.js';
import rival from './adapters/rollback-netcode.js';
import { garbage, judge, liveBytes, race } from './measure.js';
import { Clock } from './referee/clock.js';
import { inputScript } from './referee/game.js';
import { rng } from './referee/rng.js';

const FRAME_MS = 1000 / 60;
const DEPTH = 8;
const input = defineInput({ left: 'button', right: 'button' });

/** Carries packets between two peers in a fixed number of ticks, and allocates nothing itself. */
function wire(ticks, deliver) {
  const slots = Array.from({ length: ticks }, () => ({ count: 0, items: [] }));
  let current = slots[0];
  let spare = { count: 0, items: [] };
  let tick = 0;
  return {
    send(to, bytes, reliable) {
      current.items[current.count++] = to;
      current.items[current.count++] = bytes;
      current.items[current.count++] = reliable;
    },
    nextTick() {
      tick = (tick + 1) % ticks;
      const due = slots[tick];
      current = slots[tick] = spare;
      for (let i = 0; i < due.count; i += 3) deliver(due.items[i], due.items[i + 1], due.items[i + 2]);
      due.count = 0;
      spare = due;
    },
  };
}

/** One tick of two peers of any library, three ticks apart, playing a game that does nothing. */
async function emptyDuel(adapter, clock) {
  const peers = [];
  const link = wire(3, (to, bytes, reliable) => peers[to].receive(1 - to, bytes, reliable));
  const state = new Int32Array(2);
  const games = [0, 1].map(() => ({
    steps: 0,
    step() {
      this.steps++;
    },
    save: () => state,
    load() {},
    hash: () => 0,
  }));
  const { rate, origin } = clock.host;
  let tick = 0;
  for (const me of [0, 1]) {
    const script = inputScript(1, me, 4096);
    const sample = () => script[tick % 4096];
    peers[me] = await adapter.create({
      me,
      players: 2,
      delay: 0,
      window: 8,
      options: {},
      game: games[me],
      input: sample,
      send: link.send,
      note() {},
    });
  }
  const run = () => {
    clock.host.origin = origin + ++tick * FRAME_MS * rate;
    link.nextTick();
    peers[0].tick();
    peers[1].tick();
  };
  return Object.assign(run, {
    played: () => games.every(({ steps }) => steps > 0.99 * tick) && games[0].steps + games[1].steps > 2.2 * tick,
  });
}

async function emptyGame() {
  const clock = new Clock();
  clock.host = { rate: 1, origin: 0 };
  const restore = clock.install(rng(1));
  let times;
  let duels;
  try {
    duels = [await emptyDuel(ours, clock), await emptyDuel(rival, clock)];
    times = race(duels, { calls: 4000 }).map((time) => time / 2);
  } finally {
    restore();
  }
  if (!duels.every((duel) => duel.played())) return ['a duel did not play at full speed with rollbacks'];
  const detail = `${times[0].toFixed(2)} µs a tick, against ${times[1].toFixed(2)} µs`;
  return judge('empty game, cost against rollback-netcode', times[0] / times[1], { atMost: 0.5 }, detail);
}

/** One tick of two hitconfirm peers, whose input changes every `hold` ticks. */
function duel({ init, step, ticksApart, hold }) {
  const game = defineGame({ version: 'bench', input, init, step });
  const listeners = {};
  const pads = [{ left: true }, { right: true }];
  let tick = 0;
  const link = wire(ticksApart, (to, bytes, reliable) =>
    listeners[to].message(to === 'a' ? 'b' : 'a', bytes, reliable, tick * FRAME_MS),
  );
  const matches = ['a', 'b'].map((id) => {
    const listen = (listener) => {
      listeners[id] = listener;
      return () => {};
    };
    return createMatch({ game, transport: { id, send: link.send, listen }, peers: ['a', 'b'], inputDelay: 0 });
  });
  // Three values, so that the input eight ticks on is never the one that was guessed.
  pads.push({});
  const source = () => pads[Math.floor(tick / hold) % 3];
  const run = () => {
    tick++;
    link.nextTick();
    matches[0].update(tick * FRAME_MS, source);
    matches[1].update(tick * FRAME_MS, source);
  };
  while (tick < 300) run();
  return Object.assign(run, { matches });
}

/** Times a whole update with an 8-tick rollback in it, packets and checksums included, against bare copies. */
function rollback({ init, step, copy, calls }) {
  const played = duel({ init, step, ticksApart: DEPTH, hold: 1 });
  const sides = [0, 1].map(() => ({ state: init(), saves: Array.from({ length: DEPTH + 1 }, init) }));
  const bare = () => {
    for (const side of sides) {
      side.state = copy(side.saves[0], side.state);
      for (let i = 0; i <= DEPTH; i++) side.saves[i] = copy(side.state, side.saves[i]);
    }
  };
  const [match, copies] = race([played, bare], { calls }).map((time) => time / 2);
  for (const { stats } of played.matches) {
    const depth = stats.recent.resimulatedTicks / stats.recent.ticks;
    if (Math.abs(depth - DEPTH) > 0.1) throw new Error(`the rollbacks were ${depth} ticks deep, not ${DEPTH}`);
  }
  return {
    match,
    copies,
    detail: `${match.toFixed(1)} µs, against ${copies.toFixed(1)} µs for one restore and nine saves`,
  };
}

function typedState() {
  const { match, copies, detail } = rollback({
    init: () => ({ cells: new Int32Array(8192) }),
    step({ cells }, [a, b], frame) {
      cells[frame.number % 8192] += a.left - b.right;
    },
    copy(from, into) {
      into.cells.set(from.cells);
      return into;
    },
    calls: 1000,
  });
  return judge('rollback of 32 kB in a typed array, cost against bare copies', match / copies, { atMost: 3 }, detail);
}

const fighters = (length) => ({
  things: Array.from({ length }, (_, id) => ({ id, x: id, y: 0, vx: 1, vy: 0, health: 100, timer: 0, kind: id % 4 })),
});
function nudge({ things }, [a, b], frame) {
  things[frame.number % things.length].x += a.left - b.right;
}

function plainState() {
  const { match, copies, detail } = rollback({
    init: () => fighters(1000),
    step: nudge,
    copy: (from) => structuredClone(from),
    calls: 5,
  });
  return judge(
    'rollback of 1,000 plain objects, speed against structuredClone',
    copies / match,
    { atLeast: 5 },
    detail,
  );
}

function steadyGarbage() {
  const played = duel({ init: () => fighters(10), step: nudge, ticksApart: 3, hold: 9 });
  for (let tick = 0; tick < 50_000; tick++) played();
  const packet = garbage(() => Object.assign(played, { kept: new Uint8Array(12) }) && undefined);
  const bytes = garbage(played) / 2;
  const detail = `${bytes.toFixed(0)} bytes a tick, against ${packet.toFixed(0)} for the packet that the transport is handed`;
  return judge('garbage in steady play, in packets', bytes / packet, { atMost: 4 }, detail);
}

function heap() {
  const network = createNetwork({ conditions: { delay: 50, jitter: 10, loss: 0.05 } });
  const step = (state, pads, frame) => {
    nudge(state, pads, frame);
    if (frame.pressed(0, 'left')) frame.emit('step');
  };
  const matches = network.play(defineGame({ version: 'bench', input, init: () => fighters(10), step }));
  for (const match of matches) match.onEffect('step', () => {});
  network.run(5 * 60_000);
  const before = liveBytes();
  network.run(30 * 60_000);
  const growth = (liveBytes() - before) / 1024;
  if (matches.some((match) => match.confirmedTick < 35 * 3590)) return ['the long match did not play at full speed'];
  // One number kept per tick and peer would be 1,700 kB.
  return judge(
    'heap growth over 30 simulated minutes, in kB',
    growth,
    { atMost: 100 },
    `from ${(before / 1024).toFixed(0)} kB`,
  );
}

export default async function run() {
  return [...(await emptyGame()), ...typedState(), ...plainState(), ...steadyGarbage(), ...heap()];
}
