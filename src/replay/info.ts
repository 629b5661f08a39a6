import type { StartRecord } from '../record/records.js';
import type { PlayerSetup } from '../rollback/game.js';
import { readWhole } from './replay-file.js';

/** What a replay says of itself. Only `verifyReplay` shows that it is true. */
export interface ReplayInfo {
  /** The game's `version` and `contentHash`, which the game that opens it must have too. */
  readonly version: string;
  readonly contentHash: string | undefined;
  readonly players: readonly PlayerSetup[];
  /** As in a `Replay`. It lasts `(length - firstTick) / tickRate` seconds. */
  readonly firstTick: number;
  readonly length: number;
  readonly tickRate: number;
  readonly complete: boolean;
}

/** Reads a replay without its game, so that a page can list it, or load the build that plays it. */
export function readReplayInfo(file: Uint8Array | ArrayBuffer): ReplayInfo {
  const records = readWhole(file, 'readReplayInfo');
  const { game, content, setup } = records[0] as StartRecord;
  const last = records[records.length - 1];
  return {
    version: game,
    contentHash: typeof content === 'string' ? content : undefined,
    players: setup.players,
    firstTick: records[1]?.type === 'key' ? records[1].tick : 0,
    length: last.type === 'start' ? 0 : last.type === 'ticks' ? last.end : last.tick,
    tickRate: setup.tickRate,
    complete: last.type === 'end',
  };
}
