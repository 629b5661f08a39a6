import type { ServerParts } from '../net/attachment.js';
import { processOf } from '../net/connection.js';
import type { Change } from '../net/store.js';
import { channelOf } from './client.js';
import { findGroups, type Ticket } from './matchmaker.js';

export const MATCHING_MS: number = 250;
const MAX_TICKETS: number = 100_000;

/** Those who wait for a quick match. Their tickets are in the store, where the processes take turns to group them. */
export class Queue {
  /** The names of this process's connections that wait. */
  readonly waiting: Set<string> = new Set();
  readonly #parts: ServerParts;
  /** Those that have gone while the store was away. */
  readonly #stale: Set<string> = new Set();

  constructor(parts: ServerParts) {
    this.#parts = parts;
  }

  async add(ticket: Ticket): Promise<void> {
    const { connection: key, since } = ticket;
    this.waiting.add(key);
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

  /** Nothing, unless somebody waits here and it is this process's turn. */
  async groups(): Promise<Ticket[][]> {
    const { store, bus } = this.#parts;
    await Promise.all([...this.#stale].map(this.remove, this));
    const turn = { table: 'turn', key: 'matching', before: null, after: 'taken', ttlMs: 0.8 * MATCHING_MS };
    if (this.waiting.size === 0 || (await store.commit([turn])) !== 'done') return [];
    const entries = await store.range('ticket', 'tickets', 0, Infinity, MAX_TICKETS);
    const tickets = entries.map(([, text]): Ticket => JSON.parse(text));
    const channelFor = ({ connection }: Ticket): string => channelOf(processOf(connection));
    const dead = await bus.unheard([...new Set(tickets.map(channelFor))]);
    const isOrphan = (ticket: Ticket): boolean => dead.includes(channelFor(ticket));
    await Promise.all(tickets.filter(isOrphan).map(({ connection }): Promise<void> => this.remove(connection)));
    return findGroups(
      tickets.filter((ticket): boolean => !isOrphan(ticket)),
      Date.now(),
    );
  }
}

/** The change that takes a ticket, which fails if the ticket has gone. */
export function taking(ticket: Ticket): Change {
  return { ...removal(ticket.connection), before: JSON.stringify(ticket) };
}

function removal(key: string): Change {
  return { table: 'ticket', key, after: null, scores: { tickets: null } };
}
