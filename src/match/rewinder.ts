import { HitconfirmError } from '../base/error.js';
import { Command, type PackedInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import type { Setup } from '../rollback/game.js';
import type { InputQueue } from '../rollback/input-queue.js';
import type { Moment } from '../rollback/simulation.js';
import type { LiveMatch } from './live-match.js';
import type { InputSources } from './match.js';
import type { TickLoop } from './tick-loop.js';

export type SampledInputs = Readonly<Pick<InputQueue, 'end' | 'real'>>;

/** With the game's state, all that decides how a local match goes on. */
export interface Position<Input> {
  readonly setup: Setup;
  readonly moment: Moment<Input>;
  /** For each player, what has been sampled and waits out the input delay. */
  readonly delayed: readonly (readonly PackedInput[])[];
  /** For each player, the commands that have been given and have not taken effect, oldest first. */
  readonly commands: readonly (readonly number[])[];
  /** Whether `ready` has been called for the present hold, or the next. */
  readonly isReady: boolean;
  readonly isOver: boolean;
}

/**
 * The hook by which training moves a match that has no other peers. `goOn` begins the input streams anew, as a resync
 * does, and ticks count on. So a recording follows with the key records that it has already.
 */
export class Rewinder<Input, State> {
  readonly #match: LiveMatch<Input, State>;
  #speed: number = 1;
  /** For a recording: the state, if it has been changed since the last tick. */
  #changed: Uint8Array | undefined;

  constructor(match: LiveMatch<Input, State>) {
    this.#match = match;
    match.observe({ began: (): void => this.setSpeed(this.#speed) });
  }

  get speed(): number {
    return this.#speed;
  }

  get isPlaying(): boolean {
    return this.#match.phase.running !== undefined;
  }

  get isPaused(): boolean {
    return this.#match.played?.simulation.confirmedFlow.pausedBy !== undefined;
  }

  /** The tick on which the pause began, if there is one. */
  get pausedAt(): number | undefined {
    return this.isPaused ? this.#loop.simulation.confirmedFlow.pausedAt : undefined;
  }

  /** For each player, what has been sampled. */
  get inputs(): readonly SampledInputs[] {
    return this.#loop.simulation.queues;
  }

  get position(): Position<Input> {
    const { info, simulation, localPlayers, over } = this.#loop;
    const { tick, queues } = simulation;
    const delayed = queues.map((queue) => Array.from({ length: queue.end - tick }, (_, i) => queue.real(tick + i)));
    const commands = localPlayers.inputs.map(({ player, waitingCommands }) => [
      ...delayed[player].map(({ command }) => command),
      ...waitingCommands,
    ]);
    const moment = simulation.confirmedMoment();
    return { setup: info.setup, moment, delayed, commands, isReady: localPlayers.isReady, isOver: over };
  }

  setSpeed(speed: number): void {
    this.#speed = speed;
    if (this.#match.played) this.#match.played.pacer.speed = speed;
  }

  /** All that follows is for use in `work`, during which the game cannot call back in. `call` names it in errors. */
  direct<Result>(call: string, work: (position: Position<Input>) => Result): Result {
    const { closed, phase } = this.#match;
    const problem = closed ? 'is closed' : phase.halt ? 'is in a resync' : !phase.loop && 'has not begun';
    if (problem) throw new HitconfirmError('not-playing', `Cannot ${call} a match that ${problem}`);
    this.#match.hold(call);
    try {
      return work(this.position);
    } finally {
      this.#changed = undefined;
      this.#match.leave();
    }
  }

  /** The snapshot is never released, so the pool never hands it out again. */
  save(): unknown {
    return this.#loop.simulation.store.save();
  }

  load(snapshot: unknown): void {
    const { store } = this.#loop.simulation;
    // First, so that a state that cannot be recorded changes nothing.
    if (this.#isRecorded) this.#changed = store.serialize(snapshot);
    store.load(snapshot);
  }

  /** What each player holds now. */
  read(sources: InputSources<Input>): PackedInput[] {
    const { localPlayers } = this.#loop;
    const codec = codecOf(this.#match.game.input);
    return localPlayers.inputs.map((_, i) => codec.pack(localPlayers.read(sources, i), Command.none));
  }

  /** Tells the game if the pause is not as in its state, which is of that moment. */
  tellOfPause({ frame, flow }: Moment<Input>, pausedBy: number | undefined): void {
    const { game } = this.#match;
    const { simulation } = this.#loop;
    const pauses = pausedBy !== undefined;
    if (pauses === (flow.pausedBy !== undefined) || !(pauses ? game.onPause : game.onResume)) return;
    // As in `load`, a state that cannot be recorded is found before anything changes.
    if (this.#isRecorded && !this.#changed) simulation.serializeConfirmed();
    this.#orClose(() => simulation.runPauseHook(frame, pausedBy));
    if (this.#isRecorded) this.#changed = simulation.serializeConfirmed();
  }

  /** Plays on from a position whose state is in place. The next tick stays due when it was, within one period. */
  goOn({ moment, delayed, commands, isReady }: Position<Input>): void {
    const { game, clock, lifecycle } = this.#match;
    const loop = this.#loop;
    const { simulation, period } = loop;
    const localPlayers = loop.localPlayers.afresh(simulation);
    const { tick, checksum } = simulation.confirmedMoment();
    simulation.origin = { moment: { ...moment, tick, checksum }, state: this.#changed };
    simulation.jumpTo(simulation.origin.moment, undefined);
    this.#changed = undefined;
    for (const [player, queue] of simulation.queues.entries())
      for (const { data } of delayed[player]) queue.add(codecOf(game.input).pack(data, Command.none));
    if (isReady) localPlayers.ready();
    for (const input of localPlayers.inputs) for (const command of commands[input.player] ?? []) input.command(command);
    const wait = this.isPlaying ? Math.min(loop.msToNextTick * this.#speed, period) : period;
    lifecycle.restart(loop, localPlayers, clock.now + wait);
    this.#match.updateObservers();
  }

  playTick(): void {
    const match = this.#match;
    const { simulation } = this.#loop;
    this.#orClose(() => simulation.advance());
    match.tally.second.ticks++;
    simulation.effects.settle(simulation.tick, simulation.confirmed, match.queueEffect);
    if (simulation.over) match.lifecycle.update(undefined, false);
    match.updateObservers();
  }

  get #loop(): TickLoop<Input, State> {
    return this.#match.played as TickLoop<Input, State>;
  }

  get #isRecorded(): boolean {
    return [...this.#match.observers].some(({ isRecording }) => isRecording);
  }

  /** After an error in the game its state is unknown. */
  #orClose(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#match.close();
      throw error;
    }
  }
}
