import { REDIS_PREFIX, type RedisConnection } from '../net/redis-connection.js';

/** Holds a text for each ranked room, with the time at which it needs attention. It knows no rules. */
export interface MatchStore {
  readonly available: boolean;
  read(room: string): Promise<string | null>;
  /** False, with nothing changed, if the text is no longer `before`. Null stands for none. */
  swap(room: string, before: string | null, after: string | null, dueAt: number): Promise<boolean>;
  /** Some of the rooms whose time has come. */
  due(now: number): Promise<string[]>;
}

const MOST_DUE: number = 256;
const DUE: string = `${REDIS_PREFIX}ranked-due`;
const SWAP: string = `
local match, due, room, before, after, dueAt = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3], ARGV[4]
if (redis.call('GET', match) or '') ~= before then return 0 end
if after == '' then
  redis.call('DEL', match)
  redis.call('ZREM', due, room)
else
  redis.call('SET', match, after)
  redis.call('ZADD', due, dueAt, room)
end
return 1`;

export class MemoryMatchStore implements MatchStore {
  readonly available: boolean = true;
  readonly #matches: Map<string, { text: string; dueAt: number }> = new Map();

  async read(room: string): Promise<string | null> {
    return this.#matches.get(room)?.text ?? null;
  }

  async swap(room: string, before: string | null, after: string | null, dueAt: number): Promise<boolean> {
    if ((this.#matches.get(room)?.text ?? null) !== before) return false;
    if (after === null) this.#matches.delete(room);
    else this.#matches.set(room, { text: after, dueAt });
    return true;
  }

  async due(now: number): Promise<string[]> {
    const rooms: string[] = [];
    for (const [room, { dueAt }] of this.#matches) if (dueAt <= now && rooms.push(room) === MOST_DUE) break;
    return rooms;
  }
}

/** Its keys never expire, since a report must outlast any time for which no process runs. */
export class RedisMatchStore implements MatchStore {
  readonly #redis: RedisConnection;

  constructor(redis: RedisConnection) {
    this.#redis = redis;
  }

  get available(): boolean {
    return this.#redis.available;
  }

  read(room: string): Promise<string | null> {
    return this.#redis.command('GET', keyOf(room));
  }

  async swap(room: string, before: string | null, after: string | null, dueAt: number): Promise<boolean> {
    const values = [room, before ?? '', after ?? '', `${dueAt}`];
    return (await this.#redis.command('EVAL', SWAP, '2', keyOf(room), DUE, ...values)) === 1;
  }

  due(now: number): Promise<string[]> {
    return this.#redis.command('ZRANGEBYSCORE', DUE, '-inf', `${now}`, 'LIMIT', '0', `${MOST_DUE}`);
  }
}

function keyOf(room: string): string {
  return `${REDIS_PREFIX}ranked:${room}`;
}
