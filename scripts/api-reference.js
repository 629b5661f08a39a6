// Makes docs/reference/api.md from the exports of each entry point and their doc comments. Run it with `npm run docs`.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
export const API_PAGE = pathOf('docs/reference/api.md');

/** The source file of each entry point, by the name that it is imported by. */
export function entryPoints() {
  const { exports } = JSON.parse(readFileSync(pathOf('package.json'), 'utf8'));
  const sourceOf = (name) => (name === 'server' ? 'signaling/index.ts' : `src/${name || 'index'}.ts`);
  // Only the code that the plugin writes imports its run-time half.
  const paths = Object.keys(exports).filter((path) => exports[path].types && path !== './plugin/runtime');
  return new Map(paths.map((path) => [`hitconfirm${path.slice(1)}`, pathOf(sourceOf(path.slice(2)))]));
}

export function compilerOptions() {
  return ts.parseJsonConfigFileContent(
    ts.readConfigFile(pathOf('tsconfig.json'), ts.sys.readFile).config,
    ts.sys,
    pathOf(''),
  ).options;
}

const oneLine = (text) => text.replace(/\s+/g, ' ').trim();
const cell = (text) => oneLine(text).replaceAll('|', '\\|');
const LONGEST_TYPE = 220;

const TWINS = {
  Vec3: 'Vec2',
  vec3: 'vec2',
  mat4: 'mat3',
  SyncedMap: 'SyncedList',
  SphereCollider3D: 'CircleCollider2D',
};
/** The export whose members describe those of the same names in this one, where they have no comment of their own. */
const twinOf = (name) => TWINS[name] ?? name.replace(/3D$/, '2D');

/** Each member of the union is followed by its meaning, in a comment. */
function codeTable(declaration) {
  const codes = [...declaration.getText().matchAll(/\| '(.+?)' \/\/ (.+)/g)];
  const rows = codes.map(([, code, meaning]) => `| \`${code}\` | ${cell(meaning)} |`);
  return ['| Code | Meaning |', '| --- | --- |', ...rows].join('\n');
}

export function apiReference() {
  const entries = entryPoints();
  const program = ts.createProgram([...entries.values()], compilerOptions());
  const checker = program.getTypeChecker();
  const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const commentOf = (symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));
  const shortened = (text) => (text.length > LONGEST_TYPE ? `${text.slice(0, LONGEST_TYPE)}…` : text);
  const isOurs = ({ declarations: [first] = [] }) => first && !first.getSourceFile().fileName.includes('node_modules');
  const isPublic = (symbol) =>
    isOurs(symbol) &&
    !/^[$#_]/.test(symbol.name) &&
    !(ts.getCombinedModifierFlags(symbol.declarations[0]) & ts.ModifierFlags.Private) &&
    !symbol.getJsDocTags().some(({ name }) => name === 'internal');

  const exportsOf = (file) =>
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
      .map((symbol) => [symbol.name, resolved(symbol)])
      .sort(([a], [b]) => (a < b ? -1 : 1));
  const exported = new Map([...entries.values()].flatMap(exportsOf));
  const meaningOf = (symbol, twins) => {
    const twin = twins.find(({ name }) => name === symbol.name);
    const { initializer } = symbol.declarations[0];
    const text = initializer && ts.isStringLiteral(initializer) ? `By default, “${initializer.text}”` : '';
    return commentOf(symbol) || (twin ? commentOf(twin) : '') || text;
  };

  const row = (name, symbol, twins = []) => {
    const inferred = checker.typeToString(
      checker.getNonNullableType(checker.getTypeOfSymbol(symbol)),
      undefined,
      ts.TypeFormatFlags.NoTruncation,
    );
    const written =
      ts.isPropertySignature(symbol.declarations[0]) || ts.isPropertyDeclaration(symbol.declarations[0])
        ? symbol.declarations[0].type?.getText()
        : undefined;
    const type = inferred
      .replaceAll('Types extends GameTypes = GameTypes', 'Types')
      .replaceAll('NoInfer<Types>', 'Types');
    // A member that is inherited with the default types has none of its own to show.
    const exact = checker.typeToString(checker.getTypeOfSymbol(symbol)).replaceAll('<GameTypes>', '');
    const shown = /\bTypes\b/.test(written) && !/\bTypes\b/.test(exact) ? exact : (written ?? type);
    const optional = symbol.flags & ts.SymbolFlags.Optional ? '?' : '';
    return `| \`${name}${optional}\` | \`${shortened(cell(shown))}\` | ${cell(meaningOf(symbol, twins))} |`;
  };
  const table = (rows) => (rows.length ? ['| Name | Type | Meaning |', '| --- | --- | --- |', ...rows].join('\n') : '');
  const membersOf = (symbol) => {
    if (symbol.flags & ts.SymbolFlags.ValueModule)
      return checker
        .getExportsOfModule(symbol)
        .map(resolved)
        .filter(({ flags }) => flags & ts.SymbolFlags.Value);
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    // What a class inherits is listed under its base.
    const own = (member) => !(symbol.flags & ts.SymbolFlags.Class) || symbol.members.has(member.escapedName);
    return type.isUnion() || type.flags & ts.TypeFlags.Conditional
      ? []
      : checker.getPropertiesOfType(type).filter(isPublic).filter(own);
  };
  const section = (name, symbol) => {
    const [declaration] = symbol.declarations;
    if (name === 'ErrorCode') return [`### ${name}`, oneLine(commentOf(symbol)), codeTable(declaration)];
    const twins = membersOf(exported.get(twinOf(name)) ?? symbol);
    const rows = membersOf(symbol).map((member) => row(member.name, member, twins));
    const base = declaration.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword);
    const form =
      !rows.length && ts.isTypeAliasDeclaration(declaration)
        ? declaration.type
        : ts.isClassDeclaration(declaration)
          ? base
          : declaration.members?.find(ts.isCallSignatureDeclaration);
    // A type that is built from template literals is no help to read.
    const text = form && !form.getText().includes('${') && oneLine(form.getText().replace(/\/\*\*.*?\*\//gs, ''));
    return [`### ${name}`, text && `\`${shortened(text)}\``, oneLine(commentOf(symbol)), table(rows)];
  };

  const parts = [
    '# API reference',
    'Every public export, from the doc comments. `npm run docs` makes this page; the guides explain.',
  ];
  for (const [entry, file] of entries) {
    const all = exportsOf(file);
    const isSimple = ([, { flags }]) => flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Variable);
    parts.push(`## ${entry}`, table(all.filter(isSimple).map(([name, symbol]) => row(name, symbol))));
    for (const item of all) if (!isSimple(item)) parts.push(...section(...item));
  }
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(API_PAGE, apiReference());
