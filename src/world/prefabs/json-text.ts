import { show } from '../../base/error.js';

const MAX_LENGTH: number = 4_000_000;
const MAX_NESTING: number = 32;

/** Reads JSON as editors save it, and refuses what `JSON.parse` would lose without a word. */
export function parseJson(source: string | Uint8Array, complain: (problem: string) => never): unknown {
  if (source.length > MAX_LENGTH) complain(`it is larger than ${MAX_LENGTH / 1e6} MB`);
  const text = (typeof source === 'string' ? source : decodeText(source, complain)).replace(/^\ufeff/, '');
  const lineAt = (index: number): string => `line ${text.slice(0, index).split(/\r\n?|\n/).length}`;
  if (!text.trim()) complain('it is empty');
  // The keys of each open object, and undefined for each open array.
  const open: (Set<string> | undefined)[] = [];
  let previous = '';
  for (let at = 0; at < text.length; at++) {
    const start = at;
    const character = text[at];
    if (character <= ' ') continue;
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; ) at += text[at] === '\\' ? 2 : 1;
      const keys = previous === ':' ? undefined : open.at(-1);
      const key = keys && unquoted(text.slice(start, at + 1));
      if (key !== undefined && keys?.has(key)) complain(`${lineAt(start)}: the key ${show(key)} comes twice`);
      if (key !== undefined) keys?.add(key);
    } else if (character === '{' || character === '[') {
      if (open.push(character === '{' ? new Set() : undefined) > MAX_NESTING) {
        complain(`${lineAt(at)}: it nests deeper than ${MAX_NESTING} levels`);
      }
    } else if (character === '}' || character === ']') {
      if (previous === ',') complain(`${lineAt(at)}: JSON allows no comma before ${character}`);
      open.pop();
    } else if (character === '/') complain(`${lineAt(at)}: JSON allows no comments`);
    previous = character;
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /position (\d+)/.exec(message);
    return complain(
      `${position ? `${lineAt(Number(position[1]))}: ` : ''}it is not JSON (${message.replace(/\s+/g, ' ')})`,
    );
  }
}

function unquoted(quoted: string): string | undefined {
  try {
    return JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

function decodeText(bytes: Uint8Array, complain: (problem: string) => never): string {
  // JSON begins with an ASCII character, so UTF-16 shows itself even without a byte order mark.
  const encoding =
    bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0xfe || bytes[0] === 0 ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return complain(`it is not valid ${encoding.toUpperCase()}. Save it as UTF-8`);
  }
}
