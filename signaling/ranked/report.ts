import type { Verdict } from '../../src/wire/ranked.js';

/** Something that a ladder may want to count. One of them proves nothing. */
export interface Incident {
  /**
   * `contradiction`: by the opponent's word, this user's direct input differed from what it logged. A reload can do that
   * too. `desync`: this user's page differed from the server's simulation.
   */
  readonly kind: 'contradiction' | 'desync';
  readonly user: string;
  readonly tick: number;
  /** Of a contradiction: how long after it was due the input reached the server. An honest page takes up to about 300. */
  readonly lateMs?: number | undefined;
}

/** What the server made of a ranked match, with the evidence. */
export interface RankedReport extends Verdict {
  /** The logged inputs, as a replay file. There is none if the picks were never revealed. */
  readonly replay: Uint8Array | undefined;
  /** The state where that replay stops, as plain data. There is none if it takes over 1 MiB, or the game failed. */
  readonly state: unknown;
  /** The user who abandoned the match, or never came to it. */
  readonly blamed: string | undefined;
  /** What was odd about the match, for a ladder to count. */
  readonly incidents: readonly Incident[];
}

export function voidReport({ id, users }: Pick<Verdict, 'id' | 'users'>, reason: string): RankedReport {
  const evidence = { replay: undefined, state: undefined, blamed: undefined, incidents: [] };
  return { id, users, outcome: 'void', winners: [], reason, ...evidence };
}

export function verdictOf({ id, users, outcome, winners, reason }: RankedReport): Verdict {
  return { id, users, outcome, winners, reason };
}
