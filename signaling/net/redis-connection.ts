import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { RedisClientType } from '@redis/client';
import { checkOption, HitconfirmError, invalid } from '../../src/base/error.js';
import { ignore } from '../../src/base/ignore.js';
import { decode, encode } from '../../src/bytes/msgpack.js';
import { reasonOf, type SignalingLogger } from './telemetry.js';

export const REDIS_PREFIX: string = 'hitconfirm:1:';

export type Command = <Reply>(...words: (string | Buffer)[]) => Promise<Reply>;

/** One socket to Redis. A Redis that hangs raises no error, so its answers are watched. */
interface Line {
  client: RedisClientType;
  unanswered: number;
  silentSeconds: number;
}

const ANSWER_SECONDS: number = 3;
const FIRST_RETRY_MS: number = 250;
const LAST_RETRY_MS: number = 2000;
/** Some hosts bill each command, and some close a socket that has been idle for five minutes. */
const IDLE_PROBE_SECONDS: number = 120;
const ASKED_PROBE_MS: number = 5000;
/** A replica, a full Redis and one whose disk has failed all answer PING, so the probe writes as a commit does. */
const PROBE: string[] = ['EVAL', "return redis.call('SET', KEYS[1], 1, 'PX', 5000)", '1', `${REDIS_PREFIX}probe`];
const MAX_UNPUBLISHED_BYTES: number = 1024 * 1024;
/** What a command takes in memory beside its message. */
const COMMAND_BYTES: number = 512;

export async function redisConnection(
  url: string,
  tls: ConnectionOptions | undefined,
  logger: SignalingLogger,
): Promise<RedisConnection> {
  // Neither is ever shown, since they may hold a password or a key.
  if (!URL.canParse(url) || !/^rediss?:\/\/[^/]+\/?\d*$/.test(url)) {
    throw invalid('The Redis URL must be of the form redis://HOST:PORT or rediss://…');
  }
  const { protocol, hostname } = new URL(url);
  checkOption('The type of redisTls', typeof tls, '"object"', tls === undefined || typeof tls === 'object');
  if (tls && protocol !== 'rediss:') throw invalid('redisTls needs a rediss:// URL');
  const { createClient } = await import('@redis/client').catch((cause: unknown): never => {
    throw new HitconfirmError('redis-missing', 'Redis needs its client: npm install @redis/client', { cause });
  });
  // Node names the server only when told to, and TLS allows no address there.
  const isNamed = protocol === 'rediss:' && !hostname.startsWith('[') && !isIP(hostname);
  const socket = { ...(isNamed && { servername: hostname }), ...(tls as object), reconnectStrategy: false } as const;
  const connect = (): unknown => createClient({ url, RESP: 2, disableOfflineQueue: true, socket });
  return new RedisConnection(connect as () => RedisClientType, logger);
}

/**
 * Two sockets to Redis, for commands and for channels. Any failure drops both and is logged there, so callers may ignore
 * it. They are opened again until `close`.
 */
export class RedisConnection {
  /** Called when the connection was available and has failed. */
  readonly onLost: (() => void)[] = [];
  readonly #connect: () => RedisClientType;
  readonly #logger: SignalingLogger;
  readonly #channels: Map<string, (bytes: Buffer) => void> = new Map();
  #lines: Line[] = [];
  #state: 'new' | 'up' | 'down' | 'closed' = 'new';
  #rehearse?: (command: Command) => Promise<unknown>;
  #timer?: NodeJS.Timeout;
  #retryMs: number = FIRST_RETRY_MS;
  #askedAt: number = -Infinity;
  #unpublishedBytes: number = 0;

  constructor(connect: () => RedisClientType, logger: SignalingLogger) {
    this.#connect = connect;
    this.#logger = logger;
  }

  get available(): boolean {
    return this.#state === 'up';
  }

  get keepsUp(): boolean {
    return this.available && this.#unpublishedBytes <= MAX_UNPUBLISHED_BYTES;
  }

  /** Resolves after the first attempt. A connection is `available` only once `rehearse` has succeeded on it. */
  async open(rehearse: (command: Command) => Promise<unknown>): Promise<void> {
    const lines = [0, 1].map((): Line => ({ client: this.#connect(), unanswered: 0, silentSeconds: 0 }));
    let seconds = 0;
    this.#rehearse = rehearse;
    this.#lines = lines;
    this.#timer = setInterval((): void => this.#watch(++seconds), 1000);
    for (const line of lines) line.client.on('error', (error: Error): void => this.#drop(line, error));
    try {
      await Promise.all(lines.map((line): Promise<unknown> => this.#ask(line, line.client.connect())));
      await rehearse((...words): Promise<never> => this.#ask(lines[0], lines[0].client.sendCommand(words)));
      await this.#ask(lines[1], lines[1].client.subscribe(`${REDIS_PREFIX}probe`, ignore));
    } catch (error) {
      this.#drop(lines[0], error);
    }
    if (lines !== this.#lines) return;
    const heard = [...this.#channels.keys()].map(this.#listen, this);
    this.#state = 'up';
    await Promise.all(heard);
    this.#retryMs = FIRST_RETRY_MS;
    this.#logger.info({}, 'Redis is connected');
  }

  readonly command: Command = async (...words): Promise<never> => {
    if (!this.available) throw new Error('Redis is away');
    return this.#ask(this.#lines[0], this.#lines[0].client.sendCommand(words));
  };

  /** Finds out whether Redis still works, unless that was asked a moment ago. */
  check(): void {
    if (!this.available || performance.now() - this.#askedAt < ASKED_PROBE_MS) return;
    this.#askedAt = performance.now();
    this.command(...PROBE).catch(ignore);
  }

  publish(channel: string, message: unknown): void {
    const bytes = Buffer.from(encode(message));
    const settled = (): void => {
      this.#unpublishedBytes -= bytes.length + COMMAND_BYTES;
    };
    this.#unpublishedBytes += bytes.length + COMMAND_BYTES;
    this.command('PUBLISH', REDIS_PREFIX + channel, bytes).then(settled, settled);
  }

  async subscribe(channel: string, hear: (message: unknown) => void): Promise<void> {
    this.#channels.set(channel, (bytes: Buffer): void => {
      try {
        hear(decode(bytes));
      } catch (error) {
        this.#logger.error({ err: error }, 'A message from Redis could not be delivered');
      }
    });
    if (this.available) await this.#listen(channel);
  }

  unsubscribe(channel: string): void {
    const [, line] = this.#lines;
    this.#channels.delete(channel);
    if (this.available) this.#ask(line, line.client.unsubscribe(REDIS_PREFIX + channel)).catch(ignore);
  }

  async unheard(channels: string[]): Promise<string[]> {
    const names = channels.map((channel): string => REDIS_PREFIX + channel);
    const counts = await this.command<unknown[]>('PUBSUB', 'NUMSUB', ...names);
    return channels.filter((_, at): boolean => counts[2 * at + 1] === 0);
  }

  close(): void {
    this.#state = 'closed';
    this.#disconnect();
  }

  #listen(channel: string): Promise<void> {
    const [, line] = this.#lines;
    const hear = this.#channels.get(channel) ?? ignore;
    return this.#ask(line, line.client.subscribe(REDIS_PREFIX + channel, hear, true)).catch(ignore);
  }

  async #ask<Reply>(line: Line, reply: Promise<Reply>): Promise<Reply> {
    line.unanswered++;
    try {
      return await reply;
    } catch (error) {
      this.#drop(line, error);
      throw error;
    } finally {
      line.unanswered--;
      line.silentSeconds = 0;
    }
  }

  #watch(seconds: number): void {
    for (const line of this.#lines) {
      if (line.unanswered > 0 && ++line.silentSeconds > ANSWER_SECONDS) this.#drop(line, 'It does not answer');
    }
    if (seconds % IDLE_PROBE_SECONDS !== 0 || !this.available) return;
    this.check();
    this.#ask(this.#lines[1], this.#lines[1].client.ping()).catch(ignore);
  }

  #drop(line: Line, error: unknown): void {
    if (!this.#lines.includes(line)) return;
    const was = this.#state;
    const rehearse = this.#rehearse as (command: Command) => Promise<unknown>;
    this.#state = 'down';
    this.#disconnect();
    this.#timer = setTimeout((): unknown => this.open(rehearse), this.#retryMs);
    this.#retryMs = Math.min(LAST_RETRY_MS, 1.5 * this.#retryMs);
    if (was !== 'down') this.#logger.error({ reason: reasonOf(error) }, 'Redis is away. Trying again until it is back');
    if (was === 'up') for (const lost of this.onLost) lost();
  }

  #disconnect(): void {
    const lines = this.#lines;
    this.#lines = [];
    clearTimeout(this.#timer);
    for (const { client } of lines) if (client.isOpen) client.destroy();
  }
}
