import Decimal from 'decimal.js';

const D = Decimal.clone({ precision: 40 });
/** Enough digits to take whole turns out of the largest double. */
const Wide = Decimal.clone({ precision: 400 });
const TURN = Wide.acos(-1).times(2);

/** A double's own value. Its decimal text would only be near it. */
const exactly = (x) => new Wide(`${x < 0 ? '-' : ''}0b${Math.abs(x).toString(2)}`);
const Angle = Decimal.clone({ precision: 70 });
const angle = (x) => new Angle(x.mod(TURN)).toSignificantDigits();
const short = (x) => new Angle(x).toSignificantDigits();
/** Past 800 a result no longer changes as a double, and the oracle would take very long. */
const grow = (x) => Angle.exp(short(x.clamp(-800, 800)));
/** For functions that are x to 40 digits near 0, where their formula would cancel. */
const unlessTiny = (f) => (x) => (x.abs().lt(1e-40) ? x : f(x));

const ORACLE = {
  sin: (x) => angle(x).sin(),
  cos: (x) => angle(x).cos(),
  tan: (x) => angle(x).sin().div(angle(x).cos()),
  asin: unlessTiny((x) => D.asin(short(x))),
  acos: (x) => D.acos(short(x)),
  atan: (x) =>
    x.abs().gt(1)
      ? D.acos(0)
          .times(x.s)
          .minus(D.atan(D.div(1, x)))
      : D.atan(short(x)),
  atan2: (y, x) => ORACLE.atan(D.div(y, x)).plus(x.isNegative() ? D.acos(-1).times(y.s) : 0),
  sinh: unlessTiny((x) => grow(x).minus(grow(x.neg())).div(2)),
  cosh: (x) => grow(x).plus(grow(x.neg())).div(2),
  tanh: (x) => ORACLE.sinh(x).div(ORACLE.cosh(x)),
  asinh: unlessTiny((x) => short(x).pow(2).plus(1).sqrt().plus(x.abs()).ln().times(x.s)),
  acosh: (x) => short(x).pow(2).minus(1).sqrt().plus(x).ln(),
  atanh: unlessTiny((x) => Angle.div(x.plus(1), x.neg().plus(1)).ln().div(2)),
  exp: grow,
  expm1: unlessTiny((x) => grow(x).minus(1)),
  log: (x) => D.ln(short(x)),
  log1p: unlessTiny((x) => D.ln(short(x.plus(1)))),
  log2: (x) => ORACLE.log(x).div(D.ln(2)),
  log10: (x) => ORACLE.log(x).div(D.ln(10)),
  pow: (x, y) => D.pow(short(x), short(y)),
  cbrt: (x) => D.cbrt(short(x)),
  hypot: (...sides) => D.hypot(...sides.map(short)),
};

/** How far a result is from the truth, in units of the last place of a double of the truth's size. */
export function ulpsOff(name, values, result) {
  const truth = ORACLE[name](...values.map(exactly));
  const rounded = truth.toNumber();
  if (!Number.isFinite(rounded) || !Number.isFinite(result)) return Object.is(result, rounded) ? 0 : Infinity;
  const size = Math.max(Math.abs(rounded), 2 ** -1022);
  let exponent = Math.min(Math.round(Math.log2(size)), 1023);
  if (exponent > -1022 && truth.abs().lt(D.pow(2, exponent))) exponent--;
  return D.sub(exactly(result), truth)
    .abs()
    .div(D.pow(2, exponent - 52))
    .toNumber();
}
