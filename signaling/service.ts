import type { Server as HttpServer, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { checkKeys, HitconfirmError, show, wholeOption } from '../src/base/error.js';
import { RANKED_QUERY, RELAY_QUERY } from '../src/wire/relay.js';
import { type IceOptions, iceIssuer } from './ice/ice.js';
import { addressOf } from './net/addresses.js';
import type { ClientConnection } from './net/client-connection.js';
import { readLimits, type SignalingLimits } from './net/limits.js';
import { MemoryStore } from './net/memory-store.js';
import { openRedisStore } from './net/redis-store.js';
import { Metrics, QUIET_LOGGER, type SignalingLogger, withReasons } from './net/telemetry.js';
import { hasQuery, takeWebSockets } from './net/upgrades.js';
import type { RankedOptions } from './ranked/options.js';
import type { RankedService } from './ranked/service.js';
import { type RelayParts, startRelay } from './relay/relay.js';
import type { Account, Credentials } from './rooms/accounts.js';
import { startChores } from './rooms/chores.js';
import { type HandlerParts, RequestHandler } from './rooms/request-handler.js';
import { type BuiltInStun, builtInStunFor } from './stun/built-in.js';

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
  /** Referees the matches of `playRanked`, and reports their results. It needs `authenticate`, and turns `relay` on. */
  ranked?: RankedOptions;
  limits?: Partial<SignalingLimits>;
  /** By default, warnings and errors go to the console. */
  logger?: SignalingLogger;
}

export interface Signaling {
  /** False while Redis is away, and after `close`. */
  readonly healthy: boolean;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  /** Tells every client to reconnect, with its seat held. Matches in progress go on, but ranked ones are `void`. */
  close(): Promise<void>;
}

const OPTIONS: string[] = [
  'path',
  'origins',
  'trustProxy',
  'redis',
  'relay',
  'authenticate',
  'ranked',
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
  if (options.ranked !== undefined && !authenticate) {
    throw new HitconfirmError('invalid-option', 'ranked needs authenticate, to tell it who the players are');
  }
  if (options.ranked !== undefined && options.relay === false) {
    throw new HitconfirmError('invalid-option', 'ranked needs the relay, so relay must not be false');
  }
  const origins = options.origins && readOrigins(options.origins);
  const proxies = wholeOption('trustProxy', options.trustProxy ?? 0, 0, 16);
  const limits = readLimits(options.limits);
  const metrics = new Metrics();
  const builtInStun = builtInStunFor(server, options, { logger, metrics, proxies });
  const issueIce = iceIssuer(options, { limits, logger, metrics, authenticate, builtInStun });
  const store = redis === undefined ? new MemoryStore() : await openRedisStore(redis, logger);
  const shared: RelayParts = { store, limits, logger, redis, registry: metrics.registry };
  const ranked = options.ranked === undefined ? undefined : await loadRanked(options.ranked, shared);
  const relay = options.relay || ranked ? await startRelay(shared) : undefined;
  const parts: HandlerParts = {
    store,
    limits,
    logger,
    metrics,
    issueIce,
    authenticate,
    relay: Boolean(relay),
    ranked: Boolean(ranked),
  };
  const handler = new RequestHandler(parts);
  const { sockets } = handler;
  const stopChores = startChores(handler, parts);

  function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const address = addressOf(request, proxies);
    const isRanked = hasQuery(request, RANKED_QUERY);
    // These need no check of the origin, since they take only those who hold a seat.
    const forMembers = isRanked ? ranked : hasQuery(request, RELAY_QUERY) && relay;
    if (forMembers) {
      forMembers.upgrade(request, stream, head, address);
      return;
    }
    sockets.upgrade(request, stream, head, address, (connection: ClientConnection): void => {
      const { origin } = request.headers;
      // Refused after the handshake, since a browser shows a page nothing of a failed one.
      if (origins && origin !== undefined && !origins.includes(origin)) {
        sockets.refuse(connection, 'unauthorized', `The signaling server does not allow the origin ${show(origin)}`);
      } else if (isRanked) {
        sockets.refuse(connection, 'malformed', 'The signaling server was started without "ranked"');
      } else connection.request = request;
    });
  }

  async function stop(): Promise<void> {
    stopUpgrades();
    sockets.stopAccepting();
    stopChores();
    // First, so that nothing which the stop does to a match is taken for a player's doing.
    const rankedClosed = ranked?.close();
    relay?.close();
    const connections = [...sockets.open.values()];
    handler.dismissAll('The signaling server is stopping. Connect again');
    const seated = connections.filter(({ stage }): boolean => stage !== 'new');
    await Promise.all(seated.map(({ work }): unknown => work));
    await rankedClosed;
    store.close();
    await builtInStun?.close();
  }

  const stopUpgrades = takeWebSockets(server, path, upgrade);
  let stopped: Promise<void> | undefined;
  const signaling: Signaling = {
    get healthy(): boolean {
      return !stopped && store.available && (ranked?.available ?? true);
    },
    metrics(): Promise<string> {
      metrics.connections.set(sockets.open.size);
      metrics.queued.set(handler.queued.size);
      metrics.storeUp.set(Number(store.available));
      ranked?.updateGauges();
      return metrics.registry.metrics();
    },
    close(): Promise<void> {
      stopped ??= stop();
      return stopped;
    },
  };
  return { signaling, builtInStun };
}

/** A server without `ranked` loads none of its code. */
async function loadRanked(options: RankedOptions, parts: RelayParts): Promise<RankedService> {
  try {
    const { startRanked } = await import('./ranked/service.js');
    return await startRanked(options, parts);
  } catch (error) {
    parts.store.close();
    throw error;
  }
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
