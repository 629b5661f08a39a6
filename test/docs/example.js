import { transform } from 'esbuild';
import { transform as track } from '../../src/plugin/transform.js';
import { codeBlocks } from '../e2e/package-apps.js';

const AsyncFunction = (async () => {}).constructor;

/**
 * Runs a block of code from a page of the manual against the source, and resolves to what it exports. `globals` stand in
 * for the browser and for the reader's own code, `modules` for the reader's files, and `expose` exports more of its names.
 * `trackedAs` names the block as a module that the plugin tracks.
 */
export async function runExample(page, options = {}) {
  const { language = 'js', block = 0, globals = {}, modules = {}, expose = [], trackedAs } = options;
  const written = `${codeBlocks(page, language)[block]}\nexport { ${expose} };`;
  const source = trackedAs ? track(written, trackedAs, true).code : written;
  const { code } = await transform(source, { loader: 'ts', target: 'es2022', format: 'esm' });
  const [body, names = '}'] = code.split(/^export \{/m);
  const load = async (name) => modules[name] ?? import(`../../src/${name.split('/').slice(1).join('-') || 'index'}.ts`);
  const script = body.replace(
    /^import (\{[^}]*\}) from ("[^"]+");/gm,
    (_, imported, from) => `const ${imported.replaceAll(' as ', ': ')} = await load(${from});`,
  );
  return new AsyncFunction('load', ...Object.keys(globals), `${script}\nreturn {${names}`)(
    load,
    ...Object.values(globals),
  );
}
