import { isIP } from 'node:net';
import type { RedisClientType } from '@redis/client';
import { HitconfirmError } from '../../src/base/error.js';
import { causeOf } from './cause.js';
import type { SignalingLogger } from './telemetry.js';

export const REDIS_PREFIX: string = 'hitconfirm:1:';

const ANSWER_MS: number = 3000;
const PROBE_MS: number = 1000;
const RETRY_MS: number = 250;
/** A replica, a full Redis and one whose disk has failed all answer PING, so the probe writes as a commit does. */
const PROBE: string[] = ['EVAL', "return redis.call('SET', KEYS[1], 1, 'PX', 5000)", '1', `${REDIS_PREFIX}probe`];

export interface RedisUser {
  /** Runs on each new connection, which is `available` once this has resolved. */
  prepare(commands: RedisClientType): Promise<unknown>;
  /** The connection was available and has failed, so messages may have been missed. */
  lost(): void;
}

export async function redisConnection(url: string, logger: SignalingLogger): Promise<RedisConnection> {
  // The URL is never shown, since it may hold a password.
  if (!URL.canParse(url) || !/^rediss?:\/\/[^/]+\/?\d*$/.test(url)) {
    throw new HitconfirmError('invalid-option', 'The Redis URL must be of the form redis://HOST:PORT or rediss://…');
  }
  const { createClient } = await import('@redis/client').catch((cause: unknown): never => {
    throw new HitconfirmError('redis-missing', 'Redis needs its client: npm install @redis/client', { cause });
  });
  const { protocol, hostname } = new URL(url);
  // Node names the server only when told to, and TLS allows no address there.
  const isNamed = protocol === 'rediss:' && !hostname.startsWith('[') && !isIP(hostname);
  const socket = {
    reconnectStrategy: false,
    connectTimeout: ANSWER_MS,
    ...(isNamed && { servername: hostname }),
  } as const;
  const connect = (): unknown => createClient({ url, RESP: 2, disableOfflineQueue: true, socket });
  return new RedisConnection(connect as () => RedisClientType, logger);
}

/** Two sockets to Redis, for commands and for channels. They fail together, and are opened again until `close`. */
export class RedisConnection {
  readonly #connect: () => RedisClientType;
  readonly #logger: SignalingLogger;
  #clients: RedisClientType[] = [];
  #state: 'new' | 'up' | 'down' | 'closed' = 'new';
  #user?: RedisUser;
  #timer?: NodeJS.Timeout;

  constructor(connect: () => RedisClientType, logger: SignalingLogger) {
    this.#connect = connect;
    this.#logger = logger;
  }

  get available(): boolean {
    return this.#state === 'up';
  }

  /** Resolves after the first attempt. If that failed the connection is not `available`, and keeps trying. */
  async open(user: RedisUser): Promise<void> {
    const clients = [this.#connect(), this.#connect()];
    this.#user = user;
    this.#clients = clients;
    for (const client of clients) client.on('error', (error: Error): void => this.#drop(clients, error));
    await this.#expectAnswer(clients, async (): Promise<void> => {
      await Promise.all(clients.map((client): Promise<unknown> => client.connect()));
      await probe(clients);
      await user.prepare(clients[0]);
      if (clients !== this.#clients) return;
      this.#state = 'up';
      this.#logger.info({}, 'Redis is connected');
    });
  }

  async command<Reply>(...words: (string | Buffer)[]): Promise<Reply> {
    if (!this.available) throw new Error('Redis is away');
    return (await this.#clients[0].sendCommand(words)) as Reply;
  }

  /** If it cannot be published, the user hears that the connection is lost. */
  publish(channel: string, bytes: Buffer): void {
    const clients = this.#clients;
    if (this.available) this.command('PUBLISH', channel, bytes).catch((error: Error) => this.#drop(clients, error));
  }

  async subscribe(channel: string, hear: (bytes: Buffer, channel: Buffer) => void): Promise<void> {
    await this.#clients[1].subscribe(channel, hear, true);
  }

  async unsubscribe(channel: string): Promise<void> {
    await this.#clients[1]?.unsubscribe(channel);
  }

  close(): void {
    this.#state = 'closed';
    this.#disconnect();
  }

  /** Runs a step and then keeps probing, each against a deadline, since a Redis that hangs raises no error. */
  async #expectAnswer(clients: RedisClientType[], step: () => Promise<unknown>): Promise<void> {
    this.#timer = setTimeout((): void => this.#drop(clients, new Error('It does not answer')), ANSWER_MS);
    await step().catch((error: Error): void => this.#drop(clients, error));
    if (clients !== this.#clients) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout((): unknown => this.#expectAnswer(clients, () => probe(clients)), PROBE_MS);
  }

  #drop(clients: RedisClientType[], error: Error): void {
    if (clients !== this.#clients || this.#state === 'closed') return;
    const was = this.#state;
    const user = this.#user as RedisUser;
    this.#state = 'down';
    this.#disconnect();
    this.#timer = setTimeout((): unknown => this.open(user), RETRY_MS);
    if (was !== 'down') this.#logger.error({ reason: causeOf(error) }, 'Redis is away. Trying again until it is back');
    if (was === 'up') user.lost();
  }

  #disconnect(): void {
    const clients = this.#clients;
    this.#clients = [];
    clearTimeout(this.#timer);
    for (const client of clients) if (client.isOpen) client.destroy();
  }
}

function probe([commands, channels]: RedisClientType[]): Promise<unknown> {
  return Promise.all([commands.sendCommand(PROBE), channels.ping()]);
}
