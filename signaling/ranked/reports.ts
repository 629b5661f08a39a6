import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../src/base/ignore.js';
import { reasonOf } from '../net/telemetry.js';
import { withTimeLimit } from '../net/time-limit.js';
import type { RankedParts } from './parts.js';
import { ANNOUNCE_MS, settled } from './registry.js';
import { type RankedReport, verdictOf } from './report.js';

const FIRST_RETRY_MS: number = 250;
const LONGEST_RETRY_MS: number = 30_000;
const CLOSE_MS: number = 3000;

/** Stores each report, and then hands it to `onResult` until that succeeds. None is lost without an error in the log. */
export class Reports {
  /** By room: those that are neither delivered nor given up. */
  readonly pending: Map<string, RankedReport> = new Map();
  readonly #parts: RankedParts;
  readonly #work: Set<Promise<unknown>> = new Set();
  readonly #closing: AbortController = new AbortController();

  constructor(parts: RankedParts) {
    this.#parts = parts;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Resolves when the players may learn the verdict: to false if another process has given its own. */
  submit(room: string, report: RankedReport, origin: 'own' | 'taken-over' | 'left-over'): Promise<boolean> {
    const { registry, metrics, logger } = this.#parts;
    const run = async (tell: (isOurs: boolean) => void): Promise<unknown> => {
      if (origin === 'own' && !(await this.#retry(() => registry.change(room, settled(report))))) {
        this.pending.delete(room);
        return tell(false);
      }
      if (origin !== 'left-over') {
        metrics.verdicts.inc({ outcome: report.outcome });
        logger.info(verdictOf(report), 'A ranked match has its verdict');
      }
      const giveUpAt = performance.now() + this.#parts.config.limits.retryMs;
      setTimeout(tell, ANNOUNCE_MS, true).unref();
      await this.#retry(() => this.#call(room, report, giveUpAt).finally(() => tell(true)), LONGEST_RETRY_MS);
      this.pending.delete(room);
      return this.#retry(() => registry.release(room, true));
    };
    this.pending.set(room, report);
    return new Promise((tell): void => {
      const work = run(tell).catch(ignore);
      this.#work.add(work);
      void work.then(() => this.#work.delete(work));
    });
  }

  /** Each report gets one more try. What is left waits in Redis, or is logged. */
  async close(): Promise<void> {
    const { registry, bus } = this.#parts;
    this.#closing.abort();
    await withTimeLimit(CLOSE_MS, () => Promise.all(this.#work)).catch(ignore);
    const leave = async ([room, report]: [string, RankedReport]): Promise<void> => {
      const isKept =
        bus.process && registry.held.get(room)?.report && (await registry.release(room, false).catch(ignore));
      if (!isKept) this.#lose(report, 'The server stopped before a ranked report was delivered');
      this.pending.delete(room);
    };
    await Promise.all([...this.pending].map(leave));
  }

  /** Rejects if another try is wanted. */
  async #call(room: string, report: RankedReport, giveUpAt: number): Promise<void> {
    const { config, logger, metrics, registry } = this.#parts;
    if (!registry.held.has(room)) return;
    // A copy for each try, whatever the last one did to its own.
    const copy = { ...structuredClone(report), replay: report.replay && new Uint8Array(report.replay) };
    try {
      await withTimeLimit(config.limits.hookMs, (): unknown => config.onResult(copy));
      metrics.reports.inc({ outcome: 'delivered' });
    } catch (error) {
      metrics.reports.inc({ outcome: 'failed' });
      // Not the whole error: a database client's may hold its password.
      logger.warn({ id: report.id, reason: reasonOf(error) }, 'onResult failed');
      if (performance.now() < giveUpAt) throw error;
      this.#lose(report, 'A ranked report is given up, since onResult keeps failing');
    }
  }

  /** Rejects if the server is closing, and a try has failed since. Redis's connection logs its own outages. */
  async #retry<Result>(attempt: () => Promise<Result>, longestMs: number = FIRST_RETRY_MS): Promise<Result> {
    const { signal } = this.#closing;
    for (let waitMs = FIRST_RETRY_MS; ; waitMs *= 2) {
      try {
        return await attempt();
      } catch {
        signal.throwIfAborted();
        await sleep(Math.min(waitMs, longestMs), undefined, { signal }).catch(ignore);
      }
    }
  }

  #lose(report: RankedReport, why: string): void {
    const replay = report.replay && Buffer.from(report.replay).toString('base64');
    this.#parts.metrics.reports.inc({ outcome: 'lost' });
    this.#parts.logger.error({ id: report.id, report: { ...report, replay } }, why);
  }
}
