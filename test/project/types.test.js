import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { API_PAGE, compilerOptions } from '../../scripts/api-reference.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url)).replaceAll('\\', '/');
const read = (path) => readFileSync(path, 'utf8');
const PROGRAMS = [pathOf('typed-game.ts'), pathOf('released-program.ts')];

/** What an editor asks about these programs. */
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
  getCompilationSettings: () => ({ ...compilerOptions(), types: [] }),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => PROGRAMS,
  getScriptVersion: () => '1',
  getScriptSnapshot: (path) => ts.ScriptSnapshot.fromString(read(path)),
});

/** What is offered where `before` first ends in typed-game.ts. */
function offeredAfter(before) {
  const [path] = PROGRAMS;
  expect(read(path)).toContain(before);
  const { entries } = service.getCompletionsAtPosition(path, read(path).indexOf(before) + before.length, {});
  return entries.map(({ name }) => name).sort();
}

test('programs compile, but for the mistakes that they mark', () => {
  const problems = PROGRAMS.flatMap((path) => service.getSemanticDiagnostics(path));
  expect(ts.formatDiagnostics(problems, ts.createCompilerHost({}))).toBe('');
});

describe('an editor offers', () => {
  test.each([
    ["frame.emit('", ['bell', 'hit']],
    ["world.emit('", ['bell', 'hit']],
    ["match.onEffect('", ['bell', 'hit']],
    ['({ data }) => data.', ['x']],
    ['stage: settings.', ['stage']],
    ["room.play(game, { settings: { stage: '", ['dojo', 'roof']],
    ['match.players[0].data.', ['character']],
  ])('after %s', (before, names) => {
    expect(offeredAfter(before)).toEqual(names);
  });

  test('key names', () => {
    expect(offeredAfter("keyboard({ left: '")).toEqual(expect.arrayContaining(['KeyA', 'ArrowLeft', 'Space']));
    expect(offeredAfter("gamepad({ left: '")).toContain('dpadLeft');
  });

  test('the error codes that the source uses, which the API reference lists', () => {
    const source = ['src', 'signaling', 'cli']
      .flatMap((folder) => {
        const root = pathOf(`../../${folder}/`);
        return readdirSync(root, { recursive: true }).map((name) => root + name);
      })
      .filter((path) => path.endsWith('.ts') && !path.endsWith('error-code.ts'))
      .map(read)
      .join('\n');
    const thrown = /(?:new HitconfirmError\(|new Refusal\(|findings\.add\(|super\(|code: \w+ = )\s*'([a-z-]+)'/g;
    const fromServer = /type \w+ErrorCode =([^;]+);/g;
    const used = [
      ...[...source.matchAll(thrown)].map(([, code]) => code),
      ...[...source.matchAll(fromServer)].flatMap(([, union]) => union.match(/(?<=\| ')[a-z-]+/g)),
    ];
    const offered = offeredAfter("error.code === '");
    expect(offered).toEqual([...new Set(used)].sort());
    const [table] = read(API_PAGE).match(/### ErrorCode[^#]+/);
    expect(table.match(/(?<=^\| `)[a-z-]+/gm).sort()).toEqual(offered);
  });
});
