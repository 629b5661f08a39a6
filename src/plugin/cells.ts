import type { Definition, Variable } from '@typescript-eslint/scope-manager';
import type { Class, ExportDefaultDeclaration, Node } from 'oxc-parser';
import { isOnGlobalObject, type Lowering } from './lowering.js';
import type { Output } from './output.js';
import {
  ancestorsOf,
  asNode,
  bodyRunOnce,
  isFunction,
  isWritten,
  memberOn,
  nameOf,
  parentOf,
  type Source,
  topOf,
  withoutCasts,
} from './source.js';

/** These hold no state of a game, and vitest moves some calls above all imports, ours too. */
const STATELESS = /^(hitconfirm|vitest)(\/|$)|^node:/;

const quote = JSON.stringify;

/** Whether a declaration leaves a binding when types are stripped. */
function hasValue(node: Node): boolean {
  if (!node.parent || ('importKind' in node && node.importKind === 'type')) return false;
  if (node.type === 'ExportNamedDeclaration') return !!node.declaration && hasValue(node.declaration);
  if (node.type === 'TSModuleDeclaration') return !!node.body?.body.some(hasValue);
  return node.type !== 'TSEnumDeclaration' || !node.const;
}

const definitionOf = (variable: Variable): Definition | undefined =>
  variable.defs.find(({ node }) => hasValue(asNode(node)));
const isReassigned = ({ references }: Variable): boolean => references.some((use) => use.isWrite() && !use.init);

/** The function, parameter default or field initialiser that runs a node. None does while the module loads. */
function runnerOf(node: Node): Node | undefined {
  let inPattern: Node | undefined;
  for (let child = node; child.parent; child = child.parent) {
    const parent = parentOf(child);
    if (parent.type === 'AssignmentPattern' && parent.right === child) inPattern = child;
    if (parent.type === 'Property' && parent.key === child && parent.computed) inPattern = child;
    if (parent.type === 'PropertyDefinition' && parent.value === child && !parent.static) return child;
    if (isFunction(parent)) return 'body' in parent && parent.body === child ? child : inPattern;
  }
  return undefined;
}

/** Hands a module's bindings to the runtime, and finds which code uses each. */
export class Cells {
  /** The cells that each function body, parameter default or field initialiser mentions. */
  readonly uses = new Map<Node, Set<string>>();
  private readonly source: Source;
  private readonly output: Output;
  private readonly byCall = new Map<string, string>();
  /** Keyed by the variable, and by the class or function that it holds, which may have a name of its own. */
  private readonly own = new Map<Variable | Node, string>();

  constructor(source: Source, output: Output) {
    this.source = source;
    this.output = output;
  }

  declareVariables(lowering: Lowering): void {
    const exported = this.exportedNames();
    const last = this.source.program.body.find(
      (node) => node.type === 'ExportDefaultDeclaration' && node.declaration.parent,
    );
    const declare = (
      name: string,
      local: string,
      value: Node,
      set: boolean,
      exports?: string[],
      at?: number,
    ): string => {
      const skip = 'body' in value && /^Class/.test(value.type) ? this.skippedFields(value as Class, lowering) : [];
      const options = [
        set && `set: (${this.output.local('value')}) => { ${local} = ${this.output.local('value')}; }`,
        exports && `exports: ${quote(exports)}`,
        skip.length && `skip: ${quote(skip)}`,
      ];
      const rest = options.filter(Boolean).join(', ');
      const call = `${this.output.local('module')}.variable(${quote(name)}, () => ${local}, { ${rest} })`;
      const cell = this.cell(call, at);
      this.own.set(value, cell);
      return cell;
    };
    if (last?.type === 'ExportDefaultDeclaration' && !this.source.isSkipped(last)) {
      const value = withoutCasts(last.declaration);
      const variable = this.variableNamed(value);
      if (variable && (!isReassigned(variable) || value.type !== 'Identifier')) {
        exported.set(variable.name, [...(exported.get(variable.name) ?? []), 'default']);
      } else declare('default', this.nameDefault(last), value, false, ['default']);
    }
    for (const variable of this.source.scopes.flatMap((scope) => scope.variables)) {
      const { name, scope } = variable;
      const body = bodyRunOnce(scope);
      const definition = (body || scope.type === 'module') && this.unskipped(variable);
      if (!definition || definition.type === 'ImportBinding') continue;
      const node = asNode(definition.node);
      const value = node.type === 'VariableDeclarator' && node.init ? withoutCasts(node.init) : node;
      const isConstant = definition.type === 'Variable' && definition.parent.kind === 'const';
      const set = !isConstant && isReassigned(variable);
      const exports = body ? undefined : exported.get(name);
      this.own.set(variable, declare(name, name, value, set, exports, body && topOf(body)));
    }
    for (const node of this.source.nodes) {
      const name = this.globalAt(node);
      if (name && isWritten(node)) this.cell(`${this.output.local('module')}.assigns(${quote(name)})`);
    }
  }

  findUses(): void {
    for (const node of this.source.nodes) {
      const isName = this.source.references.has(node) || this.globalAt(node);
      const runner = (isName || node.type === 'ThisExpression') && runnerOf(node);
      const cell = runner && (node.type === 'ThisExpression' ? this.cellOfClass(node) : this.cellOf(node));
      if (runner && cell) this.uses.set(runner, (this.uses.get(runner) ?? new Set<string>()).add(cell));
    }
  }

  /** The call is made at the top of the module, or `at` the top of a function that runs once. */
  private cell(call: string, at?: number): string {
    const name = this.byCall.get(call + at) ?? this.output.local(this.byCall.size);
    this.byCall.set(call + at, name);
    this.output.prologue.add(at ? `var ${name};` : `var ${name} = ${call};`);
    if (at) this.output.appendLeft(at, `;${name} = ${call};`);
    return name;
  }

  /** The name in `window.score` or a bare `score`, unless it is one of the language's. */
  private globalAt(node: Node): string | undefined {
    const isGlobal =
      node.type === 'MemberExpression' ? isOnGlobalObject(this.source, node) : this.source.isGlobal(node);
    const name = isGlobal && !this.source.isSkipped(node) && nameOf(node);
    return name && name !== 'window' && !(name in globalThis) ? name : undefined;
  }

  private cellOf(mention: Node): string | undefined {
    const global = this.globalAt(mention);
    if (global) return this.cell(`${this.output.runtime('onWindow')}(${quote(global)})`);
    const variable = this.source.references.get(mention)?.resolved;
    if (!variable) return undefined;
    if (this.own.has(variable)) return this.own.get(variable);
    if (variable.scope.type !== 'module') {
      const isOwnName = variable.scope.type === 'class' || variable.scope.type === 'function-expression-name';
      return isOwnName ? this.own.get(asNode(variable.scope.block)) : undefined;
    }
    const node = this.unskipped(variable)?.node as Node | undefined;
    if (!node) return undefined;
    const statement = parentOf(node);
    if (statement.type === 'ImportDeclaration' && STATELESS.test(statement.source.value)) return undefined;
    const borrow = (value: string, name?: string): string =>
      this.cell(`${this.output.runtime('borrow')}(() => ${value}${name === undefined ? '' : `, ${quote(name)}`})`);
    if (node.type === 'ImportSpecifier') return borrow(variable.name, nameOf(node.imported));
    if (node.type === 'ImportDefaultSpecifier') return borrow(variable.name, 'default');
    const member = node.type === 'ImportNamespaceSpecifier' && memberOn(mention);
    const name = member ? nameOf(member) : undefined;
    return borrow(name === undefined ? variable.name : `${variable.name}[${quote(name)}]`, name);
  }

  /** A class reaches its static fields without its name, through a static `this` or `this.constructor`. */
  private cellOfClass(self: Node): string | undefined {
    const element = ancestorsOf(self).find((node) => node.parent?.type === 'ClassBody');
    const member = memberOn(self);
    const isClass =
      element && (('static' in element && element.static) || (member && nameOf(member) === 'constructor'));
    return isClass ? this.own.get(parentOf(parentOf(element))) : undefined;
  }

  private unskipped(variable: Variable): Definition | undefined {
    const definition = definitionOf(variable);
    if (!definition) return undefined;
    const node = asNode(definition.type === 'ImportBinding' ? definition.parent : definition.node);
    return this.source.isSkipped(asNode(definition.name), node) ? undefined : definition;
  }

  private skippedFields({ body }: Class, lowering: Lowering): string[] {
    return body.body.flatMap((field) =>
      field.type === 'PropertyDefinition' && field.static && this.source.isSkipped(field.key, field)
        ? (lowering.keyOf(field.key) ?? [])
        : [],
    );
  }

  private exportedNames(): Map<string, string[]> {
    const names = new Map<string, string[]>();
    const add = (local: string, name: string): unknown => names.set(local, [...(names.get(local) ?? []), name]);
    for (const node of this.source.nodes) {
      if (node.type !== 'ExportNamedDeclaration' || node.source || node.parent !== this.source.program) continue;
      for (const { local, exported } of node.specifiers) add(nameOf(local) as string, nameOf(exported) as string);
    }
    for (const [name, variable] of this.source.topLevel) {
      const node = definitionOf(variable)?.node as Node | undefined;
      const holder = node && parentOf(node.type === 'VariableDeclarator' ? parentOf(node) : node);
      if (holder?.type === 'ExportNamedDeclaration') add(name, name);
    }
    return names;
  }

  private variableNamed(value: Node): Variable | undefined {
    const id = value.type === 'FunctionDeclaration' || value.type === 'ClassDeclaration' ? value.id : value;
    return id?.type === 'Identifier' ? this.source.topLevel.get(id.name) : undefined;
  }

  private nameDefault({ declaration, start, end }: ExportDefaultDeclaration): string {
    const { output, source } = this;
    const name = output.local('default');
    // A declaration stays one, since a function may be called before its module has run.
    const isDeclaration = declaration.type.endsWith('Declaration');
    const keyword = (isDeclaration ? /\bclass\b|\bfunction\b(\s*\*)?/ : /\bdefault\b/).exec(
      source.bare.slice(start, end),
    );
    const after = start + (keyword?.index ?? 0) + (keyword?.[0].length ?? 0);
    output.appendLeft(after, isDeclaration ? ` ${name}` : ` ${name} =`);
    if (!isDeclaration) output.prologue.add(`var ${name};`);
    return name;
  }
}
