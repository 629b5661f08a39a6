import { transform } from 'esbuild';
import { codeBlocks } from '../e2e/package-apps.js';

const AsyncFunction = (async () => {}).constructor;

/**
 * Runs a block of code from a page of the manual against the source, and resolves to what it exports. `globals` stand in
 * for the browser and for the reader's own code, `modules` for the reader's files, and `expose` exports more of its names.
 */
export async function runExample(page, { language = 'js', block = 0, globals = {}, modules = {}, expose = [] } = {}) {
  const source = `${codeBlocks(page, language)[block]}\nexport { ${expose} };`;
  const { code } = await transform(source, { loader: 'ts', target: 'es2022', format: 'esm' });
  const [body, names = '}'] = code.split(/^export \{/m);
  const load = async (name) => modules[name] ?? import(`../../src/${name.split('/')[1] ?? 'index'}.ts`);
  const script = body.replace(/^import (\{[^}]*\}) from ("[^"]+");/gm, 'const $1 = await load($2);');
  return new AsyncFunction('load', ...Object.keys(globals), `${script}\nreturn {${names}`)(
    load,
    ...Object.values(globals),
  );
}
