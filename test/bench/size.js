import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { rollup } from 'rollup';
import builds from '../../rollup.config.mjs';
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
  // These two files of the server's are its wire formats, which the client reads too.
  server: /^signaling\/(?!(messages|relay\/frames)\.ts$)|^cli\/|node_modules\/(ws|pino|prom-client|@redis)\//,
};

const WANTED = { 'simple-peer': /^\Wsimple-peer$/, msgpackr: /node_modules\/msgpackr\// };

const fromRoot = (path) => path.replace(root, '').replaceAll('\\', '/');

/** The source modules in each file of dist, since a shared chunk's name does not tell. */
async function sourcesOfDist() {
  const { output, plugins, ...options } = builds[0];
  const library = await rollup({ ...options, plugins: plugins.filter(({ name }) => name !== 'fresh-dist') });
  const chunks = (await library.generate(output)).output.filter(({ type }) => type === 'chunk');
  return new Map(chunks.map(({ fileName, moduleIds }) => [`dist/${fileName}`, moduleIds.map(fromRoot)]));
}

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
  const [{ code, files }, sources] = await Promise.all([bundle(quickStart), sourcesOfDist()]);
  for (const [file, { bytesInOutput }] of files) {
    console.log(`${(bytesInOutput / 1000).toFixed(1).padStart(6)} kB  ${file}`);
  }
  const modules = files.flatMap(([file]) => (file.startsWith('dist/') ? sources.get(file) : file));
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
