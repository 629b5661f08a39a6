import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { HitconfirmError, show, wholeOption } from '../src/base/error.js';
import { DEFAULT_LIMITS, type Limits, Sockets } from './sockets.js';
import { readStaticFile } from './static-files.js';

export interface SignalingServerOptions {
  /** 8080 by default. 0 takes any free port. */
  port?: number;
  /** `127.0.0.1` by default, which only this machine can reach. */
  host?: string;
}

export interface SignalingServer {
  /** `http://HOST:PORT`, as really bound. `simplePeer` takes it as it is. */
  readonly url: string;
  readonly port: number;
  /** Drops every client and frees the port. Matches in progress go on. */
  close(): Promise<void>;
}

/** Resolves once the server listens. Rejects with `port-taken` or `cannot-listen`. */
export function startSignalingServer(options: SignalingServerOptions = {}): Promise<SignalingServer> {
  return startServer({ port: options.port, host: options.host });
}

/** The same, with what is not public: a folder of files to serve, and other limits. */
export async function startServer(
  options: SignalingServerOptions & { folder?: string; limits?: Partial<Limits> },
): Promise<SignalingServer> {
  const port = wholeOption('port', options.port ?? 8080, 0, 65535);
  const host = options.host ?? '127.0.0.1';
  // Node would take an empty host to mean every interface.
  if (typeof host !== 'string' || host === '') {
    throw new HitconfirmError('invalid-option', `host must be a name or an address, not ${show(host)}`);
  }
  const http = createServer((request: IncomingMessage, response: ServerResponse): void => {
    void respond(request, response, options.folder);
  });
  try {
    await once(http.listen(port, host), 'listening');
  } catch (error) {
    throw listenError(error as NodeJS.ErrnoException, host, port);
  }
  const sockets = new Sockets({ ...DEFAULT_LIMITS, ...options.limits });
  http.on('upgrade', sockets.upgrade.bind(sockets));
  const bound = http.address() as AddressInfo;
  let closed: Promise<void> | undefined;
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    port: bound.port,
    close(): Promise<void> {
      closed ??= new Promise((resolve: () => void): void => {
        http.close((): void => resolve());
        http.closeAllConnections();
        sockets.close();
      });
      return closed;
    },
  };
}

async function respond(request: IncomingMessage, response: ServerResponse, folder?: string): Promise<void> {
  const send = (status: number, body: string | Buffer, type = 'text/plain; charset=utf-8'): void => {
    response.writeHead(status, {
      'content-type': type,
      'content-length': Buffer.byteLength(body),
      'cache-control': 'no-cache',
      'x-content-type-options': 'nosniff',
    });
    response.end(body);
  };
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    response.setHeader('allow', 'GET, HEAD');
    return send(405, 'Method not allowed\n');
  }
  const [path] = (request.url ?? '/').split('?');
  if (path === '/healthz') return send(200, 'ok\n');
  if (folder === undefined && path === '/') return send(200, 'hitconfirm signaling: connect with a WebSocket\n');
  const file = folder === undefined ? undefined : await readStaticFile(folder, path);
  return file ? send(200, file.body, file.type) : send(404, 'Not found\n');
}

function listenError(cause: NodeJS.ErrnoException, host: string, port: number): HitconfirmError {
  if (cause.code === 'EADDRINUSE')
    return new HitconfirmError('port-taken', `Port ${port} is already in use`, { cause });
  const reasons: Record<string, string> = {
    EACCES: 'permission denied',
    EADDRNOTAVAIL: 'this machine has no such address',
    ENOTFOUND: 'the name is unknown',
  };
  const reason = reasons[cause.code ?? ''] ?? cause.code;
  return new HitconfirmError('cannot-listen', `Cannot listen on ${show(host)}, port ${port}: ${reason}`, { cause });
}
