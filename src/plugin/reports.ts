import type { Node } from 'oxc-parser';
import { lateChangeOf } from './closures.js';
import { isOnGlobalObject, isTopLevel } from './lowering.js';
import { ancestorsOf, asNode, bodyRunOnce, isWritten, nameOf, parentOf, type Source } from './source.js';

export interface Report {
  line: number;
  message: string;
}

/** Finds the line that the user wrote, where a compiler has run before us. */
export type OriginalLine = (line: number, column: number) => number;

const hasPrivateField = (node: Node): boolean =>
  node.type === 'ClassBody' &&
  node.body.some((it) => it.type === 'PropertyDefinition' && it.key.type === 'PrivateIdentifier');

function hazardOf(source: Source, node: Node): string | false {
  switch (node.type) {
    case 'CallExpression': {
      const name = nameOf(node.callee) ?? '';
      if (name === 'eval' && source.isGlobal(node.callee)) return 'What eval reads and changes cannot be tracked.';
      if (/^(__classPrivateFieldSet|__privateAdd|_classPrivateFieldInitSpec)$/.test(name)) {
        return 'Private fields were compiled to WeakMaps, which do not roll back. Set the target to ES2022 or later.';
      }
      const freezesThis = name === 'freeze' && node.arguments[0]?.type === 'ThisExpression';
      return (
        freezesThis &&
        ancestorsOf(node).some(hasPrivateField) &&
        'This freezes the #private fields too, since they become properties.'
      );
    }
    case 'AccessorProperty':
      // A decorator such as `synced` keeps the value itself.
      return (
        !node.decorators.length &&
        'An accessor field hides its value, which does not roll back. Make it an ordinary field.'
      );
    case 'MemberExpression': {
      const parent = parentOf(node);
      if (!node.computed || !isWritten(node)) return false;
      if (node.object.type === 'Super' && 'operator' in parent && parent.operator === '**=')
        return 'This key is evaluated twice. Put it in a constant.';
      return (
        !nameOf(node) &&
        isOnGlobalObject(source, node) &&
        'A computed property of the global object does not roll back. Use an object of the module.'
      );
    }
    case 'ForOfStatement':
      return (
        node.await &&
        isTopLevel(node) &&
        'After a top-level "for await", random numbers differ between players. Use a loop with await in it.'
      );
    default:
      return false;
  }
}

/** What cannot be made safe in a module, unless a comment accepts it. */
export function reportsOf(source: Source, originalLine: OriginalLine): Report[] {
  const lineOf = ({ start }: Node): number => originalLine(source.lineAt(start), source.columnAt(start));
  const reports: Report[] = [];
  for (const node of source.nodes) {
    const message = hazardOf(source, node);
    if (message && !source.isSkipped(node)) reports.push({ line: lineOf(node), message });
  }
  for (const variable of source.scopes.slice(2).flatMap(({ variables }) => variables)) {
    const name = variable.identifiers.map(asNode).at(0);
    const change = name && !bodyRunOnce(variable.scope) && lateChangeOf(source, variable);
    if (!name || !change || source.isSkipped(name) || source.isSkipped(change)) continue;
    const message =
      `"${variable.name}" does not roll back: a closure changes it on line ${lineOf(change)}, ` +
      'after its function has returned. Keep it in an object of the state, or at the top level of the module.';
    reports.push({ line: lineOf(name), message });
  }
  return reports.sort((a, b) => a.line - b.line);
}
