import type { Game } from '../../src/rollback/game.js';
import type { MatchTerms, RankedClientMessage, Verdict } from '../../src/wire/ranked.js';
import { Attendance } from './attendance.js';
import type { Findings, Job } from './job.js';
import { RecordComparison } from './record-comparison.js';
import { concedes, mayConcede, type RefereeLimits, Rules, type Ruling, rulingAfter } from './rules.js';

export type { RefereeLimits };

/** How often `beat` is called. */
export const BEAT_MS: number = 250;
/** A stream may run at twice real time, and this far ahead of that. It is lenient, since it only bounds the work. */
const HEAD_START_MS: number = 30_000;
/** A stream that trails the other by more than this is not keeping up, even if it moves. */
const MOST_LAG_SECONDS: number = 10;

/** What the server made of a ranked match, with the evidence. */
export interface RankedReport extends Verdict {
  /** What both players agreed on, as a replay file. There is none if they never agreed on a start. */
  readonly replay: Uint8Array | undefined;
  /** The state where that replay stops, as plain data. There is none if it takes over 1 MiB, or the game failed. */
  readonly state: unknown;
}

export interface RefereeOptions {
  readonly id: string;
  /** In the order of the players. */
  readonly users: readonly string[];
  readonly game: Game<unknown, unknown>;
  readonly terms: MatchTerms;
  readonly limits: RefereeLimits;
}

/**
 * Follows one ranked match to its one report. It does no I/O: messages and time come in as arguments, and resimulations
 * go out as jobs. rules.ts has the rules.
 */
export class Referee {
  /** Set once. */
  report: RankedReport | undefined;
  readonly #options: RefereeOptions;
  readonly #players: readonly Attendance[] = [new Attendance(), new Attendance()];
  readonly #records: RecordComparison;
  readonly #rules: Rules;
  readonly #createdAt: number;
  #lastBeatAt: number;
  /** The referee's clock, which stands still while the server is stalled. */
  #now: number = 0;
  #keptUpTo: number = 0;
  /** What holds unless the resimulation shows otherwise. Once it is made, the players are no longer heard. */
  #ruling: Ruling | undefined;
  #onFindings: ((findings: Findings) => void) | undefined;
  /** The players whose `end` record has yet to be tried, against the agreed ticks and as a concession. */
  readonly #endsToCheck: Set<number> = new Set([0, 1]);
  readonly #concessionsToCheck: Set<number> = new Set([0, 1]);
  /** By player who has said `overdue`. The agreed ticks may lag its count, so they are tried at doubling intervals. */
  readonly #stallChecks: Map<number, { at: number; wait: number }> = new Map();

  constructor(options: RefereeOptions, now: number) {
    const { game, terms, limits } = options;
    this.#options = options;
    this.#records = new RecordComparison(game, terms, limits.streamBytes);
    this.#rules = new Rules(this.#players, terms.rejoinTimeout, limits);
    this.#createdAt = this.#lastBeatAt = now;
  }

  connected(player: number): void {
    this.#players[player].connect(this.#now);
  }

  disconnected(player: number): void {
    this.#players[player].connected = false;
  }

  /** The server may be the cause of the player's silence, from now until it is next heard. */
  excuse(player: number): void {
    if (!this.#players[player].departure) this.#players[player].excused = true;
  }

  received(player: number): number {
    return this.#records.streams[player].received;
  }

  hear(player: number, message: RankedClientMessage): void {
    if (this.#ruling || message.type === 'login' || message.type === 'ping' || message.type === 'packet') return;
    const attendance = this.#players[player];
    attendance.hear(this.#now);
    if (message.type === 'records') this.#addRecords(player, message.from, message.records);
    else if (message.type === 'quit') attendance.quit();
    else if (message.type === 'dispute') this.#dispute(attendance);
    else if (!this.#stallChecks.has(player)) this.#stallChecks.set(player, { at: this.#now + BEAT_MS, wait: BEAT_MS });
  }

  beat(now: number): void {
    const elapsed = Math.min(now - this.#lastBeatAt, 2 * BEAT_MS);
    this.#lastBeatAt = now;
    this.#now += elapsed;
    this.#rules.pass(this.#now, elapsed, this.#hasKeptUp());
  }

  stop(reason: string): void {
    this.#ruling ??= this.#rules.rule(this.#now) ?? { outcome: 'void', reason };
  }

  /** The resimulation that is due, if one is. Ask after every other call, and answer with `resimulated`. */
  takeJob(): Job | undefined {
    if (this.report) return undefined;
    this.#ruling ??= this.#rules.rule(this.#now);
    if (this.#onFindings) return undefined;
    return this.#ruling ? (this.#concessionJob(this.#ruling) ?? this.#finalJob(this.#ruling)) : this.#claimJob();
  }

  resimulated(findings: Findings): void {
    const onFindings = this.#onFindings;
    this.#onFindings = undefined;
    onFindings?.(findings);
  }

  #addRecords(player: number, from: number, records: readonly Uint8Array[]): void {
    const stream = this.#records.streams[player];
    if (from > stream.received) return;
    const mostMs = 2 * (this.#lastBeatAt - this.#createdAt) + HEAD_START_MS;
    for (let i = stream.received - from; i < records.length; i++)
      this.#records.add(player, records[i], this.#ticksIn(mostMs));
    if (stream.received) this.#rules.begin(player, this.#now);
    if (stream.end) this.#players[player].finish();
    const { parting } = this.#records;
    if (parting) this.#rules.dispute(parting, this.#now);
  }

  #dispute(attendance: Attendance): void {
    attendance.finish();
    this.#rules.dispute('cannot-go-on', this.#now);
  }

  /** Whether more was agreed since the last beat. One who trailed far behind could disown more than the last seconds. */
  #hasKeptUp(): boolean {
    const { agreedTicks, streams } = this.#records;
    const lag = Math.max(streams[0].lastTick, streams[1].lastTick) - agreedTicks;
    if (agreedTicks === this.#keptUpTo || lag > MOST_LAG_SECONDS * this.#options.terms.tickRate) return false;
    this.#keptUpTo = agreedTicks;
    return true;
  }

  /** Tries a player's claim that the game has ended, or that the other has stalled. The match may go on after it. */
  #claimJob(): Job | undefined {
    const { streams, agreedTicks } = this.#records;
    const isReached = (player: number): boolean => (streams[player].end?.tick ?? Infinity) <= agreedTicks;
    const claimsEnd = [0, 1].filter((player) => isReached(player) && this.#endsToCheck.delete(player)).length > 0;
    const stallCheck = [...this.#stallChecks.values()].find(({ at }) => at <= this.#now);
    if (stallCheck) {
      stallCheck.wait *= 2;
      stallCheck.at = this.#now + stallCheck.wait;
    }
    const replay = (claimsEnd || stallCheck) && this.#records.replay();
    if (!replay) return undefined;
    return this.#job(replay, (findings) => {
      const ruling = rulingAfter(findings);
      if (ruling) this.#conclude(ruling, findings);
      else if (findings.differs || claimsEnd) this.#rules.dispute('resimulation-differs', this.#now);
    });
  }

  /** Tries a complete record that goes on past the agreed ticks, and gives the match to the other player. */
  #concessionJob(ruling: Ruling): Job | undefined {
    for (const player of this.#concessionsToCheck) {
      this.#concessionsToCheck.delete(player);
      const { end } = this.#records.streams[player];
      if (!end || end.tick <= this.#records.agreedTicks || !mayConcede(player, end.result, ruling)) continue;
      const replay = this.#records.replayBy(player);
      if (!replay) continue;
      return this.#job(replay, (findings) => {
        const found = rulingAfter(findings);
        if (found && concedes(player, found, ruling)) this.#conclude(found, findings);
      });
    }
    return undefined;
  }

  #finalJob(ruling: Ruling): Job | undefined {
    const replay = this.#records.replay();
    if (!replay) {
      this.#conclude(ruling, undefined);
      return undefined;
    }
    return this.#job(replay, (findings) => this.#conclude(rulingAfter(findings) ?? ruling, findings));
  }

  #job(replay: Uint8Array, onFindings: (findings: Findings) => void): Job {
    this.#onFindings = onFindings;
    return { replay, stallTicks: this.#ticksIn(this.#options.limits.stallMs) };
  }

  #conclude(ruling: Ruling, findings: Findings | undefined): void {
    const { id, users } = this.#options;
    const { outcome, reason, winners = [] } = ruling;
    const { replay, state } = findings ?? {};
    this.#ruling = ruling;
    this.report = { id, users, outcome, winners: users.filter((_, i) => winners.includes(i)), reason, replay, state };
  }

  #ticksIn(ms: number): number {
    return (ms * this.#options.terms.tickRate) / 1000;
  }
}
