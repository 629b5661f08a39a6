// Node's module hooks for running the TypeScript source without a build. They resolve as vitest.config.mjs does.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { transform } from 'esbuild';

export function resolve(specifier, context, next) {
  const entry = /^hitconfirm(?:\/(.+))?$/.exec(specifier);
  const url = entry
    ? new URL(`../src/${entry[1] ?? 'index'}.ts`, import.meta.url)
    : specifier.startsWith('.') && new URL(specifier.replace(/\.js$/, '.ts'), context.parentURL);
  return next(url && existsSync(url) ? url.href : specifier, context);
}

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const options = { loader: 'ts', target: 'es2022', supported: { 'import-attributes': true }, sourcefile: url };
  const { code } = await transform(await readFile(new URL(url)), options);
  return { format: 'module', source: code, shortCircuit: true };
}
