import type { ServerParts } from '../net/attachment.js';
import { processOf } from '../net/connection.js';
import type { Change } from '../net/store.js';
import { channelOf } from './client.js';
import { findGroups, poolsOf, type Ticket } from './matchmaker.js';

export const MATCHING_MS: number = 250;
const CENSUS_MS: number = 1000;
const MAX_TICKETS: number = 100_000;

/** Those who wait for a quick match. Their tickets are in the store, where the processes take turns to group them. */
export class Queue {
  /** The tickets of this process, by connection. */
  readonly waiting: Map<string, Ticket> = new Map();
  readonly #parts: ServerParts;
  /** Those that have gone while the store was away. */
  readonly #stale: Set<string> = new Set();
  /** The players whose own pool each is. */
  readonly #census: Map<string, number> = new Map();
  #countedAt: number = 0;

  constructor(parts: ServerParts) {
    this.#parts = parts;
  }

  async add(ticket: Ticket): Promise<void> {
    const { connection: key, since } = ticket;
    this.waiting.set(key, ticket);
    await this.#parts.store.commit([
      { table: 'ticket', key, after: JSON.stringify(ticket), scores: { tickets: since } },
    ]);
  }

  async remove(connection: string): Promise<void> {
    this.waiting.delete(connection);
    this.#stale.add(connection);
    await this.#parts.store.commit([removal(connection)]);
    this.#stale.delete(connection);
  }

  /** Nothing for a client that does not wait, or has not been counted yet. */
  censusFor(connection: string): { searchers: number } | undefined {
    const ticket = this.waiting.get(connection);
    if (!ticket || ticket.since >= this.#countedAt) return undefined;
    const counts = poolsOf(ticket, Date.now()).map((pool): number => this.#census.get(pool) ?? 0);
    return { searchers: counts.reduce((sum, count): number => sum + count) };
  }

  /** Nothing, unless somebody waits here and it is this process's turn. */
  async groups(): Promise<Ticket[][]> {
    const { store, bus } = this.#parts;
    await Promise.all([...this.#stale].map(this.remove, this));
    const turn = { table: 'turn', key: 'matching', before: null, after: 'taken', ttlMs: 0.8 * MATCHING_MS };
    if (this.waiting.size === 0) return [];
    const hasTurn = (await store.commit([turn])) === 'done';
    const now = Date.now();
    if (!hasTurn && now - this.#countedAt < CENSUS_MS) return [];
    const entries = await store.range('ticket', 'tickets', 0, Infinity, MAX_TICKETS);
    const tickets = entries.map(([, text]): Ticket => JSON.parse(text));
    const channelFor = ({ connection }: Ticket): string => channelOf(processOf(connection));
    const dead = await bus.unheard([...new Set(tickets.map(channelFor))]);
    const latest = latestAttempts(tickets);
    // A client whose network has changed queues again long before its old socket is found to be dead.
    const isOrphan = (ticket: Ticket): boolean =>
      dead.includes(channelFor(ticket)) || ticket.attempt < (latest.get(ticket.search) ?? 0);
    await Promise.all(tickets.filter(isOrphan).map(({ connection }): Promise<void> => this.remove(connection)));
    const live = tickets.filter((ticket): boolean => !isOrphan(ticket));
    this.#countedAt = now;
    this.#census.clear();
    for (const { pool, players = 1 } of live) this.#census.set(pool, (this.#census.get(pool) ?? 0) + players);
    return hasTurn ? findGroups(live, now) : [];
  }
}

function latestAttempts(tickets: Ticket[]): Map<string | undefined, number> {
  const latest = new Map<string | undefined, number>();
  for (const { search, attempt } of tickets) if (search) latest.set(search, Math.max(attempt, latest.get(search) ?? 0));
  return latest;
}

/** The change that takes a ticket, which fails if the ticket has gone. */
export function taking(ticket: Ticket): Change {
  return { ...removal(ticket.connection), before: JSON.stringify(ticket) };
}

function removal(key: string): Change {
  return { table: 'ticket', key, after: null, scores: { tickets: null } };
}
