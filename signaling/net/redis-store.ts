import type { RedisClientType } from '@redis/client';
import { decode, encode } from '../../src/bytes/msgpack.js';
import type { Ticket } from '../rooms/matchmaker.js';
import { REDIS_PREFIX as PREFIX, type RedisConnection, redisConnection } from './redis-connection.js';
import { randomToken } from './secrets.js';
import {
  type Commit,
  type CommitResult,
  type Delivery,
  INDEXES,
  type Index,
  type Store,
  type StoreListener,
  splitKey,
} from './store.js';
import type { SignalingLogger } from './telemetry.js';

const ROOMS: string = `${PREFIX}rooms`;
const QUEUE: string = `${PREFIX}queue`;

// Publishing inside the script is what keeps a room's news in the order of its changes.
const COMMIT: string = `
local room, rooms, queue = KEYS[1], KEYS[2], KEYS[3]
local before, after, plan = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
if (redis.call('GET', room) or '') ~= before then return 'conflict' end
for _, ticket in ipairs(plan.tickets) do
  if redis.call('HEXISTS', queue, ticket) == 0 then return 'conflict' end
end
if before == '' and after ~= '' and redis.call('ZCOUNT', rooms, plan.now, '+inf') >= plan.maxRooms then
  return 'full'
end
local function add(set, score, member)
  redis.call('ZADD', set, score, member)
  if redis.call('PTTL', set) < tonumber(plan.ttlMs) then redis.call('PEXPIRE', set, plan.ttlMs) end
end
if after == '' then
  redis.call('DEL', room)
  redis.call('ZREM', rooms, room)
else
  redis.call('SET', room, after, 'PX', plan.ttlMs)
  add(rooms, plan.expiresAt, room)
end
for at, wanted in ipairs(plan.indexed) do
  if wanted then add(KEYS[3 + at], 0, plan.name) else redis.call('ZREM', KEYS[3 + at], plan.name) end
end
for _, ticket in ipairs(plan.tickets) do redis.call('HDEL', queue, ticket) end
for at = 4, #ARGV, 2 do redis.call('PUBLISH', ARGV[at], ARGV[at + 1]) end
return 'done'`;

// An index outlives the rooms that expire, so reading it also prunes it.
const PAGE: string = `
local page, after, limit = {}, ARGV[2], tonumber(ARGV[3])
while #page < limit do
  local name = redis.call('ZRANGEBYLEX', KEYS[1], '(' .. after, '+', 'LIMIT', 0, 1)[1]
  if not name then break end
  local room = redis.call('GET', ARGV[1] .. name)
  if room then page[#page + 1] = { name, room } else redis.call('ZREM', KEYS[1], name) end
  after = name
end
return page`;

/** Resolves after the first attempt to connect. If that failed the store is not `available`, and keeps trying. */
export async function openRedisStore(url: string, logger: SignalingLogger): Promise<Store> {
  const store = new RedisStore(await redisConnection(url, logger), logger);
  await store.open();
  return store;
}

/** Rooms are keys that expire, and each process hears of its clients' news on a channel of its own. */
class RedisStore implements Store {
  readonly process: string = randomToken().slice(0, 11);
  readonly #redis: RedisConnection;
  readonly #logger: SignalingLogger;
  #listener?: StoreListener;

  constructor(redis: RedisConnection, logger: SignalingLogger) {
    this.#redis = redis;
    this.#logger = logger;
  }

  get available(): boolean {
    return this.#redis.available;
  }

  open(): Promise<void> {
    return this.#redis.open({
      prepare: async (commands: RedisClientType): Promise<void> => {
        await this.#redis.subscribe(channelOf(this.process), (bytes: Buffer): void => this.#hear(bytes));
        await this.#dropOwnTickets(commands);
      },
      lost: (): void => this.#listener?.lost(),
    });
  }

  listen(listener: StoreListener): void {
    this.#listener = listener;
  }

  read(key: string): Promise<string | null> {
    return this.#redis.command('GET', `${PREFIX}room:${key}`);
  }

  commit({ key, before, after, indexes, ttlMs, maxRooms, tickets, deliveries }: Commit): Promise<CommitResult> {
    const [game, name] = splitKey(key);
    const keys = [`${PREFIX}room:${key}`, ROOMS, QUEUE, ...INDEXES.map((index): string => indexKey(index, game))];
    const indexed = INDEXES.map((index): boolean => indexes.includes(index));
    const now = Date.now();
    // Times are text, since Lua would round them.
    const times = { now: `${now}`, ttlMs: `${ttlMs}`, expiresAt: `${now + ttlMs}` };
    const plan = JSON.stringify({ name, indexed, maxRooms, tickets, ...times });
    const news = deliveries.flatMap(publications).flat();
    return this.#redis.command('EVAL', COMMIT, `${keys.length}`, ...keys, before ?? '', after ?? '', plan, ...news);
  }

  page(index: Index, game: string, after: string, limit: number): Promise<[string, string][]> {
    return this.#redis.command('EVAL', PAGE, '1', indexKey(index, game), `${PREFIX}room:${game}:`, after, `${limit}`);
  }

  send(delivery: Delivery): void {
    // Even to this process, or a signal could overtake the news of its sender's arrival.
    for (const publication of publications(delivery)) this.#redis.publish(...publication);
  }

  async enqueue(ticket: Ticket): Promise<void> {
    await this.#redis.command('HSET', QUEUE, ticket.connection, JSON.stringify(ticket));
  }

  async dequeue(connection: string): Promise<void> {
    await this.#redis.command('HDEL', QUEUE, connection);
  }

  async tickets(turnMs: number): Promise<Ticket[]> {
    if (!(await this.#redis.command('SET', `${PREFIX}matching`, this.process, 'NX', 'PX', `${turnMs}`))) return [];
    const tickets = (await this.#redis.command<string[]>('HVALS', QUEUE)).map((ticket): Ticket => JSON.parse(ticket));
    const channelFor = ({ connection }: Ticket): string => channelOf(processOf(connection));
    const counts = await this.#redis.command<(string | number)[]>(
      'PUBSUB',
      'NUMSUB',
      ...new Set(tickets.map(channelFor)),
    );
    // Nobody listens on the channel of a process that has died.
    const dead = new Set(counts.filter((_, at): boolean => counts[at + 1] === 0));
    const orphans = tickets.filter((ticket): boolean => dead.has(channelFor(ticket)));
    await Promise.all(orphans.map(({ connection }): Promise<void> => this.dequeue(connection)));
    return tickets.filter((ticket): boolean => !dead.has(channelFor(ticket)));
  }

  async sweep(): Promise<number> {
    await this.#redis.command('ZREMRANGEBYSCORE', ROOMS, '-inf', `${Date.now()}`);
    return this.#redis.command('ZCARD', ROOMS);
  }

  close(): void {
    this.#redis.close();
  }

  #hear(bytes: Buffer): void {
    try {
      this.#listener?.deliver(decode(bytes) as Delivery);
    } catch (error) {
      this.#logger.error({ err: error }, 'A message from Redis could not be delivered');
    }
  }

  /** Those who queued here before an outage were sent away by it. */
  async #dropOwnTickets(client: RedisClientType): Promise<void> {
    const own = (await client.hKeys(QUEUE)).filter((connection): boolean => processOf(connection) === this.process);
    if (own.length > 0) await client.hDel(QUEUE, own);
  }
}

function publications(delivery: Delivery): [channel: string, bytes: Buffer][] {
  return [...new Set(delivery.to.map(processOf))].map((process): [string, Buffer] => {
    const to = delivery.to.filter((connection): boolean => processOf(connection) === process);
    return [channelOf(process), Buffer.from(encode({ ...delivery, to }))];
  });
}

function processOf(connection: string): string {
  return connection.slice(0, connection.indexOf('.'));
}

function channelOf(process: string): string {
  return `${PREFIX}process:${process}`;
}

function indexKey(index: Index, game: string): string {
  return `${PREFIX}${index}:${game}`;
}
