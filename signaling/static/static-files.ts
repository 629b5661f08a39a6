import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { extname } from 'node:path';
import { contentType } from 'mime-types';
import Negotiator from 'negotiator';
import send from 'send';
import type { SignalingLogger } from '../net/telemetry.js';
import { type FolderOptions, openFolder, type PublicFile } from './public-folder.js';

export interface StaticOptions extends FolderOptions {
  /** Sends the headers without which a page has no `SharedArrayBuffer`. */
  crossOriginIsolated?: boolean;
}

/** Answers a GET or HEAD, or resolves to false if the folder has nothing at its path. */
export type StaticFiles = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

const SUFFIXES: Record<string, string> = { br: '.br', gzip: '.gz' };
/** An engine's loader asks for these by name, and leaves unpacking to the browser. Other archives are sent as they are. */
const PACKED_EXPORT: RegExp = /\.(js|wasm|data|mem|pck|symbols\.json)\.(br|gz)$/;

export async function staticFiles(options: StaticOptions, logger: SignalingLogger): Promise<StaticFiles> {
  const find = await openFolder(options, logger);

  /** The file to send for a path, which may be a compressed twin of the one that it names. */
  async function choose(request: IncomingMessage, path: string): Promise<[PublicFile?, string?]> {
    const named = await find(path);
    if (PACKED_EXPORT.test(path)) return [named, path.endsWith('.br') ? 'br' : 'gzip'];
    // A range of audio or video means a range of the plain file.
    if (named && request.headers.range) return [named];
    const accepted = new Negotiator(request).encodings(Object.keys(SUFFIXES));
    for (const [encoding, suffix] of Object.entries(SUFFIXES)) {
      const twin = accepted.includes(encoding) && (await find(`${path}${suffix}`));
      if (twin && twin.modifiedSeconds >= (named?.modifiedSeconds ?? 0)) return [twin, encoding];
    }
    return [named];
  }

  return async (request, response) => {
    const [, urlPath, query] = /^([^?]*)(.*)$/s.exec(request.url ?? '/') as string[];
    const path = decoded(urlPath.endsWith('/') ? `${urlPath}index.html` : urlPath);
    if (path === undefined) return false;
    const [file, encoding] = await choose(request, path);
    if (!file) {
      if (!(await find(`${path}/index.html`))) return false;
      // Relative, so that it cannot name another host, and holds behind a proxy that adds a prefix.
      response.writeHead(302, { location: `./${urlPath.slice(urlPath.lastIndexOf('/') + 1)}/${query}` }).end();
      return true;
    }
    const name = PACKED_EXPORT.test(path) ? path.slice(0, -extname(path).length) : path;
    response.setHeader('content-type', contentType(extname(name)) || 'application/octet-stream');
    response.setHeader('etag', `"${file.hash}"`).setHeader('vary', 'accept-encoding');
    if (encoding) response.setHeader('content-encoding', encoding);
    if (options.crossOriginIsolated) {
      response.setHeader('cross-origin-opener-policy', 'same-origin');
      response.setHeader('cross-origin-embedder-policy', 'require-corp');
    }
    sendFile(request, response, file);
    return true;
  };
}

function decoded(urlPath: string): string | undefined {
  try {
    return decodeURIComponent(urlPath);
  } catch {
    return undefined;
  }
}

function sendFile(request: IncomingMessage, response: ServerResponse, { root, path }: PublicFile): void {
  send(request, encodeURIComponent(path), { root, cacheControl: false, lastModified: false })
    .on('error', ({ status }: { status: number }): void => {
      if (response.headersSent) response.destroy();
      else {
        for (const name of ['content-length', 'content-encoding', 'etag']) response.removeHeader(name);
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${STATUS_CODES[status]}\n`);
      }
    })
    .pipe(response);
}
