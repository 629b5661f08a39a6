// A stored replay holds its game's content hash, checksums and saved states. If these figures change, it no longer opens.
import { expect, test } from 'vitest';
import { hashEachByte } from '../../src/bytes/hash.js';
import { vec2 } from '../../src/math.js';
import { BoxCollider2D, loadPhysics2D, RigidBody2D } from '../../src/physics2d.js';
import { BoxCollider3D, loadPhysics3D, RigidBody3D } from '../../src/physics3d.js';
import { Deathmatch, Rounds, Transform2D, Transform3D } from '../../src/world.js';
import { playWorld, worldOf } from '../support/worlds.js';

const body = (...components) => ({ name: 'body', components });
const DEFINITIONS = {
  rounds: { mode: Rounds, player: Transform2D.with({ position: vec2.fromNumbers(1, 2) }) },
  flat: { mode: Deathmatch, physics: await loadPhysics2D(), player: body(Transform2D, RigidBody2D, BoxCollider2D) },
  solid: { physics: await loadPhysics3D(), player: body(Transform3D, RigidBody3D, BoxCollider3D) },
};

test('content hashes, checksums and saved bytes are those of the first release', () => {
  const figures = Object.values(DEFINITIONS).map((definition) => {
    const game = worldOf(definition);
    const snapshot = game.save(playWorld(definition).play(30));
    const bytes = game.serialize(snapshot);
    return `${game.contentHash}, ${game.checksum(snapshot) | 0}, ${hashEachByte(bytes, bytes.length) | 0}`;
  });
  expect(figures).toEqual([
    '24d20cbb, -1022202231, 2092596054',
    '133b1917 rapier2d@0.20.0 518c646c, 1721099033, -1047408115',
    'c5ca2e80 rapier3d@0.21.0 c3b9cb3, -1730581364, 1228742199',
  ]);
});
