export type TypedArray = Int8Array | Uint8Array | Int32Array | Float32Array | Float64Array;

/** Stands on the tape where the state has something other than a primitive. */
export class Marker {
  readonly kind: 'object' | 'dictionary' | 'array' | 'typed' | 'alias' | 'constant' | 'hole';

  constructor(kind: Marker['kind']) {
    this.kind = kind;
  }
}

/** Followed by the number of keys, then each key and its value. A dictionary is an object with no prototype. */
export const OBJECT: Marker = /* @__PURE__ */ new Marker('object');
export const DICTIONARY: Marker = /* @__PURE__ */ new Marker('dictionary');
/** Followed by the length, then each item. */
export const ARRAY: Marker = /* @__PURE__ */ new Marker('array');
/** Followed by the index of its copy in `buffers`. */
export const TYPED: Marker = /* @__PURE__ */ new Marker('typed');
/** A second reference to one object. Followed by the cell at which the first begins. */
export const ALIAS: Marker = /* @__PURE__ */ new Marker('alias');
/** A deeply frozen object, kept by reference. Followed by the object and its hash. */
export const CONSTANT: Marker = /* @__PURE__ */ new Marker('constant');
/** An index at which an array has no item. Nothing follows it, and it hashes as `undefined` does. */
export const HOLE: Marker = /* @__PURE__ */ new Marker('hole');

/** A snapshot of plain data, flattened so that the next snapshot can be written over it without allocating. */
export class Tape {
  readonly cells: unknown[] = [];
  readonly buffers: TypedArray[] = [];
  hasAliases: boolean = false;
  hasHoles: boolean = false;
}

export function typeName(array: TypedArray): string {
  return array[Symbol.toStringTag];
}

/** Node's Buffer, the one subclass of a typed array that plain state keeps. */
export function isNodeBuffer(array: object): boolean {
  return (array.constructor as { isBuffer?(value: object): boolean } | undefined)?.isBuffer?.(array) === true;
}

export function sameLayout(a: TypedArray, b: TypedArray): boolean {
  return a.length === b.length && a.constructor === b.constructor;
}

/** Not `slice`, which on Node's Buffer shares memory. */
export function copyOf(array: TypedArray): TypedArray {
  return Object.getPrototypeOf(Int8Array.prototype).slice.call(array);
}
