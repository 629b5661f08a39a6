import type { Properties } from '../../src/wire/signaling.js';

export interface Ticket {
  connection: string;
  identity: string;
  user?: string;
  /** Stands for the game and its version. */
  game: string;
  /** Stands for all that must be equal to meet: game, version, mode, region and size. */
  pool: string;
  size: number;
  rating: number;
  since: number;
  seeker: string;
  avoid: readonly string[];
  properties: Properties;
}

/** A ticket between its neighbours by rating. */
interface Entry {
  ticket: Ticket;
  range: number;
  below?: Entry;
  above?: Entry;
  matched: boolean;
}

const FIRST_RANGE: number = 100;
const RANGE_PER_SECOND: number = 50;
/** Bounds the work for one ticket, whoever avoids whom. */
const MAX_CANDIDATES: number = 64;

/** Makes groups in O(n log n). Whoever has waited longest chooses first, and takes the nearest ratings. */
export function findGroups(tickets: Ticket[], now: number): Ticket[][] {
  const pools = new Map<string, Entry[]>();
  for (const ticket of tickets) {
    const range = FIRST_RANGE + (RANGE_PER_SECOND * Math.max(0, now - ticket.since)) / 1000;
    const pool = pools.get(ticket.pool) ?? [];
    if (pool.push({ ticket, range, below: undefined, above: undefined, matched: false }) === 1) {
      pools.set(ticket.pool, pool);
    }
  }
  return [...pools.values()].flatMap((pool): Ticket[][] => groupsIn(onePerUser(pool)));
}

/** Longest wait first. A user's later tickets sit the round out, so that they neither meet it nor crowd others out. */
function onePerUser(pool: Entry[]): Entry[] {
  const users = new Set<string>();
  return pool
    .sort((a, b): number => a.ticket.since - b.ticket.since)
    .filter(({ ticket: { user } }): unknown => user === undefined || (!users.has(user) && users.add(user)));
}

function groupsIn(pool: Entry[]): Ticket[][] {
  const byRating = [...pool].sort((a, b): number => a.ticket.rating - b.ticket.rating);
  for (let at = 1; at < byRating.length; at++) {
    byRating[at].below = byRating[at - 1];
    byRating[at - 1].above = byRating[at];
  }
  const groups: Ticket[][] = [];
  for (const first of pool) {
    if (first.matched) continue;
    const group = gather(first);
    if (group.length < first.ticket.size) continue;
    for (const entry of group) {
      entry.matched = true;
      if (entry.below) entry.below.above = entry.above;
      if (entry.above) entry.above.below = entry.below;
    }
    groups.push(group.map(({ ticket }): Ticket => ticket));
  }
  return groups;
}

function gather(first: Entry): Entry[] {
  const group = [first];
  let { below, above } = first;
  for (let tried = 0; tried < MAX_CANDIDATES && group.length < first.ticket.size; tried++) {
    const next = gap(first, below) <= gap(first, above) ? below : above;
    if (!next || gap(first, next) > first.range) break;
    if (next === below) below = next.below;
    else above = next.above;
    if (group.every((entry): boolean => accepts(entry, next) && accepts(next, entry))) group.push(next);
  }
  return group;
}

function gap(entry: Entry, other?: Entry): number {
  return other ? Math.abs(entry.ticket.rating - other.ticket.rating) : Number.POSITIVE_INFINITY;
}

function accepts(entry: Entry, other: Entry): boolean {
  return gap(entry, other) <= entry.range && !entry.ticket.avoid.includes(other.ticket.seeker);
}
