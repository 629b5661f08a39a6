import { checkKeys, HitconfirmError, wholeOption } from '../base/error.js';
import { describeDifferences, diffStates } from '../desync/state-diff.js';
import { Command, type PackedInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import { within } from '../match/input-delay.js';
import type { InputSource } from '../match/match.js';
import type { Run } from '../rollback/frame.js';
import { checkGame, type Game, type PlayerSetup, playerRange } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { checkProperties, FEW_ITEMS, MANY_ITEMS } from '../rollback/plain/properties.js';
import { type Moment, Simulation } from '../rollback/simulation.js';
import { watchOriginal } from './outside-writes.js';
import { randomInput } from './random-input.js';

export interface SyncTestOptions<Input, Types extends GameTypes = GameTypes> {
  /** Default 2000. A match that ends before that is followed by another. */
  readonly ticks?: number;
  /** How many ticks each rollback spans. Default 2. */
  readonly depth?: number;
  /** A count (default 2), or what each player brings. */
  readonly players?: number | readonly Partial<PlayerSetup<Types>>[];
  readonly settings?: Types['settings'];
  readonly tickRate?: number;
  readonly seed?: number;
  /** Asked once a tick for each player. Default: seeded random input. */
  readonly input?: InputSource<Input>;
  /** Whether calling `Math.random`, `Date.now` or an engine-dependent `Math` function is an error. Default true. */
  readonly flagCalls?: boolean;
}

const UNSAFE_MATH: readonly string[] =
  'random sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log log1p log2 log10 pow cbrt hypot'.split(
    ' ',
  );
const SERIALIZE_EVERY: number = 50;
const LONG_CHECK_EVERY: number = 500;

interface Played<Input> {
  readonly moment: Moment<Input>;
  readonly before: unknown;
  readonly inputs: readonly PackedInput[];
  readonly checksum: number;
}

/**
 * Plays a game offline, and after every tick guesses wrongly, rolls back and simulates again. Throws at the first field
 * that then differs. Returns what was played.
 */
export function syncTest<Input, State, Types extends GameTypes = GameTypes>(
  game: Game<Input, State, Types>,
  options: SyncTestOptions<Input, NoInfer<Types>> = {},
): { ticks: number; matches: number } {
  checkKeys('option of syncTest', options, [
    'ticks',
    'depth',
    'players',
    'settings',
    'tickRate',
    'seed',
    'input',
    'flagCalls',
  ]);
  checkGame(game);
  const total = wholeOption('ticks', options.ticks ?? 2000, 1, 2 ** 31);
  const seed = wholeOption('seed', options.seed ?? 1, 0, 2 ** 31);
  const trap = new CallTrap(options.flagCalls ?? true);
  const run = { ticks: 0, matches: 0 };
  const source = options.input ?? randomInput(game.input, seed);
  try {
    while (run.ticks < total)
      run.ticks += playMatch(game, options, source, seed + run.matches++, total - run.ticks, trap);
  } finally {
    trap.remove();
  }
  return run;
}

function playMatch<Input, State>(
  game: Game<Input, State>,
  options: SyncTestOptions<Input>,
  source: InputSource<Input>,
  seed: number,
  ticks: number,
  trap: CallTrap,
): number {
  const { players: given = within(playerRange(game), 2), settings, tickRate = 60 } = options;
  const depth = wholeOption('depth', options.depth ?? 2, 1, 60);
  const { min, max } = playerRange(game);
  const count = wholeOption('players', Array.isArray(given) ? given.length : given, min, max);
  const seats: readonly Partial<PlayerSetup>[] = Array.isArray(given) ? given : Array(count).fill({});
  const players = seats.map(({ name = '', data }) => ({ name, data }));
  const simulationSetup = {
    setup: { seed, players, settings, tickRate },
    peerOf: players.map((_, i) => i),
    checksumInterval: 0,
    rejoinTicks: 0,
  };
  const codec = codecOf(game.input);
  const guesser = randomInput(game.input, ~seed);
  const [simulation, twin] = trap.during(-1, () =>
    [0, 1].map(() => new Simulation(game, simulationSetup, { rollbackWindow: 0 })),
  );
  const { store } = simulation;
  const isPlain = !game.save;
  const checkOriginal = isPlain ? watchOriginal(game.init(simulationSetup.setup)) : undefined;
  const fail = (tick: number, expected: unknown, found: unknown, ours: string, theirs: string): never => {
    checkOriginal?.();
    const what = describeDifferences(diffStates(store.inspect(expected), store.inspect(found)), ours, theirs);
    throw new HitconfirmError('desync', `${tick < 0 ? 'after init' : `tick ${tick}`}: ${what}`);
  };
  const advance = (inputs: readonly PackedInput[], run: Run): void => {
    for (const [player, queue] of simulation.queues.entries()) queue.add(inputs[player]);
    trap.during(simulation.tick, () => simulation.advance(run));
    simulation.effects.settle(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY, () => {});
  };
  const sample = (from: InputSource<Input>): PackedInput[] =>
    players.map((_, player) => codec.pack(from(player), simulation.confirmedFlow.held ? Command.ready : Command.none));

  let current = store.save();
  const other = twin.store.save();
  if (store.checksum(current) !== store.checksum(other)) fail(-1, current, other, 'the first time', 'the second');
  twin.store.release(other);
  twin.dispose();

  const recent: Played<Input>[] = [];
  let played = 0;
  for (; played < ticks && !simulation.over; played++) {
    const moment = simulation.confirmedMoment();
    const inputs = sample((player) => {
      const values = source(player);
      return game.produceInput?.(simulation.state, player, values) ?? values;
    });
    advance(inputs, 'new');
    const after = store.save();
    if (isPlain) checkProperties(simulation.state, played % LONG_CHECK_EVERY ? FEW_ITEMS : MANY_ITEMS);
    if (played % SERIALIZE_EVERY === 0) checkOriginal?.();
    recent.push({ moment, before: current, inputs, checksum: store.checksum(after) });
    if (recent.length > depth) store.release(recent.shift()?.before);
    current = after;

    const [oldest] = recent;
    simulation.jumpTo(oldest.moment, oldest.before);
    advance(sample(guesser), 'corrected');
    const travels = played % SERIALIZE_EVERY === 0 && (!game.save || game.serialize);
    const copy = travels ? store.deserialize(store.serialize(oldest.before)) : undefined;
    if (copy !== undefined && store.checksum(copy) !== store.checksum(oldest.before))
      fail(oldest.moment.tick - 1, oldest.before, copy, 'when saved', 'after serialize and deserialize');
    store.release(copy);
    simulation.jumpTo(oldest.moment, oldest.before);
    for (const [i, tick] of recent.entries()) {
      advance(tick.inputs, 'corrected');
      const again = store.save();
      if (store.checksum(again) !== tick.checksum)
        fail(tick.moment.tick, recent[i + 1]?.before ?? current, again, 'the first time', 'after a rollback');
      store.release(again);
    }
  }
  checkOriginal?.();
  for (const snapshot of [current, ...recent.map(({ before }) => before)]) store.release(snapshot);
  simulation.dispose();
  return played;
}

/** Replaces the functions that no `step` may call, for as long as the test runs. */
class CallTrap {
  private tick: number | undefined;
  private readonly undo: (() => void)[] = [];

  constructor(enabled: boolean) {
    if (!enabled) return;
    for (const name of UNSAFE_MATH) this.replace(Math, 'Math', name);
    // Not performance.now: engines such as Rapier read it to profile themselves.
    this.replace(Date, 'Date', 'now');
  }

  during<Result>(tick: number, action: () => Result): Result {
    this.tick = tick;
    try {
      return action();
    } finally {
      this.tick = undefined;
    }
  }

  remove(): void {
    for (const undo of this.undo) undo();
  }

  private replace(owner: object, ownerName: string, name: string): void {
    const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
    const why =
      name === 'random' || name === 'now'
        ? 'differs between peers'
        : 'differs between engines. hitconfirm/math has exact ones';
    Reflect.set(owner, name, (...args: unknown[]) => {
      if (this.tick === undefined) return original.apply(owner, args);
      const when = this.tick < 0 ? 'init' : `tick ${this.tick}`;
      this.tick = undefined;
      throw new HitconfirmError('not-deterministic', `${when}: the game called ${ownerName}.${name}, which ${why}`);
    });
    this.undo.push(() => Reflect.set(owner, name, original));
  }
}
