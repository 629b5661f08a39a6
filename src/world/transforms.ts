import { type Fixed, toNumber } from '../math/fixed.js';
import type { Quat } from '../math/quat.js';
import type { Vec2 } from '../math/vec2.js';
import type { Vec3 } from '../math/vec3.js';
import { Behaviour } from './behaviour.js';
import type { PlacedField } from './fields/records.js';
import { synced } from './fields/synced.js';
import type { Layout } from './layout.js';

type Plain<Vector> = { -readonly [Axis in keyof Vector]: number };

/** Where an entity is in a plane. */
export class Transform2D extends Behaviour {
  static override fields = {
    position: synced.vec2,
    rotation: synced.fixed,
    previousPosition: synced.vec2,
    previousRotation: synced.fixed,
  };

  /** Where it is now. */
  declare position: Vec2;
  /** In radians. */
  declare rotation: Fixed;
  /** Where it was before this frame. */
  declare readonly previousPosition: Vec2;
  /** How it was turned before this frame. */
  declare readonly previousRotation: Fixed;

  /** Moves it without a streak on the screen. */
  teleport(position: Vec2, rotation: Fixed = this.rotation): void {
    this.position = position;
    this.rotation = rotation;
    this.$remember();
  }

  /** Where to draw it, in plain numbers. It turns the short way round. */
  interpolated(alpha: number): { x: number; y: number; rotation: number } {
    const { position, previousPosition } = this;
    const from = toNumber(this.previousRotation);
    const turn = toNumber(this.rotation) - from;
    return {
      x: blend(previousPosition.x, position.x, alpha),
      y: blend(previousPosition.y, position.y, alpha),
      rotation: from + turn - (1 - alpha) * (turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))),
    };
  }

  /** @internal */
  override $remember(): void {
    rememberPose(this);
  }
}

/** Where an entity is in space. */
export class Transform3D extends Behaviour {
  static override fields = {
    position: synced.vec3,
    rotation: synced.quat,
    previousPosition: synced.vec3,
    previousRotation: synced.quat,
  };

  declare position: Vec3;
  /** How it is turned, as a quaternion. */
  declare rotation: Quat;
  declare readonly previousPosition: Vec3;
  declare readonly previousRotation: Quat;

  teleport(position: Vec3, rotation: Quat = this.rotation): void {
    this.position = position;
    this.rotation = rotation;
    this.$remember();
  }

  interpolated(alpha: number): { position: Plain<Vec3>; rotation: Plain<Quat> } {
    const { position, previousPosition: was, rotation: to, previousRotation: from } = this;
    const axes = ['x', 'y', 'z', 'w'] as const;
    // A quaternion and its negative are one rotation, and the nearer of the two turns the short way round.
    const side = axes.reduce((dot, axis) => dot + from[axis] * to[axis], 0) < 0 ? -1 : 1;
    const parts = axes.map((axis) => blend((side * from[axis]) as Fixed, to[axis], alpha));
    const length = Math.sqrt(parts.reduce((sum, part) => sum + part * part, 0)) || 1;
    const [x, y, z, w] = parts.map((part) => part / length);
    return {
      position: {
        x: blend(was.x, position.x, alpha),
        y: blend(was.y, position.y, alpha),
        z: blend(was.z, position.z, alpha),
      },
      rotation: { x, y, z, w },
    };
  }

  /** @internal */
  override $remember(): void {
    rememberPose(this);
  }
}

/** Copies words, since it runs for every transform on every frame. */
function rememberPose({ $layout, $ints }: Behaviour): void {
  $layout.poseWords ??= [
    ...wordPairs($layout, 'position', 'previousPosition'),
    ...wordPairs($layout, 'rotation', 'previousRotation'),
  ];
  const pairs = $layout.poseWords;
  for (let i = 0; i < pairs.length; i += 2) $ints[pairs[i + 1]] = $ints[pairs[i]];
}

function wordPairs({ fields }: Layout, from: string, to: string): number[] {
  const [source, target] = [from, to].map((name) => fields.get(name) as PlacedField);
  return Array.from({ length: source.codec.words }, (_, i) => [source.offset + i, target.offset + i]).flat();
}

function blend(from: Fixed, to: Fixed, alpha: number): number {
  return toNumber(from) + (toNumber(to) - toNumber(from)) * alpha;
}
