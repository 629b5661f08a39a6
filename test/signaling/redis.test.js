import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '@redis/client';
import { describe, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../support/ports.js';
import { hasProgram } from '../support/programs.js';
import { accountsContract } from './accounts-contract.js';
import { bundleForNode } from './bundle-for-node.js';
import { connect, data, enter, queue, resume, serve } from './clients.js';
import { lobbyContract } from './lobby-contract.js';
import { launch, startRedis } from './redis.js';
import { searchContract } from './search-contract.js';

const soon = (read) => expect.poll(read, { timeout: 10_000 });

async function adminOf({ url }) {
  const admin = createClient({ url }).on('error', () => {});
  onTestFinished(() => admin.destroy());
  return admin.connect();
}

async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'redis-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

describe.runIf(hasProgram('redis', 'signaling through Redis'))('through Redis', { timeout: 30_000 }, () => {
  const start = async (options) => {
    const { url: redis } = await startRedis();
    return Promise.all([serve({ ...options, redis }), serve({ ...options, redis })]);
  };
  lobbyContract(start);
  accountsContract(start);
  searchContract(start);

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
    const admin = await adminOf(redis);
    await admin.sendCommand(spoil(await freePort()));
    await soon(async () => (await fetch(`${server.url}/healthz`)).status).toBe(503);
    expect(await admin.ping()).toBe('PONG');
    expect(server.logged.at(-1).reason).toContain(reason);
    expect((await serve({ redis: redis.url })).healthy).toBe(false);
    await admin.sendCommand(mend());
    await soon(() => server.healthy).toBe(true);
  });

  it('is unhealthy on a cluster, and says why', async () => {
    const redis = await startRedis(undefined, [
      '--cluster-enabled',
      'yes',
      '--cluster-port',
      `${await freePort()}`,
      '--dir',
      await temporaryFolder(),
    ]);
    const admin = await adminOf(redis);
    await admin.sendCommand(['CLUSTER', 'ADDSLOTSRANGE', '0', '16383']);
    await soon(() => admin.sendCommand(['CLUSTER', 'INFO'])).toContain('state:ok');
    const server = await serve({ redis: redis.url });
    expect([server.healthy, server.logged[0].reason]).toEqual([false, expect.stringContaining('CROSSSLOT')]);
  });

  it.each(['-eval', '-zadd', '-zcount', '-del', '-publish', '-subscribe', '-pubsub', 'resetchannels'])(
    'is unhealthy under the ACL %s',
    async (rule) => {
      const redis = await startRedis();
      await (await adminOf(redis)).sendCommand(['ACL', 'SETUSER', 'default', rule]);
      expect((await serve({ redis: redis.url })).healthy).toBe(false);
    },
  );

  it('sends nothing while it has no clients, however short its heartbeat', async () => {
    const redis = await startRedis();
    const admin = await adminOf(redis);
    await serve({ redis: redis.url, relay: true, limits: { heartbeatMs: 100 } });
    await admin.configResetStat();
    await sleep(3000);
    expect((await admin.info('commandstats')).match(/cmdstat_[\w|]+/g)).toEqual(['cmdstat_config|resetstat']);
  });

  it('trusts a self-signed certificate only when redisTls says so', async () => {
    const folder = await temporaryFolder();
    const [cert, key, port] = [join(folder, 'cert.pem'), join(folder, 'key.pem'), await freePort()];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
    execFileSync('openssl', [...request, '-out', cert, '-keyout', key], { stdio: 'ignore' });
    const files = ['--tls-cert-file', cert, '--tls-key-file', key];
    await startRedis(undefined, ['--tls-port', `${port}`, '--tls-auth-clients', 'no', ...files]);
    const redis = `rediss://localhost:${port}`;
    expect((await serve({ redis })).logged[0].reason).toMatch(/self.signed/);
    for (const redisTls of [{ ca: await readFile(cert) }, { rejectUnauthorized: false }]) {
      expect((await enter(await serve({ redis, redisTls }))).type).toBe('welcome');
    }
    await expect(serve({ redis: 'redis://localhost', redisTls: {} })).rejects.toThrow('needs a rediss:// URL');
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
