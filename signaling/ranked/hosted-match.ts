import { randomInt } from 'node:crypto';
import type { Game } from '../../src/rollback/game.js';
import type { RefereeMessage } from '../../src/wire/ranked.js';
import type { Bus } from '../net/bus.js';
import { processOf } from '../net/connection.js';
import type { SignalingLogger } from '../net/telemetry.js';
import { post, type SocketEvent, type ToMatch } from './match-messages.js';
import type { RankedConfig } from './options.js';
import { BEAT_MS, Referee } from './referee.js';
import { type Pairing, ticketOf } from './registry.js';
import type { RankedReport } from './report.js';
import type { WorkerPool } from './worker-pool.js';

/** One version of the game, with the processes that simulate it. */
export interface Judge {
  readonly game: Game<unknown, unknown>;
  readonly pool: WorkerPool;
}

export interface HostParts {
  config: RankedConfig;
  bus: Bus;
  logger: SignalingLogger;
}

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
/** On a new socket each side learns what the other has, and sends the rest again. */
const RECONNECT: RefereeMessage = {
  type: 'error',
  code: 'server-unavailable',
  message: 'Messages were lost. Connect again',
};

/** A match on the process that owns it. It joins the players' sockets to the referee, and that to the workers. */
export class HostedMatch {
  /** Resolves once, unless the match is dropped first. */
  readonly report: Promise<RankedReport>;
  readonly referee: Referee;
  readonly #pairing: Pairing;
  readonly #pool: WorkerPool;
  readonly #parts: HostParts;
  readonly #lines: (Line | undefined)[] = [undefined, undefined];
  #resolve!: (report: RankedReport) => void;

  constructor(pairing: Pairing, { game, pool }: Judge, settings: unknown, parts: HostParts) {
    const { id, users } = pairing;
    const { tickRate, rejoinTimeout, limits } = parts.config;
    const tickets = [0, 1].map((player) => ticketOf(pairing, player));
    const terms = { id, users, tickets, game, settings, tickRate, rejoinTimeout, limits, seed: randomInt(2 ** 32) };
    this.#pairing = pairing;
    this.#pool = pool;
    this.#parts = parts;
    this.referee = new Referee(
      { ...terms, send: (player, message): void => this.tell(player, message) },
      performance.now(),
    );
    this.report = new Promise((resolve): void => {
      this.#resolve = resolve;
    });
  }

  hear({ player, socket, event }: ToMatch): void {
    const line = this.#lines[player];
    if (event.type === 'opened') this.#open(player, socket, event);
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
    for (const [player, line] of this.#lines.entries()) {
      if (line?.isOpen && processOf(line.socket) === this.#parts.bus.process) continue;
      if (line?.isOpen && !isRedisAway) line.unheardMs += BEAT_MS;
      const unheardMs = line?.unheardMs ?? 0;
      if (isRedisAway || unheardMs > Math.min(DOUBT_MS, rejoinTimeout / 2)) this.referee.excuse(player, unheardMs);
      if (unheardMs > DOUBT_MS + rejoinTimeout) this.referee.stop('server-lost');
    }
    this.referee.beat(performance.now());
    this.#advance();
  }

  /** One who has held play up for half of the time that the server had left has abandoned the match. */
  stop(): void {
    const { stopMs, graceMs } = this.#parts.config.limits;
    this.referee.stop('server-stopped', Math.max(graceMs, stopMs / 2));
    this.#advance();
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

  #send(socket: string, message: RefereeMessage): void {
    post(this.#parts.bus, processOf(socket), { socket, message });
  }

  #advance(): void {
    const job = this.referee.takeJob();
    if (this.referee.report) this.#resolve(this.referee.report);
    if (!job) return;
    void this.#pool.resimulate(job).then((findings): void => {
      if ('failure' in findings)
        this.#parts.logger.error({ id: this.#pairing.id, ...findings }, 'A match could not be resimulated');
      this.referee.resimulated(findings);
      this.#advance();
    });
  }
}
