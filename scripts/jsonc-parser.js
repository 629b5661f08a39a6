import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
/** No such file exists: the name decides where in dist the module goes. */
const ID = join(root, 'vendor', 'jsonc-parser.js');

/** Bundles the part of jsonc-parser that we use, since its build for Node breaks when a user's esbuild bundles it. */
export const bundleJsoncParser = {
  name: 'bundle-jsonc-parser',
  resolveId: (id) => (id === 'jsonc-parser' ? ID : null),
  async load(id) {
    if (id !== ID) return null;
    const source = readFileSync(join(root, 'node_modules/jsonc-parser/LICENSE.md'));
    this.emitFile({ type: 'asset', fileName: 'jsonc-parser.LICENSE.txt', source });
    const { outputFiles } = await build({
      stdin: { contents: "export { printParseErrorCode, visit } from 'jsonc-parser';", resolveDir: root },
      absWorkingDir: root,
      preserveSymlinks: true,
      bundle: true,
      format: 'esm',
      write: false,
    });
    return outputFiles[0].text;
  },
};
