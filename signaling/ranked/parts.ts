import type { Game } from '../../src/rollback/game.js';
import type { ServerParts } from '../net/attachment.js';
import type { RankedMetrics } from './metrics.js';
import type { RankedConfig } from './options.js';
import type { Registry } from './registry.js';
import type { WorkerPool } from './worker-pool.js';

/** One version of the game, with the processes that simulate it. */
export interface Judge {
  readonly game: Game<unknown, unknown>;
  readonly pool: WorkerPool;
}

export interface RankedParts extends Omit<ServerParts, 'metrics'> {
  readonly config: RankedConfig;
  readonly metrics: RankedMetrics;
  readonly registry: Registry;
  /** By `nameOf` their games. */
  readonly judges: ReadonlyMap<string, Judge>;
}
