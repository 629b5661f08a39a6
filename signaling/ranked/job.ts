// What the referee asks of a worker, and what it is told. Both cross between processes as structured clones.

export interface Job {
  /** The ticks to resimulate, as a replay file with no end. */
  readonly replay: Uint8Array;
  /** For how many ticks, in all, one player may hold the game up. */
  readonly stallTicks: number;
}

/** How the game ended, by its own rules or by a player's command. */
export interface GameEnd {
  readonly winners: readonly number[];
  readonly reason: string;
  /** The players whose `end()` took effect. */
  readonly endedBy: readonly number[];
}

export type Failure = 'game-threw' | 'out-of-time' | 'out-of-memory' | 'worker-lost' | 'server-stopped';

export interface Findings {
  /** As far as the game bears it out, and with its end if it has one. After a failure, the job's own. */
  readonly replay: Uint8Array;
  /** Where that replay stops, as plain data. */
  readonly state?: unknown;
  readonly end?: GameEnd | undefined;
  /** The player who first held the game up for too long. */
  readonly staller?: number | undefined;
  /** The game does not do with these inputs what the record says. */
  readonly differs?: boolean;
  readonly failure?: Failure;
  /** More about the failure, for logs. */
  readonly detail?: string;
}
