import { mix } from '../bytes/hash.js';
import { PlainKeeper } from '../rollback/plain/keeper.js';
import type { Tape } from '../rollback/plain/tape.js';
import { joinBytes, splitBytes } from '../world/extension.js';
import type { Engine } from './engine.js';
import { refuse } from './numbers.js';
import { PhysicsWorld } from './physics-world.js';
import { checksumOf, inspectSaved } from './saved.js';
import { readSaved, writeSaved } from './saved-bytes.js';
import type { Saved } from './scene.js';
import type { Dimension } from './types.js';

/** The state of a plain game with physics. `data` is any plain state, and a load replaces it. */
export interface PhysicsState<D extends Dimension, Data = unknown> {
  /** What `createWorld` gave. */
  readonly physics: PhysicsWorld<D>;
  /** The rest of the game's state. A rollback replaces it, so keep no reference into it. */
  data: Data;
}

export interface PhysicsSnapshot {
  /** @internal */
  readonly tape: Tape;
  /** @internal */
  readonly saved: Saved;
}

/** The functions of a game that keeps its own state, to spread into `defineGame`. */
export interface PhysicsKeeper<D extends Dimension> {
  save<State extends PhysicsState<D>>(state: State): PhysicsSnapshot;
  load<State extends PhysicsState<D>>(state: State, snapshot: PhysicsSnapshot): void;
  checksum(snapshot: PhysicsSnapshot): number;
  inspect(snapshot: PhysicsSnapshot): object;
  serialize(snapshot: PhysicsSnapshot): Uint8Array;
  deserialize(bytes: Uint8Array): PhysicsSnapshot;
}

export function keeperOf<D extends Dimension>(engine: Engine): PhysicsKeeper<D> {
  const plain = new PlainKeeper<{ data: unknown }>();
  const dataOn = (tape: Tape): unknown => (plain.inspect(tape) as { data?: unknown } | null)?.data;
  return {
    save({ physics, data = null, ...rest }): PhysicsSnapshot {
      if (!(physics instanceof PhysicsWorld) || Object.keys(rest).length)
        throw refuse('physics.keeper saves a state of the form { physics, data }. Keep all else in data');
      return { tape: plain.save({ data }), saved: physics.$scene.save() };
    },
    load(state, { tape, saved }): void {
      state.physics.$scene.load(saved);
      state.data = dataOn(tape);
    },
    checksum: ({ tape, saved }) => mix(plain.checksum(tape), checksumOf(engine, saved)),
    inspect: ({ tape, saved }) => ({ data: dataOn(tape), ...inspectSaved(engine, saved) }),
    serialize: ({ tape, saved }) => joinBytes(plain.serialize(tape), writeSaved(saved)),
    deserialize(bytes): PhysicsSnapshot {
      const [data, rest] = splitBytes(bytes);
      return { tape: plain.deserialize(data), saved: readSaved(engine, rest) };
    },
  };
}
