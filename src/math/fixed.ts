import { HitconfirmError, show } from '../base/error.js';

declare const brand: unique symbol;

/** A fixed-point number: a whole count of 1/65536ths. Make one with `fx`, and compare them with `<` and `===`. */
export type Fixed = number & { readonly [brand]: 'Fixed' };

export const SCALE: number = 65536;
/** 0 as a Fixed. */
export const ZERO = 0 as Fixed;
/** 0.5 as a Fixed. */
export const HALF = 32768 as Fixed;
/** 1 as a Fixed, which is 65,536 steps. */
export const ONE = 65536 as Fixed;
/** The smallest step. */
export const EPSILON = 1 as Fixed;
/** 2^47 - 1 steps, one step short of 2,147,483,648. The range is the same on both sides of zero. */
export const MAX_FIXED = 140737488355327 as Fixed;

const LARGEST_EXACT: number = 9007199254740991;

/** Whether the value is a whole number of steps within the range. */
export function isFixed(value: unknown): value is Fixed {
  return Number.isInteger(value) && Math.abs(value as number) <= MAX_FIXED;
}

/** The way out of every operation: it refuses what is out of range, and adding 0 turns -0 into 0. */
export function checked(steps: number, operation: string): Fixed {
  if (isFixed(steps)) return (steps + 0) as Fixed;
  throw failure(steps, operation);
}

function failure(steps: number, operation: string): HitconfirmError {
  return typeof steps === 'number' && Math.abs(steps) > MAX_FIXED
    ? new HitconfirmError('math-overflow', `${operation} overflowed: a Fixed must be less than 2147483648 in size`)
    : new HitconfirmError('invalid-fixed', `${operation} was given something that is not a Fixed. Make one with fx()`);
}

export function outOfDomain(problem: string): HitconfirmError {
  return new HitconfirmError('math-domain', problem);
}

/** Halves go away from zero, so that mirrored values round alike. */
export function nearest(steps: number, operation: string): Fixed {
  return checked(steps < 0 ? -Math.round(-steps) : Math.round(steps), operation);
}

/** The nearest Fixed to a number. */
export function fx(value: number): Fixed {
  if (typeof value === 'number' && !Number.isNaN(value)) return nearest(value * SCALE, 'fx');
  throw new HitconfirmError('invalid-fixed', `fx takes a number, not ${show(value)}`);
}

/** The exact value, for drawing. */
export function toNumber(value: Fixed): number {
  return value / SCALE;
}

/** `a + b`, exactly. */
export function add(a: Fixed, b: Fixed): Fixed {
  return checked(a + b, 'add');
}

/** `a - b`, exactly. */
export function sub(a: Fixed, b: Fixed): Fixed {
  return checked(a - b, 'sub');
}

/** The exact product in steps, cut toward zero, with no check of range. NaN unless both are whole. */
export function product(a: number, b: number): number {
  if (!Number.isInteger(a) || !Number.isInteger(b)) return Number.NaN;
  const whole = a * b;
  if (Math.abs(whole) <= LARGEST_EXACT) return Math.trunc(whole / SCALE);
  // The parts share a sign, so each is exact whenever their sum is in range.
  const aHigh = Math.trunc(a / SCALE);
  const bHigh = Math.trunc(b / SCALE);
  const bLow = b - bHigh * SCALE;
  return a * bHigh + aHigh * bLow + Math.trunc(((a - aHigh * SCALE) * bLow) / SCALE);
}

/** Exact, then cut toward zero. */
export function mul(a: Fixed, b: Fixed): Fixed {
  return checked(product(a, b), 'mul');
}

export function checkDivisor(divisor: number, operation: string): void {
  if (divisor === 0) throw new HitconfirmError('division-by-zero', `${operation} cannot divide by zero`);
}

/** Exact, then cut toward zero. */
export function div(a: Fixed, b: Fixed): Fixed {
  checkDivisor(checked(b, 'div'), 'div');
  const scaled = checked(a, 'div') * SCALE;
  if (Math.abs(scaled) <= LARGEST_EXACT) return checked(Math.trunc(scaled / b), 'div');
  // The remainder is exact, so this quotient is within 1/32 of the whole number that is wanted.
  return nearest((scaled - (scaled % b)) / b, 'div');
}

/** The remainder, with the sign of `a`, as `%` gives it. */
export function rem(a: Fixed, b: Fixed): Fixed {
  checkDivisor(b, 'rem');
  return checked(a % b, 'rem');
}

/** `-value`, but never -0. */
export function neg(value: Fixed): Fixed {
  return checked(-value, 'neg');
}

/** The value without its sign. */
export function abs(value: Fixed): Fixed {
  return checked(Math.abs(value), 'abs');
}

/** `ONE`, `ZERO` or minus `ONE`. */
export function sign(value: Fixed): Fixed {
  return checked(Math.sign(value) * SCALE, 'sign');
}

/** The lesser of the two. */
export function min(a: Fixed, b: Fixed): Fixed {
  return checked(Math.min(a, b), 'min');
}

/** The greater of the two. */
export function max(a: Fixed, b: Fixed): Fixed {
  return checked(Math.max(a, b), 'max');
}

/** The nearest value from `low` to `high`. It is an error if `low` is above `high`. */
export function clamp(value: Fixed, low: Fixed, high: Fixed): Fixed {
  if (low > high) throw outOfDomain(`clamp needs low <= high, not ${toNumber(low)} and ${toNumber(high)}`);
  return checked(Math.min(Math.max(value, low), high), 'clamp');
}

/** Rounds down to a whole number. */
export function floor(value: Fixed): Fixed {
  return checked(Math.floor(value / SCALE) * SCALE, 'floor');
}

/** Rounds up to a whole number. */
export function ceil(value: Fixed): Fixed {
  return checked(Math.ceil(value / SCALE) * SCALE, 'ceil');
}

/** Rounds toward zero, to a whole number. */
export function trunc(value: Fixed): Fixed {
  return checked(Math.trunc(value / SCALE) * SCALE, 'trunc');
}

/** Halves go away from zero. */
export function round(value: Fixed): Fixed {
  return checked(nearest(value / SCALE, 'round') * SCALE, 'round');
}

/** Exactly `from` at 0 and `to` at 1. `t` is not clamped. */
export function lerp(from: Fixed, to: Fixed, t: Fixed): Fixed {
  return checked(from + product(to - from, t), 'lerp');
}

/** Goes up to `distance` toward `to`, and never past it. */
export function moveToward(from: Fixed, to: Fixed, distance: Fixed): Fixed {
  if (distance < 0) throw outOfDomain(`moveToward needs a distance of 0 or more, not ${toNumber(distance)}`);
  return checked(Math.min(Math.max(to, from - distance), from + distance), 'moveToward');
}

/** Eases from 0, where `value` is `from`, to 1, where it is `to`. */
export function smoothstep(from: Fixed, to: Fixed, value: Fixed): Fixed {
  checkDivisor(to - from, 'smoothstep between equal edges');
  const t = Math.min(Math.max((value - from) / (to - from), 0), 1);
  return nearest(t * t * (3 - 2 * t) * SCALE, 'smoothstep');
}
