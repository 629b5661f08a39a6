import type { ColliderRecord } from './ledger.js';
import { fromVector, notNegative, positive, refuse, toVector } from './numbers.js';
import type { Collider, Vector } from './rapier.js';
import type { Scene } from './scene.js';
import type { CharacterMove, CharacterOptions, Dimension } from './types.js';

/** How far a character may have sunk into a one-way platform, and still stand on it. */
const SINKING: number = 0.02;
const STILL: Vector = { x: 0, y: 0, z: 0 };

interface Move {
  readonly movement: Vector;
  grounded: boolean;
}

interface Walker {
  readonly shape: Collider;
  readonly layer: number;
  readonly skin: number;
  readonly slope: number;
  readonly stepHeight: number;
  readonly snap: number;
  /** The colliders that it goes through in this move. */
  readonly passable: Set<number>;
}

export function moveCharacter(
  scene: Scene,
  id: number,
  delta: unknown,
  options: CharacterOptions,
): CharacterMove<Dimension> {
  const { world, engine } = scene;
  const { axes } = engine.space;
  const name = `Body#${id}`;
  const record = scene.recordOf(id);
  const { colliders } = scene.ledger.tables;
  if (record.type !== 'character') throw refuse(`${name} needs the type 'character' to move as one`);
  const wanted = toVector(axes, `${name}.delta`, delta);
  const settings = {
    skin: positive(`${name}.skin`, options.skin, 0.01),
    slope: notNegative(`${name}.maxSlope`, options.maxSlope, Math.PI / 4),
    stepHeight: notNegative(`${name}.stepHeight`, options.stepHeight, 0),
    snap: notNegative(`${name}.snapDistance`, options.snapDistance, 0),
  };

  let move: Move = { movement: wanted, grounded: false };
  const own = record.colliders.map((handle) => colliders.get(handle)).find((collider) => !collider?.trigger);
  if (own) {
    // It may have been teleported since the last step.
    world.propagateModifiedBodyPositionsToColliders();
    const passable = new Set(record.colliders);
    const walker = { ...settings, shape: world.getCollider(own.handle), layer: own.layer, passable };
    const reach = Math.abs(wanted.x) + Math.abs(wanted.y) + settings.snap + 2 * settings.skin;
    // Decided beforehand, since Rapier cannot be called from its own filter.
    for (const other of colliders.values()) {
      if (!other.oneWay) continue;
      const gap = options.dropThrough || wanted.y > 0 ? undefined : gapTo(scene, walker, other, reach);
      if (gap === undefined || gap <= -SINKING) passable.add(other.handle);
    }
    move = slide(scene, walker, wanted);
    stopAtUnseen(scene, walker, move, reach);
    keepAboveRising(scene, walker, move, reach);
  }
  const body = scene.bodyOf(id);
  const next = body.translation();
  for (const axis of axes as readonly 'x'[]) next[axis] += move.movement[axis];
  body.setNextKinematicTranslation(next);
  return { movement: fromVector(axes, move.movement), grounded: move.grounded };
}

function slide({ world, engine }: Scene, walker: Walker, wanted: Vector): Move {
  const { shape, layer, skin, slope, stepHeight, snap, passable } = walker;
  // A controller is not in Rapier's snapshot, so none outlives its move.
  const controller = world.createCharacterController(skin);
  controller.setMaxSlopeClimbAngle(slope);
  controller.setMinSlopeSlideAngle(slope);
  // Rapier tries the footing this far ahead. Any nearer, a round shape would meet the step's edge as a steep slope.
  if (stepHeight) controller.enableAutostep(stepHeight, skin + (shape.radius() ?? 0) / 2, false);
  if (snap) controller.enableSnapToGround(snap);
  else controller.disableSnapToGround();
  const attempt = (delta: Vector): Move => {
    controller.computeColliderMovement(
      shape,
      delta,
      engine.space.rapier.QueryFilterFlags.EXCLUDE_SENSORS,
      engine.layers.groupsOf(layer),
      ({ handle }) => !passable.has(handle),
    );
    return { movement: { ...STILL, ...controller.computedMovement() }, grounded: controller.computedGrounded() };
  };
  const move = bestAttempt(attempt, wanted, skin);
  // Not in a `finally`: after an error inside Rapier this throws too, and would hide the first.
  world.removeCharacterController(controller);
  return move;
}

function bestAttempt(attempt: (delta: Vector) => Move, wanted: Vector, skin: number): Move {
  const progress = ({ x, z }: Vector): number => x * wanted.x + z * wanted.z;
  const arrives = ({ movement }: Move): boolean => progress(movement) >= 0.99 * progress(wanted);
  const first = attempt(wanted);
  if (!first.grounded || wanted.y > 0 || arrives(first)) return first;
  // Rapier often takes the rounding in a level floor's normal for a slope, and stops a character that presses on it
  // from slipping, and so from walking. One that goes no further down than the floor is mostly spared that.
  const toFloor = Math.min(first.movement.y, 0);
  const level = attempt({ ...wanted, y: toFloor });
  if (arrives(level)) return { ...level, grounded: true };
  // The rest get clear by a rise that is too slight to help up any real slope.
  const lifted = attempt({ ...wanted, y: toFloor + Math.min(skin / 2, Math.sqrt(progress(wanted)) / 50) });
  if (arrives(lifted)) return { ...lifted, grounded: true };
  return progress(level.movement) > progress(first.movement) ? { ...level, grounded: true } : first;
}

/** The controller cannot see what came after the last step, and would leave the character stuck inside it. */
function stopAtUnseen(scene: Scene, walker: Walker, move: Move, reach: number): void {
  const { world, ledger, engine } = scene;
  for (const handle of ledger.unseen) {
    const other = ledger.tables.colliders.get(handle);
    if (!other || !blocks(scene, walker, other)) continue;
    const hit = walker.shape.castCollider(move.movement, world.getCollider(handle), STILL, walker.skin, 1, false);
    if (!hit) continue;
    for (const axis of engine.space.axes as readonly 'x'[]) move.movement[axis] *= hit.time_of_impact;
    move.grounded ||= gapTo(scene, walker, other, reach) !== undefined;
  }
}

/** The controller lifts only a character that stands on a platform already, so one that is landing would sink in. */
function keepAboveRising(scene: Scene, walker: Walker, move: Move, reach: number): void {
  const { world, ledger, engine, motions } = scene;
  const { position, rotation } = engine.space.sizes;
  for (const { type, at, colliders } of ledger.tables.bodies.values()) {
    const rise = type === 'kinematic' ? motions[at + position + rotation + 1] * world.timestep : 0;
    if (rise <= 0) continue;
    for (const handle of colliders) {
      const other = ledger.tables.colliders.get(handle) as ColliderRecord;
      const gap = blocks(scene, walker, other) ? gapTo(scene, walker, other, reach + rise, 0.7) : undefined;
      if (gap === undefined || gap + move.movement.y >= rise + walker.skin / 2) continue;
      move.movement.y = rise + walker.skin - gap;
      move.grounded = true;
    }
  }
}

function blocks({ engine }: Scene, { layer, passable }: Walker, other: ColliderRecord): boolean {
  return !other.trigger && !passable.has(other.handle) && engine.layers.meet(layer, other.layer);
}

/** The distance to a collider that is within reach and below: by how much, `downward` says from 0 to 1. */
function gapTo(
  { world }: Scene,
  { shape }: Walker,
  { handle }: ColliderRecord,
  reach: number,
  downward: number = 0.1,
): number | undefined {
  const contact = shape.contactCollider(world.getCollider(handle), reach);
  return contact && contact.normal1.y < -downward ? contact.distance : undefined;
}
