import { MAX_PLAYERS } from '../protocol/limits.js';
import type { MatchRecord, TicksRecord } from './records.js';

const MOST_DEPARTURES: number = 32;

/**
 * Who has left one match and when, as far as one stream has told. The two sides of a split play on from the same ticks,
 * and only their departures show that a spectator cannot go on from one side's ticks with the other's.
 */
export interface Departures {
  /** The tick from which they are known. */
  readonly since: number;
  /** Each is its tick times `MAX_PLAYERS`, plus its player. */
  readonly cuts: readonly number[];
}

export const NO_DEPARTURES: Departures = { since: 0, cuts: [] };

export function departuresIn({ tick, cuts }: TicksRecord): Departures {
  return { since: tick, cuts: cuts.map(([player, at]) => at * MAX_PLAYERS + player).sort((a, b) => a - b) };
}

/** `reached` is the tick that the stream had come to before this record. */
export function departuresAfter(known: Departures, record: MatchRecord, reached: number): Departures {
  if (record.type === 'key' && record.tick > reached) return { since: record.tick, cuts: [] };
  if (record.type !== 'ticks' || !record.cuts.length) return known;
  const cuts = [...new Set([...known.cuts, ...departuresIn(record).cuts])].sort((a, b) => a - b);
  return cuts.length > MOST_DEPARTURES ? { since: record.end, cuts: [] } : { since: known.since, cuts };
}

export function agreeUpTo(tick: number, one: Departures, other: Departures): boolean {
  const since = Math.max(one.since, other.since);
  const known = ({ cuts }: Departures): string =>
    cuts.filter((cut) => cut >= since * MAX_PLAYERS && cut < tick * MAX_PLAYERS).join();
  return known(one) === known(other);
}
