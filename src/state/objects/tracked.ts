import { hashText } from '../../bytes/hash.js';
import type { TypedArray } from '../../rollback/plain/tape.js';

export const CONTAINERS = ['object', 'array', 'map', 'set', 'date', 'bytes'] as const;

/**
 * Containers are saved. A `constant`, which is a function, a symbol or a frozen table, is kept by reference, though a
 * function's properties are saved. A `host` object belongs to the browser, and is left alone. A `hidden` one has
 * state that cannot be read.
 */
export type Kind = (typeof CONTAINERS)[number] | 'constant' | 'host' | 'hidden';

/** The contents that a value has unless a snapshot says otherwise. */
export interface Rest {
  /** As in a snapshot. */
  readonly cells: readonly unknown[];
  readonly buffer?: TypedArray;
}

/** What is known of one value of the graph that is no primitive, worked out when it is first met. */
export class Tracked {
  /** Undefined in a snapshot that has come from another peer. */
  readonly value: unknown;
  kind: Kind;
  /** Its registered class, or built-in type. Empty if it could not be made anew. */
  readonly type: string;
  readonly typeHash: number;
  readonly prototype: unknown;
  /** Its number among all that `init` made, which is the same on every peer. -1 for what was made later. */
  origin: number = -1;
  /** In place of an origin, for what was there before `init`: its path in a module, such as `stage.js:boat.sail`. */
  name: string | undefined;
  /** Of the name without its module, so that a file may move. */
  nameHash: number = 0;
  /** A snapshot leaves out a function without properties, and what is as its module made it. */
  rest: Rest | undefined;
  /** Whether what has a name has become a part of the state. */
  isClaimed: boolean = false;
  /** How to list its properties. Only `own` and `inherited` are quick. */
  keys: 'none' | 'own' | 'inherited' | 'descriptors' = 'none';
  /** With `descriptors`: the only properties to save, wherever they are defined, or else those not to. */
  only: readonly string[] | undefined;
  except: readonly PropertyKey[] | undefined;
  /** Why it is hidden, or why it could not be made anew. */
  problem: string = '';
  /** The last walk over a graph that met it, and the number that a hash gave it in that. */
  pass: number = 0;
  number: number = 0;

  constructor(value: unknown, kind: Kind, type: string) {
    this.value = value;
    this.kind = kind;
    this.type = type;
    this.typeHash = hashText(type);
    this.prototype = value instanceof Object ? Object.getPrototypeOf(value) : undefined;
  }

  setName(name: string): this {
    this.name = name;
    this.nameHash = hashText(name.slice(name.indexOf(':') + 1));
    return this;
  }
}

let passes: number = 0;

/** Counted across matches, since they share what modules hold. */
export function nextPass(): number {
  return ++passes;
}
