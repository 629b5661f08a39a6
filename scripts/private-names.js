import ts from 'typescript';

const isThis = (node) => node?.kind === ts.SyntaxKind.ThisKeyword;
const isPrivate = (node) => node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.PrivateKeyword);

/** Whether this mention of a name could be a property of something other than the class's own instance. */
function mayBeForeign(name) {
  const { parent } = name;
  if (ts.isPropertyAccessExpression(parent)) return parent.name === name && !isThis(parent.expression);
  if (ts.isBindingElement(parent)) return !isThis(parent.parent.parent.initializer);
  if (ts.isClassElement(parent) || ts.isObjectLiteralElementLike(parent))
    return parent.name === name && !isPrivate(parent);
  return ts.isStringLiteral(name);
}

/**
 * esbuild options that shorten the `private` members of one file's classes, which a user's minifier cannot know to be
 * private. A name that the file also uses for anything else is left, and so is a file with inheritance.
 */
export function shortenPrivateNames(code) {
  const file = ts.createSourceFile('file.ts', code, ts.ScriptTarget.ES2022, true);
  const classes = file.statements.filter(ts.isClassDeclaration);
  if (/\b(abstract class|class [^{]*\bextends)\b/.test(code)) return {};
  const names = new Set(classes.flatMap(({ members }) => members.filter(isPrivate).map(({ name }) => name?.text)));
  const visit = (node) => {
    if ((ts.isIdentifier(node) || ts.isStringLiteral(node)) && mayBeForeign(node)) names.delete(node.text);
    ts.forEachChild(node, visit);
  };
  visit(file);
  if (!names.size) return {};
  const mangleCache = Object.fromEntries([...names].map((name, i) => [name, `_${i.toString(36)}`]));
  return { mangleProps: new RegExp(`^(${[...names].join('|')})$`), mangleCache };
}
