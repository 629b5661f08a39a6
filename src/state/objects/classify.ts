// What kind of value something is, and which of its properties are state.
import { type TypedArray, typeName } from '../../rollback/plain/tape.js';
import { type Kind, type Rest, Tracked } from './tracked.js';

export type Class = abstract new (...parameters: never[]) => unknown;

/** The type of an object that has no prototype. */
export const DICTIONARY: string = 'dictionary';
const BUILT_IN: Readonly<Record<string, Kind>> = { Array: 'array', Map: 'map', Set: 'set', Date: 'date' };
const UNREADABLE: RegExp =
  /^(Weak(Map|Set|Ref)|Promise|(Async)?Generator|.*Iterator.*|WebAssembly\.(Memory|Global|Instance))$/;
/** The browser's objects that games calculate with. */
const GEOMETRY: Readonly<Record<string, string>> = {
  DOMRect: 'x y width height',
  DOMPoint: 'x y z w',
  DOMMatrix: 'm11 m12 m13 m14 m21 m22 m23 m24 m31 m32 m33 m34 m41 m42 m43 m44',
  DOMQuad: 'p1 p2 p3 p4',
};
/** Where an error was made. Each engine has its own selection. */
const WHEREABOUTS: readonly string[] = [
  'stack',
  'line',
  'column',
  'sourceURL',
  'fileName',
  'lineNumber',
  'columnNumber',
];
/** Listing the keys of a typed array makes a string of each index. */
const LONGEST_LISTED: number = 1024;
export const NO_PROPERTIES: Rest = { cells: [0, 0] };
const UNUSED_REGEXP: Rest = { cells: [0, 1, 'lastIndex', 0] };
/** By class: the static fields that are variables of a module, and so are not saved with the class. */
export const STATIC_VARIABLES: WeakMap<object, readonly string[]> = /* @__PURE__ */ new WeakMap();
const privateFields: WeakMap<object, string | undefined> = /* @__PURE__ */ new WeakMap();

/** `types` has the type of each registered prototype. `seesAll` is false in the first edition, which looked at less. */
export function classify(value: unknown, types: ReadonlyMap<object, string>, seesAll: boolean): Tracked {
  if (typeof value !== 'object' || !value || value instanceof RegExp) return constant(value, seesAll);
  const tag = tagOf(value);
  if (ArrayBuffer.isView(value) || tag === 'ArrayBuffer') return bytes(value, seesAll);
  if (seesAll && Object.hasOwn(GEOMETRY, tag)) {
    const only = GEOMETRY[tag].split(' ');
    return Object.assign(new Tracked(value, 'object', tag), { keys: 'descriptors', only, problem: `is a ${tag}` });
  }
  if (UNREADABLE.test(tag)) {
    const advice = tag.startsWith('WebAssembly') ? 'Use memoryState for it' : 'Use ordinary objects, Maps and Sets';
    return hidden(value, `is a ${tag}, whose contents cannot be read. ${advice}, or skip it`);
  }
  const prototype = Object.getPrototypeOf(value);
  const registered = types.get(prototype);
  const kind = Object.hasOwn(BUILT_IN, tag) ? BUILT_IN[tag] : 'object';
  if (!registered && kind === 'object' && isHost(value)) return new Tracked(value, 'host', '');
  const field = privateFieldOf(prototype);
  if (field)
    return hidden(
      value,
      `has the private field ${field}, which cannot be read. Use hitconfirm/plugin, or an ordinary field`,
    );
  // By depth, not by identity, so that objects of another realm count too.
  const isBuiltIn = depthOf(prototype) === (kind === 'object' ? 1 : 2);
  const tracked = new Tracked(value, kind, registered ?? (prototype ? (isBuiltIn ? kind : '') : DICTIONARY));
  if (!tracked.type) tracked.problem = `is a ${value.constructor?.name}, which is not among the classes`;
  if (seesAll && tag === 'Error') return Object.assign(tracked, { keys: 'descriptors', except: WHEREABOUTS });
  return withKeys(tracked, value);
}

/** Such an object often holds a measure of the page, in which peers may differ. */
export function isGeometry({ type }: Tracked): boolean {
  return Object.hasOwn(GEOMETRY, type);
}

function constant(value: unknown, seesAll: boolean): Tracked {
  const isFunction = typeof value === 'function';
  const tracked = new Tracked(value, 'constant', isFunction && `${value.name}`.startsWith('bound ') ? value.name : '');
  if (!seesAll || !(value instanceof Object)) return tracked;
  const rest = isFunction ? NO_PROPERTIES : UNUSED_REGEXP;
  return Object.assign(tracked, { keys: 'descriptors', rest, except: STATIC_VARIABLES.get(value) });
}

function bytes(value: object, seesAll: boolean): Tracked {
  const isView = ArrayBuffer.isView(value);
  const tracked = new Tracked(value, 'bytes', isView ? typeName(value as TypedArray) : 'ArrayBuffer');
  if (!seesAll) return tracked;
  const { name } = value.constructor;
  // A Buffer adds nothing that a game could miss.
  const isSubclass = name !== tracked.type && name !== 'Buffer';
  if ((isSubclass || !isLong(value)) && keysOf(value).length) tracked.keys = 'descriptors';
  if (isSubclass || tracked.keys !== 'none') tracked.problem = `is a ${name} that holds more than its items`;
  return tracked;
}

export function isLong(value: unknown): boolean {
  return (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as unknown[]).length > LONGEST_LISTED;
}

/** For a class whose static fields are state. */
export function classifyStatics(type: object): Tracked {
  return Object.assign(new Tracked(type, 'object', ''), { keys: 'inherited' });
}

/** All but the items of an array. */
function keysOf(value: object): (string | symbol)[] {
  if (typeof value === 'function') return Object.keys(value);
  const keys = Reflect.ownKeys(value);
  if (ArrayBuffer.isView(value)) return keys.slice((value as TypedArray).length);
  return Array.isArray(value) ? keys.slice(keys.lastIndexOf('length') + 1) : keys;
}

/** The slow way. A getter alone is worked out from other state. With a setter it may stand for a hidden variable. */
export function savedKeysOf({ value, only, except }: Tracked): readonly (string | symbol)[] {
  const isSaved = (key: string | symbol): boolean => {
    const descriptor = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    return !except?.includes(key) && ('value' in descriptor || Boolean(descriptor.get && descriptor.set));
  };
  return only ?? keysOf(value as object).filter(isSaved);
}

/** The first property that the quick way of saving this value would miss. */
export function oddKeyOf({ value, kind }: Tracked): string | symbol | undefined {
  const isList = kind === 'array' || kind === 'bytes';
  return keysOf(value as object).find((key) => isList || typeof key === 'symbol' || isVeiled(value, key));
}

function isVeiled(value: unknown, key: PropertyKey): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
  return !descriptor.enumerable || !('value' in descriptor);
}

function withKeys(tracked: Tracked, value: object): Tracked {
  if (oddKeyOf(tracked) !== undefined) {
    tracked.keys = 'descriptors';
    const veiled = keysOf(value).find((key) => isVeiled(value, key));
    if (veiled !== undefined) tracked.problem ||= `has a getter or a hidden property of its own, ${String(veiled)}`;
  } else if (tracked.kind !== 'array') {
    tracked.keys = 'own';
    for (const _ in Object.getPrototypeOf(value)) tracked.keys = 'inherited';
  }
  return tracked;
}

function tagOf(value: object): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

function hidden(value: object, problem: string): Tracked {
  return Object.assign(new Tracked(value, 'hidden', ''), { problem });
}

function depthOf(prototype: object | null): number {
  return prototype ? 1 + depthOf(Object.getPrototypeOf(prototype)) : 0;
}

/** Every object of the platform names the global class that it is of. */
export function isHost(value: object): boolean {
  const tag = tagOf(value);
  if (tag === 'Object' || tag === 'Error' || tag === 'EventTarget') return false;
  const type = (globalThis as Record<string, unknown>)[tag];
  return value === globalThis || tag.includes('.') || (typeof type === 'function' && value instanceof type);
}

/** Only the source of a class shows its private fields. Private methods hold no state. */
function privateFieldOf(prototype: object | null): string | undefined {
  if (!prototype) return undefined;
  if (!privateFields.has(prototype)) {
    const source = Object.hasOwn(prototype, 'constructor') ? `${prototype.constructor}` : '';
    const names = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map(([, name]) => name);
    const methods = new Set(names(/[^.](#[\w$]+)(?=\s*\()/g));
    const field = names(/[\w$)\]?](?=\.(#[\w$]+))/g).find((name) => !methods.has(name));
    privateFields.set(prototype, field ?? privateFieldOf(Object.getPrototypeOf(prototype)));
  }
  return privateFields.get(prototype);
}
