import { checkFunction } from '../base/error.js';
import { currentScope } from './ambient.js';

const numbers: WeakMap<object, number> = /* @__PURE__ */ new WeakMap();
let count: number = 0;

/**
 * Wraps a function such as `playSound`, so that the rules can call it from anywhere and it runs once, after the tick,
 * however often a rollback repeats the call. Outside the rules it is called at once.
 */
export function asEffect<This, Parameters extends unknown[]>(
  effect: (this: This, ...parameters: Parameters) => unknown,
): (this: This, ...parameters: Parameters) => void {
  checkFunction("asEffect's argument", effect);
  return function (this: This, ...parameters: Parameters): void {
    const scope = currentScope();
    const call = (): void => void effect.apply(this, parameters);
    // A number that stands alone says which sound. Among others it says where or how loud, which a rollback may change.
    const named = parameters.length === 1 ? parameters : parameters.filter((value) => typeof value !== 'number');
    if (scope) scope.callOnce([effect, this, ...named].map(nameOf).join('\n'), call);
    else call();
  };
}

/** A rollback makes the game's own objects anew, so those are known by their text, and the browser's by identity. */
function nameOf(value: unknown): string {
  if (Object(value) !== value) return String(value);
  const object = value as object;
  const isData = typeof value !== 'function' && Object.keys(object).length > 0;
  if (isData) return `${Object.values(object).filter((field) => typeof field === 'string')}`;
  if (Object.prototype.toString.call(value).match(/ (Object|Array)]/)) return '';
  if (!numbers.has(object)) numbers.set(object, count++);
  return `#${numbers.get(object)}`;
}
