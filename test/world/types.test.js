import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

test('strict TypeScript accepts a typed world, and refuses what is not a field', { timeout: 120_000 }, () => {
  const path = fileURLToPath(new URL('typed.ts', import.meta.url));
  const options = { strict: true, target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.NodeNext, types: [] };
  const program = ts.createProgram([path], options);
  const source = program.getSourceFile(path);
  const errors = program.getSemanticDiagnostics(source);
  const lines = readFileSync(path, 'utf8').split('\n');
  expect(errors.map(({ start }) => lines[source.getLineAndCharacterOfPosition(start).line])).toEqual(
    lines.filter((line) => line.endsWith('// refused')),
  );
});
