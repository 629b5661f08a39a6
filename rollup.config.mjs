import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import commonjs from '@rollup/plugin-commonjs';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import { transform } from 'esbuild';
import { dts } from 'rollup-plugin-dts';
import { bundleJsoncParser } from './scripts/jsonc-parser.js';
import { bundleSimplePeer } from './scripts/simple-peer/plugin.js';

const entryPoints = {
  index: 'src/index.ts',
  'simple-peer': 'src/simple-peer.ts',
  peerjs: 'src/peerjs.ts',
  math: 'src/math.ts',
  state: 'src/state.ts',
  plugin: 'src/plugin.ts',
  'plugin-runtime': 'src/plugin-runtime.ts',
  world: 'src/world.ts',
  physics2d: 'src/physics2d.ts',
  physics3d: 'src/physics3d.ts',
  testing: 'src/testing.ts',
  devtools: 'src/devtools.ts',
  ranked: 'src/ranked.ts',
  online: 'src/online.ts',
  server: 'signaling/index.ts',
};

const BANNER = `/*! hitconfirm, with simple-peer (c) Feross Aboukhadijeh, msgpackr (c) Kris Zyp, jsonc-parser (c) Microsoft, leven (c) Sindre Sorhus and noble-hashes (c) Paul Miller. MIT licences. */`;

const isDependency = (id) => !id.startsWith('.') && !isAbsolute(id);

/** Strips types without checking them, which is `npm run typecheck`'s job, so that a build is quick. */
const typescript = {
  name: 'typescript',
  resolveId: (id, importer) =>
    importer?.endsWith('.ts') && id.startsWith('.') ? resolve(importer, '..', id.replace(/\.js$/, '.ts')) : null,
  transform: (code, id) =>
    id.endsWith('.ts')
      ? transform(code, {
          loader: 'ts',
          target: 'es2022',
          sourcefile: id,
          sourcemap: true,
          tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
        })
      : null,
};

/** Reads a built module with its source map, so that a bundle's own map leads all the way to the TypeScript. */
const withSourceMaps = {
  name: 'with-source-maps',
  load: (id) =>
    isAbsolute(id) && existsSync(`${id}.map`)
      ? { code: readFileSync(id, 'utf8'), map: readFileSync(`${id}.map`, 'utf8') }
      : null,
};

const json = {
  name: 'json',
  transform: (code, id) => (id.endsWith('.json') ? `export default ${code};` : null),
};

/** Lets a screen of the demo import its markup and style. */
const text = {
  name: 'text',
  transform: (code, id) => (/\.(html|css)$/.test(id) ? `export default ${JSON.stringify(code)};` : null),
};

const minify = {
  name: 'minify',
  renderChunk: (code, _chunk, { sourcemap }) => transform(code, { minify: true, target: 'es2022', sourcemap }),
};

const freshDist = {
  name: 'fresh-dist',
  renderStart: () => rmSync('dist', { recursive: true, force: true }),
  writeBundle: () => chmodSync('dist/cli.js', 0o755),
};

/** The last file that a build writes. It tells scripts/set-up.js that the build ran to its end. */
const stamp = {
  name: 'stamp',
  writeBundle: () => writeFileSync('dist/.built', ''),
};

const copy = (...files) => ({
  name: 'copy',
  generateBundle() {
    for (const file of files) this.emitFile({ type: 'asset', fileName: basename(file), source: readFileSync(file) });
  },
});

/** An import that does not resolve would otherwise be a warning, and a broken bundle. */
function onwarn(warning, warn) {
  if (['UNRESOLVED_IMPORT', 'MISSING_EXPORT'].includes(warning.code)) throw new Error(warning.message);
  warn(warning);
}

/** Bundles what imports 'hitconfirm' as a user's bundler would: from the built package, through its `exports`. */
const forBrowser = (input, output, ...plugins) => ({
  input,
  output: { ...output, banner: BANNER },
  plugins: [typescript, json, text, nodeResolve({ browser: true }), commonjs(), minify, ...plugins],
  onwarn,
});

const forScriptTag = (input, file) =>
  forBrowser(
    input,
    { file, format: 'iife', name: 'hitconfirm', sourcemap: true, inlineDynamicImports: true },
    withSourceMaps,
  );

const builds = [
  {
    // A module for each source file: a stack trace names it, and a bundler drops it whole if nothing of it is used.
    input: { ...entryPoints, cli: 'cli/main.ts', 'signaling/ranked/ranked-worker': 'signaling/ranked/worker.ts' },
    output: { dir: 'dist', preserveModules: true, preserveModulesRoot: '.', sourcemap: true },
    treeshake: { moduleSideEffects: false },
    external: (id, importer) => Boolean(importer) && isDependency(id) && !['simple-peer', 'jsonc-parser'].includes(id),
    plugins: [freshDist, bundleSimplePeer, bundleJsoncParser, typescript],
    onwarn,
  },
  {
    input: entryPoints,
    output: { dir: 'dist', chunkFileNames: 'types/[name].d.ts', minifyInternalExports: false },
    external: (id, importer) => Boolean(importer) && isDependency(id),
    plugins: [dts({ compilerOptions: { noCheck: true } })],
    onwarn,
  },
  forScriptTag('scripts/script-tag.js', 'dist/hitconfirm.min.js'),
  forScriptTag('scripts/script-tag-full.js', 'dist/hitconfirm.full.min.js'),
  forBrowser(
    'examples/demo/main.ts',
    { dir: 'dist/demo' },
    copy(
      'examples/demo/index.html',
      'examples/demo/base.css',
      'examples/demo/layout.css',
      'examples/demo/style.css',
      'examples/demo/touch.css',
      'examples/demo/demo.css',
      'examples/demo/icon.svg',
    ),
  ),
  forBrowser(
    'examples/arena/main.ts',
    { dir: 'dist/demo/arena' },
    copy('examples/arena/index.html', 'examples/arena/arena.css', 'examples/arena/arena.json'),
  ),
  forBrowser(
    'examples/physics/main.ts',
    { dir: 'dist/demo/physics' },
    copy('examples/physics/index.html', 'examples/physics/physics.css'),
  ),
  forBrowser(
    'examples/side-by-side/main.ts',
    { dir: 'dist/demo/side-by-side' },
    copy('examples/side-by-side/index.html', 'examples/side-by-side/side-by-side.css'),
  ),
];

builds.at(-1).plugins.push(stamp);

export default builds;
