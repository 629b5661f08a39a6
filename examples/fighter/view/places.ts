import { smooth } from 'hitconfirm';
import { Fighter } from '../fighter.js';
import type { FightMatch } from '../game.js';
import { Projectile } from '../projectile.js';

/** Where to draw each fighter and projectile, by its entity's id. */
export type Places = Readonly<Record<string, readonly number[] | undefined>>;

/** Fades what rollbacks correct. Call the result once for each frame. */
export function smoothCombatants(match: FightMatch): () => Places {
  return smooth(match, (world) =>
    Object.fromEntries([
      ...world.all(Fighter).map(({ entity, x, y }) => [entity.id, [x, y]]),
      ...world.all(Projectile).map(({ entity, x }) => [entity.id, [x]]),
    ]),
  );
}
