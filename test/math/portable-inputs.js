// Seeded arguments for each function. They are made with exact operations alone, so they are the same in every engine.
import { fold } from '../e2e/engines-math.js';

export const SPECIAL = [0, 0.5, 1, 2, 3, 2.5, 1e22, Number.MIN_VALUE, Number.MAX_VALUE, Infinity, NaN].flatMap((x) => [
  x,
  -x,
]);

const bits = new DataView(new ArrayBuffer(8));

function twoTo(exponent) {
  bits.setBigUint64(0, exponent < -1022 ? 1n << BigInt(exponent + 1074) : BigInt(exponent + 1023) << 52n);
  return bits.getFloat64(0);
}

/** For each function, the kinds of argument that it may find hard, each as a function that draws one or a list. */
function kindsFrom(seed) {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 5;
  };
  const between = (low, high) => () => low + (high - low) * ((word() + (word() >> 1) / 67108864) / 134217728);
  const whole = (low, high) => () => Math.floor(between(low, high + 1)());
  const sized = (low, high) => () => between(1, 2)() * twoTo(whole(low, high)());
  const signed = (draw) => () => (word() & 1024 ? draw() : -draw());
  const near = (centre) => () => centre * (1 + signed(sized(-53, -2))());
  const list =
    (...draws) =>
    () =>
      draws.map((draw) => draw());
  const positive = sized(-1074, 1023);
  const any = signed(positive);
  const small = signed(sized(-60, 0));
  const usual = between(-4, 4);
  const belowOne = signed(() => 1 - sized(-53, -2)());
  const quarters = () => Math.floor(sized(0, 60)()) * (Math.PI / 2);
  /** A power that takes the base anywhere in the range of doubles. */
  const farPower = () => {
    const base = near(1)();
    return [base, between(-700, 700)() / (base - 1 || 1)];
  };
  const circular = [any, small, usual, between(-1000, 1000), sized(10, 70), quarters];
  const inverse = [between(-1, 1), belowOne, signed(near(0.5)), signed(sized(-60, -1)), signed(sized(-1074, -1))];
  const growing = [
    any,
    small,
    usual,
    between(-45, 45),
    between(-750, 750),
    signed(between(708, 711)),
    between(-746, -708),
  ];
  const logarithms = [positive, near(1), between(0, 4), between(0.98, 1.02), sized(-1074, -1020)];
  const points = [
    list(any, any),
    list(usual, usual),
    list(small, usual),
    list(sized(-1074, -1020), sized(-1074, -1020)),
  ];
  return {
    sin: circular,
    cos: circular,
    tan: circular,
    asin: inverse,
    acos: inverse,
    atan: [any, small, usual, between(0, 0.15), between(-100, 100)],
    atan2: [...points, list(between(0, 0.3), between(1, 2))],
    sinh: growing,
    cosh: growing,
    tanh: growing,
    asinh: [any, small, usual, sized(0, 40)],
    acosh: [sized(0, 1023), sized(0, 40), between(1, 4), () => 1 + sized(-53, 0)()],
    atanh: inverse,
    exp: growing,
    expm1: growing,
    log: logarithms,
    log1p: [positive, signed(sized(-60, -1)), belowOne, between(-1, 4)],
    log2: logarithms,
    log10: logarithms,
    pow: [
      list(between(0, 100), usual),
      list(positive, between(-1.1, 1.1)),
      list(between(0.5, 2), between(-1100, 1100)),
      list(usual, whole(-1100, 1100)),
      list(signed(sized(-40, 40)), whole(-30, 30)),
      list(any, whole(-3, 3)),
      farPower,
    ],
    cbrt: [any, usual, between(-1000, 1000), sized(-1074, -1020)],
    hypot: [...points, list(sized(1020, 1023), sized(1020, 1023)), list(...Array(7).fill(usual))],
  };
}

/** That many lists of arguments, which take each kind in turn. */
export function argumentsFor(name, count, seed = 1) {
  const kinds = kindsFrom(seed)[name];
  return Array.from({ length: count }, (_, i) => [kinds[i % kinds.length]()].flat());
}

/** A hash of each function's results. Engines may differ in the bits of a NaN, so it counts as an ordinary number. */
export function hashResults(functions) {
  const specials = SPECIAL.flatMap((x) => SPECIAL.map((y) => [x, y]));
  const hashOf = (name) =>
    [...specials, ...argumentsFor(name, 20_000)]
      .map((values) => functions[name](...values))
      .reduce((hash, result) => fold(hash, Number.isNaN(result) ? 12345 : result), 0);
  return Object.fromEntries(Object.keys(functions).map((name) => [name, hashOf(name)]));
}
