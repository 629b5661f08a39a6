import type { Game } from '../../src/rollback/game.js';
import type { MatchTerms, RankedServerMessage } from '../../src/wire/ranked.js';
import type { Bus } from '../net/bus.js';
import type { SignalingLogger } from '../net/telemetry.js';
import { channelOf, type SocketAddress, type ToMatch } from './match-messages.js';
import type { RankedConfig } from './options.js';
import { BEAT_MS, type RankedReport, Referee } from './referee.js';
import type { Pairing } from './registry.js';
import type { WorkerPool } from './worker-pool.js';

export interface HostParts {
  game: Game<unknown, unknown>;
  config: RankedConfig;
  bus: Bus;
  pool: WorkerPool;
  logger: SignalingLogger;
}

/** A player's latest socket. */
interface Line {
  readonly socket: SocketAddress;
  readonly openedAt: number;
  isOpen: boolean;
  /** Since its process last said anything of it. */
  beatsUnheard: number;
}

/** A process that has said nothing of a socket for this long may have died. */
const DOUBT_MS: number = 2000;

/** A match on the process that owns it. It joins the players' sockets to each other, to the referee and to the workers. */
export class HostedMatch {
  readonly pairing: Pairing;
  /** Resolves once, unless the match is dropped first. */
  readonly report: Promise<RankedReport>;
  readonly #terms: MatchTerms;
  readonly #parts: HostParts;
  readonly #referee: Referee;
  readonly #lines: (Line | undefined)[] = [undefined, undefined];
  #resolve!: (report: RankedReport) => void;

  constructor(pairing: Pairing, terms: MatchTerms, parts: HostParts) {
    const { id, users } = pairing;
    this.pairing = pairing;
    this.#terms = terms;
    this.#parts = parts;
    this.#referee = new Referee({ id, users, terms, game: parts.game, limits: parts.config.limits }, performance.now());
    this.report = new Promise((resolve): void => {
      this.#resolve = resolve;
    });
  }

  hear({ player, socket, event }: ToMatch): void {
    const line = this.#lines[player];
    if (event.type === 'opened') this.#open(player, socket, event.openedAt);
    else if (line?.socket.name !== socket.name) this.#askToReconnect(socket);
    else {
      line.beatsUnheard = 0;
      if (event.type === 'closed') {
        line.isOpen = false;
        this.#referee.disconnected(player);
      } else if (event.type === 'packet') this.#tell(1 - player, event);
      else if (event.type !== 'quiet') this.#referee.hear(player, event);
      if (event.type === 'records' || event.type === 'ping') {
        const received = this.#referee.received(player);
        if (event.type === 'records' && event.from > received) this.#askToReconnect(socket);
        else this.#tell(player, { type: 'ack', received });
      }
    }
    this.#advance();
  }

  /** While Redis is away nobody can log in, and nothing comes from other processes. */
  beat(isRedisAway: boolean): void {
    const doubtBeats = Math.min(DOUBT_MS, 0.75 * this.#terms.rejoinTimeout) / BEAT_MS;
    for (const [player, line] of this.#lines.entries()) {
      if (line?.isOpen && line.socket.process === this.#parts.bus.process) continue;
      if (isRedisAway || (line?.isOpen && ++line.beatsUnheard > doubtBeats)) this.#referee.excuse(player);
    }
    this.#referee.beat(performance.now());
    this.#advance();
  }

  stop(): void {
    this.#referee.stop('server-stopped');
    this.#advance();
  }

  tellBoth(message: RankedServerMessage): void {
    for (const player of this.#lines.keys()) this.#tell(player, message);
  }

  #open(player: number, socket: SocketAddress, openedAt: number): void {
    const old = this.#lines[player];
    const replaced: RankedServerMessage = { type: 'error', code: 'replaced', message: 'A newer socket took over' };
    // Logins on two processes can overtake each other.
    if (old?.isOpen && old.openedAt > openedAt) {
      this.#send(socket, replaced);
      return;
    }
    this.#tell(player, replaced);
    this.#lines[player] = { socket, openedAt, isOpen: true, beatsUnheard: 0 };
    this.#referee.connected(player);
    if (!this.#lines[1 - player]) return;
    this.#tellTerms(player);
    if (!old) this.#tellTerms(1 - player);
  }

  #tellTerms(player: number): void {
    const { id, users } = this.pairing;
    const { stallMs } = this.#parts.config.limits;
    const received = this.#referee.received(player);
    this.#tell(player, { type: 'terms', id, users, options: this.#terms, stallMs, received });
  }

  /** On a new socket the client learns what the server has, and sends the rest again. */
  #askToReconnect(socket: SocketAddress): void {
    this.#send(socket, { type: 'error', code: 'server-unavailable', message: 'Messages were lost. Connect again' });
  }

  #tell(player: number, message: RankedServerMessage): void {
    const line = this.#lines[player];
    if (line?.isOpen) this.#send(line.socket, message);
  }

  #send({ process, name }: SocketAddress, message: RankedServerMessage): void {
    this.#parts.bus.send(channelOf(process), { name, message });
  }

  #advance(): void {
    const job = this.#referee.takeJob();
    if (this.#referee.report) this.#resolve(this.#referee.report);
    if (!job) return;
    void this.#parts.pool.resimulate(job).then((findings): void => {
      const { failure, detail } = findings;
      if (failure)
        this.#parts.logger.error({ id: this.pairing.id, failure, detail }, 'A match could not be resimulated');
      this.#referee.resimulated(findings);
      this.#advance();
    });
  }
}
