import { GameState, type World } from 'hitconfirm/world';
import { Fighter, FULL_HEALTH } from '../fighter.js';
import { type FightMatch, ROUNDS_TO_WIN } from '../game.js';
import type { Pad } from '../input.js';
import { drawHead } from './heads.js';
import type { Look } from './looks.js';
import { fade, GOLD, INK, oval, type Pen, shape, WIDTH, write } from './pen.js';

const MIDDLE: number = WIDTH / 2;
const BAR_LENGTH: number = 330;
const COMBO_FRAMES: number = 70;
const NAME_WIDTH: number = 270;
const LONGEST_NAME: number = 16;

/**
 * Whether the end of the round can no longer be rolled back. It is read from the match rather than kept from an effect,
 * because a seek raises no effects.
 */
export function roundDecided(match: FightMatch, { phase, phaseFrames }: GameState): boolean {
  return phase === 'ended' || (phase === 'roundOver' && phaseFrames > match.tick - match.confirmedTick);
}

export function drawHud(
  pen: Pen,
  match: FightMatch,
  world: World<Pad>,
  lookOf: (fighter: Fighter) => Look,
  isYours: boolean,
): void {
  const state = world.first(GameState);
  if (!state) return;
  const decided = roundDecided(match, state);
  for (const fighter of world.all(Fighter)) {
    const player = fighter.owner ?? 0;
    const side = player === 0 ? -1 : 1;
    const unconfirmed = state.phase === 'roundOver' && !decided && state.winner === player;
    const sinceHit = world.frame - fighter.lastHitAt;
    pen.save();
    pen.translate(MIDDLE, 0);
    pen.scale(side, 1);
    drawHealth(pen, fighter, sinceHit);
    drawPips(pen, (state.teamScores.get(player) ?? 0) - Number(unconfirmed));
    drawBadge(pen, fighter, lookOf(fighter));
    pen.restore();
    write(
      pen,
      label(match, fighter, isYours),
      [MIDDLE + side * 378, 80],
      17,
      '#fff',
      side < 0 ? 'left' : 'right',
      NAME_WIDTH,
    );
    if (fighter.comboHits > 1 && sinceHit < COMBO_FRAMES) {
      const x = MIDDLE - side * 340;
      write(
        pen,
        `${fighter.comboHits}`,
        [x, 168],
        60 + 3 * Math.max(0, 6 - sinceHit),
        fade(pen, 120, 170, '#fff', GOLD, '#ff7a45'),
      );
      write(pen, 'HIT COMBO', [x, 192], 18, '#fff');
    }
  }
  shape(pen, `M${MIDDLE - 42} 14 h84 l-8 52 l-34 14 l-34-14Z`, '#2a1a4a', 3);
  const isTimed = state.secondsLeft >= 0;
  write(
    pen,
    isTimed ? `${state.secondsLeft}` : '∞',
    [MIDDLE - 2, 57],
    38,
    isTimed && state.secondsLeft <= 10 ? '#ff6b6b' : '#fff',
  );
  const words = announcement(match, world, state, decided);
  if (words) {
    const swell = decided ? 0 : Math.max(0, 6 - state.phaseFrames);
    write(
      pen,
      words,
      [MIDDLE, 230],
      (words.length < 7 ? 112 : 68) + 6 * swell,
      fade(pen, 160, 235, '#fff', GOLD, '#ff7a45'),
    );
  }
}

function label({ players }: FightMatch, { owner, stats }: Fighter, isYours: boolean): string {
  const player = players[owner ?? 0];
  const name = [...(player?.name ?? '')].slice(0, LONGEST_NAME).join('');
  const you = isYours && player?.local && !players.every(({ local }) => local);
  return `${stats.name.toUpperCase()}${name ? ` · ${name}` : ''}${you && name.toLowerCase() !== 'you' ? ' (you)' : ''}`;
}

/** Calls the rounds. Who won the match is for the page to say, as is a pause. */
function announcement(match: FightMatch, world: World<Pad>, state: GameState, decided: boolean): string | undefined {
  const { phase, phaseFrames, round, winner, teamScores } = state;
  if (match.status !== 'running' || phase === 'ended') return undefined;
  if (phase === 'countdown') return `ROUND ${round}`;
  if (phase === 'playing') return phaseFrames < 32 ? 'FIGHT!' : undefined;
  if (!decided) return undefined;
  const fighters = world.all(Fighter);
  const lastRound = (teamScores.get(winner) ?? 0) >= ROUNDS_TO_WIN;
  if (lastRound || phaseFrames < 85) return fighters.some(({ health }) => health === 0) ? 'K.O.' : 'TIME';
  const victor = fighters.find(({ owner }) => owner === winner);
  if (!victor) return 'DRAW';
  const mirrorMatch = fighters.every(({ character }) => character === victor.character);
  return `ROUND TO ${mirrorMatch ? `PLAYER ${winner + 1}` : victor.stats.name.toUpperCase()}`;
}

function drawHealth(pen: Pen, { health, healthBeforeCombo }: Fighter, sinceHit: number): void {
  const bar = (amount: number, height = 26): string => {
    const length = (BAR_LENGTH * amount) / FULL_HEALTH;
    return length > 0 ? `M56 28 h${length} l${-height / 4} ${height} h${-length}Z` : '';
  };
  shape(pen, bar(FULL_HEALTH), '#33204d', 4);
  // What the last combo took stays in red for a moment, and then drains.
  shape(pen, bar(Math.max(health, healthBeforeCombo - Math.max(0, sinceHit - 36))), '#f2384f');
  shape(pen, bar(health), health > 25 ? GOLD : '#ff8a3c');
  shape(pen, bar(health, 9), '#ffffff70');
}

function drawPips(pen: Pen, won: number): void {
  for (let pip = 0; pip < ROUNDS_TO_WIN; pip++)
    shape(pen, `M${64 + 24 * pip} 66 l8 8 l-8 8 l-8-8Z`, pip < won ? GOLD : '#5a4480', 2.5);
}

function drawBadge(pen: Pen, { character, action, health }: Fighter, look: Look): void {
  oval(pen, [428, 48], 39, 39, INK);
  oval(pen, [428, 48], 36, 36, look.energy);
  oval(pen, [428, 48], 33, 33, '#3d2768');
  pen.clip();
  pen.translate(428, 51);
  pen.scale(-1.1, 1.1);
  drawHead(pen, character, look, action === 'hurt' || action === 'fall' || health === 0 ? 'pained' : 'calm', 0);
}
