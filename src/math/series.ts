// Elementary functions on doubles, from `+ - * /` and `Math.sqrt` alone. IEEE 754 fixes every bit of those, and
// JavaScript may neither fuse nor reorder them. `Math.sin` and its kin are left to each engine, and do differ.

// A quarter turn in three parts. The first two are so short that their product with any count of quarters is exact.
const QUARTER_HIGH: number = 1.570796012878418;
const QUARTER_MIDDLE: number = 3.139164164167596e-7;
const QUARTER_LOW: number = 6.223372171896613e-14;

/** sin(x) / x when `first` is 1, and cos(x) when it is 0, by Taylor's series, for x up to an eighth of a turn. */
function taylor(x: number, first: number): number {
  const square = x * x;
  let sum = 1;
  for (let n = 16 + first; n > 1; n -= 2) sum = 1 - sum * (square / (n * (n - 1)));
  return sum;
}

function shiftedSine(size: number, quartersAhead: number): number {
  const quarters = Math.round(size / (Math.PI / 2));
  const rest = size - quarters * QUARTER_HIGH - quarters * QUARTER_MIDDLE - quarters * QUARTER_LOW;
  const quadrant = (quarters + quartersAhead) & 3;
  const value = quadrant & 1 ? taylor(rest, 0) : rest * taylor(rest, 1);
  return quadrant & 2 ? -value : value;
}

export function sine(radians: number): number {
  return radians < 0 ? -shiftedSine(-radians, 0) : shiftedSine(radians, 0);
}

export function cosine(radians: number): number {
  return shiftedSine(Math.abs(radians), 1);
}

/** x (1 + q/3 + q²/5 + …), which is atan(x) for q = -x², and atanh(x) for q = x². */
function oddSeries(x: number, q: number): number {
  let sum = 0;
  for (let n = 21; n > 0; n -= 2) sum = 1 / n + q * sum;
  return x * sum;
}

const halveTangent = (t: number): number => t / (1 + Math.sqrt(1 + t * t));

/** The angle of the point (x, y), from -π to π. 0 at the origin. */
export function arctangent(y: number, x: number): number {
  const across = Math.abs(x);
  const up = Math.abs(y);
  if (across === 0 && up === 0) return 0;
  const t = halveTangent(halveTangent(Math.min(across, up) / Math.max(across, up)));
  let angle = 4 * oddSeries(t, -t * t);
  if (up > across) angle = Math.PI / 2 - angle;
  if (x < 0) angle = Math.PI - angle;
  return y < 0 ? -angle : angle;
}

/** By squaring, since `**` is left to each engine too. */
export function wholePower(base: number, exponent: number): number {
  let result = 1;
  for (let left = Math.abs(exponent), factor = base; left > 0; left = Math.floor(left / 2), factor *= factor) {
    if (left % 2 === 1) result *= factor;
  }
  return exponent < 0 ? 1 / result : result;
}

// ln 2 in two parts, of which the first has an exact product with any count of doublings.
const LN2_HIGH: number = 0.6931471803691238;
const LN2_LOW: number = 1.9082149292705877e-10;

export function exponential(x: number): number {
  // Far outside the range of a Fixed, either way.
  if (Math.abs(x) > 64) return x < 0 ? 0 : Number.POSITIVE_INFINITY;
  const doublings = Math.round(x / Math.LN2);
  const rest = x - doublings * LN2_HIGH - doublings * LN2_LOW;
  let sum = 1;
  for (let n = 13; n > 0; n--) sum = 1 + sum * (rest / n);
  return sum * wholePower(2, doublings);
}

/** For a finite x above 0. */
export function logarithm(x: number): number {
  let doublings = 0;
  let rest = x;
  for (; rest > Math.SQRT2; rest /= 2) doublings++;
  for (; rest < Math.SQRT1_2; rest *= 2) doublings--;
  const t = (rest - 1) / (rest + 1);
  return doublings * LN2_HIGH + (doublings * LN2_LOW + 2 * oddSeries(t, t * t));
}
