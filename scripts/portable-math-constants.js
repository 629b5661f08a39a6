// Prints the constants of src/math/portable. Replays depend on their every bit: this shows where they come from.
import Decimal from 'decimal.js';

const D = Decimal.clone({ precision: 100 });
const exactly = (double) => new D(`${double < 0 ? '-' : ''}0b${Math.abs(double).toString(2)}`);

/** Doubles that add up to the value, each with at most that many bits. */
function parts(value, ...widths) {
  let rest = value;
  return widths.map((bits) => {
    const unit = D.pow(2, rest.abs().log(2).floor().toNumber() + 1 - bits);
    const part = rest.toNearest(unit).toNumber();
    rest = rest.minus(exactly(part));
    return part;
  });
}

/** The coefficients, lowest first, of the polynomial that meets f at Chebyshev's points between 0 and `end`. */
function fit(f, end, count) {
  const points = Array.from({ length: count }, (_, i) =>
    D.acos(-1)
      .times(i + 0.5)
      .div(count)
      .cos()
      .plus(1)
      .times(end / 2),
  );
  const terms = points.map(f);
  for (let order = 1; order < count; order++) {
    for (let i = count - 1; i >= order; i--)
      terms[i] = terms[i].minus(terms[i - 1]).div(points[i].minus(points[i - order]));
  }
  for (let from = count - 2; from >= 0; from--) {
    for (let i = from; i < count - 1; i++) terms[i] = terms[i].minus(terms[i + 1].times(points[from]));
  }
  // Later terms count for less, and need fewer digits.
  return terms.map((term, i) => Number(term.toFixed(17 - Math.ceil(i * 0.55))));
}

console.log({
  quarterTurn: parts(D.acos(0), 53, 53, 53),
  shortQuarterTurn: parts(D.acos(0), 33),
  step: parts(D.ln(2).div(128), 35, 53),
  stepRatio: BigInt(D.pow(2, 96 + 1 / 128).toFixed(0)),
  log2: parts(D.ln(2).pow(-1), 24, 53),
  log10: parts(D.ln(10).pow(-1), 24, 53),
  arcsine: fit((z) => z.sqrt().asin().div(z.sqrt()).minus(1).div(z), 0.25, 12),
});
