import { analyze, type Reference, type Scope, type Variable } from '@typescript-eslint/scope-manager';
import { type BlockStatement, type Node, type Program, parseSync, visitorKeys } from 'oxc-parser';

const TYPE_KEYS = /^(typeAnnotation|typeParameters|typeArguments|superTypeArguments|returnType|implements)$/;
const TYPE_NODES = /^TS(Interface|TypeAlias|Declare|EmptyBody|Abstract|IndexSignature)/;

export const isFunction = ({ type }: Node): boolean => /^(Arrow)?Function(Expression|Declaration)$/.test(type);

/** Whether a node only tells TypeScript about the expression in it, as `x!` does. */
export const isCast = (node: Node): node is Node & { expression: Node } =>
  /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$/.test(node.type);

/** The scope manager has types of its own for the parser's nodes. */
export const asNode = (node: object): Node => node as Node;
export const parentOf = (node: Node): Node => node.parent as Node;
export const ancestorsOf = (node: Node): Node[] => (node.parent ? [node.parent, ...ancestorsOf(node.parent)] : []);
const withCasts = (node: Node): Node => (isCast(parentOf(node)) ? withCasts(parentOf(node)) : node);
export const withoutCasts = (node: Node): Node => (isCast(node) ? withoutCasts(node.expression) : node);

/** The name of a variable, or of the property in `a.name` and `a['name']`. */
export function nameOf(node: Node): string | undefined {
  if (node.type === 'Literal') return String(node.value);
  if (node.type === 'MemberExpression' && node.computed && node.property.type !== 'Literal') return undefined;
  if (node.type === 'MemberExpression' || node.type === 'JSXMemberExpression') return nameOf(node.property);
  return 'name' in node && typeof node.name === 'string' ? node.name : undefined;
}

/** The expression `node.name` or `node[key]`, if that is where the node stands. */
export function memberOn(node: Node): Node | undefined {
  const parent = parentOf(withCasts(node));
  return 'property' in parent && 'object' in parent && parent.object === withCasts(node) ? parent : undefined;
}

export function isWritten(node: Node): boolean {
  const parent = parentOf(withCasts(node));
  if (parent.type === 'AssignmentExpression') return parent.left === withCasts(node);
  if (parent.type === 'UnaryExpression') return parent.operator === 'delete';
  return parent.type === 'UpdateExpression' || parent.type === 'ArrayPattern';
}

/** The body of a function that is called where it stands as the module loads, and so runs once, as the module does. */
export function bodyRunOnce({ block, upper }: Scope): BlockStatement | undefined {
  const node = asNode(block);
  if (!upper || !('async' in node) || node.async || node.generator || node.body?.type !== 'BlockStatement') return;
  const member = memberOn(node);
  const callee = member && /^(call|apply)$/.test(nameOf(member) ?? '') ? member : withCasts(node);
  const isCalled = (parentOf(callee) as { callee?: Node }).callee === callee;
  const callsItself = upper.type === 'function-expression-name' && upper.variables[0].references.length;
  if (!isCalled || callsItself || ancestorsOf(node).some(({ type }) => /^(For|While|DoWhile)/.test(type))) return;
  return upper.variableScope.type === 'module' || bodyRunOnce(upper.variableScope) ? node.body : undefined;
}

export const isDirective = (node: Node): boolean => 'directive' in node && typeof node.directive === 'string';
/** Where a statement may be added at the top of a block. */
export const topOf = ({ body, start }: BlockStatement): number => body.filter(isDirective).at(-1)?.end ?? start + 1;

/** A parsed module with its scopes. */
export class Source {
  readonly code: string;
  /** The code with spaces for its comments, in which to look for punctuation. */
  readonly bare: string;
  readonly program: Program;
  /** All that is left when types are stripped, with children before their parents. */
  readonly nodes: Node[] = [];
  readonly scopes: Scope[];
  readonly references = new Map<Node, Reference>();
  /** The variable that each name in a declaration makes. */
  readonly declared = new Map<Node, Variable>();
  private readonly lineStarts: number[];
  private readonly linesAfterSkip = new Set<number>();
  private readonly linesWithSkip = new Set<number>();

  constructor(code: string, id: string) {
    this.code = code;
    this.lineStarts = [0, ...Array.from(code.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    const lang = id.endsWith('.tsx') ? 'tsx' : id.endsWith('ts') ? 'ts' : 'jsx';
    const options = { lang, sourceType: 'module', astType: 'ts', range: true, preserveParens: false } as const;
    const { program, comments, errors } = parseSync(id, code, options);
    const [error] = errors;
    if (error) throw new SyntaxError(`${id}:${this.lineAt(error.labels[0]?.start ?? 0)}: ${error.message}`);
    this.program = program;
    this.visit(program);

    const blanked = comments.map(
      ({ start, end }, i) => code.slice(comments[i - 1]?.end, start) + ' '.repeat(end - start),
    );
    this.bare = blanked.join('') + code.slice(comments.at(-1)?.end);
    for (const { value, start, end } of comments) {
      if (!/\bhitconfirm-skip\b/.test(value)) continue;
      const line = this.lineAt(start);
      if (this.bare.slice(this.lineStarts[line - 1], start).trim()) this.linesWithSkip.add(line);
      else this.linesAfterSkip.add(this.lineAt(end + this.bare.slice(end).search(/\S/)));
    }

    this.scopes = analyze(program as never, { sourceType: 'module', lib: [], jsxPragma: null }).scopes;
    for (const reference of this.scopes.flatMap((scope) => scope.references)) {
      const node = asNode(reference.identifier);
      if (node.parent) this.references.set(node, reference);
    }
    for (const variable of this.scopes.flatMap((scope) => scope.variables)) {
      for (const name of variable.identifiers) this.declared.set(asNode(name), variable);
    }
  }

  get topLevel(): Map<string, Variable> {
    return this.scopes[1].set;
  }

  isGlobal(node: Node): boolean {
    return this.references.has(node) && !this.references.get(node)?.resolved;
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.lineStarts[middle] <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  columnAt(offset: number): number {
    return offset - this.lineStarts[this.lineAt(offset) - 1];
  }

  /** Whether a skip comment stands above or after a node, or above or after the whole of its declaration. */
  isSkipped(node: Node, declaration: Node = node): boolean {
    const statement = declaration.type === 'VariableDeclarator' ? parentOf(declaration) : declaration;
    return (
      [node.start, statement.start].some((offset) => this.linesAfterSkip.has(this.lineAt(offset))) ||
      [node.start, declaration.end].some((offset) => this.linesWithSkip.has(this.lineAt(offset)))
    );
  }

  private visit(node: Node, parent?: Node): void {
    if (TYPE_NODES.test(node.type) || ('declare' in node && node.declare)) return;
    Object.assign(node, { parent });
    for (const key of visitorKeys[node.type]) {
      const children = node[key as keyof Node] as Node | (Node | null)[] | null;
      if (!children || TYPE_KEYS.test(key)) continue;
      for (const child of Array.isArray(children) ? children : [children]) if (child) this.visit(child, node);
    }
    this.nodes.push(node);
  }
}
