import { checkKeys, show } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import { ONE } from '../math/fixed.js';
import { checkId, type Origin } from './bodies.js';
import { notNegative, ORIGIN, positive, refuse, toFloat, toUnit, toVector } from './numbers.js';
import type { JointData, RigidBody, UnitImpulseJoint } from './rapier.js';
import { GROUND, type Scene } from './scene.js';
import type { Space } from './space.js';
import type { Dimension, JointSpec } from './types.js';

const COMMON: readonly string[] = ['joint', 'body', 'connected', 'anchor', 'connectedAnchor', 'collideConnected'];
const DRIVEN: readonly string[] = [
  'axis',
  'limited',
  'min',
  'max',
  'motor',
  'motorSpeed',
  'motorTarget',
  'motorStiffness',
  'motorDamping',
  'motorMaxForce',
];
const FIELDS: Readonly<Record<string, readonly string[]>> = {
  fixed: [],
  hinge: DRIVEN,
  slider: DRIVEN,
  spring: ['length', 'stiffness', 'damping'],
  rope: ['length'],
};

/** Adds a joint, or replaces it. All is checked before anything changes. */
export function setJoint(scene: Scene, id: number, spec: JointSpec<Dimension>, { name, source }: Origin): void {
  const { world } = scene;
  const { connected = null, limited = false, motor = false, collideConnected = false } = spec;
  checkId('joint', id);
  if (!Object.hasOwn(FIELDS, spec.joint))
    throw refuse(`${name}.joint must be one of ${Object.keys(FIELDS).join(', ')}, not ${show(spec.joint)}`);
  checkKeys(`field of ${name} named`, spec, [...COMMON, ...FIELDS[spec.joint]]);
  if (connected === spec.body) throw refuse(`${name} joins a body to itself`);
  const body = scene.bodyOf(spec.body);
  const base = connected === null ? world.getRigidBody(GROUND) : scene.bodyOf(connected);
  const data = describe(scene.engine.space, name, spec, base, body);
  const [min, max, target, speed] = (['min', 'max', 'motorTarget', 'motorSpeed'] as const).map((field) =>
    toFloat(`${name}.${field}`, spec[field], 0),
  );
  if (limited && min > max) throw refuse(`${name}.min must not be more than its max`);
  const stiffness = notNegative(`${name}.motorStiffness`, spec.motorStiffness, 0);
  const damping = notNegative(`${name}.motorDamping`, spec.motorDamping, 100);
  const maxForce = notNegative(`${name}.motorMaxForce`, spec.motorMaxForce, 1e6);

  removeJoint(scene, id);
  // The connected body comes first, so that limits and motors measure this one against it.
  const joint = world.createImpulseJoint(data, base, body, true) as UnitImpulseJoint;
  joint.setContactsEnabled(collideConnected);
  if (limited) joint.setLimits(min, max);
  if (motor) {
    joint.configureMotor(target, speed, stiffness, damping);
    joint.setMotorMaxForce(maxForce);
  }
  const drive = [limited, min, max, motor, target, speed, stiffness, damping, maxForce];
  const settings = hashText(JSON.stringify([data, collideConnected, drive]));
  scene.edit().joints.set(id, { id, handle: joint.handle, body: spec.body, connected, settings, source });
}

export function removeJoint(scene: Scene, id: number): void {
  const record = scene.ledger.tables.joints.get(id);
  if (!record) return;
  scene.world.removeImpulseJoint(scene.world.getImpulseJoint(record.handle), true);
  scene.edit().joints.delete(id);
}

function describe(space: Space, name: string, spec: JointSpec<Dimension>, base: RigidBody, body: RigidBody): JointData {
  const { JointData } = space.rapier;
  const from = toVector(space.axes, `${name}.connectedAnchor`, spec.connectedAnchor ?? ORIGIN);
  const to = toVector(space.axes, `${name}.anchor`, spec.anchor ?? ORIGIN);
  const axis = toUnit(space.axes, `${name}.axis`, spec.axis ?? { ...ORIGIN, x: ONE });
  switch (spec.joint) {
    case 'fixed':
      return JointData.fixed(
        from,
        space.between(base.rotation(), body.rotation()),
        to,
        space.rotation(name, undefined),
      );
    case 'hinge':
      return space.hinge(from, to, axis);
    case 'slider':
      return JointData.prismatic(from, to, axis);
    case 'rope':
      return JointData.rope(positive(`${name}.length`, spec.length, 1), from, to);
    case 'spring':
      return JointData.spring(
        notNegative(`${name}.length`, spec.length, 1),
        notNegative(`${name}.stiffness`, spec.stiffness, 100),
        notNegative(`${name}.damping`, spec.damping, 1),
        from,
        to,
      );
  }
}
