import { HitconfirmError } from '../base/error.js';
import type { Emit } from '../context/events.js';
import type { DelayRange } from '../context/options.js';
import { Command } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import { COMMAND_NAMES, type Flow } from '../rollback/flow.js';
import { type Game, INPUT_KEEPERS } from '../rollback/game.js';
import type { Moment, Simulation } from '../rollback/simulation.js';
import { LocalInput } from './local-input.js';
import type { InputSources } from './match.js';

/** The players on this machine, for one match. What they hold and have asked for outlives a halt. */
export class LocalPlayers<Input, State> {
  readonly inputs: readonly LocalInput[];
  readonly #game: Game<Input, State>;
  readonly #simulation: Simulation<Input, State>;
  /** Holds are counted from 0: the last that `ready` was called for, and the last that it was sent for. */
  #readyFor: number = -1;
  #readySentFor: number = -1;
  #unsent: boolean = false;
  #changed: boolean = false;
  #failure: { readonly error: unknown; thrown: boolean } | undefined;

  constructor(
    game: Game<Input, State>,
    simulation: Simulation<Input, State>,
    firstPlayer: number,
    ranges: readonly DelayRange[],
    delays: readonly number[],
  ) {
    this.#game = game;
    this.#simulation = simulation;
    this.inputs = ranges.map((range, i) => {
      const player = firstPlayer + i;
      return new LocalInput(player, codecOf(game.input), simulation.queues[player], range, delays[i]);
    });
  }

  get shortestDelay(): number {
    let delay = Number.POSITIVE_INFINITY;
    for (const input of this.inputs) delay = Math.min(delay, input.delay);
    return delay;
  }

  /** Whether the last call of an input source threw. */
  get failing(): boolean {
    return this.#failure !== undefined;
  }

  /** Whether `ready` has been called for the present hold, or the next. */
  get isReady(): boolean {
    return this.#readyFor >= this.#simulation.confirmedFlow.holdsEnded;
  }

  inputOf(player: number): LocalInput | undefined {
    return this.inputs.find((input) => input.player === player);
  }

  /**
   * Samples each player who needs it for the next tick. If a source throws, the error is kept for `throwFailure`, and
   * this returns false. With `unsetOnError` the input is unset instead, so that the match can still reach its end.
   */
  sample(sources: InputSources<Input> | undefined, unsetOnError: boolean): boolean {
    const { tick } = this.#simulation;
    for (let i = 0; i < this.inputs.length; i++) {
      const input = this.inputs[i];
      if (!input.needsSample(tick)) continue;
      try {
        if (input.add(tick, this.read(sources, i))) this.#changed = true;
        if (this.#failure?.thrown) this.#failure = undefined;
      } catch (error) {
        this.#failure = { error, thrown: false };
        if (!unsetOnError) return false;
        input.add(tick, {});
      }
      this.#unsent = true;
    }
    return true;
  }

  /** Sets each player's hint, and returns whether any has changed. */
  peek(sources: InputSources<Input>): boolean {
    // It may change any field, and may be called only once for a tick.
    if (this.#game.produceInput && !INPUT_KEEPERS.has(this.#game.produceInput)) return false;
    let changed = false;
    for (let i = 0; i < this.inputs.length; i++) {
      const source = typeof sources === 'function' ? sources : sources[i];
      if (source?.peek && this.inputs[i].hint(this.#simulation.tick, source.peek(i))) changed = true;
    }
    return changed;
  }

  throwFailure(): void {
    if (!this.#failure || this.#failure.thrown) return;
    this.#failure.thrown = true;
    throw this.#failure.error;
  }

  /** What has been sampled since the last call. */
  takeNews(): 'nothing' | 'same' | 'changed' {
    const news = this.#changed ? 'changed' : this.#unsent ? 'same' : 'nothing';
    this.#unsent = this.#changed = false;
    return news;
  }

  halt(): void {
    this.inputs[0].command(Command.halt);
  }

  /** A ready that comes early counts for the next hold. */
  ready(): void {
    this.#readyFor = Math.max(this.#readyFor, this.#simulation.confirmedFlow.holdsEnded);
    this.sendReady(this.#simulation.confirmedFlow);
  }

  /** Tells of the commands that the rules have refused, and answers a hold that `ready` was called for. */
  flowConfirmed(emit: Emit, tick: number, flow: Flow): void {
    for (const { player } of this.inputs) {
      if (!((flow.refused >> player) & 1)) continue;
      emit('refused', { tick, player, command: COMMAND_NAMES[this.#simulation.queues[player].real(tick).command] });
    }
    this.sendReady(flow);
  }

  /** Once for each hold. A peer that has gone back in time may pass several that it was ready for. */
  sendReady({ holdsEnded, ready }: Flow): void {
    if (this.#readyFor < holdsEnded || this.#readySentFor === holdsEnded) return;
    this.#readySentFor = holdsEnded;
    for (const input of this.inputs) if (!((ready >> input.player) & 1)) input.command(Command.ready);
  }

  /** Resumes the simulation after a halt, with no input changed. `stayed` is false for a peer that has been away. */
  resume(moment: Moment<Input>, state: Uint8Array | undefined, stayed: boolean): void {
    const refills = this.inputs.map((input) => input.carryOver(stayed ? moment.tick - 1 : undefined));
    this.#simulation.resumeFrom(moment, state);
    for (const refill of refills) refill();
    if (!stayed) this.#readySentFor = -1;
    this.sendReady(moment.flow);
  }

  /** The same players with the same delays, and nothing else of the past. */
  afresh(simulation: Simulation<Input, State>): LocalPlayers<Input, State> {
    const [ranges, delays] = [this.inputs.map(({ range }) => range), this.inputs.map(({ delay }) => delay)];
    return new LocalPlayers(this.#game, simulation, this.inputs[0].player, ranges, delays);
  }

  /** These players in the simulation that goes on after a halt, with all that they hold and have asked for. */
  movedTo(simulation: Simulation<Input, State>): LocalPlayers<Input, State> {
    const last = this.#simulation;
    if (simulation === last) return this;
    const moved = this.afresh(simulation);
    for (const [i, { player, waitingCommands }] of this.inputs.entries()) {
      const [from, to] = [last.queues[player], simulation.queues[player]];
      to.restart(Math.max(0, last.confirmed - 1));
      while (to.end < from.end) to.add(from.real(to.end));
      for (const command of waitingCommands) moved.inputs[i].command(command);
    }
    if (this.isReady) moved.ready();
    return moved;
  }

  /** What the `i`th local player holds now. */
  read(sources: InputSources<Input> | undefined, i: number): unknown {
    const source = typeof sources === 'function' ? sources : sources?.[i];
    if (typeof source !== 'function') {
      throw new HitconfirmError('invalid-input', `update needs a function that gives the input of local player ${i}`);
    }
    const values = source(i);
    // A promise goes straight on to be refused.
    if (!this.#game.produceInput || values instanceof Promise) return values;
    return this.#game.produceInput(this.#simulation.state, this.inputs[i].player, values);
  }
}
