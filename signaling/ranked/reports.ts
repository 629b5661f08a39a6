import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf, type SignalingLogger } from '../net/telemetry.js';
import { withTimeLimit } from '../net/time-limit.js';
import type { Leases } from './leases.js';
import type { RankedMetrics } from './metrics.js';
import type { RankedConfig } from './options.js';
import { type RankedReport, verdictOf } from './report.js';

export interface ReportParts {
  config: RankedConfig;
  leases: Leases;
  logger: SignalingLogger;
  metrics: RankedMetrics;
  /** Whether the registry outlives this process. */
  isShared: boolean;
}

interface Delivery {
  readonly room: string;
  readonly report: RankedReport;
  /** `done` once `onResult` has taken the report, or it has been given up. */
  stage: 'new' | 'stored' | 'done';
}

const FIRST_RETRY_MS: number = 250;
const LONGEST_RETRY_MS: number = 30_000;
/** Players are told after the first try, so that a page which then loads the ladder sees its result. No later than this. */
const ANNOUNCE_MS: number = 2000;
const CLOSE_MS: number = 3000;

/** Stores each report, and then hands it to `onResult` until that succeeds. None is lost without an error in the log. */
export class Reports {
  readonly #parts: ReportParts;
  readonly #pending: Map<Delivery, Promise<void>> = new Map();
  readonly #closing: AbortController = new AbortController();

  constructor(parts: ReportParts) {
    this.#parts = parts;
    setMaxListeners(0, this.#closing.signal);
  }

  get pending(): number {
    return this.#pending.size;
  }

  /** `tell` is called when the players may learn the verdict: with false if another process has given its own. */
  submit(room: string, report: RankedReport, tell?: (isOurs: boolean) => void): void {
    this.#start({ room, report, stage: 'new' }, tell);
  }

  /** For a report that is in the registry already. */
  resume(room: string, report: RankedReport): void {
    this.#start({ room, report, stage: 'stored' });
  }

  count(report: RankedReport): void {
    this.#parts.metrics.verdicts.inc({ outcome: report.outcome });
    this.#parts.logger.info(verdictOf(report), 'A ranked match has its verdict');
  }

  /** Each report gets one more try. What is left waits in Redis, or is logged. */
  async close(): Promise<void> {
    const { leases, isShared } = this.#parts;
    this.#closing.abort();
    await withTimeLimit(CLOSE_MS, (): Promise<unknown> => Promise.all(this.#pending.values())).catch(ignore);
    const leave = async (delivery: Delivery): Promise<void> => {
      if (delivery.stage === 'done') return;
      const isKept = isShared && delivery.stage === 'stored' && (await succeeds(leases.release(delivery.room)));
      if (!isKept) this.#lose(delivery, 'The server stopped before a ranked report was delivered');
    };
    await Promise.all([...this.#pending.keys()].map(leave));
  }

  #start(delivery: Delivery, tell?: (isOurs: boolean) => void): void {
    this.#pending.set(delivery, this.#run(delivery, tell));
  }

  async #run(delivery: Delivery, tell?: (isOurs: boolean) => void): Promise<void> {
    const { leases } = this.#parts;
    const { room, report } = delivery;
    if (delivery.stage === 'new') {
      let isOurs = false;
      const settle = async (): Promise<void> => {
        isOurs = await leases.settle(room, report);
      };
      if (!(await this.#retry((): Promise<boolean> => succeeds(settle()), FIRST_RETRY_MS))) return;
      if (!isOurs) {
        this.#pending.delete(delivery);
        return tell?.(false);
      }
      delivery.stage = 'stored';
      this.count(report);
    }
    const firstTry = this.#call(delivery);
    await withTimeLimit(ANNOUNCE_MS, (): Promise<boolean> => firstTry).catch(ignore);
    tell?.(true);
    await leases.announce(room).catch(ignore);
    if (!(await firstTry) && !(await this.#keepCalling(delivery))) return;
    if (await this.#retry((): Promise<boolean> => succeeds(leases.finish(room)), FIRST_RETRY_MS)) {
      this.#pending.delete(delivery);
    }
  }

  /** False if the server is closing, with the report undelivered. */
  async #keepCalling(delivery: Delivery): Promise<boolean> {
    const { config, leases } = this.#parts;
    const giveUpAt = performance.now() + config.limits.retryMs;
    await this.#pause(FIRST_RETRY_MS);
    return this.#retry(async (): Promise<boolean> => {
      if (delivery.stage === 'done' || !leases.holds(delivery.room) || (await this.#call(delivery))) return true;
      if (performance.now() < giveUpAt) return false;
      this.#lose(delivery, 'A ranked report is given up, since onResult keeps failing');
      return true;
    }, LONGEST_RETRY_MS);
  }

  async #call(delivery: Delivery): Promise<boolean> {
    const { config, logger, metrics } = this.#parts;
    const { report } = delivery;
    // A copy for each try, whatever the last one did to its own.
    const copy = { ...structuredClone(report), replay: report.replay && new Uint8Array(report.replay) };
    try {
      await withTimeLimit(config.limits.hookMs, (): unknown => config.onResult(copy));
      delivery.stage = 'done';
      metrics.reports.inc({ outcome: 'delivered' });
      return true;
    } catch (error) {
      metrics.reports.inc({ outcome: 'failed' });
      // Not the whole error: a database client's may hold its password.
      logger.warn({ id: report.id, reason: reasonOf(error) }, 'onResult failed');
      return false;
    }
  }

  /** False if the server is closing, and a try has failed since. */
  async #retry(attempt: () => Promise<boolean>, longestMs: number): Promise<boolean> {
    for (let waitMs = 2 * FIRST_RETRY_MS; !(await attempt()); waitMs *= 2) {
      if (this.#closing.signal.aborted) return false;
      await this.#pause(Math.min(waitMs, longestMs));
    }
    return true;
  }

  #pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#closing.signal }).catch(ignore);
  }

  #lose(delivery: Delivery, why: string): void {
    const { report } = delivery;
    const replay = report.replay && Buffer.from(report.replay).toString('base64');
    delivery.stage = 'done';
    this.#parts.metrics.reports.inc({ outcome: 'lost' });
    this.#parts.logger.error({ id: report.id, report: { ...report, replay } }, why);
  }
}

/** Redis's connection logs its own outages. */
function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    (): boolean => true,
    (): boolean => false,
  );
}

function ignore(): void {}
