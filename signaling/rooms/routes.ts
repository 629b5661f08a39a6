import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Signaling } from '../service.js';
import { findFile, sendFile } from '../static/static-files.js';

export interface Site {
  signaling: Signaling;
  serveMetrics: boolean;
  folder?: string;
}

/** Answers a plain HTTP request. */
export async function respond(request: IncomingMessage, response: ServerResponse, site: Site): Promise<void> {
  const { signaling, serveMetrics, folder } = site;
  response.setHeader('cache-control', 'no-cache').setHeader('x-content-type-options', 'nosniff');
  const send = (status: number, body: string, type = 'text/plain; charset=utf-8'): void => {
    response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
  };
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    response.setHeader('allow', 'GET, HEAD');
    return send(405, 'Method not allowed\n');
  }
  const url = request.url ?? '/';
  const [path] = url.split('?');
  if (path === '/healthz') return signaling.healthy ? send(200, 'ok\n') : send(503, 'The store is away\n');
  if (path === '/metrics' && serveMetrics) {
    return send(200, await signaling.metrics(), 'text/plain; version=0.0.4; charset=utf-8');
  }
  if (folder === undefined) {
    return path === '/' ? send(200, 'hitconfirm signaling: connect with a WebSocket\n') : send(404, 'Not found\n');
  }
  const file = await findFile(folder, path);
  if (file) return sendFile(request, response, file);
  if (!(await findFile(folder, `${path}/`))) return send(404, 'Not found\n');
  // Relative, so that it cannot name another host, and holds behind a proxy that adds a prefix.
  response.setHeader('location', `./${path.slice(path.lastIndexOf('/') + 1)}/${url.slice(path.length)}`);
  return send(302, 'Found\n');
}
