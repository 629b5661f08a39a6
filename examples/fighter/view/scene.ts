import { GameState, type World } from 'hitconfirm/world';
import { CHARACTER_IDS } from '../characters.js';
import { Fighter } from '../fighter.js';
import type { FightMatch } from '../game.js';
import type { Pad } from '../input.js';
import { Projectile } from '../projectile.js';
import { drawFigure, type Figure } from './figure.js';
import type { Mood } from './heads.js';
import { roundDecided } from './hud.js';
import { LOOKS, type Look } from './looks.js';
import { between, FLOOR, oval, type Pen, type Point, WIDTH } from './pen.js';
import type { Places } from './places.js';
import { poseOf, STANCE, victoryPose } from './poses.js';
import { drawProjectile } from './sparks.js';

const CHEER_FROM: number = 80;

export function lookOf({ character, owner, world }: Fighter | Projectile): Look {
  const twin = owner === 1 && world.all(Fighter).every((fighter) => fighter.character === character);
  return LOOKS[character][Number(twin)];
}

export function drawCombatants(pen: Pen, match: FightMatch, world: World<Pad>, alpha: number, places?: Places): void {
  const time = world.frame - 1 + alpha;
  const state = world.first(GameState);
  // The attacker goes in front, so that the blow is seen to land.
  const fighters = [...world.all(Fighter)].sort(
    (a, b) => Number(a.action === 'attack') - Number(b.action === 'attack'),
  );
  for (const fighter of fighters) {
    const before = match.previous?.entity(fighter.entity.id)?.find(Fighter) ?? fighter;
    const [x, y] = places?.[fighter.entity.id] ?? between([before.x, before.y], [fighter.x, fighter.y], alpha);
    const shudder = fighter.action === 'attack' ? 0 : Math.min(4, fighter.hitstop) * (world.frame % 2 ? 1 : -1);
    const won = state?.winner === fighter.owner && fighter.free && roundDecided(match, state);
    const cheering = won ? (state.phase === 'ended' ? Infinity : state.phaseFrames - CHEER_FROM) : 0;
    const pose = cheering > 0 ? victoryPose(cheering, time) : poseOf(fighter, time, alpha);
    const figure = { character: fighter.character, look: lookOf(fighter), pose, mood: moodOf(fighter), time };
    drawOnStage(pen, figure, [x + shudder, y], fighter.facing);
  }
  for (const projectile of world.all(Projectile)) {
    const { left, right, bottom, top } = projectile.hitbox;
    const lag = (1 - alpha) * (projectile.move.projectileSpeed ?? 0) * projectile.facing;
    const x = places?.[projectile.entity.id]?.[0] ?? projectile.x - lag;
    pen.save();
    pen.translate(WIDTH / 2 + x + (left + right) / 2 - projectile.x, FLOOR - (bottom + top) / 2);
    pen.scale(projectile.facing, 1);
    drawProjectile(pen, projectile.character, lookOf(projectile).energy, time);
    pen.restore();
  }
}

/** The two characters squaring up, for when there is no match. */
export function drawStandoff(pen: Pen, time: number): void {
  for (const [index, character] of CHARACTER_IDS.entries()) {
    const facing = index % 2 ? -1 : 1;
    drawOnStage(
      pen,
      { character, look: LOOKS[character][0], pose: STANCE, mood: 'calm', time },
      [-300 * facing, 0],
      facing,
    );
  }
}

function drawOnStage(pen: Pen, figure: Figure, [x, y]: Point, facing: number): void {
  oval(pen, [WIDTH / 2 + x, FLOOR], Math.max(20, 72 - y / 6), Math.max(4, 11 - y / 40), '#140c2470');
  pen.save();
  pen.translate(WIDTH / 2 + x, FLOOR - y);
  pen.scale(facing, 1);
  drawFigure(pen, figure);
  pen.restore();
}

function moodOf({ action }: Fighter): Mood {
  if (action === 'hurt' || action === 'fall' || action === 'down') return 'pained';
  return action === 'attack' || action === 'block' ? 'fierce' : 'calm';
}
