import { toNumber, ZERO } from '../math/fixed.js';
import type { Vec3 } from '../math/vec3.js';
import { Behaviour } from '../world/behaviour.js';
import type { Entity } from '../world/entity.js';
import { synced } from '../world/fields/synced.js';
import { invalid } from '../world/invalid.js';
import { Transform2D, Transform3D } from '../world/transforms.js';
import { NONE } from './player-state.js';

/** Marks its entity's transform as a place where bodies appear. */
export class SpawnPoint extends Behaviour {
  static override fields: Readonly<Record<string, unknown>> = { team: synced.int.initially(NONE) };

  /** The only team that may use it, or -1 for any. */
  declare team: number;
}

export function placeAt(body: Entity, { entity: point }: SpawnPoint): void {
  const flat = point.find(Transform2D);
  const solid = point.find(Transform3D);
  if (flat && body.find(Transform2D)) body.get(Transform2D).teleport(flat.position, flat.rotation);
  else if (solid && body.find(Transform3D)) body.get(Transform3D).teleport(solid.position, solid.rotation);
  else throw invalid(`${body.prefab} and its spawn point must both have a Transform2D, or both a Transform3D`);
}

/** In floats, which cannot overflow here, and whose sums and products are the same in every engine. */
export function squaredDistance(a: Entity, b: Entity): number {
  const [from, to] = [positionOf(a), positionOf(b)];
  const [x, y, z] = (['x', 'y', 'z'] as const).map((axis) => toNumber(to[axis]) - toNumber(from[axis]));
  return x * x + y * y + z * z;
}

function positionOf(entity: Entity): Vec3 {
  return { x: ZERO, y: ZERO, z: ZERO, ...(entity.find(Transform2D) ?? entity.find(Transform3D))?.position };
}
