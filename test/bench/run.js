// npm run bench -- NAME: prints the figures, ends with a one-line summary, and exits 1 where a target is missed.
const BENCHMARKS = [
  'netcode',
  'hints',
  'cpu',
  'math',
  'state',
  'tools',
  'world',
  'signaling',
  'relay',
  'ranked',
  'replay',
  'catch-up',
  'physics',
  'size',
];

const [name, ...rest] = process.argv.slice(2);
if (!BENCHMARKS.includes(name)) {
  console.error(`usage: npm run bench -- ${BENCHMARKS.join(' | ')}`);
  process.exit(2);
}

const { default: run } = await import(`./${name}.js`);
const misses = await run(rest);
for (const miss of misses) console.log('missed:', miss);
console.log(
  misses.length ? `${name}: ${misses.length} targets missed, first: ${misses[0]}` : `${name}: every target holds`,
);
process.exit(misses.length ? 1 : 0);
