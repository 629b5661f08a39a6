import type { Behaviour } from '../../world/behaviour.js';
import { ancestry } from '../../world/build-layout.js';
import type { PlacedField } from '../../world/fields/records.js';
import type { LiveEntity } from '../../world/live-entity.js';
import { Transform2D, Transform3D } from '../../world/transforms.js';
import { refuse } from '../numbers.js';
import type { Space } from '../space.js';
import type { Dimension } from '../types.js';
import { CharacterController, Collider, Joint, RigidBody } from './shared.js';

export const PUSHES = ['force', 'torque', 'impulse', 'angularImpulse'] as const;
const NOT_SETTINGS: readonly string[] = [...PUSHES, 'velocity', 'angularVelocity'];

export interface JointBinding {
  readonly id: number;
  readonly joint: Joint<Dimension>;
  readonly words: readonly number[];
}

/**
 * An entity's physics components, and where their fields are from the entity's start. The work of every tick is then
 * a few loops over the arena, with no accessor and no garbage.
 */
export interface Binding {
  readonly entity: LiveEntity;
  readonly transform: Transform2D | Transform3D;
  readonly body: RigidBody<Dimension> | undefined;
  readonly character: CharacterController<Dimension> | undefined;
  readonly colliders: readonly Collider<Dimension>[];
  readonly joints: readonly JointBinding[];
  /** The words that the body is made from. */
  readonly settings: readonly number[];
  /** These three count floats. Without a rigid body, the motion ends after the rotation. */
  readonly motion: readonly number[];
  readonly pushes: readonly number[];
  readonly delta: readonly number[];
}

/** Null for an entity without physics. */
export function bind(space: Space, known: SettingNames, entity: LiveEntity): Binding | null {
  const body = entity.find(RigidBody);
  const character = entity.find(CharacterController);
  const colliders = entity.behaviours.filter((behaviour) => behaviour instanceof Collider);
  const joints = entity.behaviours.filter((behaviour) => behaviour instanceof Joint);
  if (!body && !character && !colliders.length && !joints.length) return null;
  const transform = space.axes.length === 2 ? entity.find(Transform2D) : entity.find(Transform3D);
  if (!transform)
    throw refuse(`${entity.prefab}#${entity.id} has physics components, so it needs a Transform${space.axes.length}D`);
  if (character && !colliders.length)
    throw refuse(`${entity.prefab}#${entity.id} is a character, so it needs a collider`);

  const wordsOf = (behaviour: Behaviour | undefined, names: readonly string[]): number[] =>
    behaviour
      ? names.flatMap((name) => {
          const { offset, codec } = behaviour.$layout.fields.get(name) as PlacedField;
          return Array.from({ length: codec.words }, (_, i) => behaviour.$at - entity.at + offset + i);
        })
      : [];
  const floatsOf = (behaviour: Behaviour | undefined, names: readonly string[]): number[] =>
    wordsOf(behaviour, names).flatMap((word) => (word % 2 ? [] : word / 2));
  const flagsOf = (behaviour: Behaviour | undefined): number[] => (behaviour ? [behaviour.$at - entity.at] : []);
  const settingsOf = (behaviour: Behaviour | undefined): number[] =>
    behaviour ? [...flagsOf(behaviour), ...wordsOf(behaviour, namesIn(known, behaviour))] : [];
  return {
    entity,
    transform,
    body,
    character,
    colliders,
    joints: joints.map((joint, i) => ({ id: 1000 * entity.id + i, joint, words: settingsOf(joint) })),
    settings: [...flagsOf(character), ...[body, ...colliders].flatMap(settingsOf)],
    motion: [...floatsOf(transform, ['position', 'rotation']), ...floatsOf(body, ['velocity', 'angularVelocity'])],
    pushes: floatsOf(body, PUSHES),
    delta: floatsOf(character, ['delta']),
  };
}

/** For each of the library's components, the fields that its body, collider or joint is made from. */
export type SettingNames = ReadonlyMap<unknown, readonly string[]>;

export function settingNamesOf(types: readonly object[]): SettingNames {
  const namesOf = (type: object): string[] => ancestry(type).flatMap(({ fields = {} }) => Object.keys(fields));
  return new Map(types.map((type) => [type, namesOf(type).filter((name) => !NOT_SETTINGS.includes(name))]));
}

/** Fields that a game's subclass adds mean nothing to physics. */
function namesIn(known: SettingNames, { $layout }: Behaviour): readonly string[] {
  const names = known.get(ancestry($layout.type).find((type) => known.has(type)));
  if (names) return names;
  throw refuse(`${$layout.name} is for physics of the other dimension`);
}

export function settingsIn(known: SettingNames, behaviour: Behaviour): Record<string, unknown> {
  return Object.fromEntries(namesIn(known, behaviour).map((name) => [name, behaviour[name as keyof Behaviour]]));
}
