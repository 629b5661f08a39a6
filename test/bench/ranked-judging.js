// What ranked.js races: the bare steps of a match of the example fighter, and all that the server does to judge it.
import { bot } from '../../examples/fighter/bot.js';
import { game } from '../../examples/fighter/game.js';
import { BEAT_MS, Referee } from '../../signaling/ranked/referee.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { codecOf } from '../../src/input/schema.js';
import { InputLog } from '../../src/record/input-log.js';
import { decodeRecord } from '../../src/record/records.js';
import { FrameContext } from '../../src/rollback/frame.js';
import { Simulation } from '../../src/rollback/simulation.js';
import { rng } from './referee/rng.js';

export { game };

export const TICKS_A_BATCH = 4;
const PERIOD = 1000 / 60;
const LIMITS = { joinMs: 1e4, startMs: 1e4, graceMs: 3000, stallMs: 1e5, loadMs: 1e4, matchMs: 1e6 };
const TERMS = { id: 'bench', users: ['ann', 'bo'], tickets: ['', ''], seed: 1, tickRate: 60, rejoinTimeout: 20_000 };
const codec = codecOf(game.input);

function startedReferee(send) {
  const referee = new Referee({ ...TERMS, game, limits: LIMITS, send }, 0);
  for (const player of [0, 1]) referee.connected(player, true);
  for (const player of [0, 1]) referee.hear(player, { type: 'pick', name: '' }, 0);
  return referee;
}

/** A whole fight between two bots: its setup, each player's log, and what the two pages send, batch by batch. */
export function fight() {
  let start;
  startedReferee((_, terms) => (start = terms.start));
  const info = decodeRecord(start);
  const simulation = new Simulation(game, info, { rollbackWindow: 0 });
  const { state } = simulation;
  const bots = [0, 1].map((index) => bot({ players: [{ index, local: true }], state }, rng(TERMS.seed + index)));
  const logs = bots.map(() => new InputLog(codec));
  const batches = [];
  let [check, from] = [undefined, 0];
  simulation.observer = { checksummed: (...newest) => (check = newest) };
  while (!simulation.over) {
    for (const [player, log] of logs.entries()) {
      log.add(codec.pack(bots[player](player), 0));
      simulation.queues[player].add(log.real(log.end - 1));
    }
    simulation.advance();
    if (logs[0].end - from < TICKS_A_BATCH && !simulation.over) continue;
    const end = simulation.ending && [simulation.ending.tick, simulation.ending.digest];
    const has = [from * codec.size, from * codec.size, 0];
    const batch = { type: 'inputs', from, has, corrections: 0, sentAt: from * PERIOD, isLoading: false, check, end };
    batches.push(logs.map((log) => ({ ...batch, inputs: log.read(from * codec.size) })));
    from = logs[0].end;
  }
  return { setup: info.setup, logs, batches };
}

export function contenders() {
  const { setup, logs, batches } = fight();
  const inputs = Array.from({ length: logs[0].end }, (_, tick) => logs.map((log) => log.real(tick).data));

  function bare() {
    const state = game.init(setup);
    const frame = new FrameContext(2, codec.neutral.data, { emit() {} });
    for (const now of inputs) {
      frame.inputs = now;
      game.step(state, now, frame);
      frame.before = now;
      frame.number++;
    }
    if (!frame.ending) throw new Error('The bare steps did not reach the end of the fight');
  }

  function keepLog() {
    const referee = startedReferee(() => {});
    let [beatAt, job] = [0, undefined];
    for (const batch of batches) {
      const now = batch[0].sentAt + 500;
      for (; beatAt < now; beatAt += BEAT_MS) referee.beat(beatAt);
      for (const [player, message] of batch.entries()) {
        referee.hear(player, message, now);
        job ??= referee.takeJob();
      }
    }
    return { referee, job };
  }

  function judge() {
    const { referee, job } = keepLog();
    referee.resimulated(resimulate(game, job));
    if (referee.report.outcome !== 'decided') throw new Error(`The fight was ${referee.report.outcome}`);
  }

  return { ticks: inputs.length, bare, keepLog, judge };
}
