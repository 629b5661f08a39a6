// What smooth, syncTest and the plugin cost, on a small game and a large one. Every figure is a ratio within this run.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { defineGame, defineInput, smooth } from '../../dist/index.js';
import { trackModulesInEsbuild } from '../../dist/plugin.js';
import { objectState } from '../../dist/state.js';
import { createNetwork, syncTest } from '../../dist/testing.js';
import { cpuTime, judge, race } from './measure.js';

const DIST = fileURLToPath(new URL('../../dist', import.meta.url));
const input = defineInput({ left: 'button' });
const against = (ours, other) => `${ours.toFixed(1)} µs, against ${other.toFixed(1)} µs`;

/** Its source is also built as a module, so it uses nothing from this file. */
function swarm(count) {
  class Bee {
    constructor(id) {
      Object.assign(this, { id, x: id, y: 0, heading: id / 7, age: 0 });
    }
    fly(turn) {
      this.heading += turn;
      this.x += 3 * Math.cos(this.heading);
      this.y += 3 * Math.sin(this.heading);
      this.age++;
    }
  }
  return Array.from({ length: count }, (_, id) => new Bee(id));
}

const swarmGame = (count) =>
  defineGame({
    version: '1',
    input,
    init: () => ({ bees: swarm(count) }),
    step({ bees }, inputs, frame) {
      for (const bee of bees) bee.fly(inputs[bee.id & 1].left ? 0.1 : -0.1);
      if (frame.number === 10 ** 6) frame.end([0]);
    },
    ...objectState(),
  });

/** One frame of both players of a duel with rollbacks. `drawing(match)` gives what each does after its update. */
function duel(game, drawing = () => () => {}) {
  const network = createNetwork({ conditions: { delay: 80 } });
  const matches = network.play(game);
  const draws = matches.map(drawing);
  network.run(1000);
  if (!matches[0].stats.total.rollbacks) throw new Error('The duel has no rollbacks');
  return () => {
    network.run(1000 / 60);
    for (const draw of draws) draw();
  };
}

const timed = (contenders, count) => race(contenders, { calls: Math.ceil(20_000 / (count + 30)), clock: cpuTime });

function smoothing(count) {
  const read = ({ bees }) => {
    const places = {};
    for (const { id, x, y } of bees) places[id] = [x, y];
    return places;
  };
  const [ours, bare] = timed([duel(swarmGame(count), (match) => smooth(match, read)), duel(swarmGame(count))], count);
  return judge(`a match that smooths ${count} things, against none`, ours / bare, { atMost: 2 }, against(ours, bare));
}

function testing(count) {
  const [game, ticks] = [swarmGame(count), 200];
  const play = duel(game);
  const played = () => Array.from({ length: ticks / 2 }, play);
  const warn = console.warn;
  console.warn = () => {};
  const times = race([() => syncTest(game, { ticks }), played], {
    calls: 1,
    rounds: 5,
    warmUpRounds: 2,
    clock: cpuTime,
  });
  console.warn = warn;
  const [ours, match] = times.map((time) => time / ticks);
  return judge(
    `a tick of syncTest on ${count} objects, in a match's`,
    ours / match,
    { atMost: 10 },
    against(ours, match),
  );
}

/** The same game, with its state in a module's variables. */
async function underThePlugin(count) {
  const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-bench-'));
  mkdirSync(join(folder, 'game'));
  const rules = `${swarm}\nconst bees = swarm(${count});\nlet frames = 0;
    export function step(_, inputs) { frames++; for (const bee of bees) bee.fly(inputs[bee.id & 1].left ? 0.1 : -0.1); }`;
  writeFileSync(join(folder, 'game/rules.js'), rules);
  const runtime = {
    name: 'runtime',
    setup: ({ onResolve }) =>
      onResolve({ filter: /^hitconfirm\// }, () => ({ path: join(DIST, 'plugin-runtime.js'), external: true })),
  };
  const plugins = [runtime, trackModulesInEsbuild({ include: 'game/**' })];
  const options = { entryPoints: ['game/rules.js'], outfile: 'built.js', absWorkingDir: folder };
  await build({ ...options, bundle: true, format: 'esm', plugins });
  if (!readFileSync(join(folder, 'built.js'), 'utf8').includes('trackModule')) throw new Error('Nothing was tracked');
  const { step } = await import(pathToFileURL(join(folder, 'built.js')));
  rmSync(folder, { recursive: true });
  const game = defineGame({ version: '1', input, init: () => ({}), step, ...objectState() });
  // One page has one set of modules, and two matches would take turns with it. So the opponent plays a stand-in.
  const idle = defineGame({ version: '1', input, init: () => ({}), step() {} });
  const beside = (own) => (peer) => (peer ? idle : own);
  const [ours, bare] = timed([game, swarmGame(count)].map(beside).map(unchecked), count);
  return judge(`a match of ${count} objects under the plugin`, ours / bare, { atMost: 1.5 }, against(ours, bare));
}

function unchecked(gameOf) {
  const network = createNetwork({ conditions: { delay: 80 } });
  const [match] = network.play(gameOf, { checksumInterval: 0 });
  network.run(1000);
  if (!match.stats.total.rollbacks) throw new Error('The duel has no rollbacks');
  return () => network.run(1000 / 60);
}

export default async function run() {
  const misses = [2, 1000].flatMap(smoothing).concat([10, 1000].flatMap(testing));
  for (const count of [10, 1000]) misses.push(...(await underThePlugin(count)));
  return misses;
}
