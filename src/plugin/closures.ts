import type { Reference, Scope, Variable } from '@typescript-eslint/scope-manager';
import type { Node } from 'oxc-parser';
import {
  asNode,
  isCast,
  isFunction,
  isWritten,
  memberOn,
  nameOf,
  parentOf,
  type Source,
  withoutCasts,
} from './source.js';

const CALLS_AT_ONCE =
  /^(forEach\w*|each\w*|map|flatMap|filter|find(Last)?(Index)?|some|every|reduce(Right)?|sort|toSorted|from|replace(All)?|groupBy|traverse|times|Promise)$/;
const CALLS_LATER =
  /^(set[A-Z]\w*|request\w+|add\w*|on\w*|then|catch|finally|queueMicrotask|subscribe|push|unshift|set)$/;
const MUTATES = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
const HANDS_ON = /^((Conditional|Logical|Object|Array|Chain)Expression|Property)$/;

const nodeOf = (reference: Reference): Node => asNode(reference.identifier);

/** The functions and field initialisers between a reference and the variable's own scope. */
function closuresAround({ from, resolved }: Reference): Node[] {
  const closures: Node[] = [];
  for (let scope: Scope | null = from; scope && scope !== resolved?.scope; scope = scope.upper) {
    if (scope.type === 'function' || scope.type === 'class-field-initializer') closures.push(asNode(scope.block));
  }
  return closures;
}

function isMutated(node: Node): boolean {
  const member = memberOn(node);
  if (!member) return false;
  const isCalled = parentOf(member).type === 'CallExpression' && MUTATES.test(nameOf(member) ?? '');
  return isCalled || isWritten(member) || isMutated(member);
}

/** Follows the closures over one local variable, to see whether they outlive the call that made it. */
class Escapes {
  private readonly source: Source;
  private readonly variable: Variable;
  private readonly following = new Set<Variable>();

  constructor(source: Source, variable: Variable) {
    this.source = source;
    this.variable = variable;
  }

  runsLater(reference: Reference): boolean {
    return closuresAround(reference).some((closure) => this.isKept(closure));
  }

  private isKept(value: Node): boolean {
    const parent = parentOf(value);
    if (value.type === 'FunctionDeclaration') return this.isVariableKept(value.id);
    if (isCast(parent) || HANDS_ON.test(parent.type) || memberOn(value)) return this.isKept(parent);
    if (parent.type === 'VariableDeclarator') return this.isVariableKept(parent.id);
    if (parent.type === 'AssignmentExpression') return parent.right === value && this.isVariableKept(parent.left);
    if (parent.type !== 'CallExpression' && parent.type !== 'NewExpression') {
      return !/^(ExpressionStatement|IfStatement|UnaryExpression|BinaryExpression)$/.test(parent.type);
    }
    const name = nameOf(parent.callee) ?? '';
    if (parent.callee === value) return parent.type === 'NewExpression' || (name === 'bind' && this.isKept(parent));
    const callee = this.source.references.get(parent.callee)?.resolved?.defs[0]?.node as Node | undefined;
    const body = callee?.type === 'VariableDeclarator' ? callee.init : callee;
    if (body && isFunction(body) && 'params' in body) {
      return this.isVariableKept((body.params as Node[])[parent.arguments.indexOf(value as never)]);
    }
    if (CALLS_AT_ONCE.test(name)) return false;
    // Code that goes on to read the variable evidently expects the callback to have run.
    const isReadAfter = (it: Reference): boolean => nodeOf(it).start > parent.end && !closuresAround(it).length;
    return CALLS_LATER.test(name) || !this.variable.references.some(isReadAfter);
  }

  private isVariableKept(name?: Node | null): boolean {
    const holder = name && (this.source.references.get(name)?.resolved ?? this.source.declared.get(name));
    if (!holder || holder.scope.type === 'module' || isExported(holder)) return true;
    if (this.following.has(holder)) return false;
    this.following.add(holder);
    const isKept = holder.references.some(
      (it) => it.isRead() && !!nodeOf(it).parent && (this.isKept(nodeOf(it)) || this.runsLater(it)),
    );
    // Only a search that found nothing may be cut short next time.
    if (isKept) this.following.clear();
    return isKept;
  }
}

/** What a namespace exports is a property of it. */
function isExported({ defs: [definition] }: Variable): boolean {
  return (definition?.parent ?? definition?.node)?.parent?.type === 'ExportNamedDeclaration';
}

/** Where a local variable changes after its function has returned, out of the reach of any snapshot. */
export function lateChangeOf(source: Source, variable: Variable): Node | undefined {
  const references = variable.references.filter((it) => nodeOf(it).parent);
  const inClosures = references.filter((it) => closuresAround(it).length);
  if (!inClosures.length || isExported(variable)) return undefined;
  const escapes = new Escapes(source, variable);
  const declarator = asNode(variable.defs[0].node);
  const value = declarator.type === 'VariableDeclarator' && declarator.id.type === 'Identifier' && declarator.init;
  // An object that is handed on whole may well be in the state.
  const isHandedOn = (it: Reference): boolean =>
    it.isRead() &&
    !memberOn(nodeOf(it)) &&
    !/^(Spread|ForOf|ForIn)/.test(parentOf(nodeOf(it)).type) &&
    !escapes.runsLater(it);
  const isHidden =
    value && /^(Object|Array|New)Expression$/.test(withoutCasts(value).type) && !references.some(isHandedOn);
  const change = inClosures.find(
    (it) => (it.isWrite() || (isHidden && isMutated(nodeOf(it)))) && escapes.runsLater(it),
  );
  return change && nodeOf(change);
}
