import { randomInt } from 'node:crypto';
import type { RefereeMessage } from '../../src/wire/ranked.js';
import { processOf } from '../net/connection.js';
import { reasonOf } from '../net/telemetry.js';
import { withTimeLimit } from '../net/time-limit.js';
import { readRoom } from '../rooms/rooms.js';
import { answer, RECONNECT, type SocketEvent, type ToMatch } from './match-messages.js';
import type { Judge, RankedParts } from './parts.js';
import { BEAT_MS, Referee } from './referee.js';
import { type Pairing, ticketOf } from './registry.js';
import type { RankedReport } from './report.js';

/** A player's latest socket. */
interface Line {
  readonly socket: string;
  readonly openedAt: number;
  isOpen: boolean;
  /** Since its process last said anything of it, not counting any time in which Redis was away. */
  unheardMs: number;
}

/** A process that has said nothing of a socket for this long may have died. */
const DOUBT_MS: number = 1000;
const REPLACED: RefereeMessage = { type: 'error', code: 'replaced', message: 'A newer page or socket took over' };
/** Of each player, so that one cannot crowd the other's login out. */
const MAX_EARLY_MESSAGES: number = 256;

/** A match on the process that owns it. It joins the players' sockets to the referee, and that to the workers. */
export class HostedMatch {
  /** Resolves once, unless the match is dropped first. */
  readonly report: Promise<RankedReport>;
  readonly referee: Referee;
  readonly pairing: Pairing;
  readonly #judge: Judge;
  readonly #parts: RankedParts;
  readonly #lines: (Line | undefined)[] = [undefined, undefined];
  /** What the players have said before `prepare` was done. */
  #early: ToMatch[] | undefined = [];
  #lookedAt: number = performance.now();
  #resolve!: (report: RankedReport) => void;

  constructor(pairing: Pairing, judge: Judge, parts: RankedParts) {
    const tickets = [0, 1].map((player) => ticketOf(pairing, player));
    const terms = { ...parts.config, ...pairing, tickets, game: judge.game, seed: randomInt(2 ** 32) };
    this.pairing = pairing;
    this.#judge = judge;
    this.#parts = parts;
    this.referee = new Referee({ ...terms, send: this.tell.bind(this) }, performance.now());
    this.report = new Promise((resolve): void => {
      this.#resolve = resolve;
    });
  }

  async prepare(): Promise<void> {
    const { config, logger } = this.#parts;
    const { id, users } = this.pairing;
    try {
      this.referee.settings = await withTimeLimit(config.limits.hookMs, (): unknown => config.settingsFor(users));
    } catch (error) {
      logger.error({ id, reason: reasonOf(error) }, 'The settings function failed, so a ranked match is void');
      this.referee.stop('settings-failed');
    }
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const message of early) this.hear(message);
  }

  hear(message: ToMatch): void {
    const { player, socket, event } = message;
    const line = this.#lines[player];
    if (event.type === 'ping') this.#send(socket, { type: 'pong' });
    if (this.#early) {
      const own = this.#early.filter(({ player }) => player === message.player);
      if (own.length < MAX_EARLY_MESSAGES) this.#early.push(message);
    } else if (event.type === 'opened') this.#open(player, socket, event);
    else if (line?.socket !== socket) this.#send(socket, RECONNECT);
    else {
      line.unheardMs = 0;
      if (event.type === 'closed') line.isOpen = false;
      else if (event.type !== 'quiet' && !this.referee.hear(player, event, performance.now()))
        this.#send(socket, RECONNECT);
    }
    this.#advance();
  }

  /** While Redis is away nobody can log in, and nothing comes from other processes. */
  beat(isRedisAway: boolean): void {
    const { rejoinTimeout } = this.#parts.config;
    if (this.#early) return;
    for (const [player, line] of this.#lines.entries()) {
      if (line?.isOpen && processOf(line.socket) === this.#parts.bus.process) continue;
      if (line?.isOpen && !isRedisAway) line.unheardMs += BEAT_MS;
      const unheardMs = line?.unheardMs ?? 0;
      if (isRedisAway || unheardMs > Math.min(DOUBT_MS, rejoinTimeout / 2)) this.referee.excuse(player, unheardMs);
      if (unheardMs > DOUBT_MS + rejoinTimeout) this.referee.stop('server-lost');
    }
    this.referee.beat(performance.now());
    void this.#lookForAbsentee();
    this.#advance();
  }

  /** One who has held play up for long since the server began to stop has abandoned the match. */
  stop(): Promise<RankedReport> {
    const { limits, rejoinTimeout } = this.#parts.config;
    this.referee.stop('server-stopped', Math.max(limits.graceMs, Math.min(limits.stopMs / 2, rejoinTimeout)));
    this.#advance();
    return this.report;
  }

  tell(player: number, message: RefereeMessage): void {
    const line = this.#lines[player];
    if (line?.isOpen) this.#send(line.socket, message);
  }

  #open(player: number, socket: string, { openedAt, page }: Extract<SocketEvent, { type: 'opened' }>): void {
    const old = this.#lines[player];
    // Logins on two processes can overtake each other.
    if ((old?.isOpen && old.openedAt > openedAt) || this.referee.isReplaced(player, page)) {
      this.#send(socket, REPLACED);
      return;
    }
    this.tell(player, REPLACED);
    this.#lines[player] = { socket, openedAt, isOpen: true, unheardMs: 0 };
    this.referee.connected(player, page === undefined);
  }

  async #lookForAbsentee(): Promise<void> {
    const { config, store } = this.#parts;
    const player = this.#lines.indexOf(undefined);
    if (player < 0 || performance.now() - this.#lookedAt < config.limits.graceMs) return;
    this.#lookedAt = performance.now();
    const room = await readRoom(store, this.pairing.room).catch((): undefined => undefined);
    const seat = room?.seats.find(({ member }): boolean => member.proof === this.pairing.proofs[player]);
    if (room && !seat?.connection) this.referee.stopWaitingFor(player);
  }

  #send(socket: string, message: RefereeMessage): void {
    answer(this.#parts.bus, socket, message);
  }

  #advance(): void {
    const job = this.referee.takeJob();
    if (this.referee.report) this.#resolve(this.referee.report);
    if (!job) return;
    void this.#judge.pool.resimulate(job).then((findings): void => {
      if ('failure' in findings)
        this.#parts.logger.error({ id: this.pairing.id, ...findings }, 'A match could not be resimulated');
      this.referee.resimulated(findings);
      this.#advance();
    });
  }
}
