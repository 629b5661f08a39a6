import type { FieldSpec } from '../input/fields.js';
import type { SampledInputs } from '../match/rewinder.js';

type Values = Record<string, unknown>;

/** Ticks go on in a pause, and use up what is sampled for them. This keeps each tap of a button or an axis for a step. */
export class PausedTaps {
  readonly #fields: readonly string[];
  readonly #ignored: Set<number> = new Set();
  /** For each player: what has been tapped, and the last input that was looked at. */
  #taps: Values[] = [];
  #last: Values[] = [];
  #seenUntil: number[] = [];
  #isSpending: boolean = false;

  constructor(fields: Readonly<Record<string, FieldSpec>>) {
    const typeOf = (spec: FieldSpec): string => (typeof spec === 'string' ? spec : spec.type);
    this.#fields = Object.keys(fields).filter((name) => ['button', 'axis'].includes(typeOf(fields[name])));
  }

  /** A program has no hands: what it gives in a pause is not meant for the next frame. */
  setIgnored(player: number, isIgnored: boolean): void {
    if (isIgnored) this.#ignored.add(player);
    else this.#ignored.delete(player);
    this.#taps[player] = {};
  }

  /** Looks at what has been sampled since the last call, in a pause that began at `pausedAt`. */
  collect(queues: readonly SampledInputs[], pausedAt: number): void {
    for (const [player, queue] of queues.entries()) {
      this.#last[player] ??= queue.real(pausedAt - 1).data as Values;
      this.#taps[player] ??= {};
      for (let tick = this.#seenUntil[player] ?? pausedAt; tick < queue.end; tick++) {
        const input = queue.real(tick).data as Values;
        const pressed = this.#fields.filter((field) => input[field] && !this.#last[player][field]);
        if (!this.#ignored.has(player)) for (const field of pressed) this.#taps[player][field] = input[field];
        this.#last[player] = input;
      }
      this.#seenUntil[player] = queue.end;
    }
  }

  /** Runs the reading of a step, during which `addTo` has an effect. */
  spend<Result>(read: () => Result): Result {
    this.#isSpending = true;
    try {
      return read();
    } finally {
      this.#isSpending = false;
    }
  }

  addTo<Input>(player: number, input: Input): Input {
    if (!this.#isSpending) return input;
    const missing = Object.entries(this.#taps[player] ?? {}).filter(([field]) => !(input as Values)?.[field]);
    return missing.length ? { ...input, ...Object.fromEntries(missing) } : input;
  }

  /** After a step or a load. What is in the queues by now makes no tap, and nor does what is `held` already. */
  restart(queues: readonly SampledInputs[], held: readonly unknown[] = this.#last): void {
    this.#taps = [];
    this.#last = [...held] as Values[];
    this.#seenUntil = queues.map(({ end }) => end);
  }

  /** For when play goes on. */
  clear(): void {
    if (this.#seenUntil.length) this.restart([], []);
  }
}
