// The globals that differ among machines. While a game's rules run, they are swapped for ones that do not.
import { PORTABLE_MATH } from '../math/portable.js';

export type TimerCallback = (...parameters: unknown[]) => unknown;

/** What the rules that are running get in place of the machine's. */
export interface RulesScope {
  /** Milliseconds of game time. */
  readonly now: number;
  /** Whether the state is of a kind that can hold timers and the variables of modules. */
  readonly holdsClosures: boolean;
  random(): number;
  /** Returns the timer's id, or undefined to leave the timer to the page. */
  setTimer(callback: TimerCallback, ms: unknown, repeats: boolean, parameters: unknown[]): number | undefined;
  /** Returns whether the id is one of the match's. */
  clearTimer(id: unknown): boolean;
  /** Has `call` made once, however often its frame is simulated. `key` tells one such call from another. */
  callOnce(key: string, call: () => void): void;
}

type Swapped = keyof typeof PORTABLE_MATH | 'random';
type TimerName = 'setTimeout' | 'setInterval' | 'clearTimeout' | 'clearInterval';
type Host = Record<TimerName, TimerCallback> & { Date: DateConstructor; performance: { now(): number } };

interface Globals {
  readonly math: Pick<Math, Swapped>;
  readonly host: Host;
}

/** There is one for all copies of the library, since a server loads games that were bundled with their own. */
interface Ambient {
  scope: RulesScope | undefined;
  /** The page's own functions, while they are swapped out. */
  readonly page: Globals;
  ours: Globals;
}

/** What `Date.now()` gives on frame 0. Replays depend on it. */
const EPOCH: number = 1_700_000_000_000;
const SHARED: unique symbol = /* @__PURE__ */ Symbol.for('hitconfirm.ambient.1');
const host = globalThis as unknown as Host & { [SHARED]?: Ambient };

let known: Ambient | undefined;

function ambient(): Ambient {
  if (!known) {
    const ours = rulesGlobals();
    host[SHARED] ??= { scope: undefined, page: rulesGlobals(), ours };
    known = host[SHARED];
  }
  return known;
}

/** Undefined outside the rules. */
export function currentScope(): RulesScope | undefined {
  return (known ?? host[SHARED])?.scope;
}

/** Gives the globals to `scope`, or with undefined back to the page. Returns who had them, to be given them again. */
export function switchScope(scope: RulesScope | undefined): RulesScope | undefined {
  const shared = ambient();
  const { scope: before, page, ours } = shared;
  if (scope && !before) {
    readGlobals(page);
    writeGlobals(ours);
  } else if (before && !scope) writeGlobals(page);
  shared.scope = scope;
  return before;
}

/**
 * Calls `action` with the page's own `Math`, clock and timers, from inside a game's rules. It is for sound and logging:
 * nothing that it finds out may reach the state. A rollback calls it again, which `asEffect` avoids.
 */
export function outside<Result>(action: () => Result): Result {
  const scope = currentScope();
  if (!scope) return action();
  switchScope(undefined);
  try {
    return action();
  } finally {
    switchScope(scope);
  }
}

/** A `Date` whose present is the game time that `clock` gives, or the page's when that is undefined. */
export function dateOn(clock: () => number | undefined): DateConstructor {
  const now = (): number => {
    const time = clock();
    return time === undefined ? host.Date.now() : EPOCH + Math.floor(time);
  };
  return new Proxy(Date, {
    construct: (Native, given, Type): object => Reflect.construct(Native, given.length ? given : [now()], Type),
    apply: (Native): string => `${new Native(now())}`,
    get: (Native, key): unknown => (key === 'now' ? now : Reflect.get(Native, key)),
  });
}

/** The page's function of that name, outside the rules, and inside them the match's. */
export function timerFunction(name: TimerName): TimerCallback {
  return (...given: unknown[]): unknown => {
    const [first, ms, ...parameters] = given;
    const scope = currentScope();
    const handled = name.startsWith('set')
      ? scope?.setTimer(first as TimerCallback, ms, name === 'setInterval', parameters)
      : scope?.clearTimer(first);
    if (handled) return handled === true ? undefined : handled;
    return outside(() => host[name](...given));
  };
}

/** The rules may keep one of these in a field, so each is the page's own again when it is called from outside them. */
function rulesGlobals(): Globals {
  return {
    math: { ...PORTABLE_MATH, random: (): number => currentScope()?.random() ?? Math.random() },
    host: {
      Date: dateOn(() => currentScope()?.now),
      performance: { now: (): number => currentScope()?.now ?? host.performance.now() },
      setTimeout: timerFunction('setTimeout'),
      setInterval: timerFunction('setInterval'),
      clearTimeout: timerFunction('clearTimeout'),
      clearInterval: timerFunction('clearInterval'),
    },
  };
}

// These two are written out, since they run on every step. A loop over the names takes thirty times as long, and one
// function for both directions three times.
function readGlobals({ math, host: to }: Globals): void {
  to.performance.now = host.performance.now;
  to.Date = host.Date;
  to.setTimeout = host.setTimeout;
  to.setInterval = host.setInterval;
  to.clearTimeout = host.clearTimeout;
  to.clearInterval = host.clearInterval;
  math.random = Math.random;
  math.sin = Math.sin;
  math.cos = Math.cos;
  math.tan = Math.tan;
  math.asin = Math.asin;
  math.acos = Math.acos;
  math.atan = Math.atan;
  math.atan2 = Math.atan2;
  math.sinh = Math.sinh;
  math.cosh = Math.cosh;
  math.tanh = Math.tanh;
  math.asinh = Math.asinh;
  math.acosh = Math.acosh;
  math.atanh = Math.atanh;
  math.exp = Math.exp;
  math.expm1 = Math.expm1;
  math.log = Math.log;
  math.log1p = Math.log1p;
  math.log2 = Math.log2;
  math.log10 = Math.log10;
  math.pow = Math.pow;
  math.cbrt = Math.cbrt;
  math.hypot = Math.hypot;
}

function writeGlobals({ math, host: from }: Globals): void {
  host.performance.now = from.performance.now;
  host.Date = from.Date;
  host.setTimeout = from.setTimeout;
  host.setInterval = from.setInterval;
  host.clearTimeout = from.clearTimeout;
  host.clearInterval = from.clearInterval;
  Math.random = math.random;
  Math.sin = math.sin;
  Math.cos = math.cos;
  Math.tan = math.tan;
  Math.asin = math.asin;
  Math.acos = math.acos;
  Math.atan = math.atan;
  Math.atan2 = math.atan2;
  Math.sinh = math.sinh;
  Math.cosh = math.cosh;
  Math.tanh = math.tanh;
  Math.asinh = math.asinh;
  Math.acosh = math.acosh;
  Math.atanh = math.atanh;
  Math.exp = math.exp;
  Math.expm1 = math.expm1;
  Math.log = math.log;
  Math.log1p = math.log1p;
  Math.log2 = math.log2;
  Math.log10 = math.log10;
  Math.pow = math.pow;
  Math.cbrt = math.cbrt;
  Math.hypot = math.hypot;
}
