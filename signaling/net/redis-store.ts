import { encode } from '../../src/bytes/msgpack.js';
import { type Command, REDIS_PREFIX as PREFIX, type RedisConnection } from './redis-connection.js';
import type { Change, CommitResult, Entry, Publication, Store } from './store.js';

// The keys of each change are its own, its table's set of expiry times, and its indexes. A full Redis refuses only a
// script's first write, so that is the SET. Publishing in the script keeps news in the order of the changes.
const COMMIT: string = `
local plan, now = cjson.decode(ARGV[1]), ARGV[2]
for at, change in ipairs(plan) do
  local text = redis.call('GET', KEYS[change.first]) or ''
  if change.compares and text ~= ARGV[2 * at + 1] then return 'conflict' end
  if change.most and text == '' and redis.call('ZCOUNT', KEYS[change.first + 1], now, '+inf') >= change.most then
    return 'full'
  end
end
for at, change in ipairs(plan) do
  local key, after, ttl = KEYS[change.first], ARGV[2 * at + 2], change.ttl
  if after == '' then redis.call('DEL', key)
  elseif ttl then redis.call('SET', key, after, 'PX', ttl)
  else redis.call('SET', key, after) end
  redis.call('ZREMRANGEBYSCORE', KEYS[change.first + 1], '-inf', now)
  for nth, score in ipairs(change.scores) do
    local set = KEYS[change.first + nth]
    if score and after ~= '' then
      redis.call('ZADD', set, score, change.key)
      if ttl and redis.call('PTTL', set) < tonumber(ttl) then redis.call('PEXPIRE', set, ttl) end
    else redis.call('ZREM', set, change.key) end
  end
end
for at = 2 * #plan + 3, #ARGV, 2 do redis.call('PUBLISH', ARGV[at], ARGV[at + 1]) end
return 'done'`;

// An index outlives the keys that expire, so reading it also prunes it.
const RANGE: string = `
local entries, limit = {}, tonumber(ARGV[4])
repeat
  local found = redis.call('ZRANGEBYSCORE', KEYS[1], ARGV[2], ARGV[3], 'WITHSCORES', 'LIMIT', #entries, limit - #entries)
  for at = 1, #found, 2 do
    local text = redis.call('GET', ARGV[1] .. found[at])
    if text then entries[#entries + 1] = { found[at], text, found[at + 1] } else redis.call('ZREM', KEYS[1], found[at]) end
  end
until #found == 0 or #entries == limit
return entries`;

/** The store of several processes. */
export class RedisStore implements Store {
  readonly #redis: RedisConnection;

  constructor(redis: RedisConnection) {
    this.#redis = redis;
  }

  get available(): boolean {
    return this.#redis.available;
  }

  /** Does all that a room needs on each new connection, which a cluster, a replica or a strict ACL would refuse. */
  open(): Promise<void> {
    const key = { table: 'rehearsal', key: 'room' };
    return this.#redis.open(async (command: Command): Promise<void> => {
      await commit(command, [{ ...key, after: '1', ttlMs: 5000, scores: { rehearsals: 1 } }], [['rehearsal', 1]]);
      await range(command, key.table, 'rehearsals', 0, 1, 1);
      await commit(command, [{ ...key, after: null }], []);
      await command('ZCOUNT', `${PREFIX}rehearsals`, '0', '1');
      await command('PUBSUB', 'NUMSUB');
    });
  }

  read(table: string, key: string): Promise<string | null> {
    return this.#redis.command('GET', `${PREFIX}${table}:${key}`);
  }

  commit(changes: Change[], news: Publication[] = []): Promise<CommitResult> {
    return commit(this.#redis.command, changes, news);
  }

  range(table: string, index: string, above: number, upTo: number, limit: number): Promise<Entry[]> {
    return range(this.#redis.command, table, index, above, upTo, limit);
  }

  count(table: string): Promise<number> {
    return this.#redis.command('ZCOUNT', `${PREFIX}keys:${table}`, `${Date.now()}`, '+inf');
  }

  close(): void {
    this.#redis.close();
  }
}

function commit(command: Command, changes: Change[], news: Publication[]): Promise<CommitResult> {
  const now = Date.now();
  const keys: string[] = [];
  const plan = changes.map(({ table, key, before, after, ttlMs, scores = {}, most }): object => {
    const first = keys.length + 1;
    keys.push(...[`${table}:${key}`, `keys:${table}`, ...Object.keys(scores)].map((name): string => PREFIX + name));
    return {
      first,
      key,
      compares: before !== undefined,
      most: after === null ? undefined : most,
      // Numbers are text, since Lua would round them.
      ttl: ttlMs?.toString(),
      scores: [now + (ttlMs ?? Infinity), ...Object.values(scores)].map((score): unknown => score?.toString() ?? false),
    };
  });
  const texts = changes.flatMap(({ before, after }): string[] => [before ?? '', after ?? '']);
  const posts = news.flatMap(([channel, body]): (string | Buffer)[] => [PREFIX + channel, Buffer.from(encode(body))]);
  return command('EVAL', COMMIT, `${keys.length}`, ...keys, JSON.stringify(plan), `${now}`, ...texts, ...posts);
}

async function range(
  command: Command,
  ...[table, index, above, upTo, limit]: Parameters<Store['range']>
): Promise<Entry[]> {
  const values = [`${PREFIX}${table}:`, `(${above}`, `${upTo}`, `${limit}`];
  const entries = await command<string[][]>('EVAL', RANGE, '1', PREFIX + index, ...values);
  return entries.map(([key, text, score]): Entry => [key, text, Number(score)]);
}
