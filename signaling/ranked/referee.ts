import { hashText } from '../../src/bytes/hash.js';
import { resolveOptions } from '../../src/context/options.js';
import { codecOf } from '../../src/input/schema.js';
import { MAX_DELAY } from '../../src/protocol/limits.js';
import { encodeRecord, startRecord } from '../../src/record/records.js';
import type { Game } from '../../src/rollback/game.js';
import { BATCH_MS, type PageMessage, type Ranked, type RefereeMessage, UNLOGGED_MS } from '../../src/wire/ranked.js';
import { Audit } from './audit.js';
import type { Failed, Findings, Job } from './job.js';
import type { RankedLimits } from './options.js';
import { PlayClock } from './play-clock.js';
import { type Incident, type RankedReport, voidReport } from './report.js';
import { uncheckedReplay } from './resimulate.js';
import { Seat } from './seat.js';

/** How often `beat` is called. A longer gap than three of them is a stall of the server's. */
export const BEAT_MS: number = 100;
/** How long a page's word that it is loading holds. */
const LOADING_MS: number = 1000;

export interface RefereeOptions {
  readonly id: string;
  /** In the order of the players. */
  readonly users: readonly string[];
  /** What gets each of them a socket on a server that is full. */
  readonly tickets: readonly string[];
  readonly game: Game<unknown, unknown>;
  readonly seed: number;
  readonly tickRate: number;
  readonly rejoinTimeout: number;
  readonly limits: Pick<RankedLimits, 'joinMs' | 'startMs' | 'graceMs' | 'stallMs' | 'loadMs' | 'matchMs'>;
  send(player: number, message: RefereeMessage): void;
}

/** What holds unless the log shows that the game had ended. Without a `loser` the match is void. */
interface Ruling {
  readonly reason: string;
  readonly loser?: number;
}

/**
 * Keeps the log of one ranked match, and follows it to its one report. Nothing that a player says of the other counts.
 * It does no I/O: messages and time come in as arguments, and simulations go out as jobs.
 */
export class Referee {
  /** Set once. */
  report: RankedReport | undefined;
  /** To be set before a player connects. */
  settings: unknown;
  readonly #options: RefereeOptions;
  readonly #period: number;
  readonly #seats: readonly Seat[];
  readonly #audit: Audit;
  readonly #incidents: Incident[] = [];
  #now: number;
  /** The time before the start that the limits count. */
  #waitedMs: number = 0;
  #excusedUntil: number = 0;
  #play: { readonly start: Uint8Array; readonly clock: PlayClock } | undefined;
  /** Once it is made, the players are no longer heard. */
  #ruling: Ruling | undefined;
  #job: Job | undefined;
  /** What each player had been charged when the server began to stop. */
  #chargedAtStop: readonly number[] = [0, 0];

  constructor(options: RefereeOptions, now: number) {
    const codec = codecOf(options.game.input);
    this.#options = options;
    this.#period = 1000 / options.tickRate;
    this.#seats = [new Seat(codec), new Seat(codec)];
    this.#audit = new Audit(this.#seats);
    this.#now = now;
  }

  /** The input of such a page may differ from what the newer one has logged. */
  isReplaced(player: number, page: number | undefined): boolean {
    return page !== undefined && page !== this.#seats[player].page;
  }

  connected(player: number, isNewPage: boolean): void {
    const isFirst = !this.#seats[player].page;
    this.#seats[player].connected(isNewPage);
    if (!this.#seats[1 - player].page || (this.report && !this.#play)) return;
    if (isFirst) this.#waitedMs = 0;
    for (const each of isFirst ? [0, 1] : [player]) this.#tellTerms(each);
  }

  /** Returns false if earlier messages were lost on the way, which a new socket mends. */
  hear(player: number, message: PageMessage, now: number): boolean {
    const seat = this.#seats[player];
    this.#pass(now);
    if (this.#ruling || seat.fault) return true;
    if (message.type === 'quit') seat.fault = 'quit';
    else if (message.type === 'pick') this.#pick(seat, message);
    else if (message.type === 'inputs') {
      if (message.from > seat.log.end) return false;
      this.#take(player, message);
    }
    this.#judge();
    return true;
  }

  beat(now: number): void {
    this.#pass(now);
    if (this.#ruling) return;
    for (const [player, { toldAt }] of this.#seats.entries()) if (now - toldAt >= BEAT_MS) this.#tellLog(player);
    this.#judge();
  }

  /** The server cannot hear this player, through its own fault, and `sinceMs` ago it already could not. */
  excuse(player: number, sinceMs: number): void {
    this.#excusedUntil = this.#now + this.#options.limits.graceMs;
    this.#play?.clock.players[player].excuse(this.#excusedUntil, sinceMs);
  }

  /** A player who has yet to log in has gone from the room, and is not waited for. */
  stopWaitingFor(player: number): void {
    if (this.#seats[player].page || this.#now < this.#excusedUntil) return;
    this.#finish({ reason: 'never-began' }, { blamed: this.#options.users[player] });
  }

  /** The server will stop before long. */
  warn(): void {
    this.#chargedAtStop = this.#play?.clock.players.map(({ charged }) => charged) ?? [0, 0];
  }

  /** Ends it now. A player who has held play up for `heldUpMs` since the warning has abandoned it. */
  stop(reason: string, heldUpMs: number = Number.POSITIVE_INFINITY): void {
    const charged = this.#play?.clock.players.map(({ charged }, at) => charged - this.#chargedAtStop[at]) ?? [];
    const loser = charged.findIndex((ms, player) => ms >= heldUpMs && charged[1 - player] < heldUpMs);
    this.#rule(loser < 0 ? { reason } : { reason: 'slow', loser });
  }

  /** The simulation that is wanted now, if one is. Its findings must go to `resimulated`. */
  takeJob(): Job | undefined {
    const [ticks, play] = [this.#ticks, this.#play];
    if (!play || this.#job || this.report || !(this.#ruling || this.#audit.isDue(ticks))) return undefined;
    const bytes = ticks * codecOf(this.#options.game.input).size;
    const logs = this.#seats.map(({ log }) => log.read(0, bytes));
    const checks = this.#seats.flatMap(({ said }) => (said?.check ? [said.check] : []));
    this.#audit.began();
    this.#job = { start: play.start, logs, checks, wantsKey: !this.#ruling };
    return this.#job;
  }

  resimulated(findings: Findings | Failed): void {
    const job = this.#job as Job;
    const { users, game } = this.#options;
    this.#job = undefined;
    if ('failure' in findings) {
      this.#finish({ reason: findings.failure }, { replay: uncheckedReplay(game, job) });
      return;
    }
    const { end, replay, state, key } = findings;
    for (const [player, tick] of this.#audit.judge(findings).entries()) {
      if (tick === undefined) continue;
      this.#incidents.push({ kind: 'desync', user: users[player], tick });
      if (!end && !this.#ruling) this.#seats[player].correct(tick, key);
    }
    if (end) {
      const winners = end.winners.map((player) => users[player]);
      this.#finish({ reason: end.reason }, { replay, state, outcome: 'decided', winners });
    } else if (this.#ruling && !job.wantsKey) this.#finish(this.#ruling, { replay, state });
  }

  /** How many the log has of both players. */
  get #ticks(): number {
    return Math.min(this.#seats[0].log.end, this.#seats[1].log.end);
  }

  #pass(now: number): void {
    const elapsed = now - this.#now;
    this.#now = now;
    if (elapsed > 3 * BEAT_MS) {
      this.#play?.clock.skip(elapsed);
      for (const player of [0, 1]) this.excuse(player, 0);
    }
    if (now >= this.#excusedUntil) this.#waitedMs += elapsed;
    this.#play?.clock.advance(now);
  }

  #pick(seat: Seat, { name, data }: Ranked<'pick'>): void {
    const { game, id, users: peers, seed, tickRate, rejoinTimeout, limits } = this.#options;
    if (seat.pick || this.#seats.some(({ page }) => !page)) return;
    try {
      const { delay: _, ...pick } = resolveOptions({ localPlayers: [{ name, data }] }).localPlayers[0];
      if (game.rules?.allowPick?.(structuredClone(pick), this.settings) ?? true) seat.pick = pick;
    } catch {
      // A check such as `data.fighter.length < 9` throws on a pick of another shape.
    }
    if (!seat.pick) seat.fault = 'pick-refused';
    const players = this.#seats.flatMap(({ pick }) => pick ?? []);
    if (players.length === 2) {
      const setup = { seed, players, settings: this.settings, tickRate };
      const terms = { checksumInterval: 30, rejoinTicks: 0, stallTicks: Math.ceil(limits.stallMs / this.#period) };
      const start = encodeRecord(startRecord(game, { id: hashText(id) >>> 0, peers, peerOf: [0, 1], setup, ...terms }));
      this.#play = { start, clock: new PlayClock(this.#now, this.#period, rejoinTimeout, limits.loadMs) };
    }
    for (const player of [0, 1]) this.#tellTerms(player);
  }

  #take(player: number, message: Ranked<'inputs'>): void {
    const seat = this.#seats[player];
    const clock = this.#play?.clock;
    const before = seat.log.end;
    seat.hear(message, this.#now);
    if (clock) {
      // Twice what an honest page can be ahead by, when it has not heard that the clock has lost time.
      const limit = (Math.max(0, clock.time) + 2 * UNLOGGED_MS) / this.#period + MAX_DELAY;
      seat.fault = seat.append(message, limit, clock.time);
      if (seat.log.end > before) clock.grew(player, seat.log.end * this.#period);
      if (message.isLoading) clock.players[player].loadingUntil = this.#now + LOADING_MS;
      this.#audit.hear(player);
      this.#noteContradiction(1 - player, message.contradicted);
    }
    // Neither page goes on from an end that they agree on, even if the server then finds none.
    const isAgreed = this.#audit.isAgreed;
    if (isAgreed) this.#rule({ reason: 'not-deterministic' });
    if (seat.log.end > before || isAgreed) this.#tellLog(1 - player);
    // In play, its answer goes along with the opponent's next input.
    if (!message.inputs.length || isAgreed || this.#now - seat.toldAt > 2 * BATCH_MS) this.#tellLog(player);
  }

  #noteContradiction(liar: number, tick: number | undefined): void {
    const user = this.#options.users[liar];
    if (tick === undefined || this.#incidents.some((each) => each.kind === 'contradiction' && each.user === user))
      return;
    const arrival = this.#seats[liar].arrivalOf(tick);
    if (arrival !== undefined)
      this.#incidents.push({ kind: 'contradiction', user, tick, lateMs: Math.round(arrival - tick * this.#period) });
  }

  #judge(): void {
    const seats = this.#seats;
    if (this.#ruling) return;
    const { joinMs, startMs, graceMs, matchMs, stallMs } = this.#options.limits;
    const clock = this.#play?.clock;
    if (!clock) {
      const absent = seats.findIndex(({ page }) => !page);
      const unpicked = seats.filter(({ pick }) => !pick);
      if (absent >= 0 && (this.#waitedMs > joinMs || seats[1 - absent].fault)) {
        const blamed = this.#options.users[seats[1 - absent].fault ? 1 - absent : absent];
        this.#finish({ reason: 'never-began' }, { blamed });
      } else if (absent < 0 && this.#waitedMs > startMs) {
        if (unpicked.length === 2) this.#rule({ reason: 'never-began' });
        else unpicked[0].fault ??= 'no-pick';
      }
    }
    for (const [player, allowance] of clock?.players.entries() ?? []) {
      if (!clock || allowance.left > 0 || seats[player].fault) continue;
      const other = clock.players[1 - player];
      if (other.left < graceMs && clock.isStill(allowance) && clock.isStill(other) && !seats[1 - player].fault) {
        if (clock.isIdle(other) || other.logged <= allowance.logged) this.#rule({ reason: 'both-gone' });
      }
      seats[player].fault = clock.isStill(allowance) ? 'silent' : 'slow';
    }
    // A fault counts once the other's log has got as far, since the game may have ended before it.
    const loser = seats.findIndex(({ fault, log }) => fault && log.end === this.#ticks);
    if (loser >= 0) this.#rule({ reason: seats[loser].fault as string, loser });
    // Pauses have their own budget, and time that the clock has lost is no part of the log.
    if (this.#ticks * this.#period > matchMs + 2 * stallMs) this.#rule({ reason: 'too-long' });
  }

  #rule(ruling: Ruling): void {
    this.#ruling ??= ruling;
    if (!this.#play) this.#finish(this.#ruling, {});
  }

  #finish({ reason, loser }: Ruling, more: Partial<RankedReport>): void {
    const { users } = this.#options;
    const loss =
      loser !== undefined && ({ outcome: 'abandoned', winners: [users[1 - loser]], blamed: users[loser] } as const);
    this.#ruling ??= { reason };
    this.report ??= { ...voidReport(this.#options, reason), incidents: this.#incidents, ...loss, ...more };
  }

  #tellTerms(player: number): void {
    const { id, users, tickets, send } = this.#options;
    const { page, corrections, correction } = this.#seats[player];
    send(player, {
      type: 'terms',
      id,
      users,
      player,
      page,
      ticket: tickets[player],
      picked: this.#seats.map(({ pick }) => pick !== undefined),
      ends: this.#seats.map(({ log }) => log.end),
      corrections: corrections - (correction ? 1 : 0),
      start: this.#play?.start,
    });
  }

  #tellLog(player: number): void {
    const seat = this.#seats[player];
    const clock = this.#play?.clock;
    const logs = this.#seats.map(({ log }) => log);
    let pieces = seat.takePieces(logs, this.#now);
    seat.toldAt = this.#now;
    while (seat.said) {
      this.#options.send(player, {
        type: 'log',
        time: this.#now,
        epoch: clock?.epoch ?? this.#now,
        echo: seat.said.sentAt + this.#now - seat.saidAt,
        ends: logs.map(({ end }) => end),
        timeLeft: [0, 1].map((each) => Math.max(0, Math.round(clock?.players[each].left ?? 0))),
        pieces,
        correction: seat.correction,
        isAgreed: this.#audit.isAgreed,
      });
      pieces = seat.takePieces(logs, this.#now);
      if (!pieces.length) break;
    }
  }
}
