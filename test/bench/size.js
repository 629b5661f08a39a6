import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { codeBlocks, root } from '../e2e/package-apps.js';
import { judge } from './measure.js';

const MAX_FIRST_LOAD = 50;
const MAX_TOTAL = 100;
const UNWANTED = {
  state: /^src\/state/,
  world: /^src\/(world|gameplay)/,
  physics: /^src\/physics|rapier/,
  devtools: /^src\/devtools/,
  ranked: /^src\/ranked/,
  PeerJS: /peerjs/,
  server: /^signaling\/|^cli\/|node_modules\/(ws|pino|prom-client|@redis)\//,
};

const WANTED = { 'simple-peer': /^vendor\/simple-peer/, msgpackr: /node_modules\/msgpackr\// };

/** dist has a module for each source file, at the same path, but for the entry points, which are at its top. */
const sourceOf = (file) =>
  file
    .replace(/^dist\/server\.js$/, 'signaling/index.js')
    .replace(/^dist\/(?=[^/]+$)/, 'src/')
    .replace(/^dist\//, '');

/** Builds against the built package, through its `exports`, as a user's Vite does. */
async function chunksOf(code) {
  const app = mkdtempSync(join(root, 'dist', 'size-'));
  try {
    writeFileSync(join(app, 'main.js'), code);
    writeFileSync(join(app, 'index.html'), '<script type="module" src="./main.js"></script>');
    const { output } = await build({ root: app, configFile: false, logLevel: 'warn', build: { write: false } });
    return output.filter(({ type }) => type === 'chunk');
  } finally {
    rmSync(app, { recursive: true });
  }
}

const kilobytesOf = (chunks) => chunks.reduce((sum, { code }) => sum + gzipSync(code).length / 1000, 0);
const modulesOf = (chunks) =>
  chunks
    .flatMap((chunk) => Object.entries(chunk.modules))
    .filter(([, { renderedLength }]) => renderedLength > 0)
    .map(([id, { renderedLength }]) => [sourceOf(relative(root, id).replaceAll('\\', '/')), renderedLength]);

/** Each folder's share of a chunk, reckoned by its length before minifying. */
function printShares(chunk) {
  const folders = new Map();
  for (const [module, length] of modulesOf([chunk])) {
    const folder = module
      .replace(/.*node_modules/, 'node_modules')
      .split('/')
      .slice(0, 2)
      .join('/');
    folders.set(folder, (folders.get(folder) ?? 0) + length);
  }
  const scale = kilobytesOf([chunk]) / [...folders.values()].reduce((a, b) => a + b);
  console.log(`${kilobytesOf([chunk]).toFixed(1)} kB  ${chunk.name}`);
  for (const [folder, length] of [...folders].sort(([, a], [, b]) => b - a)) {
    console.log(`${(length * scale).toFixed(1).padStart(8)} kB  ${folder}`);
  }
}

function firstLoadOf(chunks) {
  const first = new Set(chunks.filter(({ isEntry }) => isEntry));
  for (const { imports } of first) for (const chunk of chunks) if (imports.includes(chunk.fileName)) first.add(chunk);
  return [...first];
}

/** The README's game with a room and a loop of its own, in place of `playOnline`. */
const inParts = (readme) => `
  import { joinRoom, runLoop } from 'hitconfirm';
  import { simplePeer } from 'hitconfirm/simple-peer';
  const room = await joinRoom({ transport: simplePeer({ url: '/' }), game: { version: 'tag-1' }, code: 'dojo', create: true });
  const playOnline = async ({ game, ...loop }) => runLoop(await room.play(game), loop);
  ${readme.replace(/^import .*online';$/m, '')}`;

export default async function run() {
  const [readme] = codeBlocks('README.md', 'js');
  const chunks = await chunksOf(inParts(readme));
  const first = firstLoadOf(chunks);
  chunks.forEach(printShares);
  const modules = modulesOf(chunks).map(([module]) => module);
  const matching = (pattern) => modules.filter((module) => pattern.test(module));
  const judgeSize = (what, part, atMost) =>
    judge(`${what}, in kB gzipped`, kilobytesOf(part), { atMost }, `${modulesOf(part).length} modules`);
  return [
    ...judgeSize('The first load', first, MAX_FIRST_LOAD),
    ...judgeSize('The first load with playOnline', firstLoadOf(await chunksOf(readme)), MAX_FIRST_LOAD),
    ...judgeSize('The total', chunks, MAX_TOTAL),
    ...Object.entries(WANTED).flatMap(([name, pattern]) => (matching(pattern).length ? [] : `${name} was not counted`)),
    ...Object.entries(UNWANTED).flatMap(([name, pattern]) =>
      judge(`Modules of ${name} code`, matching(pattern).length, { atMost: 0 }, matching(pattern).join(' ') || 'none'),
    ),
  ];
}
