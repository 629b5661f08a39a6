import type { Server as HttpServer, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { checkKeys, HitconfirmError, show, wholeOption } from '../src/base/error.js';
import type { Account, Credentials } from './accounts.js';
import { addressOf } from './addresses.js';
import { startChores } from './chores.js';
import type { ClientConnection } from './client-connection.js';
import { type IceOptions, iceIssuer } from './ice.js';
import { readLimits, type SignalingLimits } from './limits.js';
import { MemoryStore } from './memory-store.js';
import { openRedisStore } from './redis-store.js';
import { asksForRelay, startRelay } from './relay/relay.js';
import { type HandlerParts, RequestHandler } from './request-handler.js';
import { type BuiltInStun, builtInStunFor } from './stun/built-in.js';
import { Metrics, QUIET_LOGGER, type SignalingLogger, withReasons } from './telemetry.js';
import { takeWebSockets } from './upgrades.js';

export interface SignalingOptions extends IceOptions {
  /** The only path on which WebSockets are taken, such as `/signal`. Any by default. */
  path?: string;
  /** The pages that may connect, such as `https://game.example.com`. Any by default. */
  origins?: string[];
  /** How many proxies stand in front and append to `X-Forwarded-For`. 0 by default. */
  trustProxy?: number;
  /** A `redis://` or `rediss://` URL, by which several processes act as one. Needs the package `@redis/client`. */
  redis?: string;
  /** Carries the traffic of players whom WebRTC cannot connect. False by default, since it costs bandwidth. */
  relay?: boolean;
  /** Asked once for each connection, which is refused unless the answer is `true` or `{ user, rating }`. */
  authenticate?(credentials: Credentials): boolean | Account | Promise<boolean | Account>;
  limits?: Partial<SignalingLimits>;
  /** By default, warnings and errors go to the console. */
  logger?: SignalingLogger;
}

export interface Signaling {
  /** False while Redis is away, and after `close`. */
  readonly healthy: boolean;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  /** Tells every client to reconnect, with its seat held. Matches in progress go on. */
  close(): Promise<void>;
}

const OPTIONS: string[] = [
  'path',
  'origins',
  'trustProxy',
  'redis',
  'relay',
  'authenticate',
  'limits',
  'logger',
  'stun',
  'publicAddress',
  'turn',
  'iceServers',
];

/** Adds signaling to an HTTP or HTTPS server of yours. It answers no plain request, and never closes the server. */
export async function attachSignaling(server: HttpServer, options: SignalingOptions = {}): Promise<Signaling> {
  const { signaling, builtInStun } = await startService(server, options);
  await builtInStun?.start();
  return signaling;
}

/** Leaves it to the caller to start the built-in STUN. */
export async function startService(
  server: HttpServer,
  options: SignalingOptions,
): Promise<{ signaling: Signaling; builtInStun?: BuiltInStun }> {
  checkKeys('signaling option', options, OPTIONS);
  const { path, authenticate, redis } = options;
  const logger = withReasons(options.logger ?? QUIET_LOGGER);
  if (path !== undefined && (typeof path !== 'string' || !path.startsWith('/'))) {
    throw new HitconfirmError('invalid-option', `path must begin with "/", not ${show(path)}`);
  }
  if (authenticate !== undefined && typeof authenticate !== 'function') {
    throw new HitconfirmError('invalid-option', `authenticate must be a function, not ${show(authenticate)}`);
  }
  if (options.relay !== undefined && typeof options.relay !== 'boolean') {
    throw new HitconfirmError('invalid-option', `relay must be true or false, not ${show(options.relay)}`);
  }
  const origins = options.origins && readOrigins(options.origins);
  const proxies = wholeOption('trustProxy', options.trustProxy ?? 0, 0, 16);
  const limits = readLimits(options.limits);
  const metrics = new Metrics();
  const builtInStun = builtInStunFor(server, options, { logger, metrics, proxies });
  const issueIce = iceIssuer(options, { limits, logger, metrics, authenticate, builtInStun });
  const store = redis === undefined ? new MemoryStore() : await openRedisStore(redis, logger);
  const relay = options.relay
    ? await startRelay({ store, limits, logger, redis, registry: metrics.registry })
    : undefined;
  const parts: HandlerParts = { store, limits, logger, metrics, issueIce, authenticate, relay: relay !== undefined };
  const handler = new RequestHandler(parts);
  const { sockets } = handler;
  const stopChores = startChores(handler, parts);

  function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const address = addressOf(request, proxies);
    // The relay needs no check of the origin, since it takes only those who hold a seat.
    if (relay && asksForRelay(request)) {
      relay.upgrade(request, stream, head, address);
      return;
    }
    sockets.upgrade(request, stream, head, address, (connection: ClientConnection): void => {
      const { origin } = request.headers;
      // Refused after the handshake, since a browser shows a page nothing of a failed one.
      if (origins && origin !== undefined && !origins.includes(origin)) {
        sockets.refuse(connection, 'unauthorized', `The signaling server does not allow the origin ${show(origin)}`);
      } else connection.request = request;
    });
  }

  async function stop(): Promise<void> {
    stopUpgrades();
    sockets.stopAccepting();
    stopChores();
    relay?.close();
    const connections = [...sockets.open.values()];
    handler.dismissAll('The signaling server is stopping. Connect again');
    const seated = connections.filter(({ stage }): boolean => stage !== 'new');
    await Promise.all(seated.map(({ work }): unknown => work));
    store.close();
    await builtInStun?.close();
  }

  const stopUpgrades = takeWebSockets(server, path, upgrade);
  let stopped: Promise<void> | undefined;
  const signaling: Signaling = {
    get healthy(): boolean {
      return !stopped && store.available;
    },
    metrics(): Promise<string> {
      metrics.connections.set(sockets.open.size);
      metrics.queued.set(handler.queued.size);
      metrics.storeUp.set(Number(store.available));
      return metrics.registry.metrics();
    },
    close(): Promise<void> {
      stopped ??= stop();
      return stopped;
    },
  };
  return { signaling, builtInStun };
}

function readOrigins(origins: string[]): string[] {
  if (!Array.isArray(origins)) throw new HitconfirmError('invalid-option', 'origins must be an array');
  return origins.map((origin): string => {
    const url = URL.canParse(origin) ? new URL(origin) : undefined;
    // Not `url.origin`, which is "null" for the schemes of packaged apps.
    if (url?.host && !url.host.includes('*') && url.pathname.length <= 1) return `${url.protocol}//${url.host}`;
    throw new HitconfirmError('invalid-option', `${show(origin)} is not an origin, such as https://game.example.com`);
  });
}
