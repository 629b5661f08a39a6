import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { createClient } from '@redis/client';
import { describe, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../support/ports.js';
import { hasProgram } from '../support/programs.js';
import { accountsContract } from './accounts-contract.js';
import { bundleForNode } from './bundle-for-node.js';
import { connect, data, enter, queue, resume, serve } from './clients.js';
import { lobbyContract } from './lobby-contract.js';
import { launch, startRedis } from './redis.js';

const soon = (read) => expect.poll(read, { timeout: 10_000 });

describe.runIf(hasProgram('redis', 'signaling through Redis'))('through Redis', { timeout: 30_000 }, () => {
  const start = async (options) => {
    const { url: redis } = await startRedis();
    return Promise.all([serve({ ...options, redis }), serve({ ...options, redis })]);
  };
  lobbyContract(start);
  accountsContract(start);

  it("a killed process's clients resume on another, and its tickets and abandoned rooms go", async () => {
    const [{ url: redis }, cli] = await Promise.all([startRedis(), bundleForNode('cli/main.ts')]);
    onTestFinished(() => rm(dirname(cli), { recursive: true }));
    const args = [cli, 'serve', '--port', '0', '--redis', redis, '--limit', 'heartbeatMs=500,resumeMs=1000'];
    const { child, line } = await launch(process.execPath, args, /listening on/);
    const [doomed, other] = [{ url: line.split(' ').at(-1) }, await serve({ redis })];
    const [ann, bob] = [await enter(other), await enter(doomed)];
    await enter(doomed, { code: 'abandoned', public: true });
    await (await queue(doomed, 'ghost')).ask({ type: 'ping' });
    child.kill('SIGKILL');
    await once(child, 'exit');
    (await resume(other, bob)).send({ type: 'signal', to: ann.id, data });
    expect((await ann.next('signal')).from).toBe(bob.id);
    const [cat] = [await queue(other, 'cat'), await queue(other, 'dan')];
    expect((await cat.next('welcome')).members.map(({ seeker }) => seeker).sort()).toEqual(['cat', 'dan']);
    const browser = await connect(other);
    await soon(async () => (await browser.ask({ type: 'list' })).rooms).toEqual([]);
  });

  it.each(['SIGKILL', 'SIGSTOP'])('says so while Redis is away after %s, and recovers', async (signal) => {
    const redis = await startRedis();
    const server = await serve({ redis: redis.url });
    const ann = await enter(server);
    redis.child.kill(signal);
    expect((await ann.next()).code).toBe('server-unavailable');
    expect((await enter(server)).code).toBe('server-unavailable');
    expect((await fetch(`${server.url}/healthz`)).status).toBe(503);
    if (signal === 'SIGSTOP') redis.child.kill('SIGCONT');
    else await startRedis(redis.port);
    await soon(() => server.healthy).toBe(true);
    expect((await resume(server, ann, { backup: { room: ann.room, members: ann.members } })).id).toBe(ann.id);
  });

  it.each([
    ['a replica', (nowhere) => ['REPLICAOF', '127.0.0.1', `${nowhere}`], () => ['REPLICAOF', 'NO', 'ONE'], 'READONLY'],
    ['full', () => ['CONFIG', 'SET', 'maxmemory', '1'], () => ['CONFIG', 'SET', 'maxmemory', '0'], 'OOM'],
  ])('is unhealthy while Redis answers but is %s', async (_, spoil, mend, reason) => {
    const redis = await startRedis();
    const server = await serve({ redis: redis.url });
    const admin = await createClient({ url: redis.url })
      .on('error', () => {})
      .connect();
    onTestFinished(() => admin.destroy());
    await admin.sendCommand(spoil(await freePort()));
    await soon(async () => (await fetch(`${server.url}/healthz`)).status).toBe(503);
    expect(await admin.ping()).toBe('PONG');
    expect(server.logged.at(-1).reason).toContain(reason);
    expect((await serve({ redis: redis.url })).healthy).toBe(false);
    await admin.sendCommand(mend());
    await soon(() => server.healthy).toBe(true);
  });
});

it('names the host to a Redis behind TLS', async () => {
  const front = createServer();
  onTestFinished(() => front.close());
  await once(front.listen(0, '127.0.0.1'), 'listening');
  const greeting = once(front, 'connection').then(async ([socket]) => {
    const [bytes] = await once(socket, 'data');
    socket.destroy();
    return bytes.toString('latin1');
  });
  await serve({ redis: `rediss://localhost:${front.address().port}` });
  expect(await greeting).toContain('localhost');
});
