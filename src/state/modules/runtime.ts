// A tracked module's view of its surroundings. Within the rules it is theirs, and outside them it stays close to that.
import { hashText } from '../../bytes/hash.js';
import { PORTABLE_MATH } from '../../math/portable.js';
import { currentScope, dateOn, type TimerCallback, timerFunction } from '../../rollback/ambient.js';
import { randomAt } from '../../rollback/rules-runner.js';
import { type Binding, settle, turn, VARIABLES, type Variable } from './variables.js';

/** The module whose top level is running. */
let loading: TrackedModule | undefined;
const globals: Record<string, Variable> = /* @__PURE__ */ Object.create(null);

class TrackedModule {
  readonly #id: string;
  readonly #variables: Variable[] = [];
  readonly #copies: Map<string, number> = new Map();
  #draws: number = 0;

  constructor(id: string) {
    this.#id = id;
    this.resume(undefined);
  }

  variable(key: string, get: () => unknown, more: Pick<Variable, 'set' | 'exports' | 'skip'> = {}): Variable {
    // Functions that run once may each have a variable of one name.
    const copy = (this.#copies.get(key) ?? 0) + 1;
    this.#copies.set(key, copy);
    return this.#add({ name: `${this.#id}:${key}${copy > 1 ? `~${copy}` : ''}`, key, get, ...more, user: undefined });
  }

  /** A global is the game's own, and not the page's, once a tracked module has code that assigns to it. */
  assigns(key: string): void {
    if (!VARIABLES.includes(onWindow(key))) this.#add(onWindow(key)).user = undefined;
  }

  #add(variable: Variable): Variable {
    this.#variables.push(variable);
    VARIABLES.push(variable);
    return variable;
  }

  /** Seeded by the file's name without its folders, so that it may move. */
  random(): number {
    return randomAt(hashText(this.#id.replace(/.*\/|\.\w+$/g, '')), 0, this.#draws++);
  }

  pause<Value>(awaited: Value): Value {
    loading = undefined;
    return awaited;
  }

  resume<Value>(result: Value): Value {
    loading = this;
    // In case it throws.
    Promise.resolve().then(() => this.pause(undefined));
    return result;
  }

  loaded(): void {
    loading = undefined;
    for (const variable of this.#variables) settle(variable);
  }
}

export function trackModule(id: string): TrackedModule {
  return new TrackedModule(id);
}

export function borrow(get: () => unknown, imported?: string): Binding {
  return { get, imported, user: undefined };
}

export function onWindow(key: string): Variable {
  const set = (value: unknown): void => void Reflect.set(globalThis, key, value);
  globals[key] ??= {
    name: `window:${key}`,
    key,
    get: (): unknown => Reflect.get(globalThis, key),
    set,
    user: undefined,
  };
  return globals[key];
}

export function pow(base: number, exponent: number): number {
  // BigInts are exact everywhere, and a mix of the two kinds throws as it should.
  return typeof base === 'bigint' || typeof exponent === 'bigint'
    ? base ** exponent
    : PORTABLE_MATH.pow(base, exponent);
}

function gameTime(): number | undefined {
  return currentScope()?.now ?? (loading ? 0 : turn.now?.());
}

const moduleMath: Math = Object.assign(Object.create(Math, Object.getOwnPropertyDescriptors(Math)), PORTABLE_MATH, {
  random: (): number => currentScope()?.random() ?? loading?.random() ?? Math.random(),
});

const moduleDate: DateConstructor = /* @__PURE__ */ dateOn(gameTime);

const now = (): number => gameTime() ?? performance.now();
const modulePerformance: object = /* @__PURE__ */ new Proxy(
  {},
  {
    get(_, key): unknown {
      const member = key === 'now' ? now : Reflect.get(performance, key);
      return typeof member === 'function' && member !== now ? member.bind(performance) : member;
    },
  },
);

export { moduleDate as Date, moduleMath as Math, modulePerformance as performance };

// For a module that keeps one of them under another name.
export const setTimeout: TimerCallback = /* @__PURE__ */ timerFunction('setTimeout');
export const setInterval: TimerCallback = /* @__PURE__ */ timerFunction('setInterval');
export const clearTimeout: TimerCallback = /* @__PURE__ */ timerFunction('clearTimeout');
export const clearInterval: TimerCallback = /* @__PURE__ */ timerFunction('clearInterval');
