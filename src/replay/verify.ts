import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { HitconfirmError } from '../base/error.js';
import { codecOf } from '../input/schema.js';
import { Divergence, Playback } from '../record/playback.js';
import { checkSameGame, type MatchRecord, type StartRecord, unpackTicks } from '../record/records.js';
import { storeFlow } from '../record/stored-flow.js';
import { checkGame, type Game, type MatchResult, type Setup } from '../rollback/game.js';
import { FORMAT_VERSION, readWhole } from './replay-file.js';

export interface ReplayFacts extends Setup {
  /** The version of the file's format. */
  readonly format: number;
  /** The game's `version`. */
  readonly game: string;
  /** The game's `contentHash`, if it has one. */
  readonly contentHash: unknown;
  /** 0, unless the recording began late. */
  readonly firstTick: number;
  /** The tick after the last. */
  readonly ticks: number;
  /** How long it lasts, to the nearest second. */
  readonly seconds: number;
  /** How often the replay jumps to a stored state, as after a resync. Its inputs do not prove such a state. */
  readonly restores: number;
  /** False if the file is cut off. */
  readonly complete: boolean;
  /** Whether the simulation reached the result. False if the match was closed or cut off first. */
  readonly decided: boolean;
  /** How the match ended. There is none if the file is cut off. */
  readonly result: MatchResult | undefined;
}

/** What `verifyReplay` found. */
export interface ReplayReport extends ReplayFacts {
  /** Whether the game does what the file says. A file that is cut off can be `ok`, and one that is not `ok` has no `result`. */
  readonly ok: boolean;
  /** SHA-256 of all that decides the match, in hex. It does not depend on who recorded it. */
  readonly inputsHash: string;
  /** The first tick that differs, or on which the game throws. */
  readonly badTick: number | undefined;
  /** What the game threw there, as text. */
  readonly gameError: string | undefined;
}

/** Resimulates a replay, as `hitconfirm replay verify` does. It throws for a file that is damaged or of another game. */
export function verifyReplay<Input, State>(game: Game<Input, State>, file: Uint8Array | ArrayBuffer): ReplayReport {
  checkGame(game);
  const verifier = new ReplayVerifier(game);
  try {
    for (const record of readWhole(file, 'verifyReplay')) verifier.add(record);
    return verifier.report();
  } finally {
    verifier.dispose();
  }
}

/** What a replay says of itself. */
export class ReplaySummary {
  start: StartRecord | undefined;
  firstTick: number | undefined;
  ticks: number = 0;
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
  private gameError: string | undefined;
  private result: MatchResult | undefined;
  private readonly game: Game<Input, State>;
  private readonly summary: ReplaySummary = new ReplaySummary();
  private readonly inputsHash: ReturnType<typeof sha256.create> = sha256.create();
  private playback: Playback<Input, State> | undefined;
  private players: number = 0;

  constructor(game: Game<Input, State>) {
    this.game = game;
  }

  add(record: MatchRecord): void {
    if (record.type === 'start') {
      checkSameGame(this.game, record, 'The replay');
      this.players = record.peerOf.length;
    }
    this.summary.add(record);
    this.hash(record, this.players);
    if (this.badTick !== undefined) return;
    try {
      if (record.type === 'start') this.playback = new Playback(this.game, record);
      const playback = this.playback as Playback<Input, State>;
      if (record.type === 'end') this.result = playback.checkEnd(record);
      else playback.skip(record);
    } catch (error) {
      if (error instanceof HitconfirmError && error.code === 'malformed') throw error;
      if (!(error instanceof Divergence)) this.gameError = String(error);
      this.badTick = error instanceof Divergence ? error.tick : (this.playback?.simulation.tick ?? 0);
    }
  }

  /** Call it once, after the last record. */
  report(): ReplayReport {
    const { badTick, gameError, result } = this;
    const facts = this.summary.toJSON();
    const ok = badTick === undefined;
    const inputsHash = bytesToHex(this.inputsHash.digest());
    // The file's own claim must not pass for a verified result.
    return { ok, inputsHash, badTick, gameError, ...facts, decided: ok && facts.decided, result };
  }

  dispose(): void {
    this.playback?.simulation.dispose();
  }

  /** All that decides the match, in a form that does not depend on who recorded it or in what pieces. */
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
      this.inputsHash.update(JSON.stringify([record.game, setup, record.peerOf, record.rejoinTicks]));
    } else if (record.type === 'key') {
      this.inputsHash.update(JSON.stringify([record.tick, record.frame, storeFlow(record.flow), record.checksum]));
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
    this.inputsHash.update(bytes);
  }
}
