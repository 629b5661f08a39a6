import { HitconfirmError } from '../base/error.js';
import { codecOf } from '../input/schema.js';
import { Divergence, Playback } from '../record/playback.js';
import { checkSameGame, type MatchRecord, type StartRecord, unpackTicks } from '../record/records.js';
import { storeFlow } from '../record/stored-flow.js';
import type { Game, MatchResult, Setup } from '../rollback/game.js';
import { FORMAT_VERSION } from './replay-file.js';

export interface ReplayFacts extends Setup {
  readonly format: number;
  readonly game: string;
  readonly contentHash: unknown;
  readonly firstTick: number;
  readonly ticks: number;
  readonly seconds: number;
  readonly restores: number;
  readonly complete: boolean;
  readonly decided: boolean;
  readonly result: MatchResult | undefined;
}

/** What a replay says of itself. */
export class ReplaySummary {
  start: StartRecord | undefined;
  firstTick: number | undefined;
  ticks: number = 0;
  /** How often it goes on from a stored state rather than from its inputs. */
  restores: number = 0;
  result: MatchResult | undefined;
  /** Whether the simulation reached the result. Otherwise a loss that is cut short could pass for a draw. */
  decided: boolean = false;

  add(record: MatchRecord): void {
    if (record.type === 'start') this.start = record;
    else this.firstTick ??= record.tick;
    if (record.type === 'key' && record.state) this.restores++;
    if (record.type !== 'start') this.ticks = record.type === 'ticks' ? record.end : record.tick;
    if (record.type !== 'end') return;
    this.result = record.result;
    this.decided = record.digest !== undefined;
  }

  toJSON(): ReplayFacts {
    const { game, content, setup } = this.start as StartRecord;
    const { firstTick = 0, ticks, restores, decided, result } = this;
    const seconds = Math.round(Math.max(0, ticks - firstTick) / setup.tickRate);
    return {
      format: FORMAT_VERSION,
      game,
      contentHash: content,
      ...setup,
      firstTick,
      ticks,
      seconds,
      restores,
      complete: !!result,
      decided,
      result,
    };
  }
}

/** Resimulates a replay record by record, in bounded memory. */
export class ReplayVerifier<Input, State> {
  /** The first tick at which the game and the record differ. Nothing is simulated after it. */
  badTick: number | undefined;
  /** What the game threw there, if it did. */
  gameError: string | undefined;
  private readonly game: Game<Input, State>;
  private readonly digest: (part: Uint8Array | string) => void;
  private playback: Playback<Input, State> | undefined;
  private players: number = 0;

  /** `digest` gets all that decides the match, in a form that does not depend on who recorded it or in what pieces. */
  constructor(game: Game<Input, State>, digest: (part: Uint8Array | string) => void) {
    this.game = game;
    this.digest = digest;
  }

  add(record: MatchRecord): void {
    if (record.type === 'start') {
      checkSameGame(this.game, record, 'The replay');
      this.players = record.peerOf.length;
    }
    this.hash(record, this.players);
    if (this.badTick !== undefined) return;
    try {
      if (record.type === 'start') this.playback = new Playback(this.game, record, () => {});
      const playback = this.playback as Playback<Input, State>;
      if (record.type === 'key') playback.takeKey(record);
      if (record.type === 'end') playback.checkEnd(record);
      while (record.type === 'ticks' && playback.simulation.tick < record.end) playback.step(record);
      playback.simulation.effects.settle(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY, () => {});
    } catch (error) {
      if (error instanceof HitconfirmError && error.code === 'malformed') throw error;
      if (!(error instanceof Divergence)) this.gameError = String(error);
      this.badTick = error instanceof Divergence ? error.tick : (this.playback?.simulation.tick ?? 0);
    }
  }

  private hash(record: MatchRecord, players: number): void {
    const codec = codecOf(this.game.input);
    // Users keep the hash, so these names and their order never change.
    if (record.type === 'start') {
      const { seed, tickRate, settings } = record.setup;
      const setup = {
        seed,
        tickRate,
        settings,
        players: record.setup.players.map(({ name, data }) => ({ name, data })),
      };
      this.digest(JSON.stringify([record.game, setup, record.peerOf, record.rejoinTicks]));
    } else if (record.type === 'key') {
      this.digest(JSON.stringify([record.tick, record.frame, storeFlow(record.flow), record.checksum]));
    }
    if (record.type !== 'ticks') return;
    const rows = unpackTicks(codec, record, players);
    const width = codec.size + 1;
    const bytes = new Uint8Array((record.end - record.tick) * players * width);
    rows.forEach((row, player) => {
      for (const [i, input] of row.entries()) bytes.set(input.bytes, (i * players + player) * width + 1);
    });
    for (const [player, tick, kind] of record.cuts)
      bytes[((tick - record.tick) * players + player) * width] = kind.charCodeAt(0);
    this.digest(bytes);
  }
}
