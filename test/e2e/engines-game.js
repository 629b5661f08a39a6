import { createLocalMatch, defineInput } from 'hitconfirm';
import { createRandom, fx, Random } from 'hitconfirm/math';
import { Behaviour, defineWorld, synced } from 'hitconfirm/world';
import { PORTABLE_MATH } from '../../src/math/portable.ts';
import { hashResults } from '../math/portable-inputs.js';
import { exercise, fold } from './engines-math.js';

class Tally extends Behaviour {
  static fields = { hash: synced.int };
}

/** Lives for a random time, and then leaves a successor in its place. */
class Body extends Behaviour {
  static fields = { position: synced.vec2, rotation: synced.quat, ticksLeft: synced.int };

  onSyncedStart() {
    this.ticksLeft = this.world.randomStream('lives').int(1, 90);
  }

  onSyncedUpdate() {
    const { position, rotation, results } = exercise(this, this.input.stick, this.world.random);
    const tally = this.world.first(Tally);
    tally.hash = fold(tally.hash, results);
    this.position = position;
    this.rotation = rotation;
    if (--this.ticksLeft > 0) return;
    this.spawn(Body.with({ position, rotation }));
    this.destroy();
  }
}

const game = defineWorld({
  version: 'engines',
  input: defineInput({ stick: { type: 'vec2', step: fx(1 / 32) } }),
  behaviours: { Body, Tally },
  scene: [Tally],
  player: Body,
  randomStreams: ['lives'],
});

/** `hash` covers every result of the math, and `checksum` the world's last state. */
export function play(frames) {
  const match = createLocalMatch({ game, seed: 1, localPlayers: [{}, {}] });
  const thumb = new Random(createRandom(1, 'thumb'));
  for (let now = 0; match.frame < frames; now += 8) match.update(now, () => ({ stick: thumb.inUnitCircle() }));
  const world = match.state;
  return { frames: match.frame, hash: world.first(Tally).hash, checksum: game.checksum(game.save(world)) };
}

export const hashPortableMath = () => hashResults(PORTABLE_MATH);
