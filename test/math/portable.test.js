import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { PORTABLE_MATH } from '../../src/math/portable.js';
import { PINNED_HASHES } from './portable-hashes.js';
import { argumentsFor, hashResults, SPECIAL } from './portable-inputs.js';
import { ulpsOff } from './portable-oracle.js';

const { sin, cos, asin, acos, atan, atan2, cosh, tanh, exp, log, log2, log10, pow, cbrt, hypot } = PORTABLE_MATH;
const { PI, E } = Math;
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** Of all doubles, the one nearest to a whole number of quarter turns. */
const NEAREST_TO_A_QUARTER = 6381956970095103 * 2 ** 797;
const ANGLES = [PI / 4, PI / 2, PI, 29 * (PI / 2), 4e12, 4e12 + 0.001, 1e22, 1e300, NEAREST_TO_A_QUARTER];
const EDGES = {
  sin: ANGLES,
  cos: ANGLES,
  tan: ANGLES,
  exp: [709.782712893384, 709.7827128933841, -745.13, -745.14],
  sinh: [710.4758600739439, 710.475860073944],
  cosh: [710.4758600739439, 710.475860073944],
  log: [Number.MIN_VALUE, Number.MAX_VALUE, 1 - 2 ** -53, 1 + 2 ** -52],
  cbrt: [Number.MIN_VALUE, Number.MAX_VALUE],
  pow: [
    [1 + 2 ** -52, 3e18],
    [1 - 2 ** -53, 6e18],
    [Number.MAX_VALUE, -1],
    [1.999, 949],
    [0.999, -633],
  ],
};

describe.each(Object.keys(PORTABLE_MATH))('%s', (name) => {
  const ours = PORTABLE_MATH[name];

  test('is within 2 ulp of the truth', () => {
    const cases = [...argumentsFor(name, 150), ...(EDGES[name] ?? []).map((edge) => [edge].flat())];
    expect(cases.filter((values) => !(ulpsOff(name, values, ours(...values)) <= 2))).toEqual([]);
  });

  test("has Math's zeros, infinities and NaNs, and coerces as it does", () => {
    const values = [...SPECIAL, '1', '-0', '', 'x', null, undefined, true, [2], { valueOf: () => -0.5 }];
    const cases = [
      [],
      ...values.flatMap((x) => [
        [x],
        ...values.flatMap((y) => [
          [x, y],
          [x, y, 2],
        ]),
      ]),
    ];
    const agrees = (got, wanted) =>
      Object.is(got, wanted) || (typeof got === 'number' && Math.abs(got / wanted - 1) < 1e-15);
    expect(cases.filter((each) => !agrees(ours(...each), Math[name](...each)))).toEqual([]);
    expect(() => ours(1n, 1n)).toThrow(TypeError);
  });
});

test('the oracle tells a wrong last place', () => {
  expect(ulpsOff('cbrt', [27], 3 + 3 * 2 ** -51)).toBeCloseTo(3);
  expect(ulpsOff('exp', [0], 1)).toBe(0);
  expect(ulpsOff('exp', [1], NaN)).toBe(Infinity);
});

test('the results that replays depend on are unchanged', () => {
  expect(hashResults(PORTABLE_MATH)).toEqual(PINNED_HASHES);
});

describe('exact results', () => {
  test('powers of two and of ten, and their logarithms', () => {
    for (let n = -1074, power = Number.MIN_VALUE; n <= 1023; n++, power *= 2) {
      expect([pow(2, n), pow(0.5, -n), log2(power)]).toEqual([power, power, n]);
    }
    expect(range(-324, 309).filter((n) => pow(10, n) !== Number(`1e${n}`))).toEqual([]);
    expect(range(-307, 308).filter((n) => log10(Number(`1e${n}`)) !== n)).toEqual([]);
  });

  test('whole powers of whole numbers are rounded correctly', () => {
    for (const base of range(-60, 60)) {
      expect(range(0, 100).filter((n) => pow(base, n) !== Number(BigInt(base) ** BigInt(n)))).toEqual([]);
    }
  });

  test('squares, roots and reciprocals', () => {
    for (const [x] of argumentsFor('log', 2000)) {
      expect([pow(x, 1), pow(x, 2), pow(x, 0.5), pow(x, -1)]).toEqual([x, x * x, Math.sqrt(x), 1 / x]);
    }
    expect([pow(16, 0.25), pow(9, 1.5), pow(4, -0.5), pow(27, 1 / 3)]).toEqual([2, 27, 0.5, 3]);
  });

  test('the root of every perfect cube below 2^53', () => {
    expect(range(1, 208_063).filter((n) => cbrt(n * n * n) !== n || cbrt((-n * n * n) / 512) !== -n / 8)).toEqual([]);
  });

  test('Pythagorean triples, also where their squares are too long for a double', () => {
    for (const m of [...range(2, 200), ...range(60_000_001, 60_000_050)]) {
      const others = range(1, 50).map((k) => Math.floor((m * k) / 51));
      expect(others.filter((n) => hypot(m * m - n * n, 2 * m * n) !== m * m + n * n)).toEqual([]);
    }
    expect(hypot(2, 3, 6)).toBe(7);
  });

  test('what games compare with', () => {
    expect([sin(PI / 2), sin(-PI / 2), cos(0), cos(PI), cos(2 * PI)]).toEqual([1, -1, 1, -1, 1]);
    expect([atan2(0, -1), atan2(1, 0), atan2(1, 1), atan2(-1, -1)]).toEqual([PI, PI / 2, PI / 4, (-3 * PI) / 4]);
    expect([asin(1), acos(1), acos(0), acos(-1), atan(1), atan(Infinity)]).toEqual([
      PI / 2,
      0,
      PI / 2,
      PI,
      PI / 4,
      PI / 2,
    ]);
    expect([exp(0), exp(1), log(E), log(2), log(10), cosh(0), tanh(30)]).toEqual([1, E, 1, Math.LN2, Math.LN10, 1, 1]);
  });

  test('no result leaves its range', () => {
    const outside = ([x]) => Math.max(Math.abs(sin(x)), Math.abs(cos(x)), Math.abs(tanh(x))) > 1 || cosh(x) < 1;
    expect(argumentsFor('sin', 30_000).filter(outside)).toEqual([]);
  });
});

describe('the bundle', () => {
  async function bundle(contents) {
    const resolveDir = fileURLToPath(new URL('../../src/math', import.meta.url));
    const { outputFiles } = await build({
      stdin: { contents, resolveDir },
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
    });
    return outputFiles[0].text;
  }

  test('uses nothing that an engine may approximate', async () => {
    const code = await bundle("export * from './portable.ts'");
    expect(code).toContain('Math.sqrt');
    expect(code).not.toMatch(new RegExp(`\\*\\*|Math\\.(${Object.keys(PORTABLE_MATH).join('|')})\\b`));
  });

  test('is empty where it is not used', async () => {
    expect(await bundle("import { PORTABLE_MATH } from './portable.ts'")).toBe('');
  });
});
