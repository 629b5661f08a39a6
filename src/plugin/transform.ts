import type { SourceMap } from 'magic-string';
import type { Node } from 'oxc-parser';
import { Cells } from './cells.js';
import { Lowering } from './lowering.js';
import { Output } from './output.js';
import { type OriginalLine, type Report, reportsOf } from './reports.js';
import { isDirective, nameOf, parentOf, Source, topOf } from './source.js';

export const RUNTIME = 'hitconfirm/plugin/runtime';

const ENDS_WITH_SEMICOLON =
  /^((Expression|Return|Throw)Statement|(Variable|ExportDefault)Declaration|PropertyDefinition)$/;

export interface Transformed {
  code: string;
  map: SourceMap;
  reports: Report[];
}

function callsDefineGame({ nodes }: Source): boolean {
  const aliases = nodes.flatMap((it) =>
    it.type === 'ImportSpecifier' && nameOf(it.imported) === 'defineGame' ? it.local.name : [],
  );
  return nodes.some(
    (it) => it.type === 'CallExpression' && ['defineGame', ...aliases].includes(nameOf(it.callee) ?? ''),
  );
}

const isCommonJs = (source: Source): boolean =>
  !source.program.body.some(({ type }) => /^(Import|Export)/.test(type)) &&
  source.nodes.some((node) => source.isGlobal(node) && /^(module|exports|require)$/.test(nameOf(node) ?? ''));

function markUses(output: Output, node: Node, cells: Set<string>): void {
  const calls = [...cells].map((cell) => `${output.runtime('use')}(${cell})`).join(', ');
  if (node.type !== 'BlockStatement') output.wrap(node, `(${calls}, `, ')');
  else output.appendLeft(topOf(node), `;${calls};`);
}

function endStatement(output: Output, node: Node): void {
  if (!output.closedAt.has(node.end) || !ENDS_WITH_SEMICOLON.test(node.type)) return;
  const parent = parentOf(node);
  if (parent.type !== 'ForStatement' || parent.init !== node) output.appendLeft(node.end, ';');
}

/** After a shebang, directives and the comments that tell a compiler about JSX. */
function prologueOffset({ bare, program }: Source): number {
  const from = program.body.filter(isDirective).at(-1)?.end ?? program.hashbang?.end ?? 0;
  const gap = bare.slice(from).search(/\S/);
  return gap < 0 ? bare.length : from + gap;
}

/**
 * Rewrites a tracked module, or only marks what is used in one that defines the game. `id` names the module in
 * the state, so it must be the same in every build.
 */
export function transform(
  code: string,
  id: string,
  isTracked: boolean,
  originalLine: OriginalLine = (line): number => line,
): Transformed | undefined {
  if (!isTracked && !code.includes('defineGame')) return undefined;
  const source = new Source(code, id);
  if (!isTracked && (!callsDefineGame(source) || isCommonJs(source))) return undefined;
  const output = new Output(code);
  const result = (reports: Report[]): Transformed => {
    const map = output.generateMap({ hires: 'boundary', source: id.split('/').at(-1), includeContent: true });
    return { code: output.toString(), map, reports };
  };
  if (isCommonJs(source))
    return result([{ line: 1, message: 'A CommonJS module cannot be tracked. Use import and export.' }]);

  const cells = new Cells(source, output);
  const lowering = isTracked ? new Lowering(source, output, id) : undefined;
  if (lowering) {
    output.prologue.add(`const ${output.local('module')} = ${output.runtime('trackModule')}(${JSON.stringify(id)});`);
    cells.declareVariables(lowering);
  }
  cells.findUses();
  for (const node of source.nodes) {
    lowering?.lower(node);
    const used = cells.uses.get(node);
    if (used) markUses(output, node, used);
    endStatement(output, node);
  }
  if (!output.imports.size) return undefined;

  const prologue = `import { ${[...output.imports].join(', ')} } from '${RUNTIME}'; ${[...output.prologue].join(' ')} `;
  const offset = prologueOffset(source);
  if (offset < code.length) output.appendLeft(offset, prologue);
  else output.append(`\n${prologue}`);
  if (isTracked) output.append(`\n;${output.local('module')}.loaded();\n`);
  return result(isTracked ? reportsOf(source, originalLine) : []);
}
