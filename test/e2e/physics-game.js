import { createLocalMatch, defineInput } from 'hitconfirm';
import { createRandom, fx, quat, Random, vec2, vec3 } from 'hitconfirm/math';
import * as flat from 'hitconfirm/physics2d';
import * as solid from 'hitconfirm/physics3d';
import { Behaviour, defineWorld, synced, Transform2D, Transform3D } from 'hitconfirm/world';
import { fold } from './engines-math.js';

const JOINTS = ['FixedJoint', 'HingeJoint', 'SliderJoint', 'SpringJoint', 'RopeJoint'];
const CALLBACKS = ['Collision', 'Trigger'].flatMap((kind) => ['Enter', 'Stay', 'Exit'].map((at) => `on${kind}${at}`));
const TETRAHEDRON = { vertices: [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] };
const HILLS = [
  [0.4, 0, 0.3],
  [0, 0.2, 0],
  [0.3, 0, 0.5],
];

/** What differs between the dimensions. `xyz` drops z in 2D. */
const SPACES = {
  '2D': {
    library: flat,
    load: () => flat.loadPhysics2D(),
    Transform: Transform2D,
    xyz: (x, y) => vec2.fromNumbers(x, y),
    shove: (random) => random.inUnitCircle(),
    turn: (angle) => angle,
    probe: { shape: 'circle', radius: fx(1.5) },
    pieces: [
      flat.CircleCollider2D.with({ restitution: fx(0.7) }),
      flat.PolygonCollider2D.with({ points: [vec2.ZERO, vec2.fromNumbers(1, 0), vec2.fromNumbers(0.3, 0.9)] }),
    ],
    terrain: flat.BoxCollider2D.with({ size: vec2.fromNumbers(3, 0.4), oneWay: true }),
  },
  '3D': {
    library: solid,
    load: () => solid.loadPhysics3D({ meshes: { tetrahedron: TETRAHEDRON }, heightfields: { hills: HILLS } }),
    Transform: Transform3D,
    xyz: vec3.fromNumbers,
    shove: (random) => random.inUnitSphere(),
    turn: (angle) => quat.fromAxisAngle(vec3.fromNumbers(0, 0, 1), angle),
    probe: { shape: 'sphere', radius: fx(1.5) },
    pieces: [
      solid.SphereCollider3D.with({ restitution: fx(0.7) }),
      solid.MeshCollider3D.with({ mesh: 'tetrahedron', convex: true }),
    ],
    terrain: solid.HeightfieldCollider3D.with({ heightfield: 'hills', size: vec3.fromNumbers(6, 1, 6) }),
  },
};

class Tally extends Behaviour {
  static fields = {
    hash: synced.int,
    joints: synced.int,
    ...Object.fromEntries(CALLBACKS.map((n) => [n, synced.int])),
  };
}

function record(world, values) {
  const tally = world.first(Tally);
  tally.hash = fold(tally.hash, values);
}

/** A bowl into which bodies of every shape fall, some joined in pairs, while two characters wade through them. */
async function defineBowl(dimension) {
  const { library, load, Transform, xyz, shove, turn, probe, pieces, terrain } = SPACES[dimension];
  const component = (name) => library[name + dimension];
  const [RigidBody, Box, Capsule] = ['RigidBody', 'BoxCollider', 'CapsuleCollider'].map(component);
  const Character = component('CharacterController');
  const physics = await load();
  const anchors = { anchor: xyz(-0.7, 0, 0), connectedAnchor: xyz(0.7, 0, 0) };
  const colliders = [Box, Capsule.with({ radius: fx(0.3), height: fx(1.2) }), ...pieces];

  class Piece extends Behaviour {
    static fields = { ticksLeft: synced.int.initially(240) };

    onSyncedUpdate() {
      const { position, rotation } = this.get(Transform);
      const body = this.get(RigidBody);
      record(this.world, [position, rotation, body.velocity, body.angularVelocity]);
      if (this.ticksLeft % 40 === 0) body.addImpulse(shove(this.world.random));
      if (--this.ticksLeft === 0) this.destroy();
    }
  }
  for (const name of CALLBACKS) {
    Piece.prototype[name] = function ({ otherId, contacts }) {
      this.world.first(Tally)[name]++;
      record(this.world, [otherId, contacts]);
    };
  }

  class Hopper extends Behaviour {
    onSyncedUpdate() {
      const { world } = this;
      const queries = physics.of(world);
      const hits = [
        ...queries.raycastAll(xyz(0.3, 9, 0), xyz(0, -1, 0), fx(20)),
        queries.shapeCast(probe, xyz(-1, 9, 0), xyz(0, -1, 0), fx(20)) ?? [],
      ].flat();
      record(world, [hits.map(({ id, point, normal, distance }) => [id, point, normal, distance])]);
      record(world, [queries.overlap(probe, xyz(0, 1, 0)).map(({ id }) => id)]);
      if (world.frame % 40 !== 0) return;
      const joint = JOINTS[world.first(Tally).joints++ % JOINTS.length];
      const connected = this.drop(-0.7, 'loose');
      this.drop(0.7, joint, component(joint).with({ connected, ...anchors }));
    }

    drop(x, kind, ...values) {
      const { random } = this.world;
      const pose = Transform.with({ position: xyz(x, 6, x / 3), rotation: turn(random.fixed()) });
      return this.spawn(`${kind}-${random.pick([...colliders.keys()])}`, { with: [pose, ...values] });
    }
  }

  class Wader extends Behaviour {
    onSyncedStart() {
      this.get(Transform).teleport(xyz(6 * this.owner - 3, 4, 0));
    }

    onSyncedUpdate() {
      const character = this.get(Character);
      character.move(xyz(this.input.right ? 0.08 : -0.08, -0.1, 0));
      record(this.world, [this.get(Transform).position, character.grounded]);
    }
  }

  const fixture = (name, position, collider) => ({ name, components: [Transform.with({ position }), collider] });
  const fixtures = [
    fixture('floor', xyz(0, -0.5, 0), Box.with({ size: xyz(12, 1, 12) })),
    fixture('left', xyz(-5, 4, 0), Box.with({ size: xyz(1, 8, 12) })),
    fixture('right', xyz(5, 4, 0), Box.with({ size: xyz(1, 8, 12) })),
    fixture('terrain', xyz(0, 0.2, 0), terrain),
    fixture('gate', xyz(0, 4, 0), Box.with({ size: xyz(8, 0.5, 8), trigger: true })),
  ];
  const falling = colliders.flatMap((collider, i) => {
    const components = [Transform, RigidBody.with({ continuous: true }), collider, Piece];
    const joined = JOINTS.map((joint) => ({ name: `${joint}-${i}`, components: [...components, component(joint)] }));
    return [{ name: `loose-${i}`, components }, ...joined];
  });
  return defineWorld({
    version: 'bowl',
    input: defineInput({ right: 'button' }),
    physics,
    behaviours: { Tally, Hopper, Piece, Wader },
    prefabs: [...fixtures, ...falling],
    scene: [Tally, Hopper, ...fixtures.map(({ name }) => name)],
    player: { name: 'wader', components: [Transform, Capsule, Character, Wader] },
  });
}

/** `hash` covers every pose, contact and query on the way, and `checksum` the last state. */
export async function play(dimension, frames) {
  const game = await defineBowl(dimension);
  const match = createLocalMatch({ game, seed: 1, localPlayers: [{}, {}] });
  const thumb = new Random(createRandom(1, 'thumb'));
  for (let now = 0; match.frame < frames; now += 8) match.update(now, () => ({ right: thumb.int(0, 2) > 0 }));
  const tally = match.state.first(Tally);
  return {
    frames: match.frame,
    hash: tally.hash,
    checksum: game.checksum(game.save(match.state)),
    calls: CALLBACKS.map((name) => tally[name]),
  };
}
