import type { StartRecord } from '../record/records.js';
import type { PlayerSetup } from '../rollback/game.js';
import { readWhole } from './replay-file.js';

/** What a replay says of itself. Only `verifyReplay` shows that it is true. */
export interface ReplayInfo {
  /** The game's `version`, which the game that opens it must have too. */
  readonly version: string;
  /** The game's `contentHash`, which the game that opens it must have too. */
  readonly contentHash: string | undefined;
  /** Each player's name and picks. */
  readonly players: readonly PlayerSetup[];
  /** Its first tick, which is 0 unless the recording began late. */
  readonly firstTick: number;
  /** The tick after its last. */
  readonly length: number;
  /** Ticks a second. It lasts `(length - firstTick) / tickRate` seconds. */
  readonly tickRate: number;
  /** False if the recording was cut off. */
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
