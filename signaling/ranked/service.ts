import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { gameKey } from '../../src/lobby/options.js';
import type { Game } from '../../src/rollback/game.js';
import type { RankedLogin } from '../../src/wire/ranked.js';
import { Refusal } from '../../src/wire/refusal.js';
import { RedisBus } from '../net/redis-bus.js';
import { type RedisConnection, redisConnection } from '../net/redis-connection.js';
import type { RelayParts } from '../relay/relay.js';
import { HostedMatches } from './hosted-matches.js';
import { Leases } from './leases.js';
import { loadGame } from './load-game.js';
import { type Admission, type LoginParts, logIn } from './login.js';
import { MatchBus, type ToMatch, type ToSocket } from './match-bus.js';
import { MemoryMatchStore, RedisMatchStore } from './match-store.js';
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
  redis: RedisConnection | undefined;
}

export async function startRanked(options: RankedOptions, parts: RelayParts): Promise<RankedService> {
  const config = readRankedOptions(options);
  const game = await loadGame(config.game);
  const key = gameKey(game);
  const redis = parts.redis === undefined ? undefined : await redisConnection(parts.redis, parts.logger);
  const pool = await WorkerPool.open(config.game, config.limits);
  const service = new RankedService(parts, { config, game, key, pool, redis });
  await service.open();
  return service;
}

/** Puts the parts of ranked play together, and does what is done by the clock. */
export class RankedService {
  readonly #parts: RelayParts;
  readonly #metrics: RankedMetrics;
  readonly #registry: Registry;
  readonly #leases: Leases;
  readonly #bus: MatchBus;
  readonly #reports: Reports;
  readonly #matches: HostedMatches;
  readonly #sockets: RankedSockets<PlayerConnection>;
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #leaseMs: number;

  constructor(parts: RelayParts, { config, game, key, pool, redis }: Resources) {
    const { store, limits, logger } = parts;
    const metrics = new RankedMetrics(parts.registry);
    const registry = new Registry(redis ? new RedisMatchStore(redis) : new MemoryMatchStore());
    const leases = new Leases(registry, store, config.limits.leaseMs);
    const bus = new MatchBus(store.process, redis && new RedisBus(redis));
    const reports = new Reports({ config, leases, logger, metrics, isShared: redis !== undefined });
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
    this.#bus = bus;
    this.#reports = reports;
    this.#matches = matches;
    this.#leaseMs = config.limits.leaseMs;
    this.#sockets = new RankedSockets(
      { limits, logger, metrics },
      (socket): PlayerConnection => new PlayerConnection(socket, bus, admit),
    );
  }

  get available(): boolean {
    return this.#registry.available;
  }

  async open(): Promise<void> {
    await this.#bus.open(
      (message: ToMatch | ToSocket): void => {
        if ('event' in message) this.#matches.hear(message);
        else this.#sockets.send(message.name, message.message);
      },
      (): void => {
        this.#leases.noteOutage();
        this.#dismissRemotePlayers();
      },
    );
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
    this.#bus.close();
  }

  /** Both this connection and that of the rooms. True where there is no Redis. */
  get #isRedisUp(): boolean {
    return this.available && this.#parts.store.available;
  }

  #logFailure(err: unknown): void {
    // An outage is logged once, by the connection.
    if (this.#isRedisUp) this.#parts.logger.error({ err }, 'The registry of ranked matches failed');
  }

  #beat(): void {
    const isRedisAway = !this.#isRedisUp;
    if (isRedisAway) this.#leases.noteOutage();
    this.#sockets.check();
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
