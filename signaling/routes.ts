import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Signaling } from './service.js';
import type { StaticFiles } from './static/static-files.js';

export interface Site {
  signaling: Signaling;
  serveMetrics: boolean;
  files?: StaticFiles;
}

/** Answers a plain HTTP request. */
export async function respond(request: IncomingMessage, response: ServerResponse, site: Site): Promise<void> {
  const { signaling, serveMetrics, files } = site;
  response.setHeader('cache-control', 'no-cache').setHeader('x-content-type-options', 'nosniff');
  const send = (status: number, body: string, type = 'text/plain; charset=utf-8'): void => {
    response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
  };
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    response.setHeader('allow', 'GET, HEAD');
    return send(405, 'Method not allowed\n');
  }
  const [path] = (request.url ?? '/').split('?');
  if (path === '/healthz') return signaling.healthy ? send(200, 'ok\n') : send(503, 'The store is away\n');
  if (path === '/metrics' && serveMetrics) {
    return send(200, await signaling.metrics(), 'text/plain; version=0.0.4; charset=utf-8');
  }
  if (!files && path === '/') return send(200, 'hitconfirm signaling: connect with a WebSocket\n');
  if (!(await files?.(request, response))) send(404, 'Not found\n');
}
