import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { API_PAGE, apiReference, compilerOptions, entryPoints } from '../../scripts/api-reference.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(root, 'docs'), { recursive: true })
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file.replaceAll('\\', '/')}`),
];
const textOf = (page) => readFileSync(join(root, page), 'utf8').replaceAll('\r\n', '\n');

/** What an excerpt may take for granted, beside the library's own names. Any other name stands for the reader's code. */
const CONTEXT = `
  const input = hitconfirm.defineInput({ left: 'button', right: 'button', jump: 'button', punch: 'button', aim: 'axis' });
  type Pad = hitconfirm.InputData<typeof input>;
  declare const game: hitconfirm.Game<Pad, any>;
  declare const match: hitconfirm.Match<Pad, any>;
  declare const frame: hitconfirm.Frame<Pad>;
  declare const physics: hitconfirm_physics2d.Physics2D;
  declare class Fighter extends hitconfirm_world.Behaviour<typeof input> { health: number }
  declare const room: hitconfirm.Room;
  declare const transport: hitconfirm.Connector;`;
const UNKNOWN_NAME = [2304, 2552, 2593, 18004];
const UNKNOWN_MODULE = 2307;

/** Type-checks each excerpt as a module in which whatever it does not declare itself is in scope. */
function problemsIn(excerpts) {
  const options = {
    ...compilerOptions(),
    strict: false,
    noImplicitOverride: false,
    noImplicitReturns: false,
    noUnusedLocals: false,
    noUnusedParameters: false,
    verbatimModuleSyntax: false,
  };
  const entries = entryPoints();
  const library = ts.createProgram([...entries.values()], options);
  const checker = library.getTypeChecker();
  const globals = new Map();
  const imports = [...entries].map(([entry, file]) => {
    const alias = entry.replace(/\W/g, '_');
    for (const { name } of checker.getExportsOfModule(checker.getSymbolAtLocation(library.getSourceFile(file)))) {
      if (!globals.has(name)) globals.set(name, `import { ${name} } from '${entry}';`);
    }
    return `import * as ${alias} from '${entry}';`;
  });
  for (const line of CONTEXT.trim().split('\n')) globals.set(/(?:const|type|class) (\w+)/.exec(line)[1], line.trim());
  const declaredIn = (code) => {
    const file = ts.createSourceFile('excerpt.ts', code, ts.ScriptTarget.ES2022);
    ts.bindSourceFile(file, options);
    return file.locals;
  };
  const files = new Map(
    excerpts.map(([name, code]) => {
      const own = declaredIn(code);
      const given = [...globals].filter(([global]) => !own.has(global)).map(([, line]) => line);
      return [
        join(root, `${name.replace(/\W/g, '-')}.ts`).replaceAll('\\', '/'),
        `${imports.join('')}${given.join('')}\n${code}`,
      ];
    }),
  );
  const host = ts.createCompilerHost(options);
  host.getSourceFile = (name, target) =>
    files.has(name)
      ? ts.createSourceFile(name, files.get(name), target)
      : (library.getSourceFile(name) ?? ts.createSourceFile(name, ts.sys.readFile(name), target));
  const program = ts.createProgram([...files.keys()], options, host);
  return [...files.keys()].flatMap((path, i) => {
    const file = program.getSourceFile(path);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
      .map(({ code, messageText }) => ({ code, text: ts.flattenDiagnosticMessageText(messageText, ' ') }))
      .filter(
        ({ code, text }) => !UNKNOWN_NAME.includes(code) && (code !== UNKNOWN_MODULE || text.includes("'hitconfirm")),
      )
      .map(({ text }) => `${excerpts[i][0]}: ${text}`);
  });
}

test('the code in the docs compiles against the library', () => {
  // These are plain JavaScript that would need annotations, and other tests run every block of them.
  const untyped = ['docs/start/tutorial.md', 'docs/your-game/existing-games.md', 'docs/your-game/emulators.md'];
  const excerpts = pages
    .filter((page) => !untyped.includes(page))
    .flatMap((page) =>
      [...textOf(page).matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code], i) => [`${page} ${i + 1}`, code]),
    );
  expect(excerpts.length).toBeGreaterThan(30);
  const planted = [
    ['planted 1', 'match.pasue();'],
    ['planted 2', "import { nothing } from 'hitconfirm/world';"],
  ];
  expect(problemsIn([...excerpts, ...planted])).toEqual([
    expect.stringMatching(/^planted 1/),
    expect.stringMatching(/^planted 2/),
  ]);
});

test('every link in the docs leads to a file and a heading', () => {
  const anchorsOf = (path) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [
      ...textOf(page)
        .replace(/```.*?```|`[^`\n]*`/gs, '')
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].flatMap(([link, file, anchor]) => {
      const path = file ? join(root, dirname(page), file) : join(root, page);
      return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the index lists every page of the manual', () => {
  const listed = [...textOf('docs/README.md').matchAll(/\]\(([^)]+)\)/g)].map(([, file]) => `docs/${file}`);
  expect(['docs/README.md', ...listed].sort()).toEqual(pages.filter((page) => page.startsWith('docs/')).sort());
});

test('the API reference is what `npm run docs` makes', () => {
  expect(readFileSync(API_PAGE, 'utf8').replaceAll('\r\n', '\n')).toBe(apiReference());
});

test('every row of the API reference has a description', () => {
  const rows = textOf('docs/reference/api.md').match(/^\| `.*/gm);
  expect(rows.length).toBeGreaterThan(500);
  expect(rows.filter((row) => /\|\s*\|$/.test(row))).toEqual([]);
});
