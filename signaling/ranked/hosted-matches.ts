import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../src/wire/refusal.js';
import { reasonOf } from '../net/telemetry.js';
import { withTimeLimit } from '../net/time-limit.js';
import { HostedMatch, type HostParts, type Judge } from './hosted-match.js';
import type { Leases } from './leases.js';
import type { ToMatch } from './match-messages.js';
import { BEAT_MS } from './referee.js';
import type { Pairing, Registration } from './registry.js';
import { verdictOf, voidReport } from './report.js';
import type { Reports } from './reports.js';

const MAX_EARLY_MESSAGES: number = 256;
/** The time that resimulations get when the server stops. */
const STOP_MS: number = 2000;

/** The matches that this process referees, from the first login until the players have the verdict. */
export class HostedMatches {
  readonly #parts: HostParts;
  readonly #leases: Leases;
  readonly #reports: Reports;
  /** By id: those that wait for the registry or for their settings, with what their players have said meanwhile. */
  readonly #preparing: Map<string, { pairing: Pairing; early: ToMatch[] }> = new Map();
  readonly #running: Map<string, HostedMatch> = new Map();
  #isStopped: boolean = false;

  constructor(parts: HostParts, leases: Leases, reports: Reports) {
    this.#parts = parts;
    this.#leases = leases;
    this.#reports = reports;
  }

  get size(): number {
    return this.#preparing.size + this.#running.size;
  }

  has(id: string): boolean {
    return this.#running.has(id);
  }

  /** Resolves to the room's match, which is another if the opponent's login has made one first. */
  async create(pairing: Pairing, judge: Judge): Promise<Registration> {
    if (this.#isStopped) throw new Refusal('server-unavailable', 'The server is stopping');
    // The second login of a match may come while the first is being registered.
    const isSecond = [...this.#preparing.values()].some((other): boolean => other.pairing.room === pairing.room);
    if (!isSecond && this.size >= this.#parts.config.limits.matches) {
      throw new Refusal('server-full', 'The server can referee no more matches');
    }
    // Before the registry has answered, since other processes may see the match sooner.
    this.#preparing.set(pairing.id, { pairing, early: [] });
    let stored: Registration | undefined;
    try {
      stored = await this.#leases.create(pairing);
      return stored;
    } finally {
      if (stored?.pairing.id === pairing.id) void this.#prepare(pairing, judge);
      else this.#preparing.delete(pairing.id);
    }
  }

  hear(message: ToMatch): void {
    const early = this.#preparing.get(message.id)?.early;
    if (!early) this.#running.get(message.id)?.hear(message);
    else if (early.length < MAX_EARLY_MESSAGES) early.push(message);
  }

  beat(isRedisAway: boolean): void {
    for (const match of this.#running.values()) match.beat(isRedisAway);
  }

  /** Forgets a match whose verdict another process has given. */
  drop(id: string): void {
    this.#preparing.delete(id);
    this.#running.delete(id);
  }

  /** Takes no new match, and resolves once those in play are over, or their time is up. */
  async drain(): Promise<void> {
    const deadline = performance.now() + this.#parts.config.limits.stopMs;
    const isInPlay = (): boolean => [...this.#running.values()].some(({ referee }) => !referee.report);
    this.#isStopped = true;
    for (const { pairing } of this.#preparing.values()) this.#cancel(pairing, 'server-stopped');
    for (const { referee } of this.#running.values()) referee.warn();
    while (isInPlay() && performance.now() < deadline) await sleep(BEAT_MS);
  }

  /** Resolves once every match has submitted its report. `closePools` fails the simulations that are left. */
  async stop(closePools: () => Promise<unknown>): Promise<void> {
    for (const match of this.#running.values()) match.stop();
    const reports = Promise.all([...this.#running.values()].map(({ report }): unknown => report));
    await withTimeLimit(STOP_MS, (): unknown => reports).catch((): void => {});
    await closePools();
    await reports;
  }

  async #prepare(pairing: Pairing, judge: Judge): Promise<void> {
    const { config, logger } = this.#parts;
    const { id, room, users } = pairing;
    let settings: unknown;
    try {
      settings = await withTimeLimit(config.limits.hookMs, (): unknown => config.settingsFor(users));
    } catch (error) {
      logger.error({ id, reason: reasonOf(error) }, 'The settings function failed, so a ranked match is void');
      return this.#cancel(pairing, 'settings-failed');
    }
    const early = this.#preparing.get(id)?.early;
    if (!early) return;
    const match = new HostedMatch(pairing, judge, settings, this.#parts);
    this.#preparing.delete(id);
    this.#running.set(id, match);
    for (const message of early) match.hear(message);
    const report = await match.report;
    this.#reports.submit(room, report, (isOurs: boolean): void => {
      this.#running.delete(id);
      for (const player of isOurs ? [0, 1] : []) match.tell(player, { type: 'verdict', verdict: verdictOf(report) });
    });
  }

  #cancel(pairing: Pairing, reason: string): void {
    if (this.#preparing.delete(pairing.id)) this.#reports.submit(pairing.room, voidReport(pairing, reason));
  }
}
