import { HitconfirmError } from '../base/error.js';
import type { KeyIndex } from './fields/key-index.js';

/** How reference fields find entities. */
export interface Directory {
  resolve(id: number, type: (new () => object) | undefined): object | null;
  /** Undefined for anything but an entity or behaviour of this world. */
  idOf(target: object): number | undefined;
}

const NOBODY: Directory = { resolve: (): null => null, idOf: (): undefined => undefined };

/** The memory that holds all tracked state. Positions count 32-bit words; a float takes two, from an even one. */
export class Arena {
  readonly ints: Int32Array;
  readonly floats: Float64Array;
  writable: boolean = true;
  /** Whether values that are read as copies are frozen, so that a write to one is noticed. */
  freezes: boolean = false;
  directory: Directory = NOBODY;
  /** By the position of their map. Whoever writes over a map's words, or moves them, drops its index. */
  readonly keyIndexes: Map<number, KeyIndex> = new Map();

  constructor(words: number) {
    this.floats = new Float64Array((words + 1) >> 1);
    this.ints = new Int32Array(this.floats.buffer);
  }

  /** Writes over it from the start. */
  load(words: Int32Array): void {
    this.ints.set(words);
    if (this.keyIndexes.size) this.keyIndexes.clear();
  }

  checkWritable(what: string): void {
    if (this.writable) return;
    const advice = 'Synced state may change only in synced callbacks: send what the player did as input';
    throw new HitconfirmError('outside-tick', `${what} outside a tick. ${advice}`);
  }
}

export function even(words: number): number {
  return (words + 1) & ~1;
}
