import { deserialize, serialize } from 'node:v8';
import type { PackedInput } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { joined } from '../../src/protocol/bulk-channel.js';
import { InputLog } from '../../src/record/input-log.js';
import { keyOf, RecordWriter } from '../../src/record/record-writer.js';
import {
  decodeRecord,
  encodeRecord,
  MOST_TICKS_A_RECORD,
  packTicks,
  type StartRecord,
} from '../../src/record/records.js';
import { fileHeader, framed } from '../../src/replay/replay-file.js';
import type { Game } from '../../src/rollback/game.js';
import { Simulation } from '../../src/rollback/simulation.js';
import { cannotTravel } from '../../src/rollback/state-limits.js';
import { isSerializable } from '../../src/rollback/state-store.js';
import type { Findings, Job } from './job.js';

type AnyGame = Game<unknown, unknown>;

const MAX_STATE_BYTES: number = 2 ** 20;
/** Few enough that the input queues still hold them when they are written down. */
const TICKS_AT_ONCE: number = 120;

/** Plays the log until it or the game ends. `progress` counts ticks, for whoever watches from another thread. */
export function resimulate(game: AnyGame, job: Job, progress: Int32Array = new Int32Array(1)): Findings {
  const info = decodeRecord(job.start) as StartRecord;
  const simulation = new Simulation(game, info, { rollbackWindow: 0 });
  const pieces = [fileHeader()];
  const checksums = new Map<number, number>();
  const writer = new RecordWriter(game, MOST_TICKS_A_RECORD, (record) => pieces.push(framed(record)));
  simulation.observer = { checksummed: (tick, checksum): unknown => checksums.set(tick, checksum) };
  try {
    for (const rows of rowsOf(game, job)) {
      for (let at = 0; at < rows[0].length && !simulation.over; at++) {
        for (const [player, queue] of simulation.queues.entries()) queue.add(rows[player][at]);
        simulation.advance();
        progress[0]++;
      }
      simulation.effects.settle(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY, () => {});
      if (simulation.over) break;
      writer.follow({ info, simulation }, undefined);
    }
    const { outcome, digest = 0 } = simulation.ending ?? {};
    writer.follow({ info, simulation }, outcome && { ...outcome, majority: true });
    writer.flush();
    const needsKey = job.wantsKey && !outcome;
    return {
      ticks: simulation.confirmed,
      checksums,
      replay: joined(pieces),
      state: needsKey ? undefined : plainState(simulation),
      key: needsKey ? wholeKey(game, simulation) : undefined,
      end: outcome && { winners: [...outcome.winners], reason: outcome.reason, digest },
    };
  } finally {
    simulation.dispose();
  }
}

/** The log as a replay with no checksums, which takes no simulation. It is for a game that has failed on it. */
export function uncheckedReplay(game: AnyGame, job: Job): Uint8Array {
  const pieces = [fileHeader(), framed({ ...(decodeRecord(job.start) as StartRecord), checksumInterval: 0 })];
  let tick = 0;
  for (const rows of rowsOf(game, job)) {
    const end = tick + rows[0].length;
    pieces.push(
      framed({ type: 'ticks', tick, end, inputs: packTicks(codecOf(game.input), rows), cuts: [], checksums: [] }),
    );
    tick = end;
  }
  return joined(pieces);
}

/** The next few inputs of each player. The referee has checked them all. */
function* rowsOf(game: AnyGame, { logs }: Job): Generator<PackedInput[][]> {
  const players = logs.map(() => new InputLog(codecOf(game.input)));
  for (const [player, log] of players.entries()) log.write(0, logs[player]);
  for (let from = 0; from < players[0].end; from += TICKS_AT_ONCE) {
    const row = new Array(Math.min(TICKS_AT_ONCE, players[0].end - from)).fill(undefined);
    yield players.map((log) => row.map((_, at) => log.real(from + at)));
  }
}

function wholeKey(game: AnyGame, simulation: Simulation<unknown, unknown>): Uint8Array | undefined {
  try {
    if (!isSerializable(game) || !simulation.confirmedTravelsWhole()) return undefined;
    return encodeRecord(keyOf(game, simulation, simulation.serializeConfirmed()));
  } catch (error) {
    if (cannotTravel(error)) return undefined;
    throw error;
  }
}

/** Undefined if it is too large or is not data, which must not cost the match its verdict. */
function plainState({ store }: Simulation<unknown, unknown>): unknown {
  try {
    const bytes = store.withSnapshot((snapshot) => serialize(store.inspect(snapshot)));
    return bytes.length > MAX_STATE_BYTES ? undefined : deserialize(bytes);
  } catch {
    return undefined;
  }
}
