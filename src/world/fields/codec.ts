import { show } from '../../base/error.js';
import type { Arena } from '../arena.js';

/** How one type of value lives in the arena. All zero words are a valid value, and equal values have equal words. */
export interface Codec<Value = unknown> {
  readonly words: number;
  /** Whether it holds a float, and so begins at an even word and has an even size. */
  readonly wide: boolean;
  /** Goes into the content hash. */
  readonly signature: string;
  /** Describes its form in a prefab file. */
  readonly jsonSchema: object;
  /** A value that later writes do not change. */
  read(arena: Arena, at: number): Value;
  /** Throws a `Misfit` if the value does not fit. */
  write(arena: Arena, at: number, value: unknown): void;
  /** Turns the form in a prefab file into what `write` takes, and leaves checking to it. */
  fromJson(json: unknown): unknown;
  toJson(arena: Arena, at: number): unknown;
  /** For lists and maps: what the field reads as, which follows the arena. */
  view?(place: Place): object;
}

/** Where a field is. Entities move, so it is asked each time. */
export interface Place {
  readonly arena: Arena;
  readonly at: number;
  /** Checks that writing is allowed, and gives a `Misfit` from `write` the field's name. */
  change(write: () => void): void;
}

/** A value that does not fit. Whoever catches it knows which field or file it came from. */
export class Misfit extends Error {
  path: string = '';
}

export function misfit(expects: string, value: unknown): Misfit {
  return new Misfit(`must be ${expects}, not ${show(value)}`);
}

/** Runs `action`, adding `step` to the path of a `Misfit` from it. */
export function inside<Result>(step: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (error instanceof Misfit) error.path = step + error.path;
    throw error;
  }
}
