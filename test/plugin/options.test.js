import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { rollup } from 'rollup';
import { build } from 'vite';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { trackModules } from '../../src/plugin.js';
import { writeFiles } from './app.js';

const work = realpathSync(mkdtempSync(join(tmpdir(), 'hitconfirm (1) [a]-')));
const root = join(work, 'web');
afterAll(() => rmSync(work, { recursive: true, force: true }));

const IMPORTED = [
  'web/game/a.js',
  'web/game/art/b.tsx',
  'web/game/node_modules/c/index.js',
  'shared/d.mjs',
  'linked/dist/e.js',
];
writeFiles(work, {
  ...Object.fromEntries(IMPORTED.map((name) => [name, 'export let n = 0;'])),
  'package.json': '{}',
  'linked/package.json': '{ "name": "hitconfirm" }',
  'web/game/data.json': '{}',
  'web/unused.js': '',
  'web/typed.ts': 'type A = 1;\ntype B = 2;\nexport function make() {\nlet n = 0;\ntype C = 3;\nreturn () => n++; }',
  'web/main.js': `${IMPORTED.map((name) => `import '../${name}';`).join('')}
    export { default as text } from './unused.js?raw'; import './game/data.json';`,
});

async function built(options) {
  const warnings = [];
  const rollupOptions = { external: /^hitconfirm/, onwarn: ({ message }) => warnings.push(message) };
  const [{ output }] = await build({
    root,
    configFile: false,
    logLevel: 'silent',
    plugins: [trackModules(options)],
    build: { write: false, minify: false, lib: { entry: 'main.js', formats: ['es'] }, rollupOptions },
  });
  return { warnings, tracked: [...output[0].code.matchAll(/trackModule\("(.+?)"/g)].map(([, id]) => id) };
}

test.each([
  [{ include: 'game/**' }, IMPORTED.slice(0, 2)],
  [{ include: './game/' }, IMPORTED.slice(0, 2)],
  [{ include: join(root, 'game/**/*.{js,tsx}') }, IMPORTED.slice(0, 2)],
  [{ include: 'game', exclude: ['game/art'] }, [IMPORTED[0]]],
  [{ include: ['../shared/**', '../linked/**'] }, [IMPORTED[3]]],
])('%j tracks %j', async (options, tracked) => expect(await built(options)).toEqual({ tracked, warnings: [] }));

test('a warning gives the lines that were written, after a plugin has compiled the module as it loaded', async () => {
  const warnings = [];
  const load = (id) => transformSync(readFileSync(id, 'utf8'), { loader: 'ts', sourcemap: true, sourcefile: id });
  const input = join(root, 'typed.ts');
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(root);
  onTestFinished(() => cwd.mockRestore());
  const plugins = [{ name: 'typescript', load }, trackModules({ include: 'typed.ts' })];
  await rollup({ input, plugins, external: /^hitconfirm/, onwarn: ({ message }) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringMatching(/web\/typed\.ts:4: "n" .* line 6,/)]);
});

test('an include that matches no file is an error, and one that matches no module a warning', async () => {
  await expect(built({ include: 'gmae/**' })).rejects.toThrow(/gmae\/\*\*, matches no .* file in .*web/);
  expect((await built({ include: 'unused.js' })).warnings).toEqual([expect.stringMatching(/matches no .* module/)]);
});

test.each([
  [undefined, /an object with include/],
  ['game/**', /an object with include/],
  [{}, /include of trackModules must be a glob/],
  [{ include: [] }, /include of/],
  [{ include: '' }, /include of/],
  [{ include: /game/ }, /include of/],
  [{ include: ['game/**', '!game/art/**'] }, /leading '!'/],
  [{ include: 'game', exclude: 1 }, /exclude of/],
  [{ include: 'game', exlcude: 'art' }, /no option of trackModules "exlcude"/],
])('%j is refused', (options, message) => expect(() => trackModules(options)).toThrow(message));
