import { HitconfirmError } from '../../base/error.js';

/** Listing the keys of an array makes a string of each index, so a check lists only so many items of long arrays. */
export const FEW_ITEMS: number = 1024;
export const MANY_ITEMS: number = 2 ** 17;
export const SHORT_ARRAY: number = 32;
/** An array may be far longer than what it holds. */
const FURTHEST_ITEM: number = 2 ** 21;

/** Deeply frozen objects that have passed. */
const constants: WeakSet<object> = /* @__PURE__ */ new WeakSet();

export function pathStep(key: string | symbol): string {
  if (typeof key === 'symbol') return `[${String(key)}]`;
  if (/^\d+$/.test(key)) return `[${key}]`;
  return /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export function isIndex(key: string, length: number): boolean {
  return `${Number(key) >>> 0}` === key && Number(key) < length;
}

/**
 * Throws at a property that a save would drop or turn into a fixed value. It is too slow to run at every save.
 * `altered` is known to have got either a property, if it is an array, or another prototype.
 */
export function checkProperties(
  state: unknown,
  maxItems: number,
  maxObjects: number = Number.POSITIVE_INFINITY,
  altered?: object,
): void {
  let itemsLeft = maxItems;
  const seen = new Set<object>();
  const path: (string | symbol)[] = [];
  const refuse = (what: string, advice: string = 'Use an ordinary field of an object'): never => {
    const problem = `is ${what}, which plain state cannot keep. ${advice}`;
    throw new HitconfirmError('invalid-state', `state${path.map(pathStep).join('')} ${problem}`);
  };
  /** Returns whether the value can never change. */
  const check = (value: unknown): boolean => {
    if (typeof value !== 'object' || !value || constants.has(value)) return true;
    if (seen.has(value) || seen.size >= maxObjects) return false;
    seen.add(value);
    const isArray = Array.isArray(value);
    const isList = isArray || ArrayBuffer.isView(value);
    const { length } = value as unknown[];
    const isLong = isList && value !== altered && length > Math.max(SHORT_ARRAY, itemsLeft);
    if (isList && !isLong) itemsLeft -= length;
    let isConstant = !isLong && Object.isFrozen(value);
    const keys = isLong
      ? Object.getOwnPropertySymbols(value)
      : Reflect.ownKeys(value).slice(isList && !isArray ? length : 0);
    for (const key of keys) {
      if (isArray && key === 'length') continue;
      path.push(key);
      if (typeof key === 'symbol') refuse('under a symbol key');
      if (isList && !isIndex(key as string, length)) refuse('a property of an array');
      const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
      if (!('value' in property)) refuse('a getter or a setter');
      if (!property.enumerable) refuse('not enumerable');
      isConstant = check(property.value) && isConstant;
      path.pop();
    }
    if (value === altered) refuse('an object whose prototype was changed', 'Make a new object instead');
    for (let i = 0; isLong && isArray && i < Math.min(length, FURTHEST_ITEM) && seen.size < maxObjects; i++) {
      if (typeof value[i] !== 'object') continue;
      path.push(`${i}`);
      check(value[i]);
      path.pop();
    }
    if (isConstant) constants.add(value);
    return isConstant;
  };
  check(state);
}
