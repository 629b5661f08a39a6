import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import commonjs from '@rollup/plugin-commonjs';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import { transform } from 'esbuild';
import { dts } from 'rollup-plugin-dts';
import { shortenPrivateNames } from './scripts/private-names.js';
import { bundleSimplePeer } from './scripts/simple-peer/plugin.js';

/** Compiled for size: short private names, and no field that is declared only to be assigned. */
const IN_EVERY_GAME = /src.(bytes|input|rollback|protocol|record|match|session|recovery|spectate)\W/;

const entryPoints = {
  index: 'src/index.ts',
  'simple-peer': 'src/simple-peer.ts',
  peerjs: 'src/peerjs.ts',
  math: 'src/math.ts',
  state: 'src/state.ts',
  world: 'src/world.ts',
  physics2d: 'src/physics2d.ts',
  physics3d: 'src/physics3d.ts',
  testing: 'src/testing.ts',
  devtools: 'src/devtools.ts',
  ranked: 'src/ranked.ts',
  server: 'signaling/index.ts',
};

const BANNER = `/*! hitconfirm, with simple-peer (c) Feross Aboukhadijeh, msgpackr (c) Kris Zyp and noble-hashes (c) Paul Miller. MIT licences. */`;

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
          ...(IN_EVERY_GAME.test(id) && shortenPrivateNames(code)),
          tsconfigRaw: {
            compilerOptions: { verbatimModuleSyntax: true, useDefineForClassFields: !IN_EVERY_GAME.test(id) },
          },
        }).then((result) => result.code)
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
  renderChunk: async (code) => (await transform(code, { minify: true, target: 'es2022' })).code,
};

const freshDist = {
  name: 'fresh-dist',
  renderStart: () => rmSync('dist', { recursive: true, force: true }),
  writeBundle: () => chmodSync('dist/cli.js', 0o755),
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

export default [
  {
    // One build with shared chunks, so that classes and module state exist once whichever entry points are imported.
    input: { ...entryPoints, cli: 'cli/main.ts', 'chunks/ranked-worker': 'signaling/ranked/worker.ts' },
    output: {
      dir: 'dist',
      chunkFileNames: 'chunks/[name].js',
      hoistTransitiveImports: false,
      minifyInternalExports: false,
    },
    external: (id, importer) => Boolean(importer) && isDependency(id) && !id.endsWith('simple-peer'),
    plugins: [freshDist, bundleSimplePeer, typescript],
    onwarn,
  },
  {
    input: entryPoints,
    output: { dir: 'dist', chunkFileNames: 'chunks/[name].d.ts', minifyInternalExports: false },
    external: (id, importer) => Boolean(importer) && isDependency(id),
    plugins: [dts({ compilerOptions: { noCheck: true } })],
    onwarn,
  },
  forBrowser('scripts/script-tag.js', { file: 'dist/hitconfirm.min.js', format: 'iife', name: 'hitconfirm' }),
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
