import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** Compiles a source file so that a child process can run it. The caller removes the folder of the returned file. */
export async function bundleForNode(entry) {
  // Inside node_modules, so that the bundle finds the dependencies.
  const cache = join(root, 'node_modules', '.cache');
  await mkdir(cache, { recursive: true });
  const outDir = await mkdtemp(join(cache, 'hitconfirm-'));
  await build({
    root,
    configFile: false,
    logLevel: 'error',
    build: { ssr: entry, outDir, target: 'node20', rollupOptions: { output: { entryFileNames: 'main.mjs' } } },
  });
  return join(outDir, 'main.mjs');
}
