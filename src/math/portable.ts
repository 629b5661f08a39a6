import { acos, asin, atan, atan2, cos, sin, tan } from './portable/circular.js';
import { cosh, exp, expm1, sinh, tanh } from './portable/exponential.js';
import { acosh, asinh, atanh, log, log1p, log2, log10 } from './portable/logarithm.js';
import { cbrt, hypot, pow } from './portable/power.js';

/**
 * Every function of `Math` that ECMAScript lets an engine approximate, built from operations whose every bit is fixed.
 * Replays depend on these results, so even the order of a sum in them must never change.
 */
export const PORTABLE_MATH = {
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  pow,
  cbrt,
  hypot,
} satisfies Partial<Math>;
