import type { Fixed } from '../math/fixed.js';
import type { Random } from '../math/random.js';
import type { Frame, Setup } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { AnyBehaviour, BehaviourClass, Component, Entity } from './entity.js';
import type { Prefab } from './prefabs/prefab.js';

/** A prefab or its name, or one behaviour as an entity of its own. */
export type Spawnable = Prefab | string | BehaviourClass | Component;

/** Spawning a behaviour gives that behaviour, and spawning a prefab its entity. */
export type Spawned<What> =
  What extends BehaviourClass<infer Instance> ? Instance : What extends Component<infer Instance> ? Instance : Entity;

export interface SpawnOptions {
  /** The index of the player whose input it gets, or null for nobody. */
  readonly owner?: number | null;
  /** Values that replace the prefab's, such as `[Transform2D.with({ position })]`. */
  readonly with?: readonly Component[];
}

/** The state of a game made by `defineWorld`. Outside a tick it can be read but not changed. */
export interface World<Input = unknown, Types extends GameTypes = GameTypes>
  extends Setup<Types>,
    Pick<Frame<Input, Types>, 'gone' | 'away' | 'emit' | 'end' | 'hold' | 'allowDelayChange'> {
  /** During a frame its number, and between frames how many were played. */
  readonly frame: number;
  /** `frame` in seconds. */
  readonly time: Fixed;
  /** The length of one frame, in seconds. */
  readonly deltaTime: Fixed;
  /** A generator that rolls back, seeded by the match. */
  readonly random: Random;
  /** One of the world's `randomStreams`, whose draws do not disturb the others. */
  randomStream(name: string): Random;

  /** For null, and outside a frame, the input is unset. */
  inputOf(player: number | null): Input;
  /** Whether the player's field is set now and was not on the frame before. */
  pressed(player: number | null, field: keyof Input): boolean;
  /** Whether the player's field is unset now and was set on the frame before. */
  released(player: number | null, field: keyof Input): boolean;

  /** In order of spawning. Like the lists below, it does not change once returned. */
  readonly entities: readonly Entity[];
  /** The entity with this id, if it is alive. */
  entity(id: number): Entity | undefined;
  /** All behaviours of a class and its subclasses, disabled ones included. */
  all<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): readonly Instance[];
  /** The first of `all(type)`, if there is one. */
  first<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): Instance | undefined;
  /** The entities of one player. */
  ownedBy(player: number): readonly Entity[];

  /** The entity exists at once, and its `onSyncedStart` runs at the end of the frame. */
  spawn<What extends Spawnable>(what: What, options?: SpawnOptions): Spawned<What>;
  /** Spawns the world's `player` prefab for a player. Undefined if the world has none. */
  spawnPlayer(player: number, options?: Pick<SpawnOptions, 'with'>): Entity | undefined;
  /** Destroys all that a player owns. */
  removePlayer(player: number): void;
}
