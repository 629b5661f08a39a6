import { checkKeys, wholeOption } from '../base/error.js';
import { hashText, mix } from '../bytes/hash.js';
import { codecOf } from '../input/schema.js';
import { defineGame, type Game, INPUT_KEEPERS, type PlayerSetup } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { Behaviour } from './behaviour.js';
import type { BehaviourClass, Component } from './entity.js';
import { joinBytes, splitBytes, type WorldPhysics } from './extension.js';
import { readSnapshot, Snapshot } from './heap.js';
import { inspectWorld } from './inspect.js';
import { invalid } from './invalid.js';
import type { Layout } from './layout.js';
import { type Blueprint, entitiesStart, LiveWorld } from './live-world.js';
import { componentOf, type Prefab } from './prefabs/prefab.js';
import type { PrefabFile } from './prefabs/prefab-file.js';
import { checkNeedsNoPhysics, Registry } from './prefabs/registry.js';
import { isPrefab, type Placement, Templates } from './prefabs/templates.js';
import { Transform2D, Transform3D } from './transforms.js';
import type { Spawnable, World } from './world.js';

export interface WorldDefinition<Input, Types extends GameTypes = GameTypes>
  extends Pick<Game<Input, World<Input, Types>>, 'version' | 'input' | 'players' | 'rules' | 'contentHash'> {
  /** Every behaviour class, by the name that prefab files use: `{ Fighter, Fireball }`. Components run in this order. */
  readonly behaviours?: Readonly<Record<string, BehaviourClass>>;
  /** The recipes that can be spawned by name, from code or from `readPrefabs`. */
  readonly prefabs?: readonly (Prefab | PrefabFile)[];
  /** What is there at the start, after the scenes of the prefab files. */
  readonly scene?: readonly Placement[];
  /** What each player gets. Without a mode it is spawned at the start; a mode decides when. */
  readonly player?: Spawnable | ((player: number, setup: PlayerSetup<Types>) => Spawnable);
  /** The rules: a `GameMode`, such as `Rounds.with({ toWin: 2 })`. It is the first entity. */
  readonly mode?: BehaviourClass | Component;
  /** What `loadPhysics2D` or `loadPhysics3D` gave. */
  readonly physics?: WorldPhysics;
  /** Names of further random generators, 2.5 kB each. */
  readonly randomStreams?: readonly string[];
  /** True leaves what a player owns in the world when they go. */
  readonly keepGonePlayers?: boolean;
  /** The room for entities. Default 1 MiB; only what is used costs time. */
  readonly arenaBytes?: number;
  /** Checks every tick for fields that change but are not tracked. It is slow, and need not be equal on all peers. */
  readonly development?: boolean;
}

const KEYS: readonly (keyof WorldDefinition<never>)[] = [
  'version',
  'input',
  'players',
  'rules',
  'contentHash',
  'behaviours',
  'prefabs',
  'scene',
  'player',
  'mode',
  'physics',
  'randomStreams',
  'keepGonePlayers',
  'arenaBytes',
  'development',
];

const compiled: WeakMap<object, Templates> = /* @__PURE__ */ new WeakMap();

export function templatesOf(game: object): Templates {
  const templates = compiled.get(game);
  if (templates) return templates;
  throw invalid('This needs a game that defineWorld made');
}

/** Makes a game out of behaviours and prefabs. All of them are checked and compiled here, once. */
export function defineWorld<Input, Types extends GameTypes = GameTypes>(
  definition: WorldDefinition<Input, Types>,
): Game<Input, World<Input, Types>, Types>;
export function defineWorld<Input>(definition: WorldDefinition<Input>): Game<Input, World<Input>> {
  checkKeys('part of a world', definition, KEYS);
  const { version, input, players, rules, mode, player } = definition;
  const blueprint = compile(definition);
  const { templates, streams, capacity, keepGonePlayers, extension } = blueprint;
  const live = (world: World<Input>): LiveWorld<Input> => world as LiveWorld<Input>;
  const spawned = [
    mode && templates.hashOf(mode, 'mode'),
    player && !isChooser(player) && templates.hashOf(player, 'player'),
  ];
  const extras = JSON.stringify([streams, capacity, keepGonePlayers, definition.contentHash, spawned]);
  const hash = (mix(templates.hash, hashText(extras)) >>> 0).toString(16);
  const readArena = (bytes: Uint8Array): Snapshot => readSnapshot(bytes, templates, entitiesStart(streams), capacity);
  const game = defineGame<Input, World<Input>, Snapshot>({
    version,
    input,
    players,
    rules,
    contentHash: extension ? `${hash} ${definition.physics?.contentHash}` : hash,
    init: (setup) => new LiveWorld(blueprint, setup),
    step: (world, inputs, frame) => live(world).step(inputs, frame),
    produceInput: (world, player, sampled) => live(world).produceInput(player, sampled),
    onPause: (world, player) => live(world).notify('onGamePaused', (behaviour) => behaviour.onGamePaused?.(player)),
    onResume: (world) => live(world).notify('onGameUnpaused', (behaviour) => behaviour.onGameUnpaused?.()),
    onEnd: (world, outcome) => live(world).notify('onGameEnded', (behaviour) => behaviour.onGameEnded?.(outcome)),
    afterTick(world, tick): void {
      const { observers } = live(world);
      if (observers.size) for (const observer of observers) observer(tick);
    },
    save(world, into = new Snapshot()): Snapshot {
      into.extra = live(world).attachment?.save();
      return live(world).population.save(into);
    },
    load(world, snapshot): void {
      live(world).population.load(snapshot);
      live(world).attachment?.load(snapshot.extra);
    },
    checksum: ({ checksum, extra }) => (extension ? mix(checksum, extension.checksum(extra)) : checksum),
    inspect: (snapshot) => ({ ...inspectWorld(blueprint, snapshot), ...extension?.inspect(snapshot.extra) }),
    serialize({ words, extra }): Uint8Array {
      const bytes = new Uint8Array(words.slice().buffer);
      return extension ? joinBytes(bytes, extension.serialize(extra)) : bytes;
    },
    deserialize(bytes): Snapshot {
      if (!extension) return readArena(bytes);
      const [arena, extra] = splitBytes(bytes);
      return Object.assign(readArena(arena), { extra: extension.deserialize(extra) });
    },
  });
  compiled.set(game, templates);
  const changesInput = [...templates.registry.byName.values()].some(({ type }) => type.prototype.onSyncedInput);
  if (!changesInput) INPUT_KEEPERS.add(game.produceInput as object);
  return game;
}

function compile<Input>(definition: WorldDefinition<Input>): Blueprint<Input> {
  const { behaviours = {}, prefabs = [], scene = [], player, mode, randomStreams = [] } = definition;
  for (const [name, list] of Object.entries({ prefabs, scene, randomStreams })) {
    if (!Array.isArray(list)) throw invalid(`A world's ${name} must be a list`);
  }
  const extension = definition.physics?.extension;
  if (definition.physics !== undefined && !extension)
    throw invalid("A world's physics must be what `await loadPhysics2D()` or `await loadPhysics3D()` gives");
  const registry = new Registry();
  const modeType = mode && componentOf(mode).behaviour;
  if (modeType && !Object.values(behaviours).includes(modeType)) registry.add({ GameMode: modeType });
  registry.add(behaviours);
  registry.addUsed();
  registry.add({ Transform2D, Transform3D });
  if (extension) registry.add(extension.behaviours);
  else for (const { type } of registry.byName.values()) checkNeedsNoPhysics(type);
  const templates = new Templates(registry, isPrefab(player) ? [...prefabs, player] : prefabs, scene);
  for (const { where, components } of [...templates.recipes.values(), ...templates.scene.map(({ recipe }) => recipe)]) {
    for (const [name, values] of components) {
      const { type } = registry.byName.get(name) as Layout;
      extension?.checkComponent({ behaviour: type, values }, `${where}.components.${name}`);
    }
  }
  const streams = ['', ...new Set([...randomStreams].sort())];
  const least = 4 * entitiesStart(streams);
  return {
    templates,
    neutral: codecOf(definition.input).neutral.data as Input,
    mode,
    player: isChooser(player) ? player : player ? (): Spawnable => player : undefined,
    extension,
    streams,
    capacity: 2 * (wholeOption('arenaBytes', definition.arenaBytes ?? 2 ** 20, least, 2 ** 28) >> 3),
    keepGonePlayers: definition.keepGonePlayers ?? false,
    development: definition.development ?? false,
  };
}

function isChooser<Input>(player: WorldDefinition<Input>['player']): player is NonNullable<Blueprint<Input>['player']> {
  return typeof player === 'function' && !(player.prototype instanceof Behaviour);
}
