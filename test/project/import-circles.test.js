import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** Imports of types count too: a reader must follow them just the same. */
const importsIn = (file, text) =>
  ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => posix.join(posix.dirname(file), fileName).replace(/\.js$/, '.ts'));

/** At least one circle of every tangle, from a map of file names to their text. */
function circlesIn(sources) {
  const circles = [];
  const visited = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (visited.has(file) || !sources.has(file)) return;
    visited.add(file);
    for (const imported of importsIn(file, sources.get(file))) visit(imported, [...trail, file]);
  };
  for (const file of sources.keys()) visit(file, []);
  return circles;
}

test('no file imports itself by way of others', () => {
  const files = ['src', 'signaling', 'cli']
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => `${folder}/${file}`))
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => file.endsWith('.ts'));
  expect(files).toContain('src/world/world.ts');
  expect(circlesIn(new Map(files.map((file) => [file, readFileSync(join(root, file), 'utf8')])))).toEqual([]);
});

test('a circle is found through types, re-exports and dynamic imports', () => {
  const sources = new Map([
    ['a.ts', "import type { B } from './deep/b.js';"],
    ['deep/b.ts', "export * from '../c.js';"],
    ['c.ts', "await import('./a.js');"],
  ]);
  expect(circlesIn(sources)).toEqual(['a.ts > deep/b.ts > c.ts > a.ts']);
});
