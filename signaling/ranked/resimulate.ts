import { deserialize, serialize } from 'node:v8';
import { Command } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { joined } from '../../src/protocol/bulk-channel.js';
import { Divergence, Playback } from '../../src/record/playback.js';
import {
  encodeRecord,
  type KeyRecord,
  keyRecord,
  type MatchRecord,
  packTicks,
  type StartRecord,
  type TicksRecord,
} from '../../src/record/records.js';
import { framed, ReplayReader } from '../../src/replay/replay-file.js';
import { type Flow, withPlayersBack } from '../../src/rollback/flow.js';
import type { Game } from '../../src/rollback/game.js';
import { checksumsIn, cutsIn, openTicks } from './agreed-record.js';
import type { Findings, GameEnd, Job } from './job.js';

const MAX_STATE_BYTES: number = 2 ** 20;

/**
 * Plays a job's ticks from their inputs alone, and checks its checksums and keys. It throws what the game throws. It
 * counts the ticks in `progress`, where another thread can watch them.
 */
export function resimulate(game: Game<unknown, unknown>, job: Job, progress: Int32Array = new Int32Array(1)): Findings {
  const reader = new ReplayReader();
  const records = reader.read(job.replay);
  const resimulation = new Resimulation(game, records.next().value as StartRecord, job.stallTicks, progress);
  try {
    let checkedBytes = reader.offset;
    for (const record of records) {
      if (!resimulation.follows(record as TicksRecord | KeyRecord))
        return resimulation.findings(job.replay.subarray(0, checkedBytes), record);
      checkedBytes = reader.offset;
    }
    return resimulation.findings(job.replay, undefined);
  } finally {
    resimulation.playback.simulation.dispose();
  }
}

class Resimulation {
  readonly playback: Playback<unknown, unknown>;
  readonly #game: Game<unknown, unknown>;
  readonly #stallTicks: number;
  readonly #progress: Int32Array;
  /** By player: for how many ticks it has held the game up. */
  readonly #heldTicks: number[] = [0, 0];
  #staller: number | undefined;

  constructor(game: Game<unknown, unknown>, start: StartRecord, stallTicks: number, progress: Int32Array) {
    this.#progress = progress;
    this.#game = game;
    this.#stallTicks = stallTicks;
    this.playback = new Playback(game, start, () => {});
  }

  /** Whether the game does what the record says. */
  follows(record: TicksRecord | KeyRecord): boolean {
    const { playback } = this;
    const { simulation } = playback;
    if (record.type === 'key') {
      const isTrue = this.#isTrue(record);
      if (isTrue) playback.takeKey(record);
      return isTrue;
    }
    try {
      while (simulation.tick < record.end) {
        playback.step(record);
        this.#progress[0]++;
        const holder = holderOf(simulation.confirmedFlow);
        if (holder !== undefined && ++this.#heldTicks[holder] > this.#stallTicks) this.#staller ??= holder;
      }
    } catch (error) {
      if (error instanceof Divergence) return false;
      throw error;
    }
    simulation.effects.settle(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY, () => {});
    return true;
  }

  /** `checked` is the file up to the record that the game did not bear out, or else the whole of it. */
  findings(checked: Uint8Array, differing: MatchRecord | undefined): Findings {
    const { ending, confirmed: tick } = this.playback.simulation;
    const last: MatchRecord[] = [];
    if (differing?.type === 'ticks' && tick > differing.tick) last.push(this.#playedPartOf(differing));
    // An end that both played on from may lie in ticks that rest on one player's word.
    const end = differing ? undefined : this.#end();
    if (end && ending?.outcome)
      last.push({ type: 'end', tick, result: { ...ending.outcome, majority: true }, digest: ending.digest });
    const replay = joined([checked, ...last.map(framed)]);
    return { replay, state: this.#plainState(), end, staller: this.#staller, differs: differing !== undefined };
  }

  /** A key may bring players back after a halt. In all else it must say what the simulation says. */
  #isTrue(key: KeyRecord): boolean {
    const { simulation, info } = this.playback;
    const moment = simulation.confirmedMoment();
    const flow = moment.flow.halted ? withPlayersBack(moment.flow, ~key.flow.away, info.peerOf) : moment.flow;
    const expected = keyRecord(codecOf(this.#game.input), { ...moment, flow }, undefined);
    return Buffer.compare(keyBytes(expected), keyBytes(key)) === 0;
  }

  /** An end that comes of a player being dropped is none: the server sees for itself who went. */
  #end(): GameEnd | undefined {
    const { ending, confirmedFlow: flow, queues } = this.playback.simulation;
    if (!ending?.outcome || flow.quit || flow.lost) return undefined;
    const { winners, reason } = ending.outcome;
    const hasEnded = (player: number): boolean =>
      queues[player].real(ending.tick).command === Command.end && !((flow.refused >> player) & 1);
    return { winners, reason, endedBy: reason === 'ended' ? [0, 1].filter(hasEnded) : [] };
  }

  /** The record's ticks that were simulated, with the true checksum on the last, so that the replay verifies. */
  #playedPartOf(record: TicksRecord): TicksRecord {
    const { simulation, info } = this.playback;
    const codec = codecOf(this.#game.input);
    const [tick, end] = [record.tick, simulation.confirmed];
    const rows = openTicks(codec, record).rows.map((row) => row.slice(0, end - tick));
    const checksums = checksumsIn(record, tick, end - 1, info.checksumInterval);
    if (simulation.isChecked(end - 1)) checksums.push(simulation.checksumOf(end - 1));
    return { type: 'ticks', tick, end, inputs: packTicks(codec, rows), cuts: cutsIn(record, tick, end), checksums };
  }

  /** Undefined if it is too large or is not data, which must not cost the match its verdict. */
  #plainState(): unknown {
    const { store } = this.playback.simulation;
    let snapshot: unknown;
    try {
      snapshot = store.save();
      const bytes = serialize(store.inspect(snapshot));
      return bytes.length > MAX_STATE_BYTES ? undefined : deserialize(bytes);
    } catch {
      return undefined;
    } finally {
      store.release(snapshot);
    }
  }
}

/** The player for whom alone the game is waiting. */
function holderOf({ pausedBy, held, ready }: Flow): number | undefined {
  if (pausedBy !== undefined || !held) return pausedBy;
  return ready === 0b01 ? 1 : ready === 0b10 ? 0 : undefined;
}

/** The same for equal keys, whatever the order of their fields. */
function keyBytes({ tick, frame, flow, checksum, lastPlayed }: KeyRecord): Uint8Array {
  return encodeRecord({ type: 'key', tick, frame, flow, checksum, lastPlayed, state: undefined });
}
