import { type Match, smooth } from 'hitconfirm';
import { type Entity, Transform2D, type World } from 'hitconfirm/world';

export type Pose = ReturnType<Transform2D['interpolated']>;

/** Where to draw each entity of a world, with the corrections of rollbacks faded. Call the result once for each frame. */
export function smoothPoses<Pad, State extends World<Pad>>(match: Match<Pad, State>): () => (entity: Entity) => Pose {
  const placeOf = (transform: Transform2D): [number, number[]] => {
    const { x, y, rotation } = transform.interpolated(1);
    return [transform.entity.id, [x, y, rotation]];
  };
  const shown = smooth(match, (world) => Object.fromEntries(world.all(Transform2D).map(placeOf)), { angles: [2] });
  return () => {
    const places = shown();
    return ({ id }): Pose => {
      const [x, y, rotation] = places[id];
      return { x, y, rotation };
    };
  };
}
