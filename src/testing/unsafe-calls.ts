import { currentScope } from '../rollback/ambient.js';

type Callable = (this: unknown, ...parameters: unknown[]) => unknown;

const GOES_ON: string = 'goes on after the tick, where nothing rolls back';
const LOCAL_TIME: string =
  'getTimezoneOffset getFullYear getMonth getDate getDay getHours getMinutes toString toDateString toTimeString';

/** What no match can make safe: each owner with its name, the functions, and why. */
function unsafeCalls(): [owner: object, name: string, keys: string, why: string][] {
  const language = 'follows the language of the machine';
  return [
    [crypto, 'crypto.', 'getRandomValues randomUUID', 'differs between peers. Math.random is safe'],
    [Intl, 'Intl.', Object.getOwnPropertyNames(Intl).join(' '), language],
    [String.prototype, '', 'localeCompare toLocaleLowerCase toLocaleUpperCase', language],
    [Number.prototype, '', 'toLocaleString', language],
    [Date.prototype, '', 'toLocaleString toLocaleDateString toLocaleTimeString', language],
    [Date.prototype, '', LOCAL_TIME, 'follows the time zone of the machine'],
    [globalThis, '', 'requestAnimationFrame queueMicrotask fetch', GOES_ON],
  ];
}

/** Reports the calls that the rules must not make, until the returned function is called. */
export function flagUnsafeCalls(report: (problem: string) => void): () => void {
  const undo: (() => void)[] = [];
  /** `check` sees the arguments of a call from the rules, and may change them. */
  const watch = (owner: object, key: string, check: (parameters: unknown[]) => void): void => {
    const original = Reflect.get(owner, key) as Callable;
    if (typeof original !== 'function') return;
    const checked = (parameters: unknown[]): unknown[] => {
      if (currentScope()) check(parameters);
      return parameters;
    };
    const wasOwn = Object.hasOwn(owner, key);
    const watched = new Proxy(original, {
      apply: (_, self, parameters): unknown => Reflect.apply(original, self, checked(parameters)),
      construct: (_, parameters): object => Reflect.construct(original, checked(parameters)),
    });
    Reflect.set(owner, key, watched);
    undo.push(() => (wasOwn ? Reflect.set(owner, key, original) : Reflect.deleteProperty(owner, key)));
  };
  for (const [owner, name, keys, why] of unsafeCalls()) {
    for (const key of keys.split(' ')) watch(owner, key, () => report(`the game called ${name}${key}, which ${why}`));
  }
  for (const key of ['sort', 'toSorted']) {
    watch(Array.prototype, key, (parameters) => {
      if (typeof parameters[0] === 'function') parameters[0] = watchedOrder(parameters[0] as Callable, report);
    });
  }
  // `await` calls no method of a promise, but it reads the constructor, as `then` does.
  const get = (): unknown => {
    const advice = 'Count frames, or use setTimeout with objectState. A sound belongs in asEffect';
    if (currentScope()) report(`the game used await or then, which ${GOES_ON}. ${advice}`);
    return Promise;
  };
  const field = Object.getOwnPropertyDescriptor(Promise.prototype, 'constructor') as PropertyDescriptor;
  Object.defineProperty(Promise.prototype, 'constructor', { get });
  undo.push(() => Object.defineProperty(Promise.prototype, 'constructor', field));
  return (): void => {
    for (const putBack of undo) putBack();
  };
}

/** Engines compare the items in different orders, which shows unless the comparison is a true one. */
function watchedOrder(compare: Callable, report: (problem: string) => void): Callable {
  return (a, b): unknown => {
    const order = compare(a, b);
    if (typeof order === 'boolean' || Math.sign(order as number) - Math.sign(compare(a, b) as number)) {
      const advice = 'Return a difference such as a.x - b.x, and shuffle by swapping items';
      report(
        `the game sorted by a random or true-or-false comparison, whose result differs between engines. ${advice}`,
      );
    }
    return order;
  };
}
