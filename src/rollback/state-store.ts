import { HitconfirmError, show } from '../base/error.js';
import type { Game, Setup, StateKeeper } from './game.js';
import { PlainKeeper } from './plain/keeper.js';
import { checkStateSize, MAX_STATE_BYTES } from './state-limits.js';

/** The key of a member by which a keeper of ours sees the state before its first step. */
export const AFTER_INIT: unique symbol = /* @__PURE__ */ Symbol();

/** A game's live state and its pool of snapshots. */
export class StateStore<State> {
  readonly state: State;
  readonly #keeper: StateKeeper<State, unknown>;
  readonly #spare: unknown[] = [];
  #disposed: boolean = false;

  constructor(game: Game<never, State> | Game<unknown, State>, setup: Setup) {
    const state = game.init(setup);
    if (game.save) {
      this.#keeper = game as StateKeeper<State, unknown>;
      this.state = state;
      (game as { [AFTER_INIT]?(state: State): void })[AFTER_INIT]?.(state);
    } else {
      const keeper = new PlainKeeper<State>();
      this.#keeper = keeper;
      this.state = keeper.adopt(state);
    }
  }

  save(): unknown {
    const into = this.#spare.pop();
    const snapshot = this.#keeper.save(this.state, into);
    if (snapshot === undefined) throw new HitconfirmError('invalid-game', "The game's save must return a snapshot");
    if (into !== undefined && into !== snapshot) this.#keeper.dispose?.(into);
    return snapshot;
  }

  load(snapshot: unknown): void {
    this.#keeper.load(this.state, snapshot);
  }

  checksum(snapshot: unknown): number {
    const checksum = this.#keeper.checksum(snapshot);
    if (Number.isInteger(checksum)) return checksum | 0;
    throw new HitconfirmError('invalid-game', `The game's checksum must return an integer, not ${show(checksum)}`);
  }

  serialize(snapshot: unknown): Uint8Array {
    if (!this.#keeper.serialize) throw cannotSerialize();
    const bytes = this.#keeper.serialize(snapshot);
    checkStateSize(bytes.length, MAX_STATE_BYTES, 'bytes');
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
    if (this.#disposed) this.dispose();
  }

  /** Frees the pool, and from now on whatever is released. */
  dispose(): void {
    this.#disposed = true;
    for (const snapshot of this.#spare.splice(0)) this.#keeper.dispose?.(snapshot);
  }
}

export function isSerializable<Input, State>(game: Game<Input, State>): boolean {
  return !game.save || !!(game.serialize && game.deserialize);
}

export function checkSerializable<Input, State>(game: Game<Input, State>): void {
  if (!isSerializable(game)) throw cannotSerialize();
}

export function cannotSerialize(): HitconfirmError {
  const needs = 'Spectators, rejoining and recording from the middle of a match need';
  return new HitconfirmError('invalid-game', `${needs} serialize and deserialize, in a game that keeps its own state`);
}
