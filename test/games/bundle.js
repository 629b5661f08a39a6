import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { trackModulesInEsbuild } from '../../src/plugin.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** For each game, code that declares `game` and `draw(state, pen)`. */
export const GAMES = {
  fighter: `import { game } from './examples/classes/online.ts'; const draw = (state, pen) => state.draw(pen);`,
  tanks: `import { game } from './test/games/tanks/online.js'; import * as tanks from './test/games/tanks/tanks.js';
    const draw = (_, pen) => tanks.draw(pen);`,
};

/** Outside a browser. Like the real one, it names its class, and so is known to be the platform's. */
export const IMAGE_STAND_IN = `globalThis.Image ??= class { get [Symbol.toStringTag]() { return 'Image'; } };`;

/** Bundles code with the plugin and a copy of the library. By default its exports are `bundled`. */
export async function bundle(contents, options) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    write: false,
    target: 'es2022',
    globalName: 'bundled',
    banner: { js: IMAGE_STAND_IN },
    plugins: [trackModulesInEsbuild({ include: ['examples/classes/game/**', 'test/games/tanks/tanks.js'] })],
    ...options,
  });
  return outputFiles[0].text;
}
