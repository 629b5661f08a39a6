import type { RedisConnection } from './redis-connection.js';
import { randomToken } from './secrets.js';

/** Carries whatever MessagePack can hold to the listener of a channel, in this process or, through Redis, in another. */
export class Bus {
  /** This process's name. It is empty if there is no other. */
  readonly process: string;
  readonly #redis: RedisConnection | undefined;
  readonly #listeners: Map<string, (message: never) => void> = new Map();

  constructor(redis?: RedisConnection) {
    this.process = redis ? randomToken().slice(0, 11) : '';
    this.#redis = redis;
  }

  /** Replaces this process's listener, if it has one. The channel is heard again after an outage. */
  async subscribe<Message>(channel: string, hear: (message: Message) => void): Promise<void> {
    const isNew = !this.#listeners.has(channel);
    this.#listeners.set(channel, hear);
    if (isNew) await this.#redis?.subscribe(channel, (message): unknown => this.#deliver(channel, message));
  }

  unsubscribe(channel: string): void {
    this.#listeners.delete(channel);
    this.#redis?.unsubscribe(channel);
  }

  /** Reaches every listener, in order with the news of the store's commits. It is lost only with `onLost`. */
  publish(channel: string, message: unknown): void {
    if (this.#redis) this.#redis.publish(channel, message);
    else this.#deliver(channel, message);
  }

  /** Takes the shortest way to one listener. False if it was dropped, as it is while Redis is away or behind. */
  send(channel: string, message: unknown): boolean {
    if (this.#deliver(channel, message)) return true;
    if (!this.#redis?.keepsUp) return false;
    this.#redis.publish(channel, message);
    return true;
  }

  /** Those of the channels to which nobody listens, as when their process has died. */
  async unheard(channels: string[]): Promise<string[]> {
    return this.#redis?.unheard(channels) ?? channels.filter((channel): boolean => !this.#listeners.has(channel));
  }

  /** `lost` is called whenever Redis goes away, since messages may then have been missed. */
  onLost(lost: () => void): void {
    this.#redis?.onLost.push(lost);
  }

  #deliver(channel: string, message: unknown): boolean {
    const hear = this.#listeners.get(channel);
    hear?.(message as never);
    return hear !== undefined;
  }
}
