// Bundles the page, and the fighter as a module that Node can import.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const BUILT = new URL('../../.ladder/', import.meta.url);

export async function buildLadder() {
  const shared = {
    absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
    outdir: fileURLToPath(BUILT),
    bundle: true,
    format: 'esm',
    target: 'es2022',
    // Ignores this repository's tsconfig.json, so that 'hitconfirm' is the built package.
    tsconfigRaw: {},
  };
  await build({ ...shared, entryPoints: ['index.html', 'main.ts', 'ladder.css'], loader: { '.html': 'copy' } });
  await build({ ...shared, entryPoints: ['../fighter/game.ts'], packages: 'external' });
}
