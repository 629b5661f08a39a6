import { HitconfirmError, show } from '../base/error.js';
import type { Game, Setup, StateKeeper } from './game.js';
import { hashTape } from './plain/hash.js';
import { Loader } from './plain/load.js';
import { Catalogue, Saver } from './plain/save.js';
import { deserializeTape, serializeTape } from './plain/serialize.js';
import { Tape, type TypedArray } from './plain/tape.js';

/** A game's live state and its pool of snapshots. */
export class StateStore<State> {
  readonly state: State;
  private readonly keeper: StateKeeper<State, unknown>;
  private readonly spare: unknown[] = [];
  private disposed: boolean = false;

  constructor(game: Game<never, State> | Game<unknown, State>, setup: Setup) {
    const state = game.init(setup);
    if (game.save) {
      this.keeper = game as StateKeeper<State, unknown>;
      this.state = state;
    } else {
      const keeper = new PlainKeeper<State>();
      this.keeper = keeper;
      this.state = keeper.adopt(state);
    }
  }

  save(): unknown {
    const into = this.spare.pop();
    const snapshot = this.keeper.save(this.state, into);
    if (snapshot === undefined) throw new HitconfirmError('invalid-game', "The game's save must return a snapshot");
    if (into !== undefined && into !== snapshot) this.keeper.dispose?.(into);
    return snapshot;
  }

  load(snapshot: unknown): void {
    this.keeper.load(this.state, snapshot);
  }

  checksum(snapshot: unknown): number {
    const checksum = this.keeper.checksum(snapshot);
    if (Number.isInteger(checksum)) return checksum | 0;
    throw new HitconfirmError('invalid-game', `The game's checksum must return an integer, not ${show(checksum)}`);
  }

  serialize(snapshot: unknown): Uint8Array {
    if (this.keeper.serialize) return this.keeper.serialize(snapshot);
    throw cannotSerialize();
  }

  deserialize(bytes: Uint8Array): unknown {
    if (this.keeper.deserialize) return this.keeper.deserialize(bytes);
    throw cannotSerialize();
  }

  /** As plain data, as far as the game tells. */
  inspect(snapshot: unknown): unknown {
    return this.keeper.inspect ? this.keeper.inspect(snapshot) : snapshot;
  }

  get canPeek(): boolean {
    return this.keeper.peek !== undefined;
  }

  peek(snapshot: unknown): State {
    return this.keeper.peek ? this.keeper.peek(snapshot) : this.state;
  }

  /** The last one released is the first reused, while it is still in the processor's cache. */
  release(snapshot: unknown): void {
    if (snapshot !== undefined) this.spare.push(snapshot);
    if (this.disposed) this.dispose();
  }

  /** Frees the pool, and from now on whatever is released. */
  dispose(): void {
    this.disposed = true;
    for (const snapshot of this.spare.splice(0)) this.keeper.dispose?.(snapshot);
  }
}

export function cannotSerialize(): HitconfirmError {
  const needs = 'Spectators, rejoining and recording from the middle of a match need';
  return new HitconfirmError('invalid-game', `${needs} serialize and deserialize, in a game that keeps its own state`);
}

class PlainKeeper<State> implements StateKeeper<State, Tape> {
  private readonly catalogue: Catalogue = new Catalogue();
  private readonly saver: Saver = new Saver(this.catalogue);
  private readonly loader: Loader = new Loader(this.catalogue);
  private view: unknown;

  /** Works on a copy, because `init` may return tables that other matches share. */
  adopt(initial: State): State {
    if (typeof initial !== 'object' || !initial || Object.isFrozen(initial)) {
      throw new HitconfirmError(
        'invalid-state',
        `init must return an object that step can change, not ${show(initial)}`,
      );
    }
    const tape = this.save(initial);
    if (tape.buffers.length > 1) checkNoOverlap(initial, 'state', new Map());
    return this.loader.load(tape, undefined) as State;
  }

  save(state: State, into: Tape = new Tape()): Tape {
    return this.saver.save(state, into);
  }

  load(state: State, tape: Tape): void {
    if (this.loader.load(tape, state) === state) return;
    throw new HitconfirmError('invalid-state', 'The state was frozen or sealed, so it cannot be rolled back');
  }

  checksum(tape: Tape): number {
    return hashTape(tape);
  }

  inspect(tape: Tape): unknown {
    return new Loader(new Catalogue()).load(tape, undefined);
  }

  serialize(tape: Tape): Uint8Array {
    return serializeTape(new Saver(new Catalogue(), false).save(this.inspect(tape), new Tape()));
  }

  deserialize(bytes: Uint8Array): Tape {
    return deserializeTape(bytes);
  }

  peek(tape: Tape): State {
    this.view = this.loader.load(tape, this.view);
    return this.view as State;
  }
}

/** Copies of two views would no longer share their memory. */
function checkNoOverlap(value: unknown, path: string, seen: Map<TypedArray, string>): void {
  if (typeof value !== 'object' || !value) return;
  if (!ArrayBuffer.isView(value)) {
    for (const [key, item] of Object.entries(value)) checkNoOverlap(item, `${path}.${key}`, seen);
    return;
  }
  for (const [other, otherPath] of seen) {
    if (other === value || other.buffer !== value.buffer) continue;
    if (
      other.byteOffset < value.byteOffset + value.byteLength &&
      value.byteOffset < other.byteOffset + other.byteLength
    ) {
      throw new HitconfirmError('invalid-state', `${path} shares memory with ${otherPath}. Keep one view in the state`);
    }
  }
  seen.set(value as TypedArray, path);
}
