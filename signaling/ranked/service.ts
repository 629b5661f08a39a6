import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { checkOption } from '../../src/base/error.js';
import { gameKey } from '../../src/lobby/options.js';
import type { Ranked } from '../../src/wire/ranked.js';
import { Refusal } from '../../src/wire/refusal.js';
import { RANKED_QUERY } from '../../src/wire/relay.js';
import type { Attachment, ServerParts } from '../net/attachment.js';
import type { Judge } from './hosted-match.js';
import { HostedMatches } from './hosted-matches.js';
import { Leases } from './leases.js';
import { loadGame } from './load-game.js';
import { type Admission, type LoginParts, logIn, nameOf } from './login.js';
import { channelOf, type ToMatch, type ToSocket } from './match-messages.js';
import { RankedMetrics } from './metrics.js';
import { type RankedConfig, type RankedOptions, readRankedOptions } from './options.js';
import { BEAT_MS } from './referee.js';
import { Registry } from './registry.js';
import { Reports } from './reports.js';
import { RankedSockets } from './sockets.js';
import { WorkerPool } from './worker-pool.js';

const CHECK_MS: number = 500;

export async function startRanked(options: RankedOptions, parts: ServerParts): Promise<RankedService> {
  const config = readRankedOptions(options);
  const judges = new Map<string, Judge>();
  try {
    for (const url of config.games) {
      const game = await loadGame(url);
      const name = nameOf(gameKey(game));
      checkOption('ranked.game', url.href, 'a list in which each version stands once', !judges.has(name));
      judges.set(name, { game, pool: await WorkerPool.open(url, config.limits) });
    }
  } catch (error) {
    await closePools(judges);
    throw error;
  }
  const service = new RankedService(parts, config, judges);
  await service.open();
  return service;
}

function closePools(judges: ReadonlyMap<string, Judge>): Promise<unknown> {
  return Promise.all([...judges.values()].map(({ pool }) => pool.close()));
}

/** Puts the parts of ranked play together, and does what is done by the clock. */
export class RankedService implements Attachment {
  readonly query: string = RANKED_QUERY;
  readonly #parts: ServerParts;
  readonly #metrics: RankedMetrics;
  readonly #judges: ReadonlyMap<string, Judge>;
  readonly #leases: Leases;
  readonly #reports: Reports;
  readonly #matches: HostedMatches;
  readonly #sockets: RankedSockets;
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #leaseMs: number;

  constructor(parts: ServerParts, config: RankedConfig, judges: ReadonlyMap<string, Judge>) {
    const { store, bus, logger } = parts;
    const metrics = new RankedMetrics(parts.metrics.registry);
    const registry = new Registry(store);
    const leases = new Leases(registry, parts, config.limits.leaseMs);
    const reports = new Reports({ config, leases, logger, metrics, isShared: bus.process !== '' });
    const matches = new HostedMatches({ config, bus, logger }, leases, reports);
    const loginParts: LoginParts = { store, registry, leases, matches, judges };
    const admit = (login: Ranked<'login'>): Promise<Admission> =>
      logIn(login, loginParts).catch((error: unknown): Admission => {
        if (error instanceof Refusal) return { type: 'error', code: error.code, message: error.message };
        this.#logFailure(error);
        throw error;
      });
    this.#parts = parts;
    this.#metrics = metrics;
    this.#judges = judges;
    this.#leases = leases;
    this.#reports = reports;
    this.#matches = matches;
    this.#leaseMs = config.limits.leaseMs;
    this.#sockets = new RankedSockets({ ...parts, ranked: metrics, registry, admit });
  }

  async open(): Promise<void> {
    const { bus } = this.#parts;
    await bus.subscribe(channelOf(bus.process), (message: ToMatch | ToSocket): void => {
      if ('event' in message) this.#matches.hear(message);
      else this.#sockets.send(message.socket, message.message);
    });
    bus.onLost((): void => {
      this.#leases.noteOutage();
      this.#sockets.dismiss('remote');
    });
    // After the sockets have been read, so that a stall of this process does not look like silence.
    this.#timers.push(setInterval((): unknown => setImmediate((): void => this.#beat()), BEAT_MS).unref());
    this.#every(this.#leaseMs / 4, async (): Promise<void> => {
      for (const { id } of await this.#leases.renewAll()) this.#matches.drop(id);
    });
    this.#every(CHECK_MS, (): Promise<void> => this.#takeOver());
    this.#every(CHECK_MS, (): Promise<unknown> => this.#sockets.fetchVerdicts((id) => this.#matches.has(id)));
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    this.#sockets.acceptor.upgrade(request, stream, head, address);
  }

  updateGauges(): void {
    this.#metrics.connections.set(this.#sockets.acceptor.open.size);
    this.#metrics.matches.set(this.#matches.size);
    this.#metrics.pendingReports.set(this.#reports.pending);
  }

  drain(): Promise<void> {
    return this.#matches.drain();
  }

  /** Reports the running matches, tells their players, and delivers what it can in some seconds. */
  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    this.#sockets.dismiss('remote');
    await this.#matches.stop(() => closePools(this.#judges));
    await this.#reports.close();
    this.#sockets.dismiss('all');
    await this.#sockets.acceptor.close();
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
    this.#sockets.vouch();
    this.#matches.beat(isRedisAway);
  }

  #takeOver(): Promise<void> {
    return this.#leases.sweep(({ room }, report, isNew): void => {
      if (isNew) this.#reports.count(report);
      this.#reports.resume(room, report);
    });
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
