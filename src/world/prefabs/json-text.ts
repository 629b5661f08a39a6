import { printParseErrorCode, visit } from 'jsonc-parser';
import { show } from '../../base/error.js';

const MAX_LENGTH: number = 4_000_000;
const MAX_NESTING: number = 32;

type Complain = (problem: string) => never;

/** Reads JSON, and refuses what `JSON.parse` would lose without a word. */
export function parseJson(source: string | Uint8Array, complain: Complain): unknown {
  if (source.length > MAX_LENGTH) complain(`it is larger than ${MAX_LENGTH / 1e6} MB`);
  let text: string;
  try {
    text = typeof source === 'string' ? source : new TextDecoder(encodingOf(source), { fatal: true }).decode(source);
  } catch {
    return complain('it is not valid UTF-8 or UTF-16. Save it as UTF-8');
  }
  text = text.replace(/^\ufeff/, '');
  if (text.includes('\0')) complain('it is UTF-16 that was read as text. Pass its bytes to readPrefabs');
  if (!text.trim()) complain('it is empty');
  // A dev server answers a wrong path with its index page.
  if (text.trimStart().startsWith('<')) complain('it is not JSON, and looks like a web page. Check the path');
  checkSyntax(text, complain);
  return JSON.parse(text);
}

/** Version 1 of the format allows UTF-16. JSON begins with an ASCII character, so that shows even without a mark. */
function encodingOf([first, second]: Uint8Array): string {
  return first === 0xff || second === 0 ? 'utf-16le' : first === 0xfe || first === 0 ? 'utf-16be' : 'utf-8';
}

/** `JSON.parse` would keep the last of two equal keys, and only some engines say where a mistake is. */
function checkSyntax(text: string, complain: Complain): void {
  const fail = (line: number, problem: string): never => complain(`line ${line + 1}: ${problem}`);
  /** The keys of each object and list that is open. */
  const open: Set<string>[] = [];
  const begin = (_at: number, _length: number, line: number): void => {
    if (open.push(new Set()) > MAX_NESTING) fail(line, `it nests deeper than ${MAX_NESTING} levels`);
  };
  visit(text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(key: string, _at: number, _length: number, line: number): void {
      if (open[open.length - 1].has(key)) fail(line, `the key ${show(key)} comes twice`);
      open[open.length - 1].add(key);
    },
    onComment: (_at: number, _length: number, line: number) => fail(line, 'JSON allows no comments'),
    onError(code: number, at: number, length: number, line: number): void {
      const found = text.slice(at, at + length);
      if (/^[\]}]$/.test(found) && text.slice(0, at).trimEnd().endsWith(','))
        fail(line, `JSON allows no comma before ${found}`);
      const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
      fail(line, `it is not JSON: ${problem.toLowerCase()} at ${found ? show(found) : 'the end of the file'}`);
    },
  });
}
