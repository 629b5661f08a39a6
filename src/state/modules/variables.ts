// The variables of the modules that hitconfirm/plugin has prepared. They become state when the rules first use them.
import { currentScope } from '../../rollback/ambient.js';
import { isHost, STATIC_VARIABLES } from '../objects/classify.js';
import { pathAfter, stepTo } from '../objects/snapshot.js';

/** A name in a module's code: a variable of its own, or something that it has from elsewhere. */
export interface Binding {
  readonly get: () => unknown;
  /** The name under which it was imported. */
  readonly imported?: string;
  /** The last to be told that the rules use it. */
  user: Claimant | undefined;
}

export interface Variable extends Binding {
  /** Such as `stage.js:score`, and `score`. */
  readonly name: string;
  readonly key: string;
  readonly set?: (value: unknown) => void;
  readonly exports?: readonly string[];
  /** Its static fields that a comment excludes. */
  readonly skip?: readonly string[];
  /** The class that it is a static field of. */
  readonly owner?: object;
  /** Whether its module has got far enough to give it its value. */
  isSettled?: boolean;
}

export interface Claimant {
  use(binding: Binding): void;
}

/** In the order in which they were loaded. */
export const VARIABLES: Variable[] = [];
/** The path by which loading first led to an object. Later, a menu may have left another, and only on one peer. */
export const NAMES: Map<unknown, string> = /* @__PURE__ */ new Map();
/** The game whose turn it is with the modules, and the clock of its match. */
export const turn: { holder?: unknown; claimant?: Claimant; now?: () => number } = {};

/** Called on entering any function that mentions the binding. It is undefined if a cycle of imports has run it early. */
export function use(binding: Binding | undefined): void {
  if (binding === undefined || binding.user === turn.claimant || !currentScope()?.holdsClosures) return;
  binding.user = turn.claimant;
  turn.claimant?.use(binding);
}

/** Undefined for a variable whose declaration has not been reached. */
export function boundValue({ get }: Binding): unknown {
  try {
    return get();
  } catch {
    return undefined;
  }
}

export function settle(variable: Variable): void {
  if (variable.isSettled) return;
  variable.isSettled = true;
  const value = boundValue(variable);
  const isClass = typeof value === 'function' && !NAMES.has(value) && `${value}`.startsWith('class');
  nameAll(value, variable.name);
  if (isClass) trackStatics(value, variable);
}

/** Makes each static field a variable of its own, so that one which the rules never use is left alone. */
function trackStatics(type: object, { name, skip = [] }: Variable): void {
  const fields = Object.entries(Object.getOwnPropertyDescriptors(type)).filter(
    ([key, { enumerable, writable, configurable }]) => enumerable && writable && configurable && !skip.includes(key),
  );
  STATIC_VARIABLES.set(type, [...skip, ...fields.map(([key]) => key)]);
  for (const [key, field] of fields) {
    const get = (): unknown => field.value;
    const set = (value: unknown): void => {
      field.value = value;
    };
    const variable = { name: name + stepTo(key, 0), key, get, set, owner: type, user: undefined, isSettled: true };
    VARIABLES.push(variable);
    Object.defineProperty(type, key, {
      get(): unknown {
        use(variable);
        return field.value;
      },
      set(this: object, value: unknown): void {
        use(this === type ? variable : { get: (): object => this, user: undefined });
        // Through a subclass, an assignment makes a field of the subclass's own.
        if (this === type) set(value);
        else Object.defineProperty(this, key, { ...field, value });
      },
    });
  }
}

function nameAll(root: unknown, name: string): void {
  const waiting: [value: unknown, path: string][] = [[root, name]];
  for (const [value, path] of waiting) {
    if ((Object(value) !== value && typeof value !== 'symbol') || NAMES.has(value)) continue;
    NAMES.set(value, path);
    const isCollection = value instanceof Map || value instanceof Set;
    const isOpen = isCollection || Array.isArray(value) || typeof value === 'function';
    if (typeof value === 'symbol' || ArrayBuffer.isView(value) || (!isOpen && isHost(value as object))) continue;
    const entries: (readonly [unknown, unknown])[] = isCollection ? [...value.entries()] : [];
    for (const key of Object.keys(value as object)) {
      const isIndex = Array.isArray(value) && /^\d+$/.test(key);
      entries.push([isIndex ? +key : key, Object.getOwnPropertyDescriptor(value, key)?.value]);
    }
    for (const [index, [key, item]] of entries.entries()) waiting.push([item, pathAfter(path, stepTo(key, index))]);
  }
}
