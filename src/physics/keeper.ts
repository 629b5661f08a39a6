import { HitconfirmError } from '../base/error.js';
import { hashText, mix } from '../bytes/hash.js';
import { joinBytes, splitBytes } from '../world/extension.js';
import type { Engine } from './engine.js';
import { refuse } from './numbers.js';
import { PhysicsWorld } from './physics-world.js';
import { checksumOf, inspectSaved } from './saved.js';
import { readSaved, writeSaved } from './saved-bytes.js';
import type { Saved } from './simulation.js';
import type { Dimension } from './types.js';

/** The state of a plain game with physics. `data` is any JSON, and a load replaces it. */
export interface PhysicsState<D extends Dimension, Data = unknown> {
  readonly physics: PhysicsWorld<D>;
  data: Data;
}

export interface PhysicsSnapshot {
  /** The state's `data`, as JSON. */
  readonly data: string;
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
  return {
    save({ physics, data = null, ...rest }): PhysicsSnapshot {
      if (!(physics instanceof PhysicsWorld) || Object.keys(rest).length)
        throw refuse('physics.keeper saves a state of the form { physics, data }. Keep all else in data');
      return { data: JSON.stringify(data, onlyJson), saved: physics.$simulation.save() };
    },
    load(state, { data, saved }): void {
      state.physics.$simulation.load(saved);
      state.data = JSON.parse(data);
    },
    checksum: ({ data, saved }) => mix(hashText(data), checksumOf(engine, saved)),
    inspect: ({ data, saved }) => ({ data: JSON.parse(data), ...inspectSaved(engine, saved) }),
    serialize: ({ data, saved }) => joinBytes(new TextEncoder().encode(data), writeSaved(saved)),
    deserialize(bytes): PhysicsSnapshot {
      const [text, rest] = splitBytes(bytes);
      const data = new TextDecoder().decode(text);
      try {
        JSON.parse(data);
      } catch (cause) {
        throw new HitconfirmError('malformed', 'The saved state cannot be read: its data is damaged', { cause });
      }
      return { data, saved: readSaved(engine, rest) };
    },
  };
}

/** Anything else would come back from a rollback as something different, on one peer only. */
function onlyJson(key: string, value: unknown): unknown {
  const isPlain = (object: object): boolean =>
    Array.isArray(object) || Object.getPrototypeOf(object) === Object.prototype;
  const fits =
    typeof value === 'object'
      ? !value || isPlain(value)
      : typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
  if (fits) return value;
  throw refuse(`The state's data must be JSON, and ${key || 'data'} is ${String(value)}`);
}
