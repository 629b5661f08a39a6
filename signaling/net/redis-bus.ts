import type { FrameBus } from '../relay/forwarder.js';
import type { MemberAddress } from '../relay/seats.js';
import { REDIS_PREFIX, type RedisConnection } from './redis-connection.js';

const MAX_UNPUBLISHED_BYTES: number = 1024 * 1024;
/** What a command takes in memory beside its frame. */
const COMMAND_BYTES: number = 512;

/** Each member has a Redis channel. The connection is not the store's, so that game traffic never delays signaling. */
export class RedisBus implements FrameBus {
  readonly #redis: RedisConnection;
  readonly #listeners: Map<string, (frame: Buffer) => void> = new Map();
  #unpublishedBytes: number = 0;

  constructor(redis: RedisConnection) {
    this.#redis = redis;
  }

  /** `lost` is called when the connection fails, since frames may then be missed. */
  open(lost: () => void = untilRedisIsBack): Promise<void> {
    const prepare = (): Promise<unknown> => Promise.all([...this.#listeners.keys()].map(this.#subscribe, this));
    return this.#redis.open({ prepare, lost });
  }

  async claim(member: MemberAddress, hear: (frame: Buffer) => void): Promise<void> {
    const channel = channelOf(member);
    const isHeardHere = this.#listeners.has(channel);
    this.#listeners.set(channel, hear);
    if (isHeardHere) return;
    await this.#redis
      .command('PUBLISH', channel, '')
      .then((): unknown => this.#listeners.has(channel) && this.#subscribe(channel))
      .catch(untilRedisIsBack);
  }

  release(member: MemberAddress): void {
    this.#listeners.delete(channelOf(member));
    this.#redis.unsubscribe(channelOf(member)).catch(untilRedisIsBack);
  }

  publish(member: MemberAddress, frame: Buffer): boolean {
    if (!this.#redis.available || this.#unpublishedBytes > MAX_UNPUBLISHED_BYTES) return false;
    const bytes = frame.length + COMMAND_BYTES;
    const settled = (): void => {
      this.#unpublishedBytes -= bytes;
    };
    this.#unpublishedBytes += bytes;
    this.#redis.command('PUBLISH', channelOf(member), frame).then(settled, settled);
    return true;
  }

  close(): void {
    this.#redis.close();
  }

  #subscribe(channel: string): Promise<void> {
    return this.#redis.subscribe(channel, this.#hear);
  }

  readonly #hear = (frame: Buffer, channel: Buffer): void => this.#listeners.get(channel.toString())?.(frame);
}

function channelOf({ room, id }: MemberAddress): string {
  return `${REDIS_PREFIX}relay:${room}:${id}`;
}

/** The connection logs an outage, and subscribes to every channel again after it. */
function untilRedisIsBack(): void {}
