import { isWhole, show } from '../base/error.js';
import { div, type Fixed, fx } from '../math/fixed.js';
import { createRandom, RANDOM_WORDS, Random } from '../math/random.js';
import type { Frame, PlayerSetup, Setup } from '../rollback/game.js';
import { even } from './arena.js';
import type { Behaviour } from './behaviour.js';
import type { AnyBehaviour, BehaviourClass, Component, Entity } from './entity.js';
import type { Attachment, Extension } from './extension.js';
import { Header } from './heap.js';
import { invalid } from './invalid.js';
import type { LiveEntity } from './live-entity.js';
import { Population } from './population.js';
import { isPrefab, type Template, type Templates } from './prefabs/templates.js';
import { unknownName } from './suggest.js';
import { UntrackedCheck } from './untracked.js';
import type { Spawnable, Spawned, SpawnOptions, World } from './world.js';

/** A world's definition, compiled. All matches of one game share it. */
export interface Blueprint<Input> {
  readonly templates: Templates;
  readonly neutral: Input;
  readonly mode: BehaviourClass | Component | undefined;
  readonly player: ((player: number, setup: PlayerSetup) => Spawnable) | undefined;
  readonly extension: Extension | undefined;
  /** The first is the main one. */
  readonly streams: readonly string[];
  readonly capacity: number;
  readonly keepGonePlayers: boolean;
  readonly development: boolean;
}

export function entitiesStart(streams: readonly string[]): number {
  return even(Header.words + streams.length * RANDOM_WORDS);
}

type Emission = Parameters<Frame<unknown>['emit']>;

export class LiveWorld<Input> implements World<Input> {
  readonly seed: number;
  readonly players: readonly PlayerSetup[];
  readonly settings: unknown;
  readonly tickRate: number;
  readonly deltaTime: Fixed;
  readonly population: Population;
  readonly attachment: Attachment | undefined;
  /** Told of each simulated tick. */
  readonly observers: Set<(tick: number) => void> = new Set();
  private readonly blueprint: Blueprint<Input>;
  private readonly ints: Int32Array;
  private readonly streams: ReadonlyMap<string, Random>;
  private readonly untracked: UntrackedCheck | undefined;
  /** What the scene emitted as it started, which belongs to frame 0. */
  private readonly openingEffects: Emission[] = [];
  private opening: boolean = true;
  private inputs: readonly Input[] = [];
  private current: Frame<Input> | undefined;
  private holding: boolean = false;
  private ending: boolean = false;

  constructor(blueprint: Blueprint<Input>, { seed, players, settings, tickRate }: Setup) {
    const { templates, streams, mode } = blueprint;
    this.blueprint = blueprint;
    this.seed = seed;
    this.players = players;
    this.settings = settings;
    this.tickRate = tickRate;
    this.deltaTime = fx(1 / tickRate);
    this.population = new Population(this as World, templates, entitiesStart(streams), blueprint.capacity);
    const { arena } = this.population;
    this.ints = arena.ints;
    arena.freezes = blueprint.development;
    this.untracked = blueprint.development ? new UntrackedCheck() : undefined;
    this.streams = new Map(
      streams.map((name, i) => {
        const state = new Uint32Array(arena.ints.buffer, 4 * (Header.words + i * RANDOM_WORDS), RANDOM_WORDS);
        state.set(i ? createRandom(seed, name) : createRandom(seed));
        return [name, new Random(state)];
      }),
    );
    this.attachment = blueprint.extension?.attach(this.population);
    this.change(() => {
      if (mode) this.spawn(mode);
      for (const { template } of templates.scene) this.spawnFrom(template, null);
      if (!mode) for (const player of players.keys()) this.spawnPlayer(player);
    });
    this.opening = false;
  }

  get frame(): number {
    return this.ints[Header.frame];
  }

  get time(): Fixed {
    return div(fx(this.frame), fx(this.tickRate));
  }

  get random(): Random {
    return this.randomStream('');
  }

  get entities(): readonly Entity[] {
    return this.population.entities;
  }

  randomStream(name: string): Random {
    this.population.arena.checkWritable("The world's random generator was used");
    const stream = this.streams.get(name);
    if (stream) return stream;
    throw invalid(`In the world's randomStreams ${unknownName('stream', `${name}`, this.blueprint.streams.slice(1))}`);
  }

  gone(player: number): boolean {
    return ((this.ints[Header.gone] >> player) & 1) === 1;
  }

  away(player: number): boolean {
    return ((this.ints[Header.away] >> player) & 1) === 1;
  }

  inputOf(player: number | null): Input {
    return player === null || !this.current ? this.blueprint.neutral : this.inputs[this.checked(player)];
  }

  pressed(player: number | null, field: keyof Input): boolean {
    return player !== null && (this.current?.pressed(player, field) ?? false);
  }

  released(player: number | null, field: keyof Input): boolean {
    return player !== null && (this.current?.released(player, field) ?? false);
  }

  emit(...emission: Emission): void {
    if (this.opening) this.openingEffects.push(emission);
    // Code that emits during frames, such as a mode's `onPhase`, also runs at an end that no frame follows.
    else if (!this.ending) this.inFrame('emit').emit(...emission);
  }

  end(winners: readonly number[], reason?: string): void {
    this.inFrame('end').end(winners, reason);
  }

  hold(): void {
    this.inFrame('hold').hold();
    this.holding = true;
  }

  allowDelayChange(): void {
    this.current?.allowDelayChange();
  }

  entity(id: number): Entity | undefined {
    return this.population.entity(id);
  }

  all<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): readonly Instance[] {
    const found = this.population.all(type) as readonly Instance[];
    // Sorting the shared answer in place would change the order for others, on this peer only.
    return this.blueprint.development ? Object.freeze(found) : found;
  }

  first<Instance extends AnyBehaviour>(type: BehaviourClass<Instance>): Instance | undefined {
    return this.population.first(type) as Instance | undefined;
  }

  ownedBy(player: number): readonly Entity[] {
    return this.entities.filter(({ owner }) => owner === player);
  }

  spawn<What extends Spawnable>(what: What, options: SpawnOptions = {}): Spawned<What> {
    const { owner = null } = options;
    const entity = this.spawnFrom(this.blueprint.templates.resolve(what), owner === null ? null : this.checked(owner));
    if (typeof what === 'object' && !isPrefab(what)) override(entity, what as Component);
    for (const component of options.with ?? []) override(entity, component);
    return (typeof what === 'string' || isPrefab(what) ? entity : entity.behaviours[0]) as unknown as Spawned<What>;
  }

  spawnPlayer(player: number, options?: Pick<SpawnOptions, 'with'>): Entity | undefined {
    const what = this.blueprint.player?.(this.checked(player), this.players[player]);
    const spawned = what && this.spawn(what, { ...options, owner: player });
    return spawned ? this.entity(this.population.idOf(spawned) as number) : undefined;
  }

  removePlayer(player: number): void {
    for (const entity of this.ownedBy(player)) entity.destroy();
  }

  step(inputs: readonly Input[], frame: Frame<Input>): void {
    this.inputs = inputs;
    this.current = frame;
    try {
      this.change(this.playFrame);
    } finally {
      this.current = undefined;
    }
    this.ints[Header.frame]++;
    if (this.holding) this.change(this.remember);
    this.holding = false;
  }

  /** For what happens between frames. Nothing moves then, so nothing is left to interpolate. */
  notify(phase: 'onGamePaused' | 'onGameUnpaused' | 'onGameEnded', call: (behaviour: Behaviour) => void): void {
    this.ending = phase === 'onGameEnded';
    this.change(() => {
      this.population.callbacks.each(phase, call);
      this.remember();
    });
    this.ending = false;
  }

  produceInput(player: number, sampled: Partial<Input>): Partial<Input> {
    const { onSyncedStartLocalPlayer, onSyncedInput } = this.population.callbacks.rolls;
    const starting = onSyncedStartLocalPlayer[player + 1];
    if (starting.length) {
      const fresh = starting.filter(({ entity }) => !(entity as LiveEntity).greeted);
      for (const { entity } of fresh) (entity as LiveEntity).greeted = true;
      for (const behaviour of fresh) behaviour.onSyncedStartLocalPlayer?.();
    }
    if (!onSyncedInput[player + 1].length) return sampled;
    const input = { ...sampled };
    for (const behaviour of onSyncedInput[player + 1]) if (behaviour.enabled) behaviour.onSyncedInput?.(input);
    return input;
  }

  private readonly playFrame = (): void => {
    const { callbacks } = this.population;
    if (this.frame === 0) for (const emission of this.openingEffects) this.emit(...emission);
    this.remember();
    this.ints[Header.away] = 0;
    for (let player = 0; player < this.players.length; player++) {
      if (this.current?.away(player)) this.ints[Header.away] |= 1 << player;
      if (this.current?.gone(player) && !this.gone(player)) this.disconnect(player);
    }
    callbacks.preUpdate();
    callbacks.update();
    callbacks.each('coroutines', this.resumeScripts);
    if (!this.attachment) return;
    this.population.startSpawned();
    this.attachment.step();
  };

  private readonly remember = (): void => {
    for (const list of this.population.callbacks.rolls.$remember) for (const behaviour of list) behaviour.$remember?.();
  };

  private readonly resumeScripts = (behaviour: Behaviour): void => {
    const { $ints } = behaviour;
    for (const { steps, offset } of behaviour.$layout.scripts) {
      if ($ints[offset] && !$ints[0]) steps.resume(behaviour as never, $ints, offset, this.tickRate);
    }
  };

  private disconnect(player: number): void {
    this.ints[Header.gone] |= 1 << player;
    this.population.callbacks.each('onPlayerDisconnection', (behaviour) => behaviour.onPlayerDisconnection?.(player));
    if (!this.blueprint.keepGonePlayers) this.removePlayer(player);
  }

  /** The only time at which the arena may be written. */
  private change(action: () => void): void {
    const { population, untracked } = this;
    if (untracked) for (const entity of population.entities) untracked.note(entity);
    population.arena.writable = true;
    try {
      action();
      population.settle();
    } finally {
      population.arena.writable = false;
    }
    untracked?.verify();
  }

  private spawnFrom(template: Template, owner: number | null): LiveEntity {
    this.population.arena.checkWritable('An entity was spawned');
    const entity = this.population.spawn(template, owner);
    this.untracked?.note(entity);
    return entity;
  }

  private inFrame(method: string): Frame<Input> {
    if (this.current) return this.current;
    throw invalid(
      `world.${method} works during a frame only: not at the start, in a pause, at the end or outside a tick`,
    );
  }

  private checked(player: number): number {
    if (isWhole(player, 0, this.players.length - 1)) return player;
    throw invalid(`There is no player ${show(player)}: the match has ${this.players.length}, counted from 0`);
  }
}

function override(entity: LiveEntity, component: Component): void {
  if (!component?.behaviour) throw invalid('Give values at a spawn as in with: [Transform2D.with({ position })]');
  const behaviour = entity.find(component.behaviour) as (Behaviour & Record<string, unknown>) | undefined;
  if (!behaviour)
    throw invalid(`${entity.prefab} has no ${component.behaviour.name} to give values to. Add it to the prefab`);
  const { fields, name } = behaviour.$layout;
  for (const [field, value] of Object.entries(component.values)) {
    if (!fields.has(field)) throw invalid(`In ${name} ${unknownName('tracked field', field, fields.keys())}`);
    if (value !== undefined) behaviour[field] = value;
  }
}
