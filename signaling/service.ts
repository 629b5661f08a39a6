import type { Server as HttpServer, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import { checkFunction, checkKeys, checkOption, invalid, show, wholeOption } from '../src/base/error.js';
import { type IceOptions, iceIssuer } from './ice/ice.js';
import { addressReader } from './net/addresses.js';
import type { Attachment, ServerParts } from './net/attachment.js';
import { Bus } from './net/bus.js';
import { readLimits, type SignalingLimits } from './net/limits.js';
import { MemoryStore } from './net/memory-store.js';
import { redisConnection } from './net/redis-connection.js';
import { RedisStore } from './net/redis-store.js';
import { Metrics, QUIET_LOGGER, type SignalingLogger, withReasons } from './net/telemetry.js';
import { hasQuery, takeWebSockets } from './net/upgrades.js';
import type { RankedOptions } from './ranked/options.js';
import { Relay } from './relay/relay.js';
import type { Account, Credentials } from './rooms/accounts.js';
import { RoomsEndpoint } from './rooms/endpoint.js';
import { readRetired } from './rooms/versions.js';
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
  /** Node's TLS options for a `rediss://` URL, such as `{ ca }` for a self-signed certificate. */
  redisTls?: ConnectionOptions;
  /** Carries the traffic of players whom WebRTC cannot connect. False by default, since it costs bandwidth. */
  relay?: boolean;
  /** Asked once for each connection, which is refused unless the answer is `true` or `{ user, rating }`. */
  authenticate?(credentials: Credentials): boolean | Account | Promise<boolean | Account>;
  /** Referees the matches of `playRanked`, and reports their results. It needs `authenticate`, and turns `relay` on. */
  ranked?: RankedOptions;
  /** Versions of the game, or `name@version`, that get the error `game-version`. Those who have a seat keep it. */
  retiredVersions?: readonly string[];
  /** Replaces some of the default limits. */
  limits?: Partial<SignalingLimits>;
  /** By default, warnings and errors go to the console. */
  logger?: SignalingLogger;
}

export interface Signaling {
  /** False while Redis is away, and after `close`. */
  readonly healthy: boolean;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  /** Lets ranked matches finish, and then tells every client to reconnect, with its seat held. Other matches go on. */
  close(): Promise<void>;
}

const OPTIONS: string[] = [
  'path',
  'origins',
  'trustProxy',
  'redis',
  'redisTls',
  'relay',
  'authenticate',
  'ranked',
  'retiredVersions',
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
  const { path, authenticate } = options;
  const ranked = options.ranked !== undefined;
  const { relay = ranked } = options;
  const logger = withReasons(options.logger ?? QUIET_LOGGER);
  const isPath = path === undefined || (typeof path === 'string' && path[0] === '/');
  checkOption('path', path, 'a text that begins with "/"', isPath);
  if (authenticate !== undefined) checkFunction('authenticate', authenticate);
  checkOption('relay', relay, 'true or false', typeof relay === 'boolean');
  if (ranked && !authenticate) {
    throw invalid('ranked needs authenticate, to tell it who the players are');
  }
  if (ranked && !relay) throw invalid('ranked needs the relay, so relay must not be false');
  const origins = options.origins && readOrigins(options.origins);
  const proxies = wholeOption('trustProxy', options.trustProxy ?? 0, 0, 16);
  const addressOf = addressReader(proxies, logger);
  const limits = readLimits(options.limits);
  const isRetired = readRetired(options.retiredVersions);
  const metrics = new Metrics();
  const builtInStun = builtInStunFor(server, options, { logger, metrics, proxies });
  const issueIce = iceIssuer(options, { limits, logger, metrics, authenticate, builtInStun });
  const redis =
    options.redis === undefined ? undefined : await redisConnection(options.redis, options.redisTls, logger);
  const bus = new Bus(redis);
  const store = redis ? new RedisStore(redis) : new MemoryStore(bus);
  const parts: ServerParts = { store, bus, limits, logger, metrics, isRetired };
  // In the order in which they close. Ranked play is first, so that nothing which a stop does is taken for a player's doing.
  const attachments: Attachment[] = options.ranked === undefined ? [] : [await loadRanked(options.ranked, parts)];
  const rooms = new RoomsEndpoint({ ...parts, origins, issueIce, authenticate, relay, ranked });
  if (relay) attachments.push(new Relay(parts));
  attachments.push(rooms, builtInStun ?? {});
  await rooms.open();
  if (store instanceof RedisStore) await store.open();

  function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    // Only the rooms check the origin, since the others take nobody who has no seat.
    const taker = attachments.find(({ query }): unknown => query && hasQuery(request, query)) ?? rooms;
    taker.sockets?.upgrade(request, stream, head, addressOf(request));
  }

  async function stop(): Promise<void> {
    await Promise.all(attachments.map((attachment): unknown => attachment.drain?.()));
    stopUpgrades();
    await Promise.all(attachments.map((attachment): unknown => attachment.close?.()));
    store.close();
  }

  const stopUpgrades = takeWebSockets(server, path, upgrade);
  let stopped: Promise<void> | undefined;
  const signaling: Signaling = {
    get healthy(): boolean {
      redis?.check();
      return !stopped && store.available;
    },
    async metrics(): Promise<string> {
      await Promise.all(attachments.map((attachment): unknown => attachment.updateGauges?.()));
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
async function loadRanked(options: RankedOptions, parts: ServerParts): Promise<Attachment> {
  try {
    const { startRanked } = await import('./ranked/service.js');
    return await startRanked(options, parts);
  } catch (error) {
    parts.store.close();
    throw error;
  }
}

function readOrigins(origins: string[]): string[] {
  if (!Array.isArray(origins)) throw invalid('origins must be an array');
  return origins.map((origin): string => {
    const url = URL.canParse(origin) ? new URL(origin) : undefined;
    // Not `url.origin`, which is "null" for the schemes of packaged apps.
    if (url?.host && !url.host.includes('*') && url.pathname.length <= 1) return `${url.protocol}//${url.host}`;
    throw invalid(`${show(origin)} is not an origin, such as https://game.example.com`);
  });
}
