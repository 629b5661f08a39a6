import type { MatchOf } from 'hitconfirm';
import { definePrefab, defineWorld, type WorldDefinition } from 'hitconfirm/world';
import { FRAME_DATA } from './characters.js';
import { Commands } from './commands.js';
import { Fighter } from './fighter.js';
import { input, type Pad } from './input.js';
import { Projectile } from './projectile.js';
import { Referee } from './referee.js';
import type { FightTypes } from './types.js';

export type FightMatch = MatchOf<typeof game>;

export const ROUNDS_TO_WIN: number = 2;
export const ROUND_SECONDS: number = 60;

export const DEFINITION: WorldDefinition<Pad, FightTypes> = {
  version: 'fighter-1',
  // A world hashes this along with its prefabs, so peers whose frame data differs never start a match.
  contentHash: JSON.stringify(FRAME_DATA),
  input,
  players: 2,
  behaviours: { Commands, Fighter, Projectile },
  player: definePrefab({ name: 'fighter', components: [Commands, Fighter] }),
  mode: Referee.with({
    toWin: ROUNDS_TO_WIN,
    maxRounds: 5,
    roundSeconds: ROUND_SECONDS,
    countdownSeconds: 1.5,
    roundOverSeconds: 2.5,
  }),
  // A player who leaves stays in the last picture.
  keepGonePlayers: true,
  arenaBytes: 65_536,
};

export const game = defineWorld(DEFINITION);
