import type { InputSource } from 'hitconfirm';
import { defineWorld } from 'hitconfirm/world';
import type { Move } from './characters.js';
import { Fighter, FULL_HEALTH } from './fighter.js';
import { DEFINITION, type FightMatch } from './game.js';
import type { Pad } from './input.js';
import { Projectile } from './projectile.js';
import { Referee } from './referee.js';

/** Long enough to read what a combo did. */
const REFILL_AFTER_FRAMES: number = 90;

/** Nobody is knocked out, and health comes back. */
class Coach extends Referee {
  override onSyncedUpdate(): void {
    super.onSyncedUpdate();
    for (const fighter of this.world.all(Fighter)) {
      if (this.world.frame - fighter.lastHitAt > REFILL_AFTER_FRAMES) fighter.health = FULL_HEALTH;
    }
  }

  protected override wound(victim: Fighter, move: Move): void {
    super.wound(victim, { ...move, damage: Math.min(move.damage, victim.health - 1) });
  }
}

/** The same fighters, in one round that never ends. */
export const trainingGame = defineWorld({
  ...DEFINITION,
  version: `${DEFINITION.version}-training`,
  mode: Coach.with({ roundSeconds: 0, countdownSeconds: 0 }),
});

function fighterOf(match: FightMatch, player: number): Fighter | undefined {
  return match.state?.all(Fighter).find(({ owner }) => owner === player);
}

/** Swaps left and right while the player faces left. */
export function mirrorFor(match: FightMatch, player: number): (pad: Partial<Pad>) => Partial<Pad> {
  return (pad): Partial<Pad> =>
    fighterOf(match, player)?.facing === -1 ? { ...pad, left: pad.right, right: pad.left } : pad;
}

/** Stands still, and blocks whatever can be blocked. It needs an input delay of 0 to be in time. */
export function blocker(match: FightMatch): InputSource<Pad> {
  return (player): Partial<Pad> => {
    const [self, rival] = [fighterOf(match, player), fighterOf(match, 1 - player)];
    if (!self || !rival) return {};
    const projectile = self.world.all(Projectile).find(({ owner }) => owner !== player);
    const threat = rival.action === 'attack' ? rival : projectile;
    if (!threat) return {};
    const away = threat === rival ? Math.sign(self.x - rival.x) || rival.facing : threat.facing;
    // Crouching blocks all but overheads, and does not walk away.
    return { left: away < 0, right: away > 0, down: threat.move.height !== 'overhead' };
  };
}
