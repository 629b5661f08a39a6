import type { CharacterId, MoveId } from '../characters.js';
import { DOWN_FRAMES, type Fighter } from '../fighter.js';
import { between, type Point } from './pen.js';

/** Points forwards and upwards from the feet. The lead limbs are those further from the viewer. */
export interface Pose {
  readonly hip: Point;
  readonly chest: Point;
  readonly leadHand: Point;
  readonly rearHand: Point;
  readonly leadFoot: Point;
  readonly rearFoot: Point;
}

type Attack = readonly [windUp: Pose, strike: Pose];

function pose(hip: Point, chest: Point, leadHand: Point, rearHand: Point, leadFoot: Point, rearFoot: Point): Pose {
  return { hip, chest, leadHand, rearHand, leadFoot, rearFoot };
}

export const STANCE: Pose = pose([-6, 94], [2, 152], [60, 162], [30, 138], [36, 8], [-44, 8]);
const CROUCH = pose([-14, 44], [6, 98], [58, 108], [34, 88], [36, 8], [-38, 8]);
const LEAP = pose([0, 104], [4, 162], [44, 196], [-30, 122], [24, 44], [-16, 4]);
const TUCK = pose([-6, 96], [12, 150], [58, 148], [34, 128], [30, 58], [-10, 46]);
const DASH = pose([0, 80], [36, 128], [76, 122], [-26, 106], [50, 8], [-76, 22]);
const BACK_DASH = pose([-12, 92], [-24, 148], [26, 166], [12, 140], [54, 16], [-42, 8]);
const GUARD = pose([-14, 88], [-14, 146], [30, 188], [24, 168], [36, 8], [-52, 8]);
const LOW_GUARD = pose([-18, 42], [-8, 98], [36, 134], [30, 112], [36, 8], [-42, 8]);
const HURT = pose([-4, 92], [-34, 143], [34, 150], [-4, 100], [42, 16], [-44, 8]);
const LOW_HURT = pose([-14, 44], [-34, 96], [26, 104], [4, 64], [38, 8], [-40, 8]);
const FALL = pose([6, 66], [-50, 80], [-14, 146], [-76, 22], [92, 106], [88, 52]);
const LYING = pose([32, 20], [-26, 24], [20, 34], [18, 10], [108, 10], [132, 10]);
const CHEER = pose([-2, 104], [0, 163], [38, 238], [-2, 108], [28, 8], [-30, 8]);

const COIL = pose([-12, 90], [-12, 148], [40, 156], [-22, 132], [36, 8], [-44, 8]);
const SHARED: Readonly<Record<Exclude<MoveId, 'heavy' | 'special'>, Attack>> = {
  light: [COIL, pose([6, 92], [24, 148], [110, 156], [42, 140], [46, 8], [-46, 8])],
  lowLight: [CROUCH, pose([12, 40], [0, 96], [46, 112], [-34, 52], [112, 16], [-22, 8])],
  lowHeavy: [LOW_GUARD, pose([26, 30], [-12, 72], [30, 96], [-46, 12], [132, 16], [4, 8])],
  airLight: [TUCK, pose([14, 94], [4, 152], [46, 170], [-44, 128], [48, 52], [-44, 24])],
  airHeavy: [TUCK, pose([20, 88], [-12, 136], [36, 156], [-70, 128], [110, 34], [10, 46])],
  throw: [
    pose([2, 88], [24, 142], [86, 146], [80, 126], [44, 8], [-46, 8]),
    pose([6, 96], [14, 154], [78, 204], [68, 186], [44, 8], [-46, 8]),
  ],
};
const OVERHEAD = pose([-8, 100], [-18, 157], [-8, 232], [-26, 226], [40, 8], [-44, 8]);
const ATTACKS: Readonly<Record<CharacterId, Readonly<Record<MoveId, Attack>>>> = {
  ilka: {
    ...SHARED,
    heavy: [
      pose([0, 102], [-12, 158], [34, 172], [12, 146], [34, 74], [-14, 8]),
      pose([26, 108], [-18, 148], [22, 166], [-66, 108], [128, 166], [0, 8]),
    ],
    special: [
      pose([-16, 86], [-28, 142], [-34, 110], [-56, 118], [40, 8], [-52, 8]),
      pose([6, 82], [26, 137], [98, 148], [92, 130], [56, 8], [-64, 8]),
    ],
  },
  borro: {
    ...SHARED,
    lowLight: [CROUCH, pose([0, 44], [34, 90], [108, 46], [44, 76], [42, 8], [-42, 8])],
    airLight: [TUCK, pose([-6, 92], [28, 138], [78, 76], [-22, 150], [18, 46], [-44, 44])],
    airHeavy: [
      { ...OVERHEAD, leadFoot: [26, 50], rearFoot: [-24, 44] },
      pose([-4, 96], [40, 132], [98, 72], [88, 64], [14, 44], [-58, 54]),
    ],
    heavy: [OVERHEAD, pose([8, 80], [44, 126], [116, 108], [108, 96], [56, 8], [-60, 8])],
    special: [OVERHEAD, pose([-8, 52], [36, 90], [80, 22], [62, 18], [42, 8], [-58, 8])],
  },
};

/** A function of the state alone, so it is right after a rollback or a seek. `time` is in frames. */
export function poseOf(fighter: Fighter, time: number, alpha: number): Pose {
  const { action, crouching, speedX, speedY, facing } = fighter;
  const age = fighter.age + (fighter.hitstop > 0 ? 0 : alpha - 1);
  const rest = fighter.y > 0 ? TUCK : crouching ? CROUCH : STANCE;
  switch (action) {
    case 'idle':
      return breathe(rest, time);
    case 'walk':
      return stride((fighter.x * facing) / 19, time);
    case 'dash':
      return blend(rest, speedX * facing >= 0 ? DASH : BACK_DASH, Math.min(age + 1, 14 - age) / 3);
    case 'jump':
      return blend(TUCK, LEAP, Math.abs(speedY) / 12 - 0.5);
    case 'attack':
      return attackPose(fighter, rest, age);
    case 'block':
      return crouching ? LOW_GUARD : GUARD;
    case 'hurt':
      return blend(rest, crouching ? LOW_HURT : HURT, (fighter.stun - age) / 8);
    case 'fall':
      return blend(HURT, FALL, age / 9);
    case 'down':
      if (fighter.health === 0 || age < DOWN_FRAMES - 14) return blend(FALL, LYING, (age + 1) / 3);
      return blend(blend(LYING, CROUCH, (age - DOWN_FRAMES + 14) / 8), STANCE, (age - DOWN_FRAMES + 6) / 6);
  }
}

export function victoryPose(framesIn: number, time: number): Pose {
  return breathe(blend(STANCE, CHEER, framesIn / 10), time);
}

function attackPose({ character, moveId, move }: Fighter, rest: Pose, age: number): Pose {
  const [windUp, strike] = ATTACKS[character][moveId];
  const { startup, active, recovery } = move;
  if (age < startup - 2) return blend(rest, windUp, (age + 1) / (0.6 * startup));
  if (age < startup) return blend(windUp, strike, (age - startup + 2) / 2);
  // The strike is held into the recovery, or it would be too brief to read.
  return blend(strike, rest, (age - startup - active - 0.4 * recovery) / (0.6 * recovery));
}

function breathe(from: Pose, time: number): Pose {
  const sink = ([x, y]: Point, lag: number): Point => [x, y + 3 * Math.sin(time / 8 - lag)];
  const { hip, chest, leadHand, rearHand } = from;
  return {
    ...from,
    hip: sink(hip, 0),
    chest: sink(chest, 0.3),
    leadHand: sink(leadHand, 1),
    rearHand: sink(rearHand, 1.4),
  };
}

function stride(phase: number, time: number): Pose {
  const step = (x: number, turn: number): Point => [x + 22 * Math.sin(turn), 8 + 12 * Math.max(0, Math.cos(turn))];
  return { ...breathe(STANCE, time), leadFoot: step(24, phase), rearFoot: step(-30, phase + Math.PI) };
}

function blend(from: Pose, to: Pose, progress: number): Pose {
  const share = Math.max(0, Math.min(1, progress));
  const mix = (joint: keyof Pose): Point => between(from[joint], to[joint], share * (2 - share));
  return pose(mix('hip'), mix('chest'), mix('leadHand'), mix('rearHand'), mix('leadFoot'), mix('rearFoot'));
}
