import { HitconfirmError, isWhole } from '../base/error.js';
import { hashEachByte } from '../bytes/hash.js';
import { joinBytes, splitBytes } from '../world/extension.js';
import type { Engine } from './engine.js';
import type { BodyRecord, ColliderRecord, JointRecord, Ledger } from './ledger.js';
import { indexIn, type RapierWorld } from './rapier.js';
import { GROUND, type Saved } from './scene.js';

interface Listing extends Omit<Ledger, 'tables'> {
  readonly bodies: BodyRecord[];
  readonly colliders: ColliderRecord[];
  readonly joints: JointRecord[];
  /** Of Rapier's bytes, so that damaged ones never reach it. */
  readonly hash: number;
}

export function writeSaved({ bytes, ledger: { tables, ...rest } }: Saved): Uint8Array {
  const listing: Listing = {
    ...rest,
    bodies: [...tables.bodies.values()],
    colliders: [...tables.colliders.values()],
    joints: [...tables.joints.values()],
    hash: hashEachByte(bytes, bytes.length),
  };
  return joinBytes(new TextEncoder().encode(JSON.stringify(listing)), bytes);
}

/** Motions are read from the restored world, so that the checksum speaks of what will be simulated. */
export function readSaved(engine: Engine, untrusted: Uint8Array): Saved {
  const [text, bytes] = splitBytes(untrusted);
  let world: RapierWorld | undefined;
  try {
    const listing: Listing = JSON.parse(new TextDecoder().decode(text));
    if (listing.hash !== hashEachByte(bytes, bytes.length)) throw new Error('Its hash is wrong');
    world = engine.restore(bytes);
    const ledger = ledgerOf(engine, listing, world);
    const motions = new Float32Array(listing.bodies.reduce((end, { at }) => Math.max(end, at + engine.stride), 0));
    for (const { handle, at } of listing.bodies) engine.space.readMotion(world.getRigidBody(handle), motions, at);
    if (!motions.every(Number.isFinite)) throw new Error('A motion is not finite');
    return { bytes: new Uint8Array(bytes), ledger, motions };
  } catch (cause) {
    throw new HitconfirmError('malformed', 'The saved physics cannot be read: it is damaged, or of another game', {
      cause,
    });
  } finally {
    world?.free();
  }
}

/** Rapier traps on a handle that it does not know, so each must be found in the world. */
function ledgerOf({ stride, layers }: Engine, listing: Listing, world: RapierWorld): Ledger {
  const { gravity, touches, pairs, unseen } = listing;
  const bodies = new Map(listing.bodies.map((body) => [body.id, body]));
  const colliders = new Map(listing.colliders.map((collider) => [collider.handle, collider]));
  const joints = new Map(listing.joints.map((joint) => [joint.id, joint]));
  const isId = (id: unknown): boolean => isWhole(id, 0, Number.MAX_SAFE_INTEGER);
  const isRecord = ({ id, settings, source }: BodyRecord | JointRecord): boolean =>
    isId(id) && Number.isInteger(settings) && source.every(Number.isInteger);
  const handleOf = (id: number | null): number | undefined => (id === null ? GROUND : bodies.get(id)?.handle);
  const owned = listing.bodies.flatMap((body) => body.colliders);
  const sound =
    [gravity.x, gravity.y, gravity.z].every((part) => typeof part === 'number' && Math.abs(part) < 2 ** 31) &&
    world.getRigidBody(GROUND).handle === GROUND &&
    [bodies.size, listing.bodies.length].every((count) => count === world.bodies.len() - 1) &&
    new Set([GROUND, ...listing.bodies.map(({ handle }) => handle)]).size === world.bodies.len() &&
    [colliders.size, owned.length, new Set(owned).size].every((count) => count === world.colliders.len()) &&
    [joints.size, new Set([...joints.values()].map(({ handle }) => handle)).size].every(
      (count) => count === world.impulseJoints.len(),
    ) &&
    listing.bodies.every(
      (body) =>
        isRecord(body) &&
        world.getRigidBody(body.handle).handle === body.handle &&
        body.at === stride * indexIn(body.handle) &&
        body.colliders.every((handle) => colliders.get(handle)?.body === body.id),
    ) &&
    listing.colliders.every(({ handle, body, layer }) => {
      const collider = world.getCollider(handle);
      return (
        collider.handle === handle &&
        collider.parent()?.handle === handleOf(body) &&
        isWhole(layer, 0, layers.names.length - 1)
      );
    }) &&
    listing.joints.every((record) => {
      const joint = world.getImpulseJoint(record.handle);
      const ends =
        joint.body1().handle === handleOf(record.connected) && joint.body2().handle === handleOf(record.body);
      return isRecord(record) && joint.handle === record.handle && ends;
    }) &&
    touches.every(
      ({ a, b, first, second }) => a < b && colliders.get(first)?.body === a && colliders.get(second)?.body === b,
    ) &&
    pairs.every(({ a, b }) => isId(a) && isId(b)) &&
    unseen.every((handle) => typeof handle === 'number');
  if (!sound) throw new Error("Its records do not match Rapier's world");
  return { tables: { bodies, colliders, joints }, gravity, touches, pairs, unseen };
}
