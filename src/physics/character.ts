import type { ColliderRecord } from './ledger.js';
import { fromVector, notNegative, positive, refuse, toVector } from './numbers.js';
import type { Simulation } from './simulation.js';
import type { CharacterMove, CharacterOptions, Dimension } from './types.js';

/** How far a character may have sunk into a one-way platform, and still stand on it. */
const SINKING: number = 0.02;

export function moveCharacter(
  simulation: Simulation,
  id: number,
  delta: unknown,
  options: CharacterOptions,
): CharacterMove<Dimension> {
  const { world, engine } = simulation;
  const { axes, rapier } = engine.space;
  const name = `Body#${id}`;
  const record = simulation.recordOf(id);
  const { colliders } = simulation.ledger.tables;
  const own = record.colliders.map((handle) => colliders.get(handle)).find((collider) => !collider?.trigger);
  if (record.type !== 'character' || !own)
    throw refuse(`${name} needs the type 'character' and a solid collider to move as one`);
  const wanted = toVector(axes, `${name}.delta`, delta);
  const skin = positive(`${name}.skin`, options.skin, 0.01);
  const slope = notNegative(`${name}.maxSlope`, options.maxSlope, Math.PI / 4);
  const stepHeight = notNegative(`${name}.stepHeight`, options.stepHeight, 0);
  const snap = notNegative(`${name}.snapDistance`, options.snapDistance, 0);

  // It may have been teleported since the last step.
  world.propagateModifiedBodyPositionsToColliders();
  const shape = world.getCollider(own.handle);
  const reach = Math.abs(wanted.x) + Math.abs(wanted.y) + snap + 2 * skin;
  const isBelow = ({ handle }: ColliderRecord): boolean => {
    const contact = shape.contactCollider(world.getCollider(handle), reach);
    return contact !== null && contact.normal1.y < -0.1 && contact.distance > -SINKING;
  };
  // Decided beforehand, since Rapier cannot be called from its own filter.
  const passable = new Set(record.colliders);
  for (const other of colliders.values()) {
    if (other.oneWay && (options.dropThrough || wanted.y > 0 || !isBelow(other))) passable.add(other.handle);
  }

  // A controller is not in Rapier's snapshot, so none outlives its move.
  const controller = world.createCharacterController(skin);
  try {
    controller.setMaxSlopeClimbAngle(slope);
    controller.setMinSlopeSlideAngle(slope);
    if (stepHeight) controller.enableAutostep(stepHeight, skin, false);
    if (snap) controller.enableSnapToGround(snap);
    else controller.disableSnapToGround();
    const groups = engine.layers.groupsOf(own.layer);
    controller.computeColliderMovement(
      shape,
      wanted,
      rapier.QueryFilterFlags.EXCLUDE_SENSORS,
      groups,
      ({ handle }) => !passable.has(handle),
    );
    const movement = controller.computedMovement();
    const body = simulation.bodyOf(id);
    const next = body.translation();
    for (const axis of axes as readonly 'x'[]) next[axis] += movement[axis];
    body.setNextKinematicTranslation(next);
    return { movement: fromVector(axes, movement), grounded: controller.computedGrounded() };
  } finally {
    world.removeCharacterController(controller);
  }
}
