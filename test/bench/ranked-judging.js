// What ranked.js races: the bare steps of a match of the example fighter, and all that the server does to judge it.
import { bot } from '../../examples/fighter/bot.js';
import { game } from '../../examples/fighter/game.js';
import { BEAT_MS, Referee } from '../../signaling/ranked/referee.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { codecOf } from '../../src/input/schema.js';
import { encodeRecord, unpackTicks } from '../../src/record/records.js';
import { FrameContext } from '../../src/rollback/frame.js';
import { recorded } from '../ranked/recorded.js';
import { rng } from './referee/rng.js';

export { game };

const LIMITS = { joinMs: 1e4, startMs: 1e4, graceMs: 3000, stallMs: 1e5, matchMs: 1e6, streamBytes: 2 ** 22 };

/** A whole fight between two bots, which is the same for the same terms. */
export function fight(terms, options) {
  const padsFor = ({ state }) =>
    [0, 1].map((index) => bot({ players: [{ index, local: true }], state }, rng(terms.seed + index)));
  return recorded(game, terms, { ticks: 1e5, padsFor, ...options }).records;
}

export function contenders(terms) {
  // Two pages never cut their records at the same ticks.
  const [first, second] = [15, 16].map((batch) => fight(terms, { batch }));
  const inputs = first.flatMap((record) => {
    const [ann = [], bo] = record.type === 'ticks' ? unpackTicks(codecOf(game.input), record, 2) : [];
    return ann.map(({ data }, i) => [data, bo[i].data]);
  });
  const messages = [first, second]
    .flatMap((records, player) =>
      records.map((record, from) => ({
        player,
        at: (1000 * (record.end ?? record.tick ?? 0)) / terms.tickRate,
        message: { type: 'records', from, records: [encodeRecord(record)] },
      })),
    )
    .sort((a, b) => a.at - b.at);

  function bare() {
    const state = game.init(first[0].setup);
    const frame = new FrameContext(2, codecOf(game.input).neutral.data, { emit() {} });
    for (const now of inputs) {
      frame.inputs = now;
      game.step(state, now, frame);
      frame.before = now;
      frame.number++;
    }
    if (!frame.ending) throw new Error('The bare steps did not reach the end of the fight');
  }

  function compare() {
    const referee = new Referee({ id: 'bench', users: ['ann', 'bo'], game, terms, limits: LIMITS }, 0);
    let [beatAt, job] = [0, undefined];
    for (const { player, at, message } of messages) {
      for (; beatAt < at; beatAt += BEAT_MS) {
        referee.beat(beatAt);
        job ??= referee.takeJob();
      }
      referee.hear(player, message);
      job ??= referee.takeJob();
    }
    return { referee, job };
  }

  function judge() {
    const { referee, job } = compare();
    referee.resimulated(resimulate(game, job));
    if (referee.report.outcome !== 'decided') throw new Error(`The fight was ${referee.report.outcome}`);
  }

  return { ticks: inputs.length, bare, compare, judge };
}
