import type * as Library from '@dimforge/rapier3d-deterministic-compat';
import { HitconfirmError } from '../base/error.js';

/** Shared code is typed against the 3D build. The 2D one has the same calls, on vectors without a z. */
export type Rapier = typeof Library;
export type {
  Collider,
  ColliderDesc,
  EventQueue,
  JointData,
  RigidBody,
  Rotation,
  SerializationPipeline,
  UnitImpulseJoint,
  Vector,
  World as RapierWorld,
} from '@dimforge/rapier3d-deterministic-compat';

const started: Map<number, Promise<Rapier>> = /* @__PURE__ */ new Map();

/** Starts each build once, since a second start could replace the memory under the worlds that exist. */
export async function loadRapier(dimensions: 2 | 3, load: () => Promise<unknown>): Promise<Rapier> {
  const rapier = (await load().catch((cause: unknown): never => {
    const advice = `Run: npm install @dimforge/rapier${dimensions}d-deterministic-compat`;
    throw new HitconfirmError('missing-dependency', `${dimensions}D physics could not import Rapier. ${advice}`, {
      cause,
    });
  })) as Rapier;
  const ready = started.get(dimensions) ?? rapier.init().then(() => rapier);
  started.set(dimensions, ready);
  return ready;
}

const handleBits: Float64Array = /* @__PURE__ */ new Float64Array(1);
const handleWords: Uint32Array = /* @__PURE__ */ new Uint32Array(handleBits.buffer);

/** A handle is an index and a generation, packed into the bits of a float. */
export function indexIn(handle: number): number {
  handleBits[0] = handle;
  return handleWords[0];
}
