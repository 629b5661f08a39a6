import type { Game } from 'hitconfirm';
import { fx, vec2 } from 'hitconfirm/math';
import {
  BoxCollider2D,
  CircleCollider2D,
  HingeJoint2D,
  loadPhysics2D,
  type Physics2D,
  RigidBody2D,
} from 'hitconfirm/physics2d';
import { definePrefab, defineWorld, type Prefab, Transform2D } from 'hitconfirm/world';
import { Ball, Goal, input, Mill, type Pad, type Pitch, Referee, Striker } from './game.js';
import * as size from './sizes.js';

const xy = vec2.fromNumbers;
const WALL: number = 4;

const striker: Prefab = definePrefab({
  name: 'striker',
  components: [
    Transform2D,
    RigidBody2D.with({ mass: fx(4), lockRotation: true }),
    CircleCollider2D.with({ radius: fx(size.STRIKER_RADIUS), friction: fx(0) }),
    Striker,
  ],
});

const ball: Prefab = definePrefab({
  name: 'ball',
  components: [
    Transform2D.with({ position: xy(0, 2.5) }),
    RigidBody2D.with({ mass: fx(0.4), drag: fx(0.25), angularDrag: fx(0.5), continuous: true }),
    CircleCollider2D.with({ radius: fx(size.BALL_RADIUS), restitution: fx(1.4) }),
    Ball,
  ],
});

const mill: Prefab = definePrefab({
  name: 'mill',
  components: [
    Transform2D.with({ position: xy(0, size.MILL_HEIGHT) }),
    RigidBody2D.with({ mass: fx(5) }),
    BoxCollider2D.with({ size: xy(size.MILL_LENGTH, size.MILL_THICKNESS) }),
    HingeJoint2D.with({ connectedAnchor: xy(0, size.MILL_HEIGHT), motor: true, motorSpeed: fx(1.5) }),
    Mill,
  ],
});

/** A collider without a rigid body is static. */
function block(name: string, x: number, y: number, width: number, height: number, rotation: number = 0): Prefab {
  const pose = Transform2D.with({ position: xy(x, y), rotation: fx(rotation) });
  return definePrefab({ name, components: [pose, BoxCollider2D.with({ size: xy(width, height) })] });
}

function endOfPitch(team: number): Prefab[] {
  const { HALF_WIDTH, HEIGHT, GOAL_DEPTH, GOAL_HEIGHT, BAR_THICKNESS, BAR_SLOPE, BALL_RADIUS } = size;
  const side = size.sideOf(team);
  const barX = side * (HALF_WIDTH - GOAL_DEPTH / 2);
  // So far back that the whole ball must be over the line to touch it.
  const net = xy(2 * (GOAL_DEPTH - 2 * BALL_RADIUS), 2 * (GOAL_HEIGHT - BALL_RADIUS));
  const goal = [
    Transform2D.with({ position: xy(side * HALF_WIDTH, 0) }),
    BoxCollider2D.with({ size: net, trigger: true }),
    Goal.with({ team }),
  ];
  return [
    block(`wall-${team}`, side * (HALF_WIDTH + WALL / 2), HEIGHT / 2, WALL, HEIGHT + 2 * WALL),
    block(`crossbar-${team}`, barX, GOAL_HEIGHT, GOAL_DEPTH + BAR_THICKNESS, BAR_THICKNESS, side * BAR_SLOPE),
    definePrefab({ name: `goal-${team}`, components: goal }),
  ];
}

export async function loadBallGame(): Promise<{ game: Game<Pad, Pitch>; physics: Physics2D }> {
  const physics = await loadPhysics2D({ gravity: xy(0, -18) });
  const scene = [
    block('turf', 0, -WALL / 2, 2 * size.HALF_WIDTH, WALL),
    block('roof', 0, size.HEIGHT + WALL / 2, 2 * size.HALF_WIDTH, WALL),
    ...endOfPitch(0),
    ...endOfPitch(1),
    mill,
    ball,
  ];
  const game = defineWorld({
    version: 'ball-1',
    input,
    physics,
    players: { min: 1, max: 2 },
    behaviours: { Referee, Striker, Ball, Goal, Mill },
    prefabs: [striker, ...scene],
    scene: [Referee, ...scene],
    player: striker,
  });
  return { game, physics };
}
