import { HitconfirmError } from '../base/error.js';
import { mix } from '../bytes/hash.js';
import { type RulesScope, switchScope, type TimerCallback } from './ambient.js';
import { type Complain, type StateTimers, warn } from './custody.js';
import { FIRST_EDITION } from './edition.js';
import type { FrameContext } from './frame.js';
import { asyncRule, type Game, type Outcome, type Setup } from './game.js';

/** Each has random numbers of its own on a frame. Replays depend on this order. */
const RULES = ['step', 'init', 'onPause', 'onResume', 'onEnd'] as const;
const NO_TIMER: number = -1;

/**
 * Calls the rules of a game, with random numbers and a clock that follow from the seed and the frame alone. So they
 * need no state, and a wrong guess changes the numbers of no other frame.
 */
export class RulesRunner<Input, State> implements RulesScope {
  now: number = 0;
  isRunning: boolean = false;
  timers: StateTimers | undefined;
  readonly #game: Game<Input, State>;
  readonly #context: FrameContext<Input>;
  readonly #setup: Setup;
  readonly #scope: RulesScope | undefined;
  readonly #complain: Complain;
  #hasComplained: boolean = false;
  #rule: number = 0;
  #draws: number = 0;

  constructor(
    game: Game<Input, State>,
    context: FrameContext<Input>,
    setup: Setup,
    edition: number,
    complain: Complain,
  ) {
    this.#game = game;
    this.#context = context;
    this.#setup = setup;
    this.#scope = edition === FIRST_EDITION ? undefined : this;
    this.#complain = complain;
  }

  get holdsClosures(): boolean {
    return this.timers !== undefined;
  }

  init(): State {
    return this.#run(1, () => this.#game.init(this.#setup));
  }

  step(state: State): void {
    this.#run(0, this.#step, state);
  }

  onPause(state: State, player: number): void {
    this.#run(2, () => this.#game.onPause?.(state, player));
  }

  onResume(state: State): void {
    this.#run(3, () => this.#game.onResume?.(state));
  }

  onEnd(state: State, outcome: Outcome): void {
    this.#run(4, () => this.#game.onEnd?.(state, outcome));
  }

  timeAt(frame: number): number {
    return (frame * 1000) / this.#setup.tickRate;
  }

  random(): number {
    return randomAt(this.#setup.seed, 8 * this.#context.number + this.#rule, this.#draws++);
  }

  setTimer(callback: TimerCallback, ms: unknown, repeats: boolean, parameters: unknown[]): number | undefined {
    if (this.timers) return this.timers.setTimer(this.now, callback, ms, repeats, parameters);
    const problem = `${RULES[this.#rule]} called ${repeats ? 'setInterval' : 'setTimeout'}, which only objectState can roll back`;
    const advice = 'Count frames in the state, or use asEffect if the timer is no part of the rules';
    if (!this.#hasComplained) this.#complain(new HitconfirmError('not-deterministic', `${problem}. ${advice}`));
    this.#hasComplained = true;
    // A test must not leave thousands of timers behind.
    return this.#complain === warn ? undefined : NO_TIMER;
  }

  clearTimer(id: unknown): boolean {
    return this.timers?.clearTimer(id) ?? false;
  }

  callOnce(key: string, call: () => void): void {
    this.#context.callOnce(key, call);
  }

  readonly #step = (state: State): unknown => {
    this.timers?.runDue(this.now);
    return this.#game.step(state, this.#context.inputs, this.#context);
  };

  #run<Result>(rule: number, call: (state: State) => Result, state?: State): Result {
    this.now = this.timeAt(this.#context.number);
    this.#rule = rule;
    this.#draws = 0;
    const outer = switchScope(this.#scope);
    this.isRunning = true;
    try {
      const result = call(state as State);
      if (result instanceof Promise) throw asyncRule(RULES[rule]);
      return result;
    } finally {
      this.isRunning = false;
      switchScope(outer);
    }
  }
}

/** One number of a stream, from 0 up to 1, with 53 bits. Replays depend on it. */
export function randomAt(seed: number, stream: number, index: number): number {
  const high = mix(mix(mix(mix(0, seed), stream), index), seed);
  const low = mix(mix(mix(high, index), stream), 1);
  return ((high >>> 0) + (low >>> 11) / 2 ** 21) / 2 ** 32;
}
