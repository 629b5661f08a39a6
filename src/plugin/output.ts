import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';

/** The edits to a module. They add no line before its last, so lines stay right even where a map is dropped. */
export class Output extends MagicString {
  readonly imports = new Set<string>();
  readonly prologue = new Set<string>();
  /** Where a closing bracket was added, which could join a statement without a semicolon to the next. */
  readonly closedAt = new Set<number>();
  private readonly prefix: string = '$hc';

  constructor(code: string) {
    super(code);
    while (code.includes(this.prefix)) this.prefix += '_';
  }

  /** A name that the module does not use. */
  local(name: string | number): string {
    return `${this.prefix}${name}`;
  }

  /** Imports one of the runtime's exports, and returns its name in the module. */
  runtime(name: string, local: string = this.local(name)): string {
    this.imports.add(`${name} as ${local}`);
    return local;
  }

  /** Inner nodes must be wrapped first. The space keeps `return(a) ** b` from becoming one word. */
  wrap({ start, end }: Node, before: string, after: string): void {
    this.prependRight(start, ` ${before}`).appendLeft(end, after);
    this.closedAt.add(end);
  }
}
