import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { codeBlocks, root } from '../e2e/package-apps.js';
import { judge } from './measure.js';

const MAX_KILOBYTES = 74;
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

/** Bundles against the built package, through its `exports`, as a user's bundler does. */
async function bundle(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    metafile: true,
    tsconfigRaw: {},
  });
  const files = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(([, use]) => use.bytesInOutput > 0);
  return { code: outputFiles[0].contents, files };
}

export default async function run() {
  const [quickStart] = codeBlocks('README.md', 'js');
  const { code, files } = await bundle(quickStart);
  const modules = files.map(([file]) => sourceOf(file));
  const folders = new Map();
  for (const [file, { bytesInOutput }] of files) {
    const folder = sourceOf(file).split('/').slice(0, 2).join('/');
    folders.set(folder, (folders.get(folder) ?? 0) + bytesInOutput);
  }
  for (const [folder, bytes] of [...folders].sort(([, a], [, b]) => b - a)) {
    console.log(`${(bytes / 1000).toFixed(1).padStart(6)} kB  ${folder}`);
  }
  const matching = (pattern) => modules.filter((module) => pattern.test(module));
  const detail = `${(code.length / 1000).toFixed(1)} kB before gzip, from ${modules.length} modules`;
  return [
    ...judge('kB, minified and gzipped', gzipSync(code).length / 1000, { atMost: MAX_KILOBYTES }, detail),
    ...Object.entries(WANTED).flatMap(([name, pattern]) => (matching(pattern).length ? [] : `${name} was not counted`)),
    ...Object.entries(UNWANTED).flatMap(([name, pattern]) =>
      judge(`Modules of ${name} code`, matching(pattern).length, { atMost: 0 }, matching(pattern).join(' ') || 'none'),
    ),
  ];
}
