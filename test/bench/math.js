import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from '../e2e/package-apps.js';
import { judge, race } from './measure.js';

const MAX_COST = 2.5;
const MAX_KILOBYTES = 3;
const COUNT = 1024;

const ANGLES = [-10, 10];
const DISTANCES = [-500, 500];
const SIZES = [0.01, 1000];
const UNIT = [-1, 1];
const RATES = [-5, 5];

/** A function, the range of each argument, and what is special about the case. A third number is a range's step. */
const CASES = [
  ...['sin', 'cos', 'tan', 'atan'].map((name) => [name, [ANGLES]]),
  ['sin', [[1.7e9, 1.8e9]], 'of a date'],
  ...['asin', 'acos', 'atanh'].map((name) => [name, [UNIT]]),
  ...['sinh', 'cosh', 'tanh', 'asinh', 'exp', 'expm1'].map((name) => [name, [RATES]]),
  ...['log', 'log1p', 'log2', 'log10', 'cbrt'].map((name) => [name, [SIZES]]),
  ['acosh', [[1, 100]]],
  ['atan2', [DISTANCES, DISTANCES]],
  ['hypot', [DISTANCES, DISTANCES]],
  ['pow', [SIZES, RATES]],
  ['pow', [DISTANCES, [2, 2]], 'for a square'],
  ['pow', [SIZES, [0.5, 0.5]], 'for a root'],
  ['pow', [UNIT, [3, 6, 1]], 'for easing'],
  [
    'pow',
    [
      [0.8, 1],
      [0, 120, 1],
    ],
    'for decay',
  ],
];

function draw([low, high, step]) {
  let state = 1 + Math.abs(low);
  return Float64Array.from({ length: COUNT }, () => {
    state = (Math.floor(state) * 48271) % 2147483647;
    const value = low + ((high - low) * state) / 2147483647;
    return step ? Math.round(value / step) * step : value;
  });
}

/** Each loop is compiled apart, so that its call meets one function only, as a call in a game does. */
function loop(owner, name, columns) {
  const call = `${owner}.${name}(${columns.map((_, at) => `column${at}[i]`)})`;
  const body = `return () => { let sum = 0; for (let i = 0; i < ${COUNT}; i++) sum += ${call}; return sum; }`;
  return (portable) => new Function('portable', ...columns.map((_, at) => `column${at}`), body)(portable, ...columns);
}

export default async function run() {
  const { outputFiles } = await build({
    entryPoints: ['src/math/portable.ts'],
    absWorkingDir: root,
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  const [{ contents, text }] = outputFiles;
  const { PORTABLE_MATH } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  const costs = CASES.flatMap(([name, ranges, note]) => {
    const columns = ranges.map((range, at) => (at ? draw(range).reverse() : draw(range)));
    const loops = ['portable', 'Math'].map((owner) => loop(owner, name, columns)(PORTABLE_MATH));
    const [ours, native] = race(loops, { calls: 10, rounds: 101, warmUpRounds: 50 }).map(
      (time) => (time * 1000) / COUNT,
    );
    const what = `${note ? `${name} ${note}` : name}, times the engine's own`;
    return judge(what, ours / native, { atMost: MAX_COST }, `${ours.toFixed(1)} ns against ${native.toFixed(1)} ns`);
  });
  const detail = `${(contents.length / 1000).toFixed(1)} kB before gzip`;
  return [
    ...costs,
    ...judge('kB, minified and gzipped', gzipSync(contents).length / 1000, { atMost: MAX_KILOBYTES }, detail),
  ];
}
