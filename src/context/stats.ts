import type { PeerId, Route } from '../transport/transport.js';

export interface SimulationCounts {
  /** New ticks simulated. */
  ticks: number;
  rollbacks: number;
  /** Divide by `rollbacks` for their mean depth. */
  resimulatedTicks: number;
  deepestRollback: number;
  /** How often play had to wait for input, and for how long in all. */
  stalls: number;
  stalledMs: number;
  desyncs: number;
}

export interface PeerCounts {
  packetsSent: number;
  packetsReceived: number;
  bytesSent: number;
  bytesReceived: number;
  /** Damaged, stale, impossible or over a limit. */
  packetsRejected: number;
  /** The rollbacks and stalls that this peer's late input caused. */
  rollbacks: number;
  resimulatedTicks: number;
  deepestRollback: number;
  stalls: number;
  /** Packets that told this peer early of a change of input. A match always sets this and the next three. */
  hintsSent?: number;
  /** Ticks of its input that it told us of early, and how many of those hints the real input contradicted. */
  hintsReceived?: number;
  falseHints?: number;
  /** How many more ticks would have been resimulated without its hints. */
  ticksSavedByHints?: number;
}

export interface PeerStats {
  /** The peer that these figures are about. */
  readonly id: PeerId;
  /** `'interrupted'` is silent for now, `'away'` is lost but may rejoin, and `'gone'` is out for good. */
  readonly status: 'connecting' | 'connected' | 'interrupted' | 'away' | 'gone';
  /** While interrupted or away: milliseconds until the peer is dropped. */
  readonly timeLeft: number | undefined;
  /** The round trip in milliseconds, or 0 until it is measured. */
  readonly rtt: number;
  /** The round trip's mean deviation in milliseconds, or 0 until it is measured. */
  readonly jitter: number;
  /** The share of the peer's packets that were lost, from 0 to 1. */
  readonly loss: number;
  /** How far our clock leads the peer's. Time sync keeps it near 0. */
  readonly ticksAhead: number;
  /** How the peer's state compares with ours. */
  readonly checksum: 'unchecked' | 'equal' | 'different';
  /** The newest tick whose checksum was compared. */
  readonly checkedTick: number | undefined;
  /** Whether the link goes through TURN or the server's relay; undefined if the transport does not know. */
  readonly relayed: boolean | undefined;
  /** The way that the link takes, if the transport knows. */
  readonly route?: Route | undefined;
  /** Whether the direct link is silent and another player passes the peer's input on. */
  readonly forwarded: boolean;
  /** Since the match was created, rematches included. */
  readonly total: PeerCounts;
  /** Over the last `recentSeconds`. */
  readonly recent: PeerCounts;
}

export interface MatchStats {
  /** Since the match was created, rematches included. */
  readonly total: SimulationCounts;
  /** Over the last `recentSeconds`. */
  readonly recent: SimulationCounts;
  /** The time that `recent` covers, which is 4 to 5 seconds once the match is that old. */
  readonly recentSeconds: number;
  /** One entry for each other peer. */
  readonly peers: readonly PeerStats[];
  /**
   * While the match waits for a state on its way to this peer, or to another player. It counts bytes, or with the `unit`
   * the ticks that have been played to rebuild a state from the inputs.
   */
  readonly transfer?: { readonly received: number; readonly total: number; readonly unit?: 'ticks' | undefined };
}

const RECENT_SECONDS: number = 5;

/** Counters with a sliding window. Hot code adds to `second` directly. */
export class Tally<Counts extends { deepestRollback: number }> {
  second: Counts;
  readonly #zero: Counts;
  readonly #window: Counts[];
  readonly #older: Counts;
  #seconds: number = 0;

  constructor(zero: Counts) {
    this.#zero = zero;
    this.second = { ...zero };
    this.#older = { ...zero };
    this.#window = [this.second];
  }

  get recent(): Counts {
    return this.#window.reduce(addTo, { ...this.#zero });
  }

  get total(): Counts {
    return addTo(this.recent, this.#older);
  }

  recentSeconds(awake: number): number {
    return this.#window.length - 1 + (awake % 1000) / 1000;
  }

  /** Call it on every update, with the time for which the match has been running. */
  advance(awake: number): void {
    if (awake < (this.#seconds + 1) * 1000) return;
    this.#seconds++;
    if (this.#window.length === RECENT_SECONDS) addTo(this.#older, this.#window.shift() as Counts);
    this.second = { ...this.#zero };
    this.#window.push(this.second);
  }
}

function addTo<Counts extends { deepestRollback: number }>(sum: Counts, part: Counts): Counts {
  const deepest = Math.max(sum.deepestRollback, part.deepestRollback);
  for (const key in sum) (sum[key] as number) += part[key] as number;
  sum.deepestRollback = deepest;
  return sum;
}

export function simulationTally(): Tally<SimulationCounts> {
  return new Tally({
    ticks: 0,
    rollbacks: 0,
    resimulatedTicks: 0,
    deepestRollback: 0,
    stalls: 0,
    stalledMs: 0,
    desyncs: 0,
  });
}

export function peerTally(): Tally<Required<PeerCounts>> {
  return new Tally({
    packetsSent: 0,
    packetsReceived: 0,
    bytesSent: 0,
    bytesReceived: 0,
    packetsRejected: 0,
    rollbacks: 0,
    resimulatedTicks: 0,
    deepestRollback: 0,
    stalls: 0,
    hintsSent: 0,
    hintsReceived: 0,
    falseHints: 0,
    ticksSavedByHints: 0,
  });
}

export function countRollback(counts: SimulationCounts | PeerCounts, depth: number): void {
  counts.rollbacks++;
  counts.resimulatedTicks += depth;
  counts.deepestRollback = Math.max(counts.deepestRollback, depth);
}
