import { show } from '../../base/error.js';

const MAX_LENGTH: number = 4_000_000;
const MAX_NESTING: number = 32;
/** After any white space: a string, a mark, a run of anything else, or the end. */
const TOKEN: RegExp = /[ \t\r\n]*("[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?|[[\]{},:]|[^ \t\r\n[\]{},:"]+|$)/gy;

type Complain = (problem: string) => never;

/** Reads JSON as editors save it, and refuses what `JSON.parse` would lose without a word. */
export function parseJson(source: string | Uint8Array, complain: Complain): unknown {
  if (source.length > MAX_LENGTH) complain(`it is larger than ${MAX_LENGTH / 1e6} MB`);
  const text = (typeof source === 'string' ? source : decodeText(source, complain)).replace(/^\ufeff/, '');
  if (!text.trim()) complain('it is empty');
  // A dev server answers a wrong path with its index page.
  if (text.trimStart().startsWith('<')) complain('it is not JSON, and looks like a web page. Check the path');
  if (text.slice(0, 4).includes('\0')) complain('it is UTF-16 that was read as text. Pass its bytes to readPrefabs');
  checkSyntax(text, complain);
  return JSON.parse(text);
}

/** `JSON.parse` would keep the last of two equal keys, and only some engines say where a mistake is. */
function checkSyntax(text: string, complain: Complain): void {
  const tokens = text.matchAll(TOKEN);
  let token = '';
  let end = 0;

  function advance(): void {
    const [whole, found] = tokens.next().value as RegExpMatchArray;
    token = found;
    end += whole.length;
    if (/^\/[/*]/.test(token)) fail('JSON allows no comments');
  }
  function fail(problem: string): never {
    return complain(`line ${text.slice(0, end).split(/\r\n?|\n/).length}: ${problem}`);
  }
  function expected(what: string): never {
    return fail(`it is not JSON: expected ${what}, and found ${token ? show(token) : 'the end of the file'}`);
  }
  function scalar(what: string): unknown {
    try {
      return JSON.parse(token);
    } catch {
      return expected(what);
    }
  }
  function key(earlier: Set<unknown>): void {
    const name = scalar('a key in double quotes');
    if (typeof name !== 'string') expected('a key in double quotes');
    if (earlier.has(name)) fail(`the key ${show(name)} comes twice`);
    earlier.add(name);
    advance();
    if (token !== ':') expected('a colon');
    advance();
  }
  /** From the opening bracket to the closing one. */
  function items(closer: string, depth: number): void {
    if (depth > MAX_NESTING) fail(`it nests deeper than ${MAX_NESTING} levels`);
    const keys = closer === '}' && new Set();
    advance();
    while (token !== closer) {
      if (keys) key(keys);
      value(depth);
      if (token === closer) return;
      if (token !== ',') expected(`a comma or ${closer}`);
      advance();
      if (token === closer) fail(`JSON allows no comma before ${closer}`);
    }
  }
  function value(depth: number): void {
    if (token === '{' || token === '[') items(token === '{' ? '}' : ']', depth + 1);
    else scalar('a value such as 0.5, "text" or true');
    advance();
  }

  advance();
  value(0);
  if (token) expected('the end of the file');
}

function decodeText(bytes: Uint8Array, complain: Complain): string {
  // JSON begins with an ASCII character, so UTF-16 shows itself even without a byte order mark.
  const encoding =
    bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0xfe || bytes[0] === 0 ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return complain(`it is not valid ${encoding.toUpperCase()}. Save it as UTF-8`);
  }
}
