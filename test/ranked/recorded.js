// The records of a duel, without a network.
import { codecOf } from '../../src/input/schema.js';
import { joined } from '../../src/protocol/bulk-channel.js';
import { RecordWriter } from '../../src/record/record-writer.js';
import { fileHeader, framed } from '../../src/replay/replay-file.js';
import { Simulation } from '../../src/rollback/simulation.js';
import { randomInput } from '../../src/testing.js';

/** Plays at most `ticks` ticks and writes `batch` of them to a record. `padsFor(simulation)` gives the input. */
export function recorded(game, terms, { ticks, batch = 15, padsFor }) {
  const { seed, settings, tickRate, checksumInterval, rejoinTimeout } = terms;
  const players = ['Ann', 'Bo'].map((name) => ({ name, data: undefined }));
  const rejoinTicks = (rejoinTimeout * tickRate) / 1000;
  const setup = { seed, players, settings, tickRate };
  const info = { id: 1, peers: ['a', 'b'], setup, peerOf: [0, 1], checksumInterval, rejoinTicks };
  const simulation = new Simulation(game, info, { rollbackWindow: 0 });
  const records = [];
  const writer = new RecordWriter(game, batch, (record) => records.push(record));
  const pads = padsFor?.(simulation) ?? [0, 1].map((player) => randomInput(game.input, 2 * seed + player));
  while (simulation.tick < ticks && !simulation.over) {
    for (const [player, queue] of simulation.queues.entries()) queue.add(codecOf(game.input).pack(pads[player](), 0));
    simulation.advance();
    writer.follow({ info, simulation }, simulation.ending && { ...simulation.ending.outcome, majority: true });
  }
  writer.flush();
  return { records, simulation };
}

export function jobOf(records) {
  const replay = joined([fileHeader(), ...records.filter(({ type }) => type !== 'end').map(framed)]);
  return { replay, stallTicks: 7200 };
}
