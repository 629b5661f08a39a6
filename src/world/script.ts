import { isWhole, show } from '../base/error.js';
import { invalid } from './invalid.js';

type Amount<Self> = number | ((self: Self) => number);
type Body<Self> = Script<Self> | ((script: Script<Self>) => Script<Self>);

/** A coroutine, as a list of steps. Each method returns a longer script and leaves this one as it is. */
export interface Script<Self> {
  /** Calls the action, and goes on in the same frame. */
  do(action: (self: Self) => unknown): Script<Self>;
  /** Goes on this many frames later. */
  wait(frames: Amount<Self>): Script<Self>;
  /** The same in seconds (a plain number), rounded to frames. */
  waitSeconds(seconds: Amount<Self>): Script<Self>;
  /** Goes on as soon as the condition holds, which may be at once. */
  until(condition: (self: Self) => boolean): Script<Self>;
  /** `times` may be Infinity, if the body waits. */
  repeat(times: Amount<Self>, body: Body<Self>): Script<Self>;
  /** Asks the condition once, and runs one body or the other. */
  branch(condition: (self: Self) => boolean, ifTrue: Body<Self>, ifFalse?: Body<Self>): Script<Self>;
  /** Runs another script to its end, as part of this one. */
  call(script: Body<Self>): Script<Self>;
}

/** Jumps are relative, and a loop's counter is named by how many loops it contains, so that scripts can be joined. */
type Step =
  | { readonly op: 'do' | 'until'; readonly run: (self: never) => unknown }
  | { readonly op: 'wait' | 'seconds'; readonly amount: Amount<never> }
  | { readonly op: 'count'; readonly amount: Amount<never>; readonly counter: number }
  | { readonly op: 'loop'; readonly counter: number; readonly exit: number }
  | { readonly op: 'unless'; readonly run: (self: never) => unknown; readonly by: number }
  | { readonly op: 'jump'; readonly by: number };

const FOREVER: number = -1;
const LARGEST: number = 2 ** 31 - 1;
const MOST_STEPS_A_FRAME: number = 100_000;

export class Steps<Self> implements Script<Self> {
  readonly steps: readonly Step[];
  readonly counters: number;

  constructor(steps: readonly Step[], counters: number) {
    this.steps = steps;
    this.counters = counters;
  }

  /** Its place in the arena: the next step plus one (0 when idle), the frames left to wait, and the loop counters. */
  get words(): number {
    return 2 + this.counters;
  }

  do(run: (self: Self) => unknown): Script<Self> {
    return this.plus([{ op: 'do', run: callable('do', run) }]);
  }

  wait(amount: Amount<Self>): Script<Self> {
    return this.plus([{ op: 'wait', amount }]);
  }

  waitSeconds(amount: Amount<Self>): Script<Self> {
    return this.plus([{ op: 'seconds', amount }]);
  }

  until(run: (self: Self) => boolean): Script<Self> {
    return this.plus([{ op: 'until', run: callable('until', run) }]);
  }

  repeat(amount: Amount<Self>, body: Body<Self>): Script<Self> {
    const { steps, counters: counter } = stepsOf(body);
    const top: Step = { op: 'loop', counter, exit: steps.length + 1 };
    return this.plus(
      [{ op: 'count', amount, counter }, top, ...steps, { op: 'jump', by: -steps.length - 2 }],
      counter + 1,
    );
  }

  branch(run: (self: Self) => boolean, ifTrue: Body<Self>, ifFalse: Body<Self> = script()): Script<Self> {
    const [yes, no] = [stepsOf(ifTrue), stepsOf(ifFalse)];
    const test: Step = { op: 'unless', run: callable('branch', run), by: yes.steps.length + 1 };
    return this.plus(
      [test, ...yes.steps, { op: 'jump', by: no.steps.length }, ...no.steps],
      Math.max(yes.counters, no.counters),
    );
  }

  call(other: Body<Self>): Script<Self> {
    const { steps, counters } = stepsOf(other);
    return this.plus(steps, counters);
  }

  /** Runs until the script waits or ends. `ints` are the behaviour's words, of which the first is 0 while it may run. */
  resume(self: Self, ints: Int32Array, at: number, tickRate: number): void {
    if (ints[at + 1] > 0 && --ints[at + 1] > 0) return;
    // The position is read anew for each step, since an action may restart or cancel this very script.
    for (let count = 0; ints[at] !== 0 && ints[0] === 0; count++) {
      if (count === MOST_STEPS_A_FRAME) throw invalid('A script loops without waiting');
      const step = this.steps[ints[at]++ - 1];
      if (!step) ints.fill(0, at, at + this.words);
      else if (this.perform(step, self as never, ints, at, tickRate)) return;
    }
  }

  /** Returns whether to stop for this frame. */
  private perform(step: Step, self: never, ints: Int32Array, at: number, tickRate: number): boolean {
    switch (step.op) {
      case 'do':
        step.run(self);
        return false;
      case 'until':
      case 'unless': {
        const next = ints[at];
        if (step.run(self) || ints[at] !== next) return false;
        ints[at] += step.op === 'unless' ? step.by : -1;
        return step.op === 'until';
      }
      case 'wait':
      case 'seconds': {
        const amount = amountOf(step.amount, self);
        ints[at + 1] = counted(step.op === 'wait' ? amount : Math.round(amount * tickRate), 'wait');
        return ints[at + 1] > 0;
      }
      case 'count': {
        const times = amountOf(step.amount, self);
        ints[at + 2 + step.counter] = times === Number.POSITIVE_INFINITY ? FOREVER : counted(times, 'repeat');
        return false;
      }
      case 'loop':
        if (ints[at + 2 + step.counter] === 0) ints[at] += step.exit;
        else if (ints[at + 2 + step.counter] > 0) ints[at + 2 + step.counter]--;
        return false;
      default:
        ints[at] += step.by;
        return false;
    }
  }

  private plus(steps: readonly Step[], counters: number = 0): Script<Self> {
    return new Steps([...this.steps, ...steps], Math.max(this.counters, counters));
  }
}

/** Begins a coroutine. Keep the finished script in a static field of the behaviour that starts it. */
export function script<Self>(): Script<Self> {
  return new Steps([], 0);
}

function stepsOf<Self>(body: Body<Self>): Steps<Self> {
  const made = typeof body === 'function' ? body(script()) : body;
  if (made instanceof Steps) return made;
  throw invalid(`A script's body must be a script, or a function that returns one, not ${show(made)}`);
}

function amountOf(amount: Amount<never>, self: never): number {
  return typeof amount === 'function' ? amount(self) : amount;
}

function counted(amount: number, step: string): number {
  if (isWhole(amount, 0, LARGEST)) return amount;
  throw invalid(`A script's ${step} needs a whole number from 0 up, not ${show(amount)}`);
}

function callable<Run>(step: string, run: Run): Run {
  if (typeof run === 'function') return run;
  throw invalid(`A script's ${step} needs a function, not ${show(run)}`);
}
