import { createHash } from 'node:crypto';
import type { AssignmentExpression, MemberExpression, Node } from 'oxc-parser';
import type { Output } from './output.js';
import { ancestorsOf, isFunction, isWritten, memberOn, nameOf, parentOf, type Source, withoutCasts } from './source.js';

const REPLACED_GLOBALS = /^(Math|Date|performance|(set|clear)(Timeout|Interval))$/;

export const isOnGlobalObject = (source: Source, { object }: MemberExpression): boolean =>
  /^(window|globalThis|self)$/.test(nameOf(withoutCasts(object)) ?? '') && source.isGlobal(withoutCasts(object));

export const isTopLevel = (node: Node): boolean => !ancestorsOf(node).some(isFunction);

/** Rewrites what cannot be reached at run time: private members, `**`, and globals that a module may alias. */
export class Lowering {
  private readonly source: Source;
  private readonly output: Output;
  /** For each class body, the key of each private name that it declares. */
  private readonly keys = new Map<Node, Map<string, string>>();
  /** The globals that the module replaces itself, as a polyfill does. */
  private readonly patched = new Set<string>();

  constructor(source: Source, output: Output, id: string) {
    this.source = source;
    this.output = output;
    for (const node of source.nodes) {
      const global = this.globalAt(node);
      if (global && isWritten(node)) this.patched.add(global);
      if (node.type !== 'ClassBody') continue;
      const tag = createHash('sha256').update(`${id} ${this.keys.size}`).digest('hex').slice(0, 8);
      const names = node.body.flatMap((it) => ('key' in it && it.key.type === 'PrivateIdentifier' ? it.key.name : []));
      this.keys.set(node, new Map(names.map((name) => [name, `#${name}@${tag}`])));
    }
  }

  /** The property that a name stands for, once private names are lowered. */
  keyOf(name: Node): string | undefined {
    if (name.type !== 'PrivateIdentifier') return nameOf(name);
    return ancestorsOf(name)
      .map((node) => this.keys.get(node)?.get(name.name))
      .find(Boolean);
  }

  /** Children must be lowered before their parents. */
  lower(node: Node): void {
    const { source, output } = this;
    if (node.type === 'PrivateIdentifier') this.lowerPrivate(node);
    else if (node.type === 'Identifier' || node.type === 'MemberExpression') this.lowerGlobal(node);
    else if (node.type === 'BinaryExpression' && node.operator === '**') {
      // TypeScript must be able to work out the values of an enum.
      if (ancestorsOf(node).some(({ type }) => type === 'TSEnumDeclaration')) return;
      const operator = source.bare.indexOf('**', node.left.end);
      output.update(operator, operator + 2, ',').wrap(node, `${output.runtime('pow')}(`, ')');
    } else if (node.type === 'AssignmentExpression' && node.operator === '**=') this.lowerRaise(node);
    else if (node.type === 'AwaitExpression' && isTopLevel(node)) {
      output.appendLeft(node.start + 'await'.length, ` ${output.local('module')}.pause(`);
      output.wrap(node, `${output.local('module')}.resume(`, '))');
    } else if (node.type === 'TryStatement' && isTopLevel(node)) {
      // An await that fails does not get as far as its own `resume`.
      for (const block of [node.handler?.body, node.finalizer]) {
        if (block) output.appendLeft(block.start + 1, `${output.local('module')}.resume();`);
      }
    } else if (node.type === 'ForOfStatement' && node.await && isTopLevel(node)) {
      output.wrap(node.right, `${output.local('module')}.pause((`, '))');
    }
  }

  /** The global that a node stands for, if the runtime has one in its place. */
  private globalAt(node: Node): string | undefined {
    const name = nameOf(node);
    if (!name || !REPLACED_GLOBALS.test(name)) return undefined;
    const isGlobal =
      node.type === 'MemberExpression' ? isOnGlobalObject(this.source, node) : this.source.isGlobal(node);
    return isGlobal ? name : undefined;
  }

  private lowerGlobal(node: Node): void {
    const { source, output } = this;
    const name = this.globalAt(node);
    if (!name || this.patched.has(name)) return;
    const member = memberOn(node);
    // A helper such as `Math.clamp` is added for the whole page, and the runtime's Math inherits it.
    if (name === 'Math' && member && isWritten(member) && !((nameOf(member) ?? '') in Math)) {
      output.update(node.start, node.end, ' globalThis.Math');
    } else if (node.type === 'MemberExpression') output.update(node.start, node.end, ` ${output.runtime(name)} `);
    else if (!source.topLevel.has(name)) output.runtime(name, name);
  }

  private lowerPrivate(name: Node): void {
    const key = JSON.stringify(this.keyOf(name));
    // An undeclared name is a syntax error, which is left for the bundler to report.
    if (!key) return;
    const parent = parentOf(name);
    if (parent.type !== 'MemberExpression') return void this.output.update(name.start, name.end, key);
    const dot = this.source.bare.lastIndexOf('.', name.start);
    this.output.update(dot, dot + 1, parent.optional ? '.[' : '[').update(name.start, name.end, `${key}]`);
  }

  private lowerRaise(node: AssignmentExpression): void {
    const { source, output } = this;
    const target = withoutCasts(node.left);
    const operator = source.bare.indexOf('**=', node.left.end);
    const pow = output.runtime('pow');
    if (target.type !== 'MemberExpression' || target.object.type === 'Super') {
      output.update(operator, operator + 3, `= ${pow}(${output.slice(target.start, target.end)},`).wrap(node, '', ')');
      return;
    }
    // `object[key] **= power` becomes `raise(object, (key))(power)`, which evaluates each once, and in that order.
    const raise = output.local('raise');
    output.prologue.add(`function ${raise}(o, k) { const base = o[k]; return (n) => (o[k] = ${pow}(base, n)); }`);
    const open = source.bare.indexOf(target.computed ? '[' : '.', target.object.end);
    if (target.computed) output.update(open, open + 1, ', (').update(target.end - 1, operator + 3, '))(');
    else output.update(open, operator + 3, `, ${JSON.stringify(this.keyOf(target.property))})(`);
    if (node.start < target.start) output.update(node.start, target.start, '');
    output.wrap(node, `${raise}(`, ')');
  }
}
