import type { Behaviour, Entity } from 'hitconfirm/world';
import type { Pose } from '../shared/poses.js';
import { Ball, KICK_FRAMES, Mill, type Pitch, Striker } from './game.js';
import * as size from './sizes.js';

type Context = CanvasRenderingContext2D;

const COLOURS: readonly string[] = ['#ff5d7a', '#3ec5ff'];
const INK: string = '#160f26';
const TURF_DEPTH: number = 0.8;

export function drawPitch(
  context: Context,
  world: Pitch,
  poses: (entity: Entity) => Pose,
  nameOf: (team: number) => string,
): void {
  const { width, height } = context.canvas;
  const scale = width / (2 * size.HALF_WIDTH);
  const poseOf = (body: Behaviour): Pose => poses(body.entity);
  context.reset();
  context.setTransform(scale, 0, 0, -scale, width / 2, height - TURF_DEPTH * scale);
  drawTurf(context);
  for (const mill of world.all(Mill)) at(context, poseOf(mill), drawMill);
  for (const ball of world.all(Ball)) {
    const target = poseOf(ball);
    drawShadow(context, target, size.BALL_RADIUS);
    for (const striker of world.all(Striker)) {
      drawShadow(context, poseOf(striker), size.STRIKER_RADIUS);
      drawStriker(context, striker, poseOf(striker), target, nameOf(striker.team));
    }
    at(context, target, drawBall);
  }
  for (const team of [0, 1]) drawGoal(context, team);
}

/** Draws Rapier's debug lines over the pitch. */
export function drawOutlines(context: Context, vertices: Float32Array): void {
  context.beginPath();
  for (let i = 0; i < vertices.length; i += 4) {
    context.moveTo(vertices[i], vertices[i + 1]);
    context.lineTo(vertices[i + 2], vertices[i + 3]);
  }
  context.lineWidth = 0.025;
  context.strokeStyle = '#9dff57';
  context.stroke();
}

function at(context: Context, { x, y, rotation }: Pose, draw: (context: Context) => void): void {
  context.save();
  context.translate(x, y);
  context.rotate(rotation);
  draw(context);
  context.restore();
}

function disc(context: Context, colour: string, x: number, y: number, radius: number, squash: number = 1): void {
  context.fillStyle = colour;
  context.beginPath();
  context.ellipse(x, y, radius, radius * squash, 0, 0, 2 * Math.PI);
  context.fill();
}

function bar(context: Context, colour: string, length: number, thickness: number): void {
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(-length / 2, -thickness / 2, length, thickness, thickness / 3);
  context.fill();
}

function drawTurf(context: Context): void {
  for (let x = -size.HALF_WIDTH; x < size.HALF_WIDTH; x++) {
    context.fillStyle = x % 2 ? '#1f6f5c' : '#247d67';
    context.fillRect(x, -TURF_DEPTH, 1, TURF_DEPTH);
  }
  context.fillStyle = '#bff5df';
  context.fillRect(-size.HALF_WIDTH, -0.04, 2 * size.HALF_WIDTH, 0.04);
  context.fillRect(-0.02, -TURF_DEPTH, 0.04, TURF_DEPTH);
}

function drawShadow(context: Context, { x, y }: Pose, radius: number): void {
  disc(context, '#0005', x, -0.16, radius / (1 + Math.max(0, y - radius) / 6), 0.18);
}

function drawMill(context: Context): void {
  disc(context, '#ffffff08', 0, 0, size.MILL_LENGTH / 2);
  bar(context, '#ffd23e', size.MILL_LENGTH, size.MILL_THICKNESS);
  disc(context, '#ffd23e', 0, 0, 0.2);
  disc(context, INK, 0, 0, 0.09);
}

function drawBall(context: Context): void {
  const radius = size.BALL_RADIUS;
  disc(context, '#fff', 0, 0, radius);
  context.clip();
  disc(context, INK, 0, 0, 0.3 * radius);
  for (let patch = 0; patch < 5; patch++) {
    context.rotate((2 * Math.PI) / 5);
    disc(context, INK, 0.9 * radius, 0, 0.27 * radius);
  }
}

function drawStriker(context: Context, { team, kickLeft }: Striker, pose: Pose, ball: Pose, name: string): void {
  const radius = size.STRIKER_RADIUS;
  const gaze = Math.atan2(ball.y - pose.y, ball.x - pose.x);
  const [lookX, lookY] = [Math.cos(gaze), Math.sin(gaze)];
  at(context, { ...pose, rotation: 0 }, (): void => {
    context.globalAlpha = (0.5 * kickLeft) / KICK_FRAMES;
    disc(context, COLOURS[team], 0, 0, radius * (1.9 - (0.7 * kickLeft) / KICK_FRAMES));
    context.globalAlpha = 1;
    disc(context, COLOURS[team], 0, 0, radius);
    for (const x of [-0.19, 0.19]) {
      disc(context, '#fff', x + 0.16 * lookX, 0.14 + 0.08 * lookY, 0.16);
      disc(context, INK, x + 0.23 * lookX, 0.14 + 0.15 * lookY, 0.075);
    }
    // Browsers round tiny fonts, so text is set in hundredths of a metre.
    context.scale(0.01, -0.01);
    context.font = '700 26px system-ui, sans-serif';
    context.textAlign = 'center';
    context.fillStyle = COLOURS[team];
    context.fillText(name, 0, -100 * radius - 16);
  });
}

function drawGoal(context: Context, team: number): void {
  const side = size.sideOf(team);
  const middle = side * (size.HALF_WIDTH - size.GOAL_DEPTH / 2);
  context.beginPath();
  for (let across = -size.GOAL_DEPTH / 2; across < size.GOAL_DEPTH / 2; across += 0.2) {
    context.moveTo(middle + side * across, 0);
    context.lineTo(middle + side * across, size.GOAL_HEIGHT + across * size.BAR_SLOPE);
  }
  for (let y = 0.2; y < size.GOAL_HEIGHT - 0.2; y += 0.2) {
    context.moveTo(middle - size.GOAL_DEPTH / 2, y);
    context.lineTo(middle + size.GOAL_DEPTH / 2, y);
  }
  context.lineWidth = 0.02;
  context.strokeStyle = `${COLOURS[team]}80`;
  context.stroke();
  at(context, { x: middle, y: size.GOAL_HEIGHT, rotation: side * size.BAR_SLOPE }, (): void =>
    bar(context, COLOURS[team], size.GOAL_DEPTH + size.BAR_THICKNESS, size.BAR_THICKNESS),
  );
}
