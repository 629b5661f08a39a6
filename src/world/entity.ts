/** Any behaviour, whatever its game's input. */
export interface AnyBehaviour {
  readonly entity: Entity;
  readonly owner: number | null;
}

export type BehaviourClass<Instance extends AnyBehaviour = AnyBehaviour> = new () => Instance;

/** A behaviour's class with values that replace its defaults: what `Fighter.with({ health: 90 })` gives. */
export interface Component<Instance extends AnyBehaviour = AnyBehaviour> {
  /** The class to make an instance of. */
  readonly behaviour: BehaviourClass<Instance>;
  /** The first values of some of its tracked fields. */
  readonly values: object;
}

/** A game object: a set of behaviours that are spawned and destroyed together. */
export interface Entity {
  /** The same on every peer, and never used twice. A rollback may undo a spawn and give its id to another. */
  readonly id: number;
  /** The name of the prefab, or of the behaviour, that it was spawned from. */
  readonly prefab: string;
  /** The index of the player whose input it gets, or null. */
  readonly owner: number | null;
  /** False once destroyed, or rolled back out of existence. From the next frame on its fields mean nothing. */
  readonly alive: boolean;
  /** All of its parts, in the order in which they run. */
  readonly behaviours: readonly AnyBehaviour[];
  /** Its behaviour of that class, or else the first of a subclass. It is an error if there is none. */
  get<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): Instance;
  /** Like `get`, but undefined if there is none. */
  find<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): Instance | undefined;
  /** Takes effect at once. A second call does nothing. */
  destroy(): void;
}
