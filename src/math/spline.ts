import { checked, type Fixed, nearest, outOfDomain, SCALE } from './fixed.js';
import type { Vec2 } from './vec2.js';
import type { Vec3 } from './vec3.js';

type Point = Fixed | Vec2 | Vec3;

/** The sum of four points, each times its weight, rounded once. */
function blend<P extends Point>(points: readonly P[], weights: readonly number[], operation: string): P {
  const part = (axis?: keyof Vec3): Fixed => {
    let sum = 0;
    for (let i = 0; i < 4; i++) {
      sum += weights[i] * checked(axis ? (points[i] as Vec3)[axis] : (points[i] as Fixed), operation);
    }
    return nearest(sum, operation);
  };
  const first: Point = points[0];
  if (typeof first !== 'object') return part() as P;
  return ('z' in first ? { x: part('x'), y: part('y'), z: part('z') } : { x: part('x'), y: part('y') }) as P;
}

/** The cubic Bézier curve, from `from` at 0 to `to` at 1. */
export function bezier<P extends Point>(from: P, control1: P, control2: P, to: P, t: Fixed): P {
  const u = checked(t, 'spline.bezier') / SCALE;
  const v = 1 - u;
  return blend([from, control1, control2, to], [v * v * v, 3 * v * v * u, 3 * v * u * u, u * u * u], 'spline.bezier');
}

/** The cubic curve that leaves `from` at 0 and reaches `to` at 1, with the given velocities. */
export function hermite<P extends Point>(from: P, fromVelocity: P, to: P, toVelocity: P, t: Fixed): P {
  const u = checked(t, 'spline.hermite') / SCALE;
  const v = 1 - u;
  const weights = [(1 + 2 * u) * v * v, u * v * v, (1 + 2 * v) * u * u, -v * u * u];
  return blend([from, fromVelocity, to, toVelocity], weights, 'spline.hermite');
}

/** A smooth path that is at `points[n]` when `at` is n. It stops at its ends, unless it is `closed` into a loop. */
export function catmullRom<P extends Point>(points: readonly P[], at: Fixed, closed: boolean = false): P {
  const count = points?.length;
  if (!count) throw outOfDomain('spline.catmullRom needs a list of at least one point');
  const confine = (place: number): number =>
    closed ? ((place % count) + count) % count : Math.min(Math.max(place, 0), count - 1);
  const place = confine(checked(at, 'spline.catmullRom') / SCALE);
  const index = Math.floor(place);
  const u = place - index;
  const v = 1 - u;
  const weights = [(-u * v * v) / 2, v * (1 + u - 1.5 * u * u), u * (1 + v - 1.5 * v * v), (-v * u * u) / 2];
  const around = [-1, 0, 1, 2].map((offset) => points[confine(index + offset)]);
  return blend(around, weights, 'spline.catmullRom');
}
