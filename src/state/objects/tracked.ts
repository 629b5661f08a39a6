import { type TypedArray, typeName } from '../../rollback/plain/tape.js';

export const CONTAINERS = ['object', 'array', 'map', 'set', 'date', 'bytes'] as const;

/**
 * Containers are saved. A `constant`, which is a function, a symbol or a frozen table, is kept by reference. A `host`
 * object belongs to the browser, and is left alone. A `hidden` one has state that cannot be read.
 */
export type Kind = (typeof CONTAINERS)[number] | 'constant' | 'host' | 'hidden';

/** What is known of one value of the graph that is no primitive, worked out when it is first met. */
export class Tracked {
  /** Undefined in a snapshot that has come from another peer. */
  readonly value: unknown;
  kind: Kind;
  /** Its registered class, or built-in type. Empty if it could not be made anew. */
  readonly type: string;
  /** Its number among all that `init` made, which is the same on every peer. -1 for what was made later. */
  origin: number = -1;
  /** How to list its properties. Only `own` and `inherited` are quick. */
  keys: 'none' | 'own' | 'inherited' | 'descriptors' = 'none';
  /** Why it is hidden, or why it could not be made anew. */
  problem: string = '';
  /** The last save that met it. */
  pass: number = 0;

  constructor(value: unknown, kind: Kind, type: string) {
    this.value = value;
    this.kind = kind;
    this.type = type;
  }
}

export type Class = abstract new (...parameters: never[]) => unknown;

/** The type of an object that has no prototype. */
export const DICTIONARY: string = 'dictionary';
const BUILT_IN: Readonly<Record<string, Kind>> = { Array: 'array', Map: 'map', Set: 'set', Date: 'date' };
const UNREADABLE: RegExp =
  /^(Weak(Map|Set|Ref)|Promise|(Async)?Generator|.*Iterator.*|WebAssembly\.(Memory|Global|Instance))$/;
const privateFields: WeakMap<object, string | undefined> = /* @__PURE__ */ new WeakMap();

/** `types` has the type of each registered prototype. */
export function classify(value: unknown, types: ReadonlyMap<object, string>): Tracked {
  if (typeof value === 'function')
    return new Tracked(value, 'constant', value.name.startsWith('bound ') ? value.name : '');
  if (typeof value !== 'object' || !value || value instanceof RegExp) return new Tracked(value, 'constant', '');
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (ArrayBuffer.isView(value) || tag === 'ArrayBuffer') {
    return new Tracked(value, 'bytes', ArrayBuffer.isView(value) ? typeName(value as TypedArray) : tag);
  }
  if (UNREADABLE.test(tag)) {
    const advice = tag.startsWith('WebAssembly') ? 'Use memoryState for it' : 'Use ordinary objects, Maps and Sets';
    return hidden(value, `is a ${tag}, whose contents cannot be read. ${advice}, or skip it`);
  }
  const prototype = Object.getPrototypeOf(value);
  const registered = types.get(prototype);
  const kind = Object.hasOwn(BUILT_IN, tag) ? BUILT_IN[tag] : 'object';
  if (!registered && kind === 'object' && isHost(value, tag)) return new Tracked(value, 'host', '');
  const field = privateFieldOf(prototype);
  if (field) return hidden(value, `has the private field ${field}, which cannot be read. Make it an ordinary field`);
  // By depth, not by identity, so that objects of another realm count too.
  const isBuiltIn = depthOf(prototype) === (kind === 'object' ? 1 : 2);
  const tracked = new Tracked(value, kind, registered ?? (prototype ? (isBuiltIn ? kind : '') : DICTIONARY));
  if (!tracked.type) tracked.problem = `is a ${value.constructor?.name}, which is not among the classes`;
  return withKeys(tracked, value);
}

/** For a class whose static fields are state. */
export function classifyStatics(type: object): Tracked {
  return Object.assign(new Tracked(type, 'object', ''), { keys: 'inherited' });
}

/** All but the items of an array. */
export function keysOf(value: object): (string | symbol)[] {
  if (typeof value === 'function') return Object.keys(value);
  const keys = Reflect.ownKeys(value);
  return Array.isArray(value) ? keys.slice(keys.lastIndexOf('length') + 1) : keys;
}

function withKeys(tracked: Tracked, value: object): Tracked {
  const keys = keysOf(value);
  const odd = keys.find((key) => {
    const descriptor = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    return !descriptor.enumerable || !('value' in descriptor);
  });
  if (odd !== undefined) tracked.problem ||= `has a getter or a hidden property of its own, ${String(odd)}`;
  if (tracked.kind === 'array') tracked.keys = keys.length ? 'descriptors' : 'none';
  else if (odd !== undefined || keys.some((key) => typeof key === 'symbol')) tracked.keys = 'descriptors';
  else {
    tracked.keys = 'own';
    for (const _ in Object.getPrototypeOf(value)) tracked.keys = 'inherited';
  }
  return tracked;
}

function hidden(value: object, problem: string): Tracked {
  return Object.assign(new Tracked(value, 'hidden', ''), { problem });
}

function depthOf(prototype: object | null): number {
  return prototype ? 1 + depthOf(Object.getPrototypeOf(prototype)) : 0;
}

/** Every object of the platform names the global class that it is of. */
function isHost(value: object, tag: string): boolean {
  if (tag === 'Object' || tag === 'Error' || tag === 'EventTarget') return false;
  const type = (globalThis as Record<string, unknown>)[tag];
  return tag.includes('.') || (typeof type === 'function' && value instanceof type);
}

/** Only the source of a class shows its private fields. Private methods hold no state. */
function privateFieldOf(prototype: object | null): string | undefined {
  if (!prototype) return undefined;
  if (!privateFields.has(prototype)) {
    const source = Object.hasOwn(prototype, 'constructor') ? `${prototype.constructor}` : '';
    const methods = new Set(source.match(/(?<!\.)#[\w$]+(?=\s*\()/g));
    const field = source.match(/(?<=[\w$)\]?]\.)#[\w$]+/g)?.find((name) => !methods.has(name));
    privateFields.set(prototype, field ?? privateFieldOf(Object.getPrototypeOf(prototype)));
  }
  return privateFields.get(prototype);
}
