import type { CharacterId } from '../characters.js';
import { drawHead, type Mood } from './heads.js';
import type { Look, Tone } from './looks.js';
import { between, INK, type Pen, type Point } from './pen.js';
import type { Pose } from './poses.js';

export interface Figure {
  readonly character: CharacterId;
  readonly look: Look;
  readonly pose: Pose;
  readonly mood: Mood;
  /** In frames. It moves hair and cloth. */
  readonly time: number;
}

/** A point on a limb's centre line, and the limb's radius there. */
type Knot = readonly [at: Point, radius: number];

const ARM_BONE: number = 38;
const LEG_BONE: number = 51;
const OUTLINE: number = 3;

/** Draws a fighter who faces right, with its feet at the origin. */
export function drawFigure(pen: Pen, { character, look, pose, mood, time }: Figure): void {
  const { hip, chest } = pose;
  const { bulk, skin, top, trousers, trim } = look;
  const spine = (share: number): Point => between(hip, chest, share);

  const arm = (offset: number, hand: Point): void => {
    const shoulder: Point = [chest[0] + offset * bulk, chest[1] - 1];
    const elbow = joint(shoulder, hand, ARM_BONE, -1);
    limb(
      pen,
      skin,
      [shoulder, 10.5 * bulk],
      [between(shoulder, elbow, 0.5), 9.5 * bulk],
      [elbow, 7 * bulk],
      [hand, 6 * bulk],
    );
    limb(pen, trim, [between(elbow, hand, 0.5), 7.5 * bulk], [hand, 7.5 * bulk]);
    limb(pen, character === 'ilka' ? top : trim, [hand, 10.5 * bulk], [between(elbow, hand, 1.08), 10.5 * bulk]);
  };
  const leg = (offset: number, foot: Point): void => {
    const root: Point = [hip[0] + offset, hip[1]];
    const knee = joint(root, foot, LEG_BONE, 1);
    const girth = (1 + bulk) / 2;
    // A foot lies flat on the floor, and points along the shin in the air.
    const toe = between([foot[0] + 18, foot[1] - 2], between(knee, foot, 1.38), Math.min(1, (foot[1] - 8) / 30));
    limb(pen, skin, [knee, 8 * girth], [foot, 7 * girth], [toe, 5 * girth]);
    limb(pen, trim, [between(knee, foot, 0.6), 8.5 * girth], [between(knee, foot, 0.92), 7 * girth]);
    limb(pen, trousers, [root, 16 * girth], [knee, 13.5 * girth], [between(knee, foot, 0.52), 12 * girth]);
  };
  const ribbon = ([x, y]: Point, length: number, droop: number, tone: Tone): void => {
    const knots = [0, 1, 2, 3, 4].map(
      (at): Knot => [[x - at * length, y - at * droop + 1.6 * at * Math.sin(time / 6 - at)], 5.5 - at * 0.8],
    );
    limb(pen, tone, ...knots);
  };

  pen.save();
  pen.scale(1, -1);
  if (character === 'ilka') ribbon(spine(1.18), 16, 5, trim);
  else ribbon(spine(0.15), 14, 10, top);
  arm(10, pose.leadHand);
  leg(6, pose.leadFoot);
  leg(-6, pose.rearFoot);
  limb(pen, skin, [spine(0.25), 14 * bulk], [spine(0.8), 17 * bulk], [chest, 9 * bulk], [spine(1.4), 7 * bulk]);
  limb(pen, top, [spine(character === 'ilka' ? 0.56 : 0.34), 15.5 * bulk], [spine(0.82), 20 * bulk]);
  band(pen, spine(0.16), chest, 13 * bulk, 5.5, trim);
  if (character === 'ilka') band(pen, spine(1.17), spine(2), 9, 6, trim);

  const lean = Math.atan2(chest[0] - hip[0], chest[1] - hip[1]);
  const [headX, headY] = spine(1.58);
  pen.save();
  pen.translate(headX + 3, headY);
  pen.scale(1, -1);
  pen.rotate(mood === 'pained' ? lean : lean * 0.35);
  drawHead(pen, character, look, mood, time);
  pen.restore();

  arm(-11, pose.rearHand);
  pen.restore();
}

/** Where two bones of one length meet. Out of reach, they stretch. */
function joint(from: Point, to: Point, bone: number, side: number): Point {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const span = Math.hypot(dx, dy) || 1;
  const bend = (side * Math.sqrt(Math.max(0, bone ** 2 - (span / 2) ** 2))) / span;
  return [from[0] + dx / 2 - dy * bend, from[1] + dy / 2 + dx * bend];
}

/** A belt or collar, square to the line towards a point. */
function band(pen: Pen, [x, y]: Point, [toX, toY]: Point, half: number, radius: number, tone: Tone): void {
  const angle = Math.atan2(toY - y, toX - x);
  const [dx, dy] = [half * Math.sin(angle), -half * Math.cos(angle)];
  limb(pen, tone, [[x - dx, y - dy], radius], [[x + dx, y + dy], radius]);
}

/** Three coats make a tapered, cel-shaded limb: the outline, the shade, and a thinner one towards the light. */
function limb(pen: Pen, [lit, shaded]: Tone, ...knots: Knot[]): void {
  coat(
    pen,
    INK,
    knots.map(([at, radius]) => [at, radius + OUTLINE]),
  );
  coat(pen, shaded, knots);
  coat(
    pen,
    lit,
    knots.map(([[x, y], radius]) => [[x + radius * 0.17, y + radius * 0.2], radius * 0.72]),
  );
}

function coat(pen: Pen, colour: string, knots: readonly Knot[]): void {
  pen.fillStyle = colour;
  pen.beginPath();
  for (let index = 1; index < knots.length; index++) {
    const [[[x, y], radius], [[toX, toY], toRadius]] = [knots[index - 1], knots[index]];
    const across = Math.atan2(toY - y, toX - x) + Math.PI / 2;
    pen.moveTo(x + radius * Math.cos(across), y + radius * Math.sin(across));
    pen.arc(x, y, radius, across, across + Math.PI);
    pen.arc(toX, toY, toRadius, across + Math.PI, across + 2 * Math.PI);
    pen.closePath();
  }
  pen.fill();
}
