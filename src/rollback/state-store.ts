import { type HitconfirmError, show } from '../base/error.js';
import type { Complain, Custody } from './custody.js';
import type { Game, StateKeeper } from './game.js';
import { invalidGame } from './game.js';
import { OutsideWrites } from './outside-writes.js';
import { PlainKeeper } from './plain/keeper.js';
import { checkStateSize, MAX_STATE_BYTES } from './state-limits.js';

export interface StoreOptions<State> {
  readonly custody: Custody<State> | undefined;
  readonly edition: number;
  readonly complain: Complain;
  /** Whether to undo writes from outside the rules if the state is small, and how often to look for them otherwise. */
  readonly undoes: boolean;
  readonly looks: 'always' | 'sometimes' | 'never';
}

/**
 * A game's live state and its pool of snapshots. Between ticks the state *rests*, and a snapshot of it lets the store
 * undo what is written from outside, and lend what it shares to another match.
 */
export class StateStore<State> {
  readonly #state: State;
  readonly #keeper: StateKeeper<State, unknown>;
  readonly #custody: Custody<State> | undefined;
  /** Its holder is the store whose state is in the shared memory. */
  readonly #turn: { holder?: StateStore<State> } | undefined;
  readonly #options: StoreOptions<State>;
  readonly #writes: OutsideWrites;
  readonly #spare: unknown[] = [];
  readonly #shares: boolean = false;
  #resting: unknown;
  /** Whether another match has had a turn since `#resting` was taken. */
  #parked: boolean = false;
  #isSmall: boolean = false;
  #lender: WeakRef<StateStore<State>> | undefined;
  #disposed: boolean = false;

  constructor(game: Game<never, State> | Game<unknown, State>, init: () => State, options: StoreOptions<State>) {
    const { custody } = options;
    this.#custody = custody;
    this.#options = options;
    this.#writes = new OutsideWrites(options.complain);
    this.#turn = custody?.turn as { holder?: StateStore<State> } | undefined;
    const lender = this.#turn?.holder;
    // Only after `init` is it known what it has written to.
    if (lender) lender.#park();
    try {
      custody?.takeTurn?.();
      const state = init();
      const plain = game.save ? undefined : new PlainKeeper<State>();
      this.#keeper = plain ?? (game as StateKeeper<State, unknown>);
      this.#state = plain ? plain.adopt(state, options.edition) : state;
      this.#shares = custody?.adopt(state) ?? false;
    } catch (error) {
      if (lender) lender.#takeTurn();
      throw error;
    }
    this.#takeTurn();
    if (custody?.isSmall) this.#rest();
  }

  get state(): State {
    this.#takeTurn();
    return this.#state;
  }

  /** The page's own code is about to run, after so many ticks. */
  rest(ticks: number): void {
    if (this.#disposed) return;
    this.#takeTurn();
    if (this.#resting !== undefined) return;
    const { looks } = this.#options;
    if (this.#undoes || looks === 'always') this.#rest();
    else if (looks === 'sometimes' && this.#writes.isLookDue(ticks)) this.#writes.looked(ticks, this.#rest());
  }

  /** The rules are about to run. Returns a snapshot of the state, if one is at hand, for the caller to release. */
  wake(): unknown {
    this.#takeTurn();
    const snapshot = this.#checkedRest();
    this.#resting = undefined;
    return snapshot;
  }

  save(): unknown {
    this.#takeTurn();
    this.#checkedRest();
    return this.#save();
  }

  /** Lends `use` a snapshot of the present state. */
  withSnapshot<Result>(use: (snapshot: unknown) => Result): Result {
    const snapshot = this.save();
    try {
      return use(snapshot);
    } finally {
      this.release(snapshot);
    }
  }

  load(snapshot: unknown): void {
    this.release(this.wake());
    this.#keeper.load(this.#state, snapshot);
  }

  checksum(snapshot: unknown): number {
    const checksum = this.#keeper.checksum(snapshot);
    if (Number.isInteger(checksum)) return checksum | 0;
    throw invalidGame(`The game's checksum must return an integer, not ${show(checksum)}`);
  }

  /** See `Custody`. */
  travelsWhole(snapshot: unknown): boolean {
    return this.#custody?.travelsWhole?.(snapshot) ?? true;
  }

  audit(snapshot: unknown): void {
    this.#custody?.audit?.(snapshot);
  }

  serialize(snapshot: unknown): Uint8Array {
    if (!this.#keeper.serialize) throw cannotSerialize();
    const bytes = this.#keeper.serialize(snapshot);
    checkStateSize(bytes.length, MAX_STATE_BYTES, 'bytes');
    this.travelsWhole(snapshot);
    return bytes;
  }

  deserialize(bytes: Uint8Array): unknown {
    if (this.#keeper.deserialize) return this.#keeper.deserialize(bytes);
    throw cannotSerialize();
  }

  /** As plain data, as far as the game tells. */
  inspect(snapshot: unknown): unknown {
    return this.#keeper.inspect ? this.#keeper.inspect(snapshot) : snapshot;
  }

  get canPeek(): boolean {
    return this.#keeper.peek !== undefined;
  }

  peek(snapshot: unknown): State {
    return this.#keeper.peek ? this.#keeper.peek(snapshot) : this.state;
  }

  /** The last one released is the first reused, while it is still in the processor's cache. */
  release(snapshot: unknown): void {
    if (snapshot !== undefined) this.#spare.push(snapshot);
    if (this.#disposed) for (const spare of this.#spare.splice(0)) this.#keeper.dispose?.(spare);
  }

  /** Frees the pool, and from now on whatever is released. The match that lent its turn has it back. */
  dispose(): void {
    const resting = this.#resting;
    this.#disposed = true;
    this.#resting = undefined;
    this.release(resting);
    if (this.#turn?.holder !== this) return;
    this.#turn.holder = undefined;
    this.#custody?.leave?.();
    const lender = this.#lender?.deref();
    if (lender) lender.#takeTurn();
  }

  get #undoes(): boolean {
    return this.#isSmall && this.#options.undoes;
  }

  #rest(): unknown {
    this.#resting = this.#save();
    return this.#resting;
  }

  #save(): unknown {
    const into = this.#spare.pop();
    const snapshot = this.#keeper.save(this.#state, into);
    if (snapshot === undefined) throw invalidGame("The game's save must return a snapshot");
    if (into !== undefined && into !== snapshot) this.#keeper.dispose?.(into);
    this.#isSmall = this.#custody?.isSmall?.(snapshot) ?? false;
    return snapshot;
  }

  /** Deals with any write since the state came to rest, so that `#resting` is equal to the state again. */
  #checkedRest(): unknown {
    const before = this.#resting;
    if (before === undefined) return undefined;
    const undoes = this.#undoes;
    const after = this.#save();
    const mark = this.#compare(before, after);
    if (mark !== undefined) this.#writes.report(mark, () => [this.inspect(before), this.inspect(after)], undoes);
    const goesBack = mark !== undefined && undoes;
    if (goesBack) this.#keeper.load(this.#state, before);
    this.release(goesBack ? after : before);
    this.#resting = goesBack ? before : after;
    return this.#resting;
  }

  #compare(before: unknown, after: unknown): string | undefined {
    if (this.#custody?.compare && this.#isSmall) return this.#custody.compare(before, after);
    const checksum = this.checksum(after);
    return checksum === this.checksum(before) ? undefined : `${checksum}`;
  }

  #takeTurn(): void {
    const turn = this.#turn;
    if (!turn || this.#disposed || (turn.holder === this && !this.#parked)) return;
    const { holder } = turn;
    if (holder && holder !== this) {
      if (holder.#shares || this.#shares) holder.#park();
      this.#lender = new WeakRef(holder);
    }
    turn.holder = this;
    this.#custody?.takeTurn?.();
    if (this.#parked) this.#keeper.load(this.#state, this.#resting);
    this.#parked = false;
  }

  #park(): void {
    if (!this.#parked && this.#checkedRest() === undefined) this.#rest();
    this.#parked = true;
  }
}

export function isSerializable<Input, State>(game: Game<Input, State>): boolean {
  return !game.save || !!(game.serialize && game.deserialize);
}

export function cannotSerialize(): HitconfirmError {
  const needs = 'Desync reports and recording in training need';
  return invalidGame(`${needs} serialize and deserialize, in a game that keeps its own state`);
}
