import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { gameKey } from '../../src/lobby/options.js';
import type { Game } from '../../src/rollback/game.js';
import type { RankedLogin } from '../../src/wire/ranked.js';
import { Refusal } from '../../src/wire/refusal.js';
import { RANKED_QUERY } from '../../src/wire/relay.js';
import type { Attachment, ServerParts } from '../net/attachment.js';
import { HostedMatches } from './hosted-matches.js';
import { Leases } from './leases.js';
import { loadGame } from './load-game.js';
import { type Admission, type LoginParts, logIn } from './login.js';
import { channelOf, type ToMatch, type ToSocket } from './match-messages.js';
import { RankedMetrics } from './metrics.js';
import { type RankedConfig, type RankedOptions, readRankedOptions } from './options.js';
import { PlayerConnection } from './player-connection.js';
import { BEAT_MS } from './referee.js';
import { Registry } from './registry.js';
import { Reports } from './reports.js';
import { RankedSockets } from './sockets.js';
import { WorkerPool } from './worker-pool.js';

const CHECK_MS: number = 500;

interface Resources {
  config: RankedConfig;
  game: Game<unknown, unknown>;
  key: LoginParts['gameKey'];
  pool: WorkerPool;
}

export async function startRanked(options: RankedOptions, parts: ServerParts): Promise<RankedService> {
  const config = readRankedOptions(options);
  const game = await loadGame(config.game);
  const key = gameKey(game);
  const pool = await WorkerPool.open(config.game, config.limits);
  const service = new RankedService(parts, { config, game, key, pool });
  await service.open();
  return service;
}

/** Puts the parts of ranked play together, and does what is done by the clock. */
export class RankedService implements Attachment {
  readonly query: string = RANKED_QUERY;
  readonly #parts: ServerParts;
  readonly #metrics: RankedMetrics;
  readonly #registry: Registry;
  readonly #leases: Leases;
  readonly #reports: Reports;
  readonly #matches: HostedMatches;
  readonly #sockets: RankedSockets<PlayerConnection>;
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #leaseMs: number;

  constructor(parts: ServerParts, { config, game, key, pool }: Resources) {
    const { store, bus, logger } = parts;
    const metrics = new RankedMetrics(parts.metrics.registry);
    const registry = new Registry(store);
    const leases = new Leases(registry, parts, config.limits.leaseMs);
    const reports = new Reports({ config, leases, logger, metrics, isShared: bus.process !== '' });
    const matches = new HostedMatches({ game, config, bus, pool, logger }, leases, reports);
    const loginParts: LoginParts = { store, registry, leases, matches, gameKey: key };
    const admit = (login: RankedLogin): Promise<Admission> =>
      logIn(login, loginParts).catch((error: unknown): Admission => {
        if (error instanceof Refusal) return { type: 'error', code: error.code, message: error.message };
        this.#logFailure(error);
        throw error;
      });
    this.#parts = parts;
    this.#metrics = metrics;
    this.#registry = registry;
    this.#leases = leases;
    this.#reports = reports;
    this.#matches = matches;
    this.#leaseMs = config.limits.leaseMs;
    this.#sockets = new RankedSockets(
      parts,
      metrics,
      (socket): PlayerConnection => new PlayerConnection(socket, bus, admit),
    );
  }

  async open(): Promise<void> {
    const { bus } = this.#parts;
    await bus.subscribe(channelOf(bus.process), (message: ToMatch | ToSocket): void => {
      if ('event' in message) this.#matches.hear(message);
      else this.#sockets.send(message.name, message.message);
    });
    bus.onLost((): void => {
      this.#leases.noteOutage();
      this.#dismissRemotePlayers();
    });
    // After the sockets have been read, so that a stall of this process does not look like silence.
    this.#timers.push(setInterval((): unknown => setImmediate((): void => this.#beat()), BEAT_MS).unref());
    this.#every(this.#leaseMs / 4, async (): Promise<void> => {
      for (const { id } of await this.#leases.renewAll()) this.#matches.drop(id);
    });
    this.#every(CHECK_MS, (): Promise<void> => this.#takeOver());
    this.#every(CHECK_MS, (): Promise<unknown> => this.#fetchVerdicts());
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    this.#sockets.upgrade(request, stream, head, address);
  }

  updateGauges(): void {
    this.#metrics.connections.set(this.#sockets.size);
    this.#metrics.matches.set(this.#matches.size);
    this.#metrics.pendingReports.set(this.#reports.pending);
  }

  /** Reports the running matches, tells their players, and delivers what it can in some seconds. */
  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    this.#dismissRemotePlayers();
    await this.#matches.stop();
    await this.#reports.close();
    for (const player of this.#sockets.listeners()) player.dismiss();
    await this.#sockets.close();
  }

  /** True where there is no Redis. */
  get #isRedisUp(): boolean {
    return this.#parts.store.available;
  }

  #logFailure(err: unknown): void {
    // An outage is logged once, by the connection.
    if (this.#isRedisUp) this.#parts.logger.error({ err }, 'The registry of ranked matches failed');
  }

  #beat(): void {
    const isRedisAway = !this.#isRedisUp;
    if (isRedisAway) this.#leases.noteOutage();
    for (const player of this.#sockets.listeners()) player.vouch();
    this.#matches.beat(isRedisAway);
  }

  #dismissRemotePlayers(): void {
    for (const player of this.#sockets.listeners()) if (player.isRemote) player.dismiss();
  }

  #takeOver(): Promise<void> {
    return this.#leases.sweep(({ room }, report, isNew): void => {
      if (isNew) this.#reports.count(report);
      this.#reports.resume(room, report);
    });
  }

  #fetchVerdicts(): Promise<unknown> {
    const elsewhere = this.#sockets
      .listeners()
      .filter(({ matchId }): unknown => matchId && !this.#matches.has(matchId));
    return Promise.all(elsewhere.map((player): Promise<void> => player.fetchVerdict(this.#registry)));
  }

  #every(ms: number, chore: () => Promise<unknown>): void {
    let isRunning = false;
    const run = async (): Promise<void> => {
      if (isRunning || !this.#isRedisUp) return;
      isRunning = true;
      await chore().catch((error: unknown): void => this.#logFailure(error));
      isRunning = false;
    };
    this.#timers.push(setInterval(run, ms).unref());
  }
}
