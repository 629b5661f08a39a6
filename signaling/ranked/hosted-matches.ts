import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../src/wire/refusal.js';
import { withTimeLimit } from '../net/time-limit.js';
import { HostedMatch } from './hosted-match.js';
import type { Judge, RankedParts } from './parts.js';
import { BEAT_MS } from './referee.js';
import type { Pairing, Registration } from './registry.js';
import { verdictOf } from './report.js';
import type { Reports } from './reports.js';

/** The time that resimulations get when the server stops. */
const STOP_MS: number = 2000;

/** The matches that this process referees, from the first login until the players have the verdict. */
export class HostedMatches {
  /** By id. One whose verdict another process has given is simply deleted. */
  readonly all: Map<string, HostedMatch> = new Map();
  readonly #parts: RankedParts;
  readonly #reports: Reports;
  #isStopped: boolean = false;

  constructor(parts: RankedParts, reports: Reports) {
    this.#parts = parts;
    this.#reports = reports;
  }

  /** Resolves to the room's match, which is another if the opponent's login has made one first. */
  async create(pairing: Pairing, judge: Judge): Promise<Registration | undefined> {
    if (this.#isStopped) throw new Refusal('server-unavailable', 'The server is stopping');
    const isFull = this.all.size >= this.#parts.config.limits.matches;
    // The second login of a match may come while the first is being registered.
    if (isFull && ![...this.all.values()].some((other): boolean => other.pairing.room === pairing.room))
      throw new Refusal('server-full', 'The server can referee no more matches');
    const match = new HostedMatch(pairing, judge, this.#parts);
    // Before the registry has answered, since other processes may see the match sooner.
    this.all.set(pairing.id, match);
    let stored: Registration | undefined;
    try {
      stored = await this.#parts.registry.create(pairing);
      return stored;
    } finally {
      if (stored?.pairing.id === pairing.id) void this.#host(match);
      else this.all.delete(pairing.id);
    }
  }

  /** Takes no new match, and resolves once those in play are over, or their time is up. */
  async drain(): Promise<void> {
    const deadline = performance.now() + this.#parts.config.limits.stopMs;
    const isInPlay = (): boolean => [...this.all.values()].some(({ referee }) => !referee.report);
    this.#isStopped = true;
    for (const { referee } of this.all.values()) referee.warn();
    while (isInPlay() && performance.now() < deadline) await sleep(BEAT_MS);
  }

  /** Resolves once every match has submitted its report. `closePools` fails the simulations that are left. */
  async stop(closePools: () => Promise<unknown>): Promise<void> {
    const reports = Promise.all([...this.all.values()].map((match): unknown => match.stop()));
    await withTimeLimit(STOP_MS, (): unknown => reports).catch((): void => {});
    await closePools();
    await reports;
  }

  async #host(match: HostedMatch): Promise<void> {
    void match.prepare();
    const report = await match.report;
    const isOurs = await this.#reports.submit(match.pairing.room, report, 'own');
    this.all.delete(report.id);
    for (const player of isOurs ? [0, 1] : []) match.tell(player, { type: 'verdict', verdict: verdictOf(report) });
  }
}
