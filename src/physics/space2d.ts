import type * as Flat from '@dimforge/rapier2d-deterministic-compat';
import { type Axes, positive, refuse, toFloat, toVector } from './numbers.js';
import { type ColliderDesc, loadRapier, type Rotation, type Vector } from './rapier.js';
import { ball, capsule, hasVolume, type Space } from './space.js';

const AXES: Axes = ['x', 'y'];

export async function loadSpace2D(): Promise<Space> {
  const rapier = await loadRapier(2, () => import('@dimforge/rapier2d-deterministic-compat'));
  const flat = rapier as unknown as typeof Flat;
  const scratch = { x: 0, y: 0 };
  return {
    rapier,
    axes: AXES,
    sizes: { position: 2, rotation: 1, velocity: 2, angularVelocity: 1 },
    locks: ['lockX', 'lockY', 'lockRotation'],
    shapes: {
      box: {
        fields: ['size'],
        make(name, { size }): ColliderDesc {
          const { x, y } = toVector(AXES, `${name}.size`, size, positive);
          return flat.ColliderDesc.cuboid(x / 2, y / 2) as never;
        },
      },
      circle: ball(rapier),
      capsule: capsule(rapier),
      polygon: {
        fields: ['points'],
        make(name, { points }): ColliderDesc {
          const corners = Array.from((points ?? []) as Iterable<unknown>, (point, i) =>
            toVector(AXES, `${name}.points[${i}]`, point),
          );
          const floats = new Float32Array(corners.flatMap(({ x, y }) => [x, y]));
          if (!hasVolume(floats, 2)) throw refuse(`${name}.points must be 3 or more that are not on one line`);
          return rapier.ColliderDesc.convexHull(floats) as ColliderDesc;
        },
      },
    },
    rotation: (name, value): Rotation => toFloat(name, value, 0) as never,
    spin: (name, value, scale): Vector => (toFloat(name, value) * scale) as never,
    between: (from, to): Rotation => (Number(to) - Number(from)) as never,
    hinge: (anchor, connectedAnchor) => flat.JointData.revolute(anchor, connectedAnchor) as never,
    lock(body, { lockX, lockY, lockRotation }): void {
      (body as unknown as Flat.RigidBody).setEnabledTranslations(!lockX, !lockY, true);
      body.lockRotations(Boolean(lockRotation), true);
    },
    readMotion(solid, into, at): void {
      const body = solid as unknown as Flat.RigidBody;
      body.translation(scratch);
      into[at] = scratch.x;
      into[at + 1] = scratch.y;
      into[at + 2] = body.rotation();
      body.linvel(scratch);
      into[at + 3] = scratch.x;
      into[at + 4] = scratch.y;
      into[at + 5] = body.angvel();
    },
  };
}
