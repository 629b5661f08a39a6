import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findProgram, hasProgram } from '../support/programs.js';
import { bundleForNode } from './bundle-for-node.js';
import { connect, data, enter, queue, resume, serve } from './clients.js';
import { lobbyContract } from './lobby-contract.js';

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Resolves once the program prints a line that matches. */
async function launch(file, args, ready) {
  const child = spawn(file, args, { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => child.kill('SIGKILL'));
  for await (const line of createInterface(child.stdout)) if (ready.test(line)) return { child, line };
  throw new Error(`${file} ended before it was ready`);
}

async function startRedis(knownPort) {
  const port = knownPort ?? (await freePort());
  const args = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', ''];
  const { child } = await launch(findProgram('redis'), args, /Ready to accept/);
  return { child, port, url: `redis://127.0.0.1:${port}` };
}

const soon = (read) => expect.poll(read, { timeout: 10_000 });

describe.runIf(hasProgram('redis', 'signaling through Redis'))('through Redis', { timeout: 30_000 }, () => {
  lobbyContract(async (options) => {
    const { url: redis } = await startRedis();
    return Promise.all([serve({ ...options, redis }), serve({ ...options, redis })]);
  });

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
});
