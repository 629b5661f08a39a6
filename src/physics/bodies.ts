import { checkKeys, isWhole, show } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import type { Engine } from './engine.js';
import type { BodyRecord, ColliderRecord } from './ledger.js';
import { notNegative, ORIGIN, positive, refuse, toVector } from './numbers.js';
import { type ColliderDesc, indexIn, type RigidBody } from './rapier.js';
import type { Scene } from './scene.js';
import { type Loose, makerOf, type Space } from './space.js';
import type { BodySpec, ColliderSpec, Dimension, Motion, Push } from './types.js';

const TYPES = {
  dynamic: 'Dynamic',
  kinematic: 'KinematicVelocityBased',
  static: 'Fixed',
  character: 'KinematicPositionBased',
} as const;
const BODY_KEYS: readonly string[] = ['type', 'mass', 'drag', 'angularDrag', 'useGravity', 'continuous', 'colliders'];
const COLLIDER_KEYS: readonly string[] = ['shape', 'offset', 'rotation', 'friction', 'restitution', 'layer', 'trigger'];

/** Where a body or a joint comes from. */
export interface Origin {
  /** For error messages. */
  readonly name: string;
  readonly source: readonly number[];
}

export function checkId(kind: string, id: number): void {
  if (!isWhole(id, 0, Number.MAX_SAFE_INTEGER))
    throw refuse(`A ${kind}'s id must be a whole number, 0 or more, not ${show(id)}`);
}

/** Adds a body, or replaces its settings and colliders. All is checked before anything changes. */
export function setBody(scene: Scene, id: number, spec: BodySpec<Dimension>, { name, source }: Origin): void {
  const { engine, world } = scene;
  const { space } = engine;
  checkId('body', id);
  checkKeys(`field of ${name} named`, spec, [...BODY_KEYS, ...space.locks, ...Object.keys(space.sizes)]);
  const { type = 'dynamic', useGravity = true, continuous = false, colliders: specs = [] } = spec;
  if (!Object.hasOwn(TYPES, type))
    throw refuse(`${name}.type must be one of ${Object.keys(TYPES).join(', ')}, not ${show(type)}`);
  if (!Array.isArray(specs)) throw refuse(`${name}.colliders must be a list`);
  const mass = positive(`${name}.mass`, spec.mass, 1);
  const drag = notNegative(`${name}.drag`, spec.drag, 0);
  const angularDrag = notNegative(`${name}.angularDrag`, spec.angularDrag, 0);
  const parts = specs.map((collider, i) => describeCollider(engine, `${name}.colliders[${i}]`, collider));
  const move = checkedMotion(space, name, spec);

  const tables = scene.edit();
  const before = tables.bodies.get(id);
  const bodyType = space.rapier.RigidBodyType[TYPES[type]];
  const body = before
    ? world.getRigidBody(before.handle)
    : world.createRigidBody(new space.rapier.RigidBodyDesc(bodyType));
  if (before) dropColliders(scene, before);
  if (before && before.type !== type) body.setBodyType(bodyType, true);
  body.setLinearDamping(drag);
  body.setAngularDamping(angularDrag);
  body.setGravityScale(useGravity ? 1 : 0, true);
  body.enableCcd(continuous);
  space.lock(body, spec as Loose);
  move(body);
  const solids = parts.filter(({ trigger }) => !trigger).length;
  const colliders = parts.map(({ desc, ...part }) => {
    desc.setMass(solids && part.trigger ? 0 : mass / (solids || parts.length));
    const { handle } = world.createCollider(desc, body);
    tables.colliders.set(handle, { handle, body: id, ...part });
    return handle;
  });
  const { ledger } = scene;
  if (before?.colliders.length !== colliders.length || ledger.unseen.includes(before.colliders[0]))
    ledger.unseen = ledger.unseen.concat(colliders);
  body.setAdditionalMass(parts.length ? 0 : mass, true);
  body.recomputeMassPropertiesFromColliders();
  const locks = space.locks.map((lock) => Boolean((spec as Loose)[lock]));
  const shapes = parts.map(({ desc, ...part }) => [
    desc.shape,
    desc.translation,
    desc.rotation,
    desc.friction,
    desc.restitution,
    part,
  ]);
  const settings = hashText(JSON.stringify([type, mass, drag, angularDrag, useGravity, continuous, locks, shapes]));
  const record = {
    id,
    handle: body.handle,
    at: engine.stride * indexIn(body.handle),
    type,
    colliders,
    settings,
    source,
  };
  tables.bodies.set(id, record);
  scene.refresh(record);
}

export function removeBody(scene: Scene, id: number): void {
  const record = scene.recordOf(id);
  const { bodies, joints } = scene.edit();
  dropColliders(scene, record);
  scene.world.removeRigidBody(scene.bodyOf(id));
  bodies.delete(id);
  for (const joint of joints.values()) if (joint.body === id || joint.connected === id) joints.delete(joint.id);
}

export function setMotion(scene: Scene, id: number, motion: Partial<Motion<Dimension>>): void {
  checkedMotion(scene.engine.space, `Body#${id}`, motion)(scene.bodyOf(id));
  scene.refresh(scene.recordOf(id));
}

/** A force becomes the impulse of one step, so that none stays behind in Rapier. */
export function push(scene: Scene, id: number, { force, torque, impulse, angularImpulse }: Push<Dimension>): void {
  const { axes, spin } = scene.engine.space;
  const { timestep } = scene.world;
  const body = scene.bodyOf(id);
  const steady = toVector(axes, `Body#${id}.force`, force ?? ORIGIN);
  const sudden = toVector(axes, `Body#${id}.impulse`, impulse ?? ORIGIN);
  const turns = [
    torque === undefined ? undefined : spin(`Body#${id}.torque`, torque, timestep),
    angularImpulse === undefined ? undefined : spin(`Body#${id}.angularImpulse`, angularImpulse, 1),
  ];
  for (const axis of axes as readonly 'x'[]) sudden[axis] += steady[axis] * timestep;
  body.applyImpulse(sudden, true);
  for (const turn of turns) if (turn) body.applyTorqueImpulse(turn, true);
  scene.refresh(scene.recordOf(id));
}

function checkedMotion(space: Space, name: string, motion: Partial<Motion<Dimension>>): (body: RigidBody) => void {
  const given = <Value>(part: keyof typeof motion, read: (name: string, value: unknown) => Value): Value | undefined =>
    motion[part] === undefined ? undefined : read(`${name}.${part}`, motion[part]);
  const position = given('position', (where, value) => toVector(space.axes, where, value));
  const rotation = given('rotation', space.rotation);
  const velocity = given('velocity', (where, value) => toVector(space.axes, where, value));
  const spin = given('angularVelocity', (where, value) => space.spin(where, value, 1));
  return (body): void => {
    if (position) body.setTranslation(position, true);
    if (rotation !== undefined) body.setRotation(rotation, true);
    if (velocity) body.setLinvel(velocity, true);
    if (spin !== undefined) body.setAngvel(spin, true);
  };
}

function describeCollider(
  { space, layers }: Engine,
  name: string,
  spec: ColliderSpec<Dimension> & Loose,
): { desc: ColliderDesc } & Omit<ColliderRecord, 'handle' | 'body'> {
  const { ActiveEvents, ActiveCollisionTypes } = space.rapier;
  const { make, fields } = makerOf(space, name, spec);
  checkKeys(`field of ${name} named`, spec, [
    ...COLLIDER_KEYS,
    ...fields,
    ...(space.axes.length === 2 ? ['oneWay'] : []),
  ]);
  const layer = layers.indexOf(`${name}.layer`, spec.layer ?? 'default');
  const trigger = Boolean(spec.trigger);
  const { x, y, z } = toVector(space.axes, `${name}.offset`, spec.offset ?? ORIGIN);
  const desc = make(name, spec)
    .setTranslation(x, y, z)
    .setRotation(space.rotation(`${name}.rotation`, spec.rotation))
    .setFriction(notNegative(`${name}.friction`, spec.friction, 0.5))
    .setRestitution(notNegative(`${name}.restitution`, spec.restitution, 0))
    .setSensor(trigger)
    .setCollisionGroups(layers.groupsOf(layer))
    .setActiveEvents(ActiveEvents.COLLISION_EVENTS)
    .setActiveCollisionTypes(ActiveCollisionTypes.ALL & ~ActiveCollisionTypes.FIXED_FIXED);
  return { desc, layer, trigger, oneWay: Boolean(spec.oneWay) };
}

function dropColliders(scene: Scene, { id, colliders }: BodyRecord): void {
  const { world, ledger } = scene;
  // Last first: Rapier then gives a rebuilt body's colliders their old indexes, by which its queries still find them.
  for (const handle of [...colliders].reverse()) {
    world.removeCollider(world.getCollider(handle), true);
    scene.edit().colliders.delete(handle);
  }
  ledger.touches = ledger.touches.filter(({ a, b }) => a !== id && b !== id);
}
