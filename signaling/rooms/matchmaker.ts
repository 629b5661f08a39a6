import type { Properties } from '../../src/wire/signaling.js';

export interface Ticket {
  connection: string;
  identity: string;
  user?: string;
  /** Stands for the game and its version. */
  game: string;
  /** Stands for all that must be equal to meet: game, version, mode, region and size. */
  pool: string;
  /** The same for the regions that it widens to, in order. */
  widerPools?: readonly string[];
  /** The players that a group needs, and those whom this ticket brings. */
  size: number;
  players?: number;
  rating: number;
  since: number;
  seeker: string;
  /** Stands for its user in the `avoid` of others. */
  alias?: string;
  avoid: readonly string[];
  search?: string;
  attempt: number;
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
const NEXT_REGION_MS: number = 5000;
/** Bounds the work for one ticket, whoever avoids whom. */
const MAX_CANDIDATES: number = 64;

/** Makes groups in O(n log n). Whoever has waited longest chooses first, and takes the nearest ratings. */
export function findGroups(tickets: Ticket[], now: number): Ticket[][] {
  const pools = new Map<string, Entry[]>();
  for (const ticket of tickets) {
    const range = FIRST_RANGE + (RANGE_PER_SECOND * Math.max(0, now - ticket.since)) / 1000;
    for (const name of poolsOf(ticket, now)) {
      const pool = pools.get(name) ?? [];
      if (pool.push({ ticket, range, below: undefined, above: undefined, matched: false }) === 1) pools.set(name, pool);
    }
  }
  const taken = new Set<Ticket>();
  return [...pools.values()].flatMap((pool): Ticket[][] => {
    const groups = groupsIn(onePerUser(pool.filter(({ ticket }): boolean => !taken.has(ticket))));
    for (const ticket of groups.flat()) taken.add(ticket);
    return groups;
  });
}

/** Those in which it searches by now. */
export function poolsOf({ pool, widerPools = [], since }: Ticket, now: number): string[] {
  return [pool, ...widerPools.slice(0, Math.max(0, now - since) / NEXT_REGION_MS)];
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
    if (!group) continue;
    for (const entry of group) {
      entry.matched = true;
      if (entry.below) entry.below.above = entry.above;
      if (entry.above) entry.above.below = entry.below;
    }
    groups.push(group.map(({ ticket }): Ticket => ticket));
  }
  return groups;
}

/** Keeps a group for each number of players, since the nearest single player may leave no room for a pair. */
function gather(first: Entry): Entry[] | undefined {
  const { size, players = 1 } = first.ticket;
  const groups: Entry[][] = [];
  groups[players] = [first];
  let { below, above } = first;
  for (let tried = 0; tried < MAX_CANDIDATES && !groups[size]; tried++) {
    const next = gap(first, below) <= gap(first, above) ? below : above;
    if (!next || gap(first, next) > first.range) break;
    if (next === below) below = next.below;
    else above = next.above;
    const brought = next.ticket.players ?? 1;
    const fits = (entry: Entry): boolean => accepts(entry, next) && accepts(next, entry);
    for (let count = size - brought; count >= players; count--) {
      if (groups[count]?.every(fits)) groups[count + brought] ??= [...groups[count], next];
    }
  }
  return groups[size];
}

function gap(entry: Entry, other?: Entry): number {
  return other ? Math.abs(entry.ticket.rating - other.ticket.rating) : Number.POSITIVE_INFINITY;
}

function accepts(entry: Entry, other: Entry): boolean {
  const { seeker, alias = seeker } = other.ticket;
  const { avoid } = entry.ticket;
  return gap(entry, other) <= entry.range && !avoid.includes(seeker) && !avoid.includes(alias);
}
