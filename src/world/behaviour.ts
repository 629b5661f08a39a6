import type { InputData, InputSchema } from '../input/schema.js';
import type { Outcome } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { Arena } from './arena.js';
import type { AnyBehaviour, BehaviourClass, Component, Entity } from './entity.js';
import type { Given } from './fields/synced.js';
import { invalid } from './invalid.js';
import type { Layout } from './layout.js';
import type { Script } from './script.js';
import type { Spawnable, Spawned, SpawnOptions, World } from './world.js';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** A type cannot tell a getter from a read-only field, so of those only lists and maps count. */
type IfField<Instance, Name extends keyof Instance> = Instance[Name] extends (...args: never[]) => unknown
  ? never
  : Instance[Name] extends { readonly capacity: number; clear(): void }
    ? Name
    : Same<Pick<Instance, Name>, Readonly<Pick<Instance, Name>>> extends true
      ? never
      : Name;

/** Values for some of a behaviour's tracked fields. */
export type Fields<Instance> = {
  readonly [Name in Exclude<keyof Instance, keyof Behaviour> as IfField<Instance, Name>]?: Given<Instance[Name]>;
};

/** Bits of a behaviour's first word. It gets callbacks while the word is 0. */
export const DISABLED: number = 1;
export const DESTROYED: number = 2;

/** The memory of an instance that is not part of a world. */
const NOWHERE: Arena = /* @__PURE__ */ new Arena(0);

/** One part of a game object. Its tracked fields are views on the world's memory, so they roll back by themselves. */
export class Behaviour<Schema = InputSchema<unknown>, Types extends GameTypes = GameTypes> {
  /** Tracked fields without decorators: `static fields = { health: synced.int.initially(100) }`. */
  declare static fields?: Readonly<Record<string, unknown>>;
  /** Other behaviours that this one needs, by name. They are registered with it. */
  declare static uses?: Readonly<Record<string, BehaviourClass>>;

  /** @internal */
  declare static readonly $needsPhysics?: boolean;

  static with<Instance extends AnyBehaviour>(
    this: BehaviourClass<Instance>,
    values: Fields<Instance>,
  ): Component<Instance> {
    // biome-ignore lint/complexity/noThisInStatic: it is the subclass that is wanted
    return { behaviour: this, values };
  }

  /** @internal */
  $arena: Arena = (this as { $layout?: Layout }).$layout?.draft ?? NOWHERE;
  /** @internal Its own words, so that a field is at a constant index. */
  $ints: Int32Array = this.$arena.ints;
  /** @internal */
  $floats: Float64Array = this.$arena.floats;
  /** @internal Where they are in the arena. */
  $at: number = 0;
  /** @internal The views of its lists and maps. */
  $views: Record<string, object> | undefined;
  /** @internal */
  declare readonly $layout: Layout;
  /** The world that it lives in. It is set after construction. */
  readonly world!: World<InputData<Schema>, Types>;
  /** The game object that it is a part of. It is set after construction. */
  readonly entity!: Entity;

  /** The player who owns its entity, or null. */
  get owner(): number | null {
    return this.entity.owner;
  }

  /** The owner's input for this frame. Without an owner, or outside a frame, it is unset. */
  get input(): InputData<Schema> {
    return this.world.inputOf(this.owner);
  }

  /** While false, it gets no callbacks but start and destroy, and its coroutines stand still. */
  get enabled(): boolean {
    return this.$ints[0] === 0;
  }

  set enabled(enabled: boolean) {
    this.$arena.checkWritable('A behaviour was enabled or disabled');
    this.$ints[0] = (this.$ints[0] & DESTROYED) | (enabled ? 0 : DISABLED);
  }

  /** Whether this field of the owner's input is set now and was not on the frame before. */
  pressed(field: keyof InputData<Schema>): boolean {
    return this.world.pressed(this.owner, field);
  }

  /** Whether this field of the owner's input is unset now and was set on the frame before. */
  released(field: keyof InputData<Schema>): boolean {
    return this.world.released(this.owner, field);
  }

  /** Another behaviour of the same entity. It is an error if there is none; `entity.find` is for asking. */
  get<Sibling extends AnyBehaviour>(type: BehaviourClass<Sibling>): Sibling {
    return this.entity.get(type);
  }

  /** Like `world.spawn`, but by default for this behaviour's owner. */
  spawn<What extends Spawnable>(what: What, options?: SpawnOptions): Spawned<What> {
    return this.world.spawn(what, { ...options, owner: options?.owner === undefined ? this.owner : options.owner });
  }

  /** Destroys its whole entity. */
  destroy(): void {
    this.entity.destroy();
  }

  /** Starts one of its class's static scripts, from the top if it was running. */
  start<Self>(script: Script<Self>): void {
    this.cancel(script);
    this.$ints[slotOf(this, script).at] = 1;
  }

  /** Stops one of its scripts, if that is running. */
  cancel<Self>(script: Script<Self>): void {
    this.$arena.checkWritable('A coroutine was started or cancelled');
    const { at, words } = slotOf(this, script);
    this.$ints.fill(0, at, at + words);
  }

  /** Whether the script was started, and has neither ended nor been cancelled. */
  isRunning<Self>(script: Script<Self>): boolean {
    return this.entity.alive && this.$ints[slotOf(this, script).at] !== 0;
  }

  /** Once, at the end of the frame that spawned it. Its updates begin with the next. */
  onSyncedStart?(): void;
  /** On every frame, before any behaviour's `onSyncedUpdate`. */
  onPreSyncedUpdate?(): void;
  /** On every frame. It runs again after a wrong guess, so it must change only tracked state. */
  onSyncedUpdate?(): void;
  /** Inside `destroy`, while references still find it, if it had started. */
  onSyncedDestroy?(): void;
  /** Between frames, when this player pauses the match. */
  onGamePaused?(player: number): void;
  /** Between frames, when the pause ends. */
  onGameUnpaused?(): void;
  /** After the last frame. It may be rolled back, like any other callback of the simulation. */
  onGameEnded?(outcome: Outcome): void;
  /** A player has quit, forfeited or been lost. What they own is removed after this. */
  onPlayerDisconnection?(player: number): void;
  /** Once, and only on the owner's machine. It runs outside the simulation, and cannot write synced state. */
  onSyncedStartLocalPlayer?(): void;
  /** Once per new tick, and only on the owner's machine: fill in or change their input. It cannot write synced state. */
  onSyncedInput?(input: { -readonly [Name in keyof InputData<Schema>]?: InputData<Schema>[Name] }): void;
  /** @internal Notes where it is before a frame moves it, for interpolation. */
  $remember?(): void;
}

function slotOf({ $layout }: Pick<Behaviour, '$layout'>, script: object): { at: number; words: number } {
  const slot = $layout.scripts.find(({ steps }) => steps === script);
  if (slot) return { at: slot.offset, words: slot.steps.words };
  throw invalid(
    `A script must be a static field of the behaviour that runs it, and this is not one of ${$layout.type.name}`,
  );
}
