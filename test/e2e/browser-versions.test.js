// Holds the library to the lowest browser versions that the README gives.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { build, transform } from 'esbuild';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { root } from './package-apps.js';

const require = createRequire(import.meta.url);
const { api, javascript } = require('@mdn/browser-compat-data');
const README = readFileSync(join(root, 'README.md'), 'utf8');
const LOWEST = ['Chrome', 'Firefox', 'Safari'].map((name) => [
  name.toLowerCase(),
  new RegExp(`${name}\\s(\\d+(\\.\\d)?)`).exec(README)[1],
]);
const ENTRIES = Object.values(require('../../package.json').exports)
  .flatMap((entry) => entry.default ?? [])
  .filter((file) => !/\/(server|plugin)\.js$/.test(file));

/** esbuild rewrites whatever syntax a browser lacks, so code that suits them all comes out as it does for any. */
async function hasNewerSyntax(code) {
  const targets = ['esnext', LOWEST.map((browser) => browser.join(''))];
  // esbuild counts these from the latest version of Unicode. All three browsers have had them since 2020.
  const supported = { 'regexp-unicode-property-escapes': true };
  const [plain, lowered] = await Promise.all(targets.map((target) => transform(code, { target, supported })));
  return plain.code !== lowered.code || /\(\?<[=!]/.test(plain.code);
}

function isTooNew(feature) {
  return LOWEST.some(([browser, lowest]) => {
    const since = [feature.__compat.support[browser]].flat().filter((it) => !it.prefix && !it.flags);
    return !since.some(({ version_added }) => Number.parseFloat(`${version_added}`.replace('≤', '')) <= Number(lowest));
  });
}

/** The built-in names in these files, and in all that they import, which MDN's tables give a later version. */
function newerApisIn(files) {
  const options = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.NodeNext, types: [] };
  const program = ts.createProgram(files, options);
  const checker = program.getTypeChecker();
  const featureOf = (name = '') => {
    const plain = name.replace(/^Readonly|Constructor$/g, '');
    return api[plain] ?? javascript.builtins[plain];
  };
  const found = new Set();
  function visit(node) {
    ts.forEachChild(node, visit);
    if (!ts.isIdentifier(node) || ts.isPartOfTypeNode(node)) return;
    const declaration = checker.getSymbolAtLocation(node)?.declarations?.[0];
    if (!declaration || !program.isSourceFileDefaultLibrary(declaration.getSourceFile())) return;
    const { text, parent } = node;
    const isMember = ts.isPropertyAccessExpression(parent) && parent.name === node;
    const receiver = isMember && checker.getTypeAtLocation(parent.expression).getNonNullableType().symbol?.name;
    const owners = isMember ? [declaration.parent.name?.text, receiver, parent.expression.text] : [];
    const owner = owners.find((name) => featureOf(name));
    const feature = owner ? (featureOf(owner)[text] ?? featureOf(owner)[`${text}_static`]) : featureOf(text);
    if (feature?.__compat && isTooNew(feature)) found.add(owner ? `${owner}.${text}` : text);
  }
  for (const source of program.getSourceFiles()) if (!source.isDeclarationFile) visit(source);
  return [...found].sort();
}

test('the built package and the libraries that it brings use no newer syntax', async () => {
  const { outputFiles } = await build({
    entryPoints: ENTRIES.map((file) => join(root, file)),
    external: ['@dimforge/*', 'peerjs'],
    bundle: true,
    splitting: true,
    format: 'esm',
    outdir: root,
    write: false,
  });
  const scripts = ['hitconfirm.min.js', 'hitconfirm.full.min.js', 'demo/main.js'].map((file) =>
    join(root, 'dist', file),
  );
  const files = [...outputFiles, ...scripts.map((path) => ({ path, text: readFileSync(path, 'utf8') }))];
  const newer = [];
  for (const { path, text } of files) if (await hasNewerSyntax(text)) newer.push(relative(root, path));
  expect(newer).toEqual([]);
});

test('the source uses no newer API', () => {
  const sources = ENTRIES.map((file) => join(root, file.replace('dist', 'src').replace(/js$/, 'ts')));
  expect(newerApisIn(sources)).toEqual([]);
});

test('both checks see what is too new', async () => {
  for (const code of ['f(/(?<=a)b/)', 'class A { static { f() } }']) expect(await hasNewerSyntax(code)).toBe(true);
  expect(newerApisIn([join(root, 'test/e2e/browser-versions-sample.ts')])).toEqual([
    'AbortSignal.timeout',
    'Array.findLast',
    'Array.toSorted',
    'CompressionStream',
    'PromiseConstructor.withResolvers',
    'URL.canParse',
  ]);
});
