import { readFile, realpath } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';

export interface StaticFile {
  type: string;
  body: Buffer;
}

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.json': 'application/json',
  '.map': 'application/json',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.ico': 'image/x-icon',
};

/** The file that a URL path names, or undefined if it is missing, hidden or outside `folder`. */
export async function readStaticFile(folder: string, urlPath: string): Promise<StaticFile | undefined> {
  try {
    const path = decodeURIComponent(urlPath.endsWith('/') ? `${urlPath}index.html` : urlPath);
    if (path.split(/[/\\]/).some((part: string): boolean => part.startsWith('.'))) return undefined;
    // Real paths are compared, so that a symbolic link cannot lead out either.
    const root = await realpath(folder);
    const file = await realpath(join(root, path));
    if (!file.startsWith(root + sep)) return undefined;
    return { type: TYPES[extname(file)] ?? 'application/octet-stream', body: await readFile(file) };
  } catch {
    return undefined;
  }
}
