import type { EntryOf } from './control.js';

export type Report = EntryOf<'report'>;

/** Where the survivors stop each stream: at the most that any of them holds. */
export interface Cut {
  readonly match: number;
  readonly inputs: readonly number[];
  readonly reports: ReadonlyMap<number, Report>;
}

/**
 * Agrees where the streams of lost peers end. Sets of peers are bit masks.
 *
 * A peer that suspects others stops taking their input and reports what it holds. The set of suspects only grows, so
 * it also names the round: a round is complete when all the rest have reported the same set, and a further loss starts
 * another. Cutting at the highest report changes no tick that anyone has confirmed.
 */
export class DropAgreement {
  suspects: number;
  dropped: number;
  readonly #rounds: readonly Map<number, Report>[];
  readonly #accusations: number[];

  /** Those in `absent` count as dropped from the start. */
  constructor(peers: number, absent: number) {
    this.suspects = this.dropped = absent;
    this.#rounds = Array.from({ length: peers }, () => new Map());
    this.#accusations = this.#rounds.map(() => 0);
  }

  get pending(): number {
    return this.suspects & ~this.dropped;
  }

  /** The peers that are not suspected, this one included. */
  get members(): number {
    return ((1 << this.#rounds.length) - 1) & ~this.suspects;
  }

  /** The members and the pending suspects, whom a halt may yet take into the next session. */
  get undropped(): number {
    return this.members | this.pending;
  }

  /** The members whose report for the current round is missing. */
  get missing(): number {
    const missing = this.#rounds.reduce(
      (mask, reports, peer) => (reports.has(this.suspects) ? mask : mask | (1 << peer)),
      0,
    );
    return missing & this.members;
  }

  /** Whom this peer suspects and we do not. */
  unsharedBy(peer: number): number {
    return this.#accusations[peer] & this.members;
  }

  suspect(peers: number): void {
    this.suspects |= peers;
  }

  /** Closes the round, once its cut has been applied. */
  drop(): void {
    this.dropped = this.suspects;
  }

  add(peer: number, report: Report): void {
    this.#accusations[peer] |= report.suspects;
    if (!this.#rounds[peer].has(report.suspects)) this.#rounds[peer].set(report.suspects, report);
  }

  /** The outcome of the current round, once it is complete. */
  cut(): Cut | undefined {
    if (this.missing) return undefined;
    const reports = new Map<number, Report>();
    this.#rounds.forEach((rounds, peer) => {
      if ((this.members >> peer) & 1) reports.set(peer, rounds.get(this.suspects) as Report);
    });
    const all = [...reports.values()];
    const match = Math.max(...all.map((report) => report.match));
    // Whoever had not begun the newest match holds nothing of it.
    const inputs = highest(all.filter((report) => report.match === match).map((report) => report.inputs));
    return { match, inputs, reports };
  }
}

function highest(lists: readonly (readonly number[])[]): number[] {
  const length = Math.max(...lists.map((list) => list.length));
  return Array.from({ length }, (_, i) => Math.max(...lists.map((list) => list[i] ?? 0)));
}
