import { checkOption, HitconfirmError } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import { fx } from '../math/fixed.js';
import type { BehaviourClass } from '../world/entity.js';
import type { Extension, WorldPhysics } from '../world/extension.js';
import { unknownName } from '../world/suggest.js';
import { settingNamesOf } from './components/binding.js';
import { Bridge } from './components/bridge.js';
import { Collider } from './components/shared.js';
import type { PhysicsView } from './components/view.js';
import { Engine } from './engine.js';
import { keeperOf, type PhysicsKeeper } from './keeper.js';
import { Layers } from './layers.js';
import { ORIGIN, refuse, toVector } from './numbers.js';
import { PhysicsWorld } from './physics-world.js';
import { checksumOf, inspectSaved } from './saved.js';
import { readSaved, writeSaved } from './saved-bytes.js';
import { type Saved, Scene } from './scene.js';
import type { Space } from './space.js';
import type { Dimension, PhysicsOptions } from './types.js';

/** Loaded physics. Give it to `defineWorld`, or use `createWorld` and `keeper` in a plain game. */
export interface Physics<D extends Dimension> extends WorldPhysics {
  /** Spread it into `defineGame`, to roll back a state of the form `{ physics, data }`. */
  readonly keeper: PhysicsKeeper<D>;
  /** An empty world, for the `init` of a plain game. */
  createWorld(setup: { readonly tickRate: number }): PhysicsWorld<D>;
  /** The queries of a world that was defined with this physics. */
  of(world: object): PhysicsView<D>;
}

/** @internal */
export function createPhysics<D extends Dimension>(
  space: Space,
  behaviours: Readonly<Record<string, BehaviourClass>>,
  { gravity = { ...ORIGIN, y: fx(-9.81) }, layers = [], ignore = [] }: PhysicsOptions<D>,
  geometry?: object,
): Physics<D> {
  const engine = new Engine(space, new Layers(layers, ignore), toVector(space.axes, 'gravity', gravity));
  const options = hashText(JSON.stringify([engine.gravity, engine.layers, geometry])) >>> 0;
  const settingNames = settingNamesOf(Object.values(behaviours));
  const bridges = new WeakMap<object, Bridge>();
  const extension: Extension<Saved> = {
    behaviours,
    // Only the layer, since a size or a list of points may be left for the spawn to give.
    checkComponent({ behaviour, values }, where): void {
      const { layer = 'default' } = values as { layer?: string };
      const { names } = engine.layers;
      if (behaviour.prototype instanceof Collider && !names.includes(layer))
        throw new HitconfirmError('invalid-prefab', `${where}.layer: ${unknownName('layer', layer, names)}`);
    },
    attach(population): Bridge {
      const bridge = new Bridge(engine, settingNames, population);
      bridges.set(population.world, bridge);
      return bridge;
    },
    checksum: (saved) => checksumOf(engine, saved),
    inspect: (saved) => inspectSaved(engine, saved),
    serialize: writeSaved,
    deserialize: (bytes) => readSaved(engine, bytes),
  };
  return {
    contentHash: `rapier${space.axes.length}d@${space.rapier.version()} ${options.toString(16)}`,
    extension,
    keeper: keeperOf(engine),
    createWorld(setup): PhysicsWorld<D> {
      checkOption(
        'tickRate',
        setup?.tickRate,
        'a number from 1 to 1000',
        setup?.tickRate >= 1 && setup.tickRate <= 1000,
      );
      return new PhysicsWorld(new Scene(engine, setup.tickRate));
    },
    of(world): PhysicsView<D> {
      const bridge = bridges.get(world);
      if (bridge) return bridge.view as PhysicsView<D>;
      throw refuse('physics.of needs a world that was defined with this physics, as in defineWorld({ physics })');
    },
  };
}
