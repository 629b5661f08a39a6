import { HitconfirmError } from '../../base/error.js';
import { hashTape } from './hash.js';
import { pathStep } from './properties.js';
import {
  ALIAS,
  ARRAY,
  CONSTANT,
  copyOf,
  DICTIONARY,
  HOLE,
  isNodeBuffer,
  type Marker,
  OBJECT,
  sameLayout,
  Tape,
  TYPED,
  type TypedArray,
} from './tape.js';

/** In one state. Each takes as much time and memory as an item, however few items lie between them. */
const MOST_HOLES: number = 1_000_000;

/** What is known of one object, worked out when it is first met. */
export interface Known {
  readonly value: object;
  readonly marker: Marker;
  readonly prototype: unknown;
  /** Whether a load made it. Only such objects are overwritten: any other may be a table that the game shares. */
  readonly owned: boolean;
  readonly hash: number;
  /** The last save or load that met it, and the cell at which that save put it. */
  pass: number;
  cell: number;
  open: boolean;
}

export class Catalogue {
  readonly known: WeakMap<object, Known> = new WeakMap();
  pass: number = 0;

  add(value: object, marker: Marker, owned: boolean, hash: number = 0): Known {
    const known = {
      value,
      marker,
      prototype: Object.getPrototypeOf(value),
      owned,
      hash,
      pass: 0,
      cell: 0,
      open: false,
    };
    this.known.set(value, known);
    return known;
  }
}

/** Writes plain data to a tape. */
export class Saver {
  /** Whether it refuses a prototype that a copy would lack. Old replays are of games that may have had one. */
  isStrict: boolean = false;
  mostHoles: number = MOST_HOLES;
  private readonly catalogue: Catalogue;
  private readonly findsConstants: boolean;
  private tape: Tape = new Tape();
  private readonly met: (Known | undefined)[] = [];
  private order: number = 0;
  private at: number = 0;
  private buffer: number = 0;
  private holes: number = 0;
  private problem: string = '';
  private path: string = '';

  constructor(catalogue: Catalogue, findsConstants: boolean = true) {
    this.catalogue = catalogue;
    this.findsConstants = findsConstants;
  }

  /** The objects of the last save. */
  get objects(): readonly (Known | undefined)[] {
    return this.met;
  }

  save(state: unknown, tape: Tape): Tape {
    if (this.attempt(state, tape)) return tape;
    throw new HitconfirmError('invalid-state', `state${this.path} ${this.problem}`);
  }

  private attempt(state: unknown, tape: Tape): boolean {
    this.catalogue.pass++;
    this.tape = tape;
    this.at = this.buffer = this.order = this.holes = 0;
    tape.hasAliases = false;
    if (!this.value(state)) return false;
    tape.hasHoles = this.holes > 0;
    if (tape.cells.length > this.at) tape.cells.length = this.at;
    if (tape.buffers.length > this.buffer) tape.buffers.length = this.buffer;
    if (this.met.length > this.order) this.met.length = this.order;
    return true;
  }

  private value(value: unknown): boolean {
    if (typeof value === 'object' && value !== null) return this.container(value);
    if (typeof value === 'function' || typeof value === 'symbol') return this.uncopyable(`a ${typeof value}`);
    this.tape.cells[this.at++] = value;
    return true;
  }

  private container(value: object): boolean {
    const known = this.lookUp(value);
    if (!known) return this.uncopyable(describe(value));
    const { cells } = this.tape;
    const { marker } = known;
    if (marker !== CONSTANT && known.pass === this.catalogue.pass) return this.alias(known);
    const start = this.at;
    this.at += 2;
    known.pass = this.catalogue.pass;
    known.cell = start;
    cells[start] = marker;
    cells[start + 1] = 0;
    if (marker === CONSTANT) {
      cells[start + 1] = value;
      cells[this.at++] = known.hash;
      return true;
    }
    known.open = true;
    let count: number;
    if (marker === TYPED) count = this.typed(value as TypedArray);
    else count = marker === ARRAY ? this.items(value as unknown[]) : this.entries(value as Record<string, unknown>);
    known.open = false;
    cells[start + 1] = count;
    return count >= 0;
  }

  private entries(object: Record<string, unknown>): number {
    const { cells } = this.tape;
    let count = 0;
    for (const key in object) {
      const value = object[key];
      cells[this.at++] = key;
      if (typeof value === 'number') cells[this.at++] = value;
      else if (!this.value(value)) return this.under(pathStep(key));
      count++;
    }
    return count;
  }

  private items(array: unknown[]): number {
    for (let i = 0; i < array.length; i++) {
      const item = array[i];
      if (item !== undefined || i in array) {
        if (!this.value(item)) return this.under(`[${i}]`);
      } else if (++this.holes <= this.mostHoles) this.tape.cells[this.at++] = HOLE;
      else return this.tooSparse(array);
    }
    return array.length;
  }

  private tooSparse({ length }: unknown[]): number {
    const limit = `a state may have at most ${this.mostHoles} holes in its arrays`;
    this.refuse(`has a length of ${length}, and ${limit}. Keep items with large ids in an object`);
    return -1;
  }

  private typed(array: TypedArray): number {
    const { buffers } = this.tape;
    const old = buffers[this.buffer];
    if (old && sameLayout(old, array)) old.set(array);
    else buffers[this.buffer] = copyOf(array);
    return this.buffer++;
  }

  private alias(known: Known): boolean {
    if (known.open) return this.refuse('refers back to an object that holds it. Store an index or an id instead');
    this.tape.hasAliases = true;
    this.tape.cells[this.at++] = ALIAS;
    this.tape.cells[this.at++] = known.cell;
    return true;
  }

  /** One save mostly meets the same objects in the same order as the last, which is quicker to check than a WeakMap. */
  private lookUp(value: object): Known | undefined {
    const { met } = this;
    const order = this.order++;
    if (order < met.length && met[order]?.value === value) return met[order];
    met[order] = this.catalogue.known.get(value) ?? this.meet(value);
    return met[order];
  }

  private meet(value: object): Known | undefined {
    const marker = markerOf(value);
    if (!marker || (this.isStrict && !hasOrdinaryPrototype(value, marker))) return undefined;
    if (this.findsConstants && Object.isFrozen(value)) {
      const parts = new Tape();
      const plain = new Saver(new Catalogue(), false).attempt(value, parts);
      if (plain && isDeeplyFrozen(value)) return this.catalogue.add(value, CONSTANT, false, hashTape(parts));
    }
    return this.catalogue.add(value, marker, false);
  }

  private uncopyable(what: string): boolean {
    const advice =
      'Keep plain objects, arrays and typed arrays there, or use objectState or memoryState from hitconfirm/state';
    return this.refuse(`is ${what}, which cannot be saved. ${advice}`);
  }

  private refuse(problem: string): boolean {
    this.problem = problem;
    this.path = '';
    return false;
  }

  // The path is built on the way out, so that a save that succeeds never pays for it.
  private under(step: string): number {
    this.path = step + this.path;
    return -1;
  }
}

function markerOf(value: object): Marker | undefined {
  if (ArrayBuffer.isView(value)) return value instanceof DataView ? undefined : TYPED;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null) return DICTIONARY;
  // By depth, not by identity, so that data from another realm (an iframe, a test sandbox) counts as plain.
  const above = Object.getPrototypeOf(prototype);
  if (Array.isArray(value)) return Array.isArray(prototype) ? ARRAY : undefined;
  return above === null ? OBJECT : undefined;
}

/** By what the built-in prototypes of every realm have as their own. */
function hasOrdinaryPrototype(value: object, marker: Marker): boolean {
  if (marker === DICTIONARY || (marker === TYPED && isNodeBuffer(value))) return true;
  const sign = marker === TYPED ? 'BYTES_PER_ELEMENT' : marker === ARRAY ? 'concat' : 'isPrototypeOf';
  return Object.hasOwn(Object.getPrototypeOf(value) ?? {}, sign);
}

function describe(value: object): string {
  const isInstance = Object.hasOwn(Object.getPrototypeOf(value) ?? {}, 'constructor');
  return isInstance
    ? `an instance of ${value.constructor?.name || 'a class'}`
    : 'an object with a prototype of its own';
}

function isDeeplyFrozen(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return Object.isFrozen(value) && Object.values(value).every(isDeeplyFrozen);
}
