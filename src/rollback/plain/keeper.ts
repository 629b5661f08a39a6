import { HitconfirmError, show } from '../../base/error.js';
import { EDITION, FIRST_EDITION } from '../edition.js';
import type { StateKeeper } from '../game.js';
import { hashTape } from './hash.js';
import { Loader } from './load.js';
import { checkProperties, FEW_ITEMS, MANY_ITEMS } from './properties.js';
import { Catalogue, Saver } from './save.js';
import { deserializeTape, serializeTape } from './serialize.js';
import { findAltered, SAVES_PER_SWEEP } from './sweep.js';
import { HOLE, Tape, type TypedArray } from './tape.js';

const SAVES_PER_CHECK: number = 1024;
/** Few enough that a check never delays a frame. `syncTest` checks them all. */
const OBJECTS_PER_CHECK: number = 200;
/** More than a game could be played with when there was no limit. */
const FIRST_EDITION_HOLES: number = 2 ** 24;

/** Saves, hashes and serialises plain data and typed arrays. */
export class PlainKeeper<State> implements StateKeeper<State, Tape> {
  private readonly catalogue: Catalogue = new Catalogue();
  private readonly saver: Saver = new Saver(this.catalogue);
  private readonly loader: Loader = new Loader(this.catalogue);
  private view: unknown;
  private saves: number = 0;
  private nextCheck: number = 4;

  /** Works on a copy, because `init` may return tables that other matches share. */
  adopt(initial: State, edition: number = EDITION): State {
    if (typeof initial !== 'object' || !initial || Object.isFrozen(initial)) {
      throw new HitconfirmError(
        'invalid-state',
        `init must return an object that step can change, not ${show(initial)}`,
      );
    }
    const isFirstEdition = edition === FIRST_EDITION;
    this.saver.isStrict = !isFirstEdition;
    if (isFirstEdition) this.saver.mostHoles = FIRST_EDITION_HOLES;
    const tape = this.save(initial);
    checkProperties(initial, MANY_ITEMS);
    if (tape.buffers.length > 1) checkNoOverlap(initial, 'state', new Map());
    if (isFirstEdition) for (const [at, cell] of tape.cells.entries()) if (cell === HOLE) tape.cells[at] = undefined;
    return this.loader.load(tape, undefined) as State;
  }

  save(state: State, into: Tape = new Tape()): Tape {
    this.saver.save(state, into);
    if (++this.saves % SAVES_PER_SWEEP === 0 && this.saver.isStrict) {
      const altered = findAltered(this.saver.objects, this.saves / SAVES_PER_SWEEP);
      if (altered) checkProperties(state, FEW_ITEMS, Number.POSITIVE_INFINITY, altered);
    }
    // Often at first, when a mistake is likeliest to show, and then too seldom to cost anything.
    if (this.saves === this.nextCheck) {
      this.nextCheck += Math.min(3 * this.saves, SAVES_PER_CHECK);
      checkProperties(state, FEW_ITEMS, OBJECTS_PER_CHECK);
    }
    return into;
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
