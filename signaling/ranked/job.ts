// What the referee asks of a worker, and what it is told. Both cross between processes as structured clones.

export interface Job {
  /** The start record. */
  readonly start: Uint8Array;
  /** Each player's log, as far as both reach. */
  readonly logs: readonly Uint8Array[];
  /** Whether play goes on unless the game has ended, so that a page may need the state. */
  readonly wantsKey: boolean;
  /** The pages' newest checksums, each after its tick. */
  readonly checks: readonly (readonly number[])[];
}

export type Failure = 'game-threw' | 'out-of-time' | 'out-of-memory' | 'worker-lost' | 'server-stopped';

export interface Findings {
  /** How many were simulated, and the checksums by tick. */
  readonly ticks: number;
  readonly checksums: ReadonlyMap<number, number>;
  readonly replay: Uint8Array;
  /** Where that replay stops: as plain data, and as a key record if it travels whole. */
  readonly state?: unknown;
  readonly key?: Uint8Array | undefined;
  /** How the game ended, by its own rules or by a forfeit. */
  readonly end?: { readonly winners: readonly number[]; readonly reason: string; readonly digest: number } | undefined;
}

export interface Failed {
  readonly failure: Failure;
  /** For logs. */
  readonly detail?: string;
}
