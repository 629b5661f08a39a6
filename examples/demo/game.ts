// The rules. Everything here is whole numbers and reads only its arguments, so every peer computes the same.
import { defineGame, defineInput, type Frame, type Game, type InputData, type Setup } from 'hitconfirm';

export const input = defineInput({ left: 'button', right: 'button', jump: 'button', punch: 'button' });
export type Pad = InputData<typeof input>;

export interface Fighter {
  /** In sixteenths of a pixel, from the left edge and up from the floor. */
  x: number;
  y: number;
  vx: number;
  vy: number;
  /** 1 is to the right, -1 to the left. */
  facing: number;
  health: number;
  action: 'stand' | 'walk' | 'punch' | 'hurt' | 'down';
  /** Frames since the action began. */
  age: number;
  /** A punch hits once. */
  connected: boolean;
  /** Frames left of the freeze that gives a hit its weight. */
  hitstop: number;
}

export interface State {
  fighters: Fighter[];
  frame: number;
  /** Frames since at most one fighter has been standing. */
  outro: number;
}

/** The data of a `'hit'` effect. */
export interface Hit {
  x: number;
  y: number;
  direction: number;
}

export const PIXEL: number = 16;
export const STAGE_WIDTH: number = 960 * PIXEL;
export const MAX_HEALTH: number = 100;
export const INTRO_FRAMES: number = 60;
export const PUNCH = { startup: 5, active: 4, recovery: 11, reach: 108 * PIXEL, damage: 6 } as const;

const OUTRO_FRAMES: number = 90;
const WALL: number = 84 * PIXEL;
const BODY_WIDTH: number = 62 * PIXEL;
const BODY_HEIGHT: number = 120 * PIXEL;
const FIST_HEIGHT: number = 122 * PIXEL;
const WALK_SPEED: number = 72;
const JUMP_SPEED: number = 290;
const GRAVITY: number = 14;
const KNOCKBACK: number = 130;
const HITSTUN_FRAMES: number = 16;
const HITSTOP_FRAMES: number = 5;

export const game: Game<Pad, State> = defineGame({
  version: 'demo-1',
  input,
  init: ({ players }: Setup): State => lineUp(players.length),
  step(state: State, pads: readonly Pad[], frame: Frame<Pad>): void {
    const { fighters } = state;
    if (++state.frame <= INTRO_FRAMES) return;
    fighters.forEach((fighter, player) => {
      if (frame.gone(player) && fighter.health > 0) knockOut(fighter);
      if (fighter.hitstop > 0) fighter.hitstop--;
      else {
        act(fighter, pads[player], frame.pressed(player, 'punch'), nearestRival(state, player));
        move(fighter);
      }
    });
    separate(fighters);
    landPunches(fighters, frame);

    const standing = fighters.flatMap((fighter, player) => (fighter.health > 0 ? [player] : []));
    if (standing.length > 1) return;
    if (state.outro === 0) frame.emit('ko');
    if (++state.outro === OUTRO_FRAMES) frame.end(standing);
  },
});

export function lineUp(players: number): State {
  const fighters = Array.from({ length: players }, (_, player): Fighter => {
    const x = Math.trunc((STAGE_WIDTH * (player + 1)) / (players + 1));
    const facing = 2 * x < STAGE_WIDTH ? 1 : -1;
    return { x, y: 0, vx: 0, vy: 0, facing, health: MAX_HEALTH, action: 'stand', age: 0, connected: false, hitstop: 0 };
  });
  return { fighters, frame: 0, outro: 0 };
}

export function nearestRival({ fighters }: State, player: number): Fighter | undefined {
  const self = fighters[player];
  let nearest: Fighter | undefined;
  for (const other of fighters) {
    if (other === self || other.health === 0) continue;
    if (!nearest || Math.abs(other.x - self.x) < Math.abs(nearest.x - self.x)) nearest = other;
  }
  return nearest;
}

function begin(fighter: Fighter, action: Fighter['action']): void {
  if (fighter.action !== action) fighter.age = 0;
  fighter.action = action;
}

function act(fighter: Fighter, pad: Pad, punches: boolean, rival: Fighter | undefined): void {
  const { action } = fighter;
  const grounded = fighter.y === 0;
  const busyFor = action === 'punch' ? PUNCH.startup + PUNCH.active + PUNCH.recovery : HITSTUN_FRAMES;
  fighter.age++;
  if (action === 'down' || ((action === 'punch' || action === 'hurt') && fighter.age < busyFor)) {
    if (grounded) fighter.vx = Math.trunc((fighter.vx * 13) / 16);
    return;
  }
  const direction = +pad.right - +pad.left;
  begin(fighter, grounded && direction ? 'walk' : 'stand');
  if (rival) fighter.facing = Math.sign(rival.x - fighter.x) || fighter.facing;
  if (grounded) {
    fighter.vx = direction * WALK_SPEED;
    if (pad.jump) fighter.vy = JUMP_SPEED;
  }
  if (punches) {
    begin(fighter, 'punch');
    fighter.connected = false;
  }
}

function move(fighter: Fighter): void {
  fighter.x += fighter.vx;
  fighter.y = Math.max(0, fighter.y + fighter.vy);
  fighter.vy = fighter.y > 0 ? fighter.vy - GRAVITY : 0;
}

function separate(fighters: readonly Fighter[]): void {
  fighters.forEach((one, player) => {
    for (const other of fighters.slice(player + 1)) {
      const overlap = BODY_WIDTH - Math.abs(other.x - one.x);
      if (overlap <= 0 || !one.health || !other.health || Math.abs(other.y - one.y) > BODY_HEIGHT) continue;
      const push = (Math.sign(other.x - one.x) || one.facing) * Math.min(overlap >> 1, 2 * WALK_SPEED);
      one.x -= push;
      other.x += push;
    }
  });
  for (const fighter of fighters) fighter.x = Math.max(WALL, Math.min(STAGE_WIDTH - WALL, fighter.x));
}

function reaches(attacker: Fighter, target: Fighter): boolean {
  const { action, connected, age } = attacker;
  const active = action === 'punch' && !connected && age >= PUNCH.startup && age < PUNCH.startup + PUNCH.active;
  const ahead = (target.x - attacker.x) * attacker.facing;
  return (
    active && target.health > 0 && ahead > 0 && ahead <= PUNCH.reach && Math.abs(target.y - attacker.y) < BODY_HEIGHT
  );
}

function landPunches(fighters: readonly Fighter[], frame: Frame<Pad>): void {
  // Found first and applied afterwards, so that a trade hits both and no player gains from their number.
  const hits = fighters.flatMap((attacker, player) =>
    fighters.flatMap((target, victim) =>
      reaches(attacker, target) ? [{ attacker, target, key: `${player}>${victim}` }] : [],
    ),
  );
  for (const { attacker, target, key } of hits) {
    const direction = attacker.facing;
    attacker.connected = true;
    attacker.hitstop = HITSTOP_FRAMES;
    Object.assign(target, { action: 'hurt', age: 0, vx: direction * KNOCKBACK, hitstop: HITSTOP_FRAMES });
    target.health -= PUNCH.damage;
    if (target.health <= 0) knockOut(target);
    const data: Hit = { x: target.x - direction * 20 * PIXEL, y: attacker.y + FIST_HEIGHT, direction };
    frame.emit('hit', { key, data });
  }
}

function knockOut(fighter: Fighter): void {
  fighter.health = 0;
  fighter.vy = JUMP_SPEED >> 1;
  begin(fighter, 'down');
}
