import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const { resolve } = createRequire(import.meta.url);
const root = fileURLToPath(new URL('../..', import.meta.url));
/** No such file exists: the name decides where in dist the module goes. */
const ID = join(root, 'vendor', 'simple-peer.js');
const REPLACED = /^(buffer|debug|err-code|get-browser-rtc|queue-microtask|randombytes|readable-stream)$/;

const standIns = {
  name: 'stand-ins',
  setup(bundle) {
    bundle.onResolve({ filter: REPLACED }, ({ path }) => ({ path, namespace: 'stand-in' }));
    bundle.onLoad({ filter: REPLACED, namespace: 'stand-in' }, ({ path }) => ({
      contents: `module.exports = require('./stand-ins.cjs')['${path}'];`,
      resolveDir: fileURLToPath(new URL('.', import.meta.url)),
    }));
  },
};

/** Bundles simple-peer's own source, unchanged, without the Node streams that are most of its size and need polyfills. */
export const bundleSimplePeer = {
  name: 'bundle-simple-peer',
  resolveId: (id) => (id === 'simple-peer' ? ID : null),
  async load(id) {
    if (id !== ID) return null;
    const source = readFileSync(resolve('simple-peer/LICENSE'));
    this.emitFile({ type: 'asset', fileName: 'simple-peer.LICENSE.txt', source });
    const { outputFiles } = await build({
      entryPoints: ['simple-peer'],
      // The output names its inputs, and must name them alike in every checkout.
      absWorkingDir: root,
      preserveSymlinks: true,
      bundle: true,
      format: 'esm',
      target: 'es2022',
      legalComments: 'inline',
      plugins: [standIns],
      write: false,
    });
    return outputFiles[0].text;
  },
};
