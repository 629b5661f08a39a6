import { Command, type PackedInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import type { InputSource } from '../match/match.js';
import { CUSTODY } from '../rollback/custody.js';
import { CALL, type TrackedEffect } from '../rollback/effects.js';
import type { Run } from '../rollback/frame.js';
import type { Game, Setup } from '../rollback/game.js';
import { checkProperties, FEW_ITEMS, MANY_ITEMS } from '../rollback/plain/properties.js';
import { type Moment, Simulation } from '../rollback/simulation.js';
import { describeDifferences, diffStates } from '../rollback/state-diff.js';
import { cannotTravel } from '../rollback/state-limits.js';
import type { Findings } from './findings.js';
import type { IdleTables } from './idle-tables.js';
import { randomInput } from './random-input.js';
import { watchOriginal } from './watch-original.js';

export interface Trial<Input, State> {
  readonly input: InputSource<Input>;
  readonly render: ((view: { state: State; previous: State; alpha: number }) => void) | undefined;
  readonly depth: number;
  readonly findings: Findings;
  readonly tables: IdleTables;
  /** What is worth saying and is no mistake, by its subject. */
  readonly advice: Map<string, string>;
}

/** What a tick did, the first time. */
interface Played {
  readonly inputs: readonly PackedInput[];
  readonly checksum: number;
  /** Its end or hold, and its effects. */
  readonly output: object;
}

const SLOW_CHECKS_EVERY: number = 50;
const LONG_CHECK_EVERY: number = 500;

/** One match of `syncTest`. */
export class TrialMatch<Input, State> {
  /** The one that is being simulated, or -1 for `init`. */
  tick: number = -1;
  hasEnded: boolean = false;
  readonly #game: Game<Input, State>;
  readonly #setup: Setup;
  readonly #trial: Trial<Input, State>;
  readonly #played: Played[] = [];
  /** Now and then the state after a tick, as plain data, to name what differs when the match is played again. */
  readonly #samples: Map<number, unknown> = new Map();

  constructor(game: Game<Input, State>, setup: Setup, trial: Trial<Input, State>) {
    this.#game = game;
    this.#setup = setup;
    this.#trial = trial;
  }

  /** Returns how many ticks it has played. */
  play(ticks: number): number {
    const first = this.#using(({ store }) => store.save());
    this.#using((simulation) => this.#withRollbacks(simulation, first, ticks));
    if (!this.#trial.findings.has('desync')) this.#using((simulation) => this.#straight(simulation));
    return this.#played.length;
  }

  #using<Result>(use: (simulation: Simulation<Input, State>) => Result): Result {
    this.tick = -1;
    const setup = this.#setup;
    const simulation = new Simulation(
      this.#game,
      { setup, peerOf: setup.players.map((_, i) => i), checksumInterval: 0, rejoinTicks: 0 },
      { rollbackWindow: 0, complain: ({ code, message }): void => this.#trial.findings.add(code, this.tick, message) },
    );
    try {
      return use(simulation);
    } finally {
      simulation.dispose();
    }
  }

  /** `first` is the state after another run of `init`. */
  #withRollbacks(simulation: Simulation<Input, State>, first: unknown, ticks: number): void {
    const game = this.#game;
    const { input, render, depth, findings, advice } = this.#trial;
    const { store } = simulation;
    const codec = codecOf(game.input);
    const sample = (from: InputSource<Input>): PackedInput[] =>
      simulation.queues.map((_, i) =>
        codec.pack(from(i), simulation.confirmedFlow.held ? Command.ready : Command.none),
      );
    const guesser = randomInput(game.input, ~this.#setup.seed);
    const checkOriginal = game.save ? undefined : watchOriginal(game.init(this.#setup));
    /** The moments before the last few ticks, and the present. */
    const recent: { moment: Moment<Input>; snapshot: unknown }[] = [];
    const keep = (): unknown =>
      recent[recent.push({ moment: simulation.confirmedMoment(), snapshot: store.save() }) - 1].snapshot;
    this.#compare(simulation, first, keep(), 'the first time', 'the second');
    store.release(first);
    for (let tick = 0; tick < ticks && !this.hasEnded && !findings.areEnough; tick++) {
      const inputs = sample((player) => {
        const values = input(player);
        return game.produceInput?.(simulation.state, player, values) ?? values;
      });
      const output = this.#advance(simulation, inputs, 'new');
      const after = keep();
      this.hasEnded = simulation.over;
      this.#played.push({ inputs, output, checksum: store.checksum(after) });
      if (!game.save) checkProperties(simulation.state, tick % LONG_CHECK_EVERY ? FEW_ITEMS : MANY_ITEMS);
      store.audit(after);
      if (tick % SLOW_CHECKS_EVERY === 0 || this.hasEnded || tick === ticks - 1) {
        checkOriginal?.();
        this.#checkSlowly(simulation, after);
      }
      if (recent.length > depth + 1) store.release(recent.shift()?.snapshot);

      const [oldest, ...later] = recent;
      simulation.jumpTo(oldest.moment, oldest.snapshot);
      this.#advance(simulation, sample(guesser), 'corrected');
      const { checksum } = this.#played[this.tick];
      if (advice.has('input') && store.withSnapshot((now) => store.checksum(now)) !== checksum) advice.delete('input');
      simulation.jumpTo(oldest.moment, oldest.snapshot);
      for (const { moment, snapshot } of later) {
        if (this.#playsAgain(simulation, 'corrected', 'after a rollback', snapshot)) continue;
        checkOriginal?.();
        simulation.jumpTo(moment, snapshot);
      }
      if (!render) continue;
      simulation.rest();
      render({ state: simulation.state, previous: store.peek(later.at(-2)?.snapshot ?? oldest.snapshot), alpha: 0.5 });
    }
    store.release(store.wake());
    for (const { snapshot } of recent) store.release(snapshot);
  }

  /** As a peer that never guessed, never drew, and has played before. It shows what `init` does not reset. */
  #straight(simulation: Simulation<Input, State>): void {
    const when = 'when the match was played again from init, with no rollbacks';
    let differsAt: number | undefined;
    for (let tick = 0; tick < this.#played.length && !simulation.over; tick++) {
      if (differsAt === undefined && this.#playsAgain(simulation, 'new', when, undefined)) continue;
      if (differsAt !== undefined) this.#advance(simulation, this.#played[tick].inputs, 'new');
      differsAt ??= tick;
      if (!this.#samples.has(tick)) continue;
      const { store } = simulation;
      const differences = store.withSnapshot((now) => diffStates(this.#samples.get(tick), store.inspect(now)));
      if (!differences.length) continue;
      const what = describeDifferences(differences, 'the first time', when);
      this.#trial.findings.add('desync', tick, `${what}. They had differed since tick ${differsAt}`);
      return;
    }
    if (differsAt !== undefined) this.#trial.findings.add('desync', differsAt, `the state differed ${when}`);
  }

  /** Runs the next tick again, and returns whether its state was the same. With `expected`, it reports if not. */
  #playsAgain(simulation: Simulation<Input, State>, run: Run, when: string, expected: unknown): boolean {
    const { store } = simulation;
    const { inputs, checksum, output } = this.#played[simulation.tick];
    const differences = diffStates(output, this.#advance(simulation, inputs, run));
    const again = store.save();
    const isSame = store.checksum(again) === checksum;
    if (!isSame && expected !== undefined) this.#compare(simulation, expected, again, 'the first time', when);
    store.release(again);
    if (!isSame || !differences.length) return isSame;
    const what = describeDifferences(differences, 'the first time', when);
    this.#trial.findings.add('desync', this.tick, what, differences[0].path);
    return expected === undefined;
  }

  #advance(simulation: Simulation<Input, State>, inputs: readonly PackedInput[], run: Run): object {
    this.tick = simulation.tick;
    for (const [player, queue] of simulation.queues.entries()) queue.add(inputs[player]);
    simulation.advance(run);
    const effects: unknown[] = [];
    simulation.effects.settle(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY, (stage, effect) => {
      if (stage === 'play' && effect.tick >= 0) effects.push(describeEffect(effect));
    });
    const { result, held } = simulation.confirmedFlow;
    return { 'the end': result && JSON.stringify([result.winners, result.reason]), 'frame.hold': held, effects };
  }

  #checkSlowly(simulation: Simulation<Input, State>, snapshot: unknown): void {
    const game = this.#game;
    const { store } = simulation;
    if (!game.save || game.inspect) this.#samples.set(this.tick, store.inspect(snapshot));
    if (!game.save || CUSTODY in game) this.#trial.tables.add(this.#samples.get(this.tick));
    if (game.save && !game.serialize) return;
    try {
      const copy = store.deserialize(store.serialize(snapshot));
      this.#compare(simulation, snapshot, copy, 'when saved', 'after serialize and deserialize');
      store.release(copy);
    } catch (error) {
      if (!cannotTravel(error)) throw error;
      const result = 'That is no mistake: those who come late catch up from the inputs instead';
      if (!this.#trial.advice.has('travel')) this.#trial.advice.set('travel', `${error.message}. ${result}`);
    }
  }

  #compare({ store }: Simulation<Input, State>, expected: unknown, found: unknown, ours: string, theirs: string): void {
    if (store.checksum(expected) === store.checksum(found)) return;
    const differences = diffStates(store.inspect(expected), store.inspect(found));
    const what = describeDifferences(differences, ours, theirs);
    this.#trial.findings.add('desync', this.tick, what, differences[0]?.path);
  }
}

/** Its data may hold parts of the state, which go on changing, so only the plain fields are kept. */
function describeEffect({ kind, key, data }: TrackedEffect): string {
  if (kind === CALL) return `asEffect(${`${key}`.split('\n').slice(2)})`;
  const fields = Object(data) === data ? Object.values(data as object) : [data];
  return `${kind} ${[key, ...fields].filter((field) => field !== undefined && Object(field) !== field).map(String)}`;
}
