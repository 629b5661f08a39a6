import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { hasProgram } from '../support/programs.js';
import {
  answerTo,
  begin,
  comeBack,
  logIn,
  metric,
  NO_INPUT,
  pair,
  serveRanked,
  soon,
  verdictsOf,
} from './ranked-clients.js';
import { startRedis } from './redis.js';

/** Two processes' worth of servers. `reports` closes them, so that no report is still to come. */
async function start(ranked, otherRanked = ranked) {
  const redis = await startRedis();
  const [owner, other] = await Promise.all([ranked, otherRanked].map((own) => serveRanked(own, { redis: redis.url })));
  async function reports() {
    await Promise.all([owner.close(), other.close()]);
    return [...owner.reports, ...other.reports];
  }
  return { redis, owner, other, reports };
}

async function expectToFinish(players, reports) {
  for (const player of players) player.finish();
  const decided = { id: players[0].terms.id, outcome: 'decided' };
  const report = { ...decided, incidents: [] };
  expect([...(await verdictsOf(...players)), ...(await reports())]).toMatchObject([decided, decided, report]);
}

/** Just short of what gets a socket refused. */
function burst({ send, socket }, message) {
  for (let count = 0; count < 950; count++) send(message);
  socket.close();
}

describe.runIf(hasProgram('redis', 'ranked matches through Redis'))('ranked matches through Redis', () => {
  it('joins players on two processes', async () => {
    const { owner, other, reports } = await start();
    const [ann, bob] = await begin(owner, other);
    const moved = await comeBack(other, ann);
    expect((await ann.next()).code).toBe('replaced');
    await expectToFinish([moved, bob], reports);
  });

  it('gives one owner and one verdict to each match whose players log in at once', async () => {
    const { owner, other, reports } = await start({ limits: { startMs: 500 } });
    const rooms = [];
    for (let count = 0; count < 4; count++) rooms.push(await pair(owner));
    const logins = rooms.flatMap(([ann, bob]) => [logIn(owner, ann), logIn(other, bob)]);
    const ids = (await verdictsOf(...(await Promise.all(logins)))).map(({ id }) => id);
    const reported = (await reports()).flatMap(({ id }) => [id, id]);
    expect([new Set(ids).size, reported.sort()]).toEqual([4, ids.sort()]);
  });

  it.each([
    ['closes its socket', (player) => player.socket.terminate()],
    ['falls silent', (player) => player.fallSilent()],
    ['goes after a burst of pings', (player) => burst(player, { type: 'ping' })],
    ['goes after a burst of empty input', (player) => burst(player, NO_INPUT)],
  ])('blames a player on another process who %s', async (_, vanish) => {
    const { owner, other } = await start({ rejoinTimeout: 2000 });
    const [ann, bob] = await begin(owner, other);
    vanish(bob);
    expect(await verdictsOf(ann)).toMatchObject([{ outcome: 'abandoned', winners: [ann.terms.users[0]] }]);
  });

  it('is void for both when the owner stops', async () => {
    const { owner, other, reports } = await start();
    const [ann, bob] = await begin(owner, other);
    await owner.close();
    const answers = [...(await verdictsOf(ann, bob)), (await answerTo(other, ann.seat, { id: ann.terms.id })).verdict];
    expect([...answers, ...(await reports())]).toMatchObject(
      Array(4).fill({ outcome: 'void', reason: 'server-stopped' }),
    );
  });

  it('goes on when the other process stops and its player comes back', async () => {
    const { owner, other, reports } = await start();
    const [ann, bob] = await begin(owner, other);
    await other.close();
    expect((await bob.next()).code).toBe('server-unavailable');
    await expectToFinish([ann, await comeBack(owner, bob)], reports);
  });

  it('is void when that player stays away', async () => {
    const { owner, other } = await start({ rejoinTimeout: 2000 });
    const [ann] = await begin(owner, other);
    await other.close();
    expect(await verdictsOf(ann)).toMatchObject([{ outcome: 'void' }]);
  });

  it('goes on after Redis has restarted empty', async () => {
    const { redis, owner, other, reports } = await start({ limits: { leaseMs: 4000 } });
    const [ann, bob] = await begin(owner, other);
    redis.child.kill('SIGKILL');
    await once(redis.child, 'exit');
    expect((await bob.next()).code).toBe('server-unavailable');
    await startRedis(redis.port);
    await expectToFinish([ann, await comeBack(other, bob)], reports);
  });

  it('blames nobody for an outage of Redis, and keeps a verdict until Redis is back', async () => {
    const { redis, owner, other, reports } = await start({ rejoinTimeout: 1000 });
    const [[ann], [cat]] = [await begin(owner, other), await begin(owner)];
    redis.child.kill('SIGKILL');
    await once(redis.child, 'exit');
    cat.finish();
    await soon(() => metric(owner, 'pending_reports')).toBe(1);
    // Longer than the allowance.
    await sleep(2000);
    expect(owner.reports).toEqual([]);
    await startRedis(redis.port);
    const outcomes = [{ outcome: 'decided' }, { outcome: 'void', reason: 'server-lost' }];
    expect([await verdictsOf(cat, ann), await reports()]).toMatchObject([outcomes, outcomes]);
  });

  it('logs a report that it can neither store nor deliver when it stops', async () => {
    const { redis, owner } = await start();
    const [ann] = await begin(owner);
    redis.child.kill('SIGKILL');
    await once(redis.child, 'exit');
    await owner.close();
    expect(owner.logged.filter(({ report }) => report)).toMatchObject([{ level: 'error', id: ann.terms.id }]);
  });

  it('asks Redis next to nothing while there is no match', async () => {
    const redis = await startRedis();
    await serveRanked({}, { redis: redis.url });
    const commands = () =>
      Number(/total_commands_processed:(\d+)/.exec(execFileSync('redis-cli', ['-u', redis.url, 'info']))[1]);
    await sleep(1000);
    const before = commands();
    await sleep(2000);
    expect(commands() - before).toBeLessThan(3);
  });

  it('leaves an undelivered report to another process', async () => {
    const { owner, other } = await start({ onResult: () => Promise.reject(new Error('No')) }, {});
    const players = await begin(owner);
    for (const player of players) player.finish();
    await verdictsOf(...players);
    await owner.close();
    await soon(() => other.reports).toEqual([owner.reports[0]]);
    expect(owner.logged.filter(({ level }) => level === 'error')).toEqual([]);
  });
});
