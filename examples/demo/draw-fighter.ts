import { type Fighter, PUNCH } from './game.js';

type Point = readonly [x: number, y: number];

const SKIN: string = '#f6c9a0';
const OUTLINE: string = '#160f26';

/** Draws a fighter with its feet at the origin. `time` is in frames, with a fraction. */
export function drawFighter(pen: CanvasRenderingContext2D, fighter: Fighter, colour: string, time: number): void {
  const { action, age, facing } = fighter;
  const airborne = fighter.y > 0;
  const reach = action === 'punch' ? extension(age) : 0;
  const lean = action === 'hurt' ? -20 : 4 + 14 * reach;
  const bob = action === 'down' ? 0 : 2.5 * Math.sin(time / 7);
  const stride = action === 'walk' ? 15 * Math.sin(time / 3.2) : 0;
  const cloth = action === 'hurt' && fighter.hitstop > 2 ? '#fff' : colour;
  const hip: Point = [0, -70 + bob];
  const shoulder: Point = [lean, -118 + bob];
  const head: Point = [lean * 1.35 + 3, -147 + bob];

  const limb = (width: number, style: string, ...points: Point[]): void => {
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    for (const [lineWidth, strokeStyle] of [
      [width + 6, OUTLINE],
      [width, style],
    ]) {
      Object.assign(pen, { lineWidth, strokeStyle }).stroke();
    }
  };
  const ball = (size: number, style: string, [x, y]: Point): void => limb(size, style, [x, y], [x + 0.1, y]);
  const leg = (footX: number): void => {
    const foot: Point = airborne ? [footX * 0.6 - 6, -26] : [footX, -8];
    limb(11, SKIN, [foot[0], foot[1] + 2], [foot[0] + 13, foot[1] + 2]);
    limb(19, cloth, hip, [footX * 0.6 + (airborne ? 24 : 10), airborne ? -56 : -40], [foot[0], foot[1] - 6]);
  };
  const arm = (elbow: Point, fist: Point): void => {
    limb(13, SKIN, shoulder, elbow, fist);
    ball(23, '#f4f1ff', fist);
  };

  pen.save();
  pen.lineCap = 'round';
  pen.lineJoin = 'round';
  pen.scale(facing, 1);
  if (action === 'down') {
    const fallen = Math.min(1, age / 16);
    pen.translate(84 * fallen, -18 * fallen);
    pen.rotate((-Math.PI / 2) * fallen);
  }
  arm([lean + 26 + 6 * reach, -100 + bob - 20 * reach], [lean + 42 + 30 * reach, -124 + bob]);
  leg(22 + stride);
  leg(-24 - stride);
  limb(36, cloth, [0, hip[1] - 6], [shoulder[0], shoulder[1] + 4]);
  limb(2, OUTLINE, [-17, hip[1] - 2], [18, hip[1] - 2], [22, hip[1] + 14]);
  limb(4, colour, [head[0] - 14, head[1] - 7], [head[0] - 26, head[1] - 2 + bob], [head[0] - 38, head[1] + 2 - bob]);
  ball(33, SKIN, head);
  limb(5, colour, [head[0] - 14, head[1] - 8], [head[0] + 14, head[1] - 8]);
  pen.fillStyle = OUTLINE;
  pen.fillRect(head[0] + 6, head[1] + 1, 5, action === 'hurt' || action === 'down' ? 2 : 6);
  arm([lean - 2, -92 + bob], [lean + 22 - 10 * reach, -108 + bob]);
  pen.restore();
}

/** How far the arm is out, from 0 to 1. */
function extension(age: number): number {
  if (age < PUNCH.startup) return (age / PUNCH.startup) ** 3;
  return Math.min(1, 1 - (age - PUNCH.startup - PUNCH.active) / PUNCH.recovery);
}
