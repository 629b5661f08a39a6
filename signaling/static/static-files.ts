import { opendir, realpath, stat } from 'node:fs/promises';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { join, sep } from 'node:path';
import send from 'send';
import { HitconfirmError } from '../../src/base/error.js';
import { reasonOf } from '../net/telemetry.js';

export interface StaticFile {
  root: string;
  /** From the root. */
  path: string;
}

export async function checkFolder(folder: string): Promise<void> {
  try {
    await (await opendir(folder)).close();
  } catch (cause) {
    const reasons: Record<string, string> = {
      ENOENT: 'it does not exist',
      ENOTDIR: 'it is not a folder',
      EACCES: 'permission denied',
    };
    const reason = reasons[(cause as NodeJS.ErrnoException).code ?? ''] ?? reasonOf(cause);
    throw new HitconfirmError('invalid-option', `Cannot serve ${JSON.stringify(folder)}: ${reason}`, { cause });
  }
}

/** The file that a URL path names, or undefined if it is missing, hidden or outside `folder`. */
export async function findFile(folder: string, urlPath: string): Promise<StaticFile | undefined> {
  try {
    const path = decodeURIComponent(urlPath.endsWith('/') ? `${urlPath}index.html` : urlPath);
    if (path.split(/[/\\]/).some((part: string): boolean => part.startsWith('.'))) return undefined;
    // Real paths are compared, since `send` would follow a symbolic link out of the folder.
    const root = join(await realpath(folder), sep);
    const file = await realpath(join(root, path));
    return file.startsWith(root) && (await stat(file)).isFile() ? { root, path: file.slice(root.length) } : undefined;
  } catch {
    return undefined;
  }
}

export function sendFile(request: IncomingMessage, response: ServerResponse, { root, path }: StaticFile): void {
  send(request, encodeURIComponent(path), { root, dotfiles: 'ignore', cacheControl: false })
    .on('error', ({ status }: { status: number }): void => {
      if (response.headersSent) response.destroy();
      else {
        for (const name of ['content-length', 'etag', 'last-modified']) response.removeHeader(name);
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${STATUS_CODES[status]}\n`);
      }
    })
    .pipe(response);
}
