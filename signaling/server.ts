import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { checkOption, HitconfirmError, invalid, show, wholeOption } from '../src/base/error.js';
import { isLoopback } from './net/addresses.js';
import { QUIET_LOGGER, reasonOf } from './net/telemetry.js';
import { respond } from './routes.js';
import { type Signaling, type SignalingOptions, startService } from './service.js';
import { type StaticOptions, staticFiles } from './static/static-files.js';
import type { BuiltInStun } from './stun/built-in.js';

export interface SignalingServerOptions extends SignalingOptions {
  /** 8080 by default. 0 takes any free port. */
  port?: number;
  /** `127.0.0.1` by default, which only this machine can reach. */
  host?: string;
  /** A certificate chain and its key, both as PEM, with which the server speaks HTTPS. */
  tls?: { cert: string | Uint8Array; key: string | Uint8Array };
  /** Whether to answer `GET /metrics`, to anyone who can reach the port. False by default. */
  serveMetrics?: boolean;
}

export interface SignalingServer extends Signaling {
  /** `http://HOST:PORT` or `https://HOST:PORT`, as really bound. `simplePeer` takes it as it is. */
  readonly url: string;
  /** The port that it listens on, which is the system's pick if you asked for 0. */
  readonly port: number;
}

const MAX_PORT_PICKS: number = 10;

/** Resolves once the server listens. Rejects with `port-taken` or `cannot-listen`. `close` frees the port. */
export function startSignalingServer(options: SignalingServerOptions = {}): Promise<SignalingServer> {
  return startServer(options);
}

/** The same, with a folder of files to serve, which is not public. */
export async function startServer(options: SignalingServerOptions, site?: StaticOptions): Promise<SignalingServer> {
  const { port: wantedPort = 8080, host = '127.0.0.1', tls, serveMetrics = false, ...shared } = options;
  const port = wholeOption('port', wantedPort, 0, 65535);
  // Node would take an empty host to mean every interface.
  checkOption('host', host, 'a name or an address', typeof host === 'string' && host !== '');
  const http = tls ? secureServer(tls) : createServer();
  const { logger = QUIET_LOGGER, stun = [] } = options;
  const privateContents = tls && [tls.cert, tls.key];
  const files = site && (await staticFiles({ ...site, privateContents }, logger));
  const isStunUnset = Array.isArray(stun) && stun.length === 0;
  const { signaling, builtInStun } = await startService(http, { ...shared, stun: isStunUnset || stun });
  http.on('request', (request: IncomingMessage, response: ServerResponse): void => {
    void respond(request, response, { signaling, serveMetrics, files });
  });
  const isReachable = (): boolean =>
    !isLoopback((http.address() as AddressInfo).address) || options.publicAddress !== undefined;
  let ownStun: BuiltInStun | undefined;
  try {
    await once(http.listen(port, host), 'listening');
    if (isReachable() || stun === true) ownStun = builtInStun;
    // The system picks a number that is free for TCP, and the built-in STUN needs it for UDP too.
    for (let picks = 1; port === 0 && picks < MAX_PORT_PICKS && (await ownStun?.isPortTaken()); picks++) {
      await once(http.close(), 'close');
      await once(http.listen(port, host), 'listening');
    }
  } catch (error) {
    await signaling.close();
    throw listenError(error as NodeJS.ErrnoException, host, port);
  }
  // Such as running out of file descriptors, which must not end the clients that it has.
  http.on('error', (error: Error): void =>
    logger.error({ reason: reasonOf(error), err: error }, 'A connection could not be accepted'),
  );
  const bound = http.address() as AddressInfo;
  const answersStun = await ownStun?.start();
  if (isReachable() || options.trustProxy) {
    const warning = routeWarning(options, Boolean(answersStun) || (Array.isArray(stun) && stun.length > 0));
    if (warning) logger.warn({ host }, warning);
  }
  let closed: Promise<unknown> | undefined;
  return {
    url: `${tls ? 'https' : 'http'}://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    port: bound.port,
    get healthy(): boolean {
      return signaling.healthy;
    },
    metrics: signaling.metrics,
    async close(): Promise<void> {
      // The port stays open while ranked matches finish, since their players may reload.
      closed ??= signaling.close().then(() => Promise.all([once(http.close(), 'close'), http.closeAllConnections()]));
      await closed;
    },
  };
}

/** Who will be unable to play on a public server, and what mends it. */
function routeWarning(options: SignalingOptions, hasStun: boolean): string | undefined {
  const { turn, iceServers } = options;
  const relay = options.relay || options.ranked;
  // A TURN server tells clients their addresses too.
  if (turn || iceServers || (relay && hasStun)) return undefined;
  const addStun = 'Add --stun, or --public-address behind a proxy';
  if (relay) return `Listening publicly with no STUN: players on different networks will all use the relay. ${addStun}`;
  const loss = hasStun ? 'TURN server or relay: some players' : 'STUN or TURN server: players on different networks';
  return `Listening publicly with no ${loss} will not be able to connect. ${hasStun ? 'Add' : `${addStun}, and`} --relay or --turn`;
}

function secureServer({ cert, key }: NonNullable<SignalingServerOptions['tls']>): Server {
  try {
    if (!cert?.length || !key?.length) throw new Error('one of them is missing');
    return createSecureServer({ cert: Buffer.from(cert), key: Buffer.from(key) });
  } catch (cause) {
    const message = `The TLS certificate and key cannot be used: ${(cause as Error).message}`;
    throw invalid(message, { cause });
  }
}

function listenError(cause: NodeJS.ErrnoException, host: string, port: number): HitconfirmError {
  if (cause.code === 'EADDRINUSE')
    return new HitconfirmError('port-taken', `Port ${port} is already in use`, { cause });
  const reasons: Record<string, string> = {
    EACCES: 'permission denied',
    EADDRNOTAVAIL: 'this machine has no such address',
    ENOTFOUND: 'the name is unknown',
  };
  const reason = reasons[cause.code ?? ''] ?? reasonOf(cause);
  return new HitconfirmError('cannot-listen', `Cannot listen on ${show(host)}, port ${port}: ${reason}`, { cause });
}
