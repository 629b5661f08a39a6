import { on, once } from 'node:events';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startSignalingServer } from '../../signaling/index.js';
import { MAX_MESSAGE_BYTES } from '../../signaling/messages.js';
import { startServer } from '../../signaling/server.js';
import { decode, encode } from '../../src/bytes/msgpack.js';

const data = Uint8Array.of(7);
const enter = (code, size = 2) => ({ type: 'enter', version: 1, mode: 'either', code, size });

async function serve(options) {
  const server = await startServer({ port: 0, ...options });
  onTestFinished(server.close);
  return server;
}

async function connect(server, options) {
  const socket = new WebSocket(server.url, options);
  const inbox = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  return {
    socket,
    closed,
    send: (message) => socket.send(encode(message)),
    next: async () => decode((await inbox.next()).value[0]),
  };
}

async function seated(server, code, options) {
  const client = await connect(server, options);
  client.send(enter(code));
  return { ...client, id: (await client.next()).id };
}

async function pair(server, code, secondOptions) {
  const ann = await seated(server, code);
  const bob = await seated(server, code, secondOptions);
  expect(await ann.next()).toEqual({ type: 'joined', id: bob.id });
  return [ann, bob];
}

/** Unlike `fetch`, this sends the path as it is written. */
async function request(server, path) {
  const [response] = await once(get({ host: '127.0.0.1', port: server.port, path }), 'response');
  return { status: response.statusCode, type: response.headers['content-type'], body: await text(response) };
}

describe('the server', () => {
  it('listens on loopback, answers /healthz and serves no files', async () => {
    const server = await startSignalingServer({ port: 0, folder: '.' });
    onTestFinished(server.close);
    expect(server.url).toBe(`http://127.0.0.1:${server.port}`);
    expect(await request(server, '/healthz')).toMatchObject({ status: 200, body: 'ok\n' });
    expect(await request(server, '/package.json')).toMatchObject({ status: 404 });
    expect((await fetch(`${server.url}/healthz`, { method: 'POST' })).status).toBe(405);
  });

  it('names a taken port, and frees its own on close', async () => {
    const server = await serve();
    const { port } = server;
    const client = await seated(server, 'dojo');
    await expect(startSignalingServer({ port })).rejects.toMatchObject({ code: 'port-taken' });
    await server.close();
    await client.closed;
    expect((await serve({ port })).port).toBe(port);
  });

  it('signs a signal with its real sender and keeps it in the room', async () => {
    const server = await serve();
    const [ann, bob] = await pair(server, 'one');
    const [cat, dan] = await pair(server, 'two');
    ann.send({ type: 'signal', to: bob.id, from: 'someone', data });
    expect(await bob.next()).toEqual({ type: 'signal', from: ann.id, data });
    cat.socket.close();
    expect(await dan.next()).toEqual({ type: 'left', id: cat.id });
  });

  it.each([
    ['text', 'hello', 'malformed'],
    ['deep nesting', Uint8Array.from([...Array(5000).fill(0x91), 0]), 'malformed'],
    ['a signal from outside a room', encode({ type: 'signal', to: '0001', data }), 'malformed'],
    ['another version', encode({ ...enter('dojo'), version: 2 }), 'signaling-version'],
  ])('refuses %s, says why and hangs up', async (_, payload, code) => {
    const client = await connect(await serve());
    client.socket.send(payload);
    expect(await client.next()).toMatchObject({ type: 'error', code });
    expect(await client.closed).toBe(1008);
  });

  it('survives fuzzed messages without disturbing a room', async () => {
    const server = await serve();
    const [ann, bob] = await pair(server, 'calm');
    const valid = encode(enter('fuzz'));
    const damaged = fc.tuple(fc.nat(valid.length - 1), fc.nat(255)).map(([at, byte]) => valid.with(at, byte));
    const payload = fc.oneof(damaged, fc.uint8Array(), fc.jsonValue().map(encode));
    for (const bytes of fc.sample(payload, { seed: 4, numRuns: 200 })) {
      const client = await connect(server);
      client.socket.send(bytes);
      expect(['welcome', 'error']).toContain((await client.next()).type);
      client.socket.terminate();
    }
    ann.send({ type: 'signal', to: bob.id, data });
    expect(await bob.next()).toEqual({ type: 'signal', from: ann.id, data });
  });
});

describe('limits', () => {
  it('on size', async () => {
    const [ann, bob] = await pair(await serve(), 'dojo');
    ann.send({ type: 'signal', to: bob.id, data: new Uint8Array(MAX_MESSAGE_BYTES - 100) });
    expect((await bob.next()).type).toBe('signal');
    ann.send({ type: 'signal', to: bob.id, data: new Uint8Array(MAX_MESSAGE_BYTES) });
    expect(await ann.closed).toBe(1009);
    expect(await bob.next()).toEqual({ type: 'left', id: ann.id });
  });

  it.each(['signal', 'ping'])('on the rate of %ss', async (kind) => {
    const [ann, bob] = await pair(await serve({ limits: { burst: 20, messagesPerSecond: 1 } }), 'dojo');
    for (let sent = 0; sent < 35; sent++) {
      if (kind === 'ping') ann.socket.ping();
      else ann.send({ type: 'signal', to: 'nobody', data });
    }
    expect(await ann.next()).toMatchObject({ type: 'error', code: 'rate-limited' });
    expect(await bob.next()).toEqual({ type: 'left', id: ann.id });
  });

  it('on connections', async () => {
    const server = await serve({ limits: { connections: 2 } });
    await pair(server, 'dojo');
    expect(await (await connect(server)).next()).toMatchObject({ type: 'error', code: 'server-full' });
  });

  it('on the backlog of a slow reader, who keeps its seat', async () => {
    const sent = 2000;
    const [ann, bob] = await pair(await serve({ limits: { burst: 2 * sent } }), 'dojo');
    bob.socket.pause();
    for (let at = 0; at < sent; at++) ann.send({ type: 'signal', to: bob.id, data: new Uint8Array(16_000) });
    ann.socket.close();
    await ann.closed;
    bob.socket.resume();
    let received = 0;
    while ((await bob.next()).type !== 'left') received++;
    expect(received).toBeGreaterThan(0);
    expect(received).toBeLessThan(sent);
  });

  it('on silence: a client that answers no ping loses its seat', async () => {
    const [ann, bob] = await pair(await serve({ limits: { heartbeatMs: 500 } }), 'dojo', { autoPong: false });
    expect(await ann.next()).toEqual({ type: 'left', id: bob.id });
  });

  it('on loitering outside a room', async () => {
    const client = await connect(await serve({ limits: { heartbeatMs: 500 } }));
    expect(await client.next()).toMatchObject({ type: 'error', code: 'timeout' });
  });
});

describe('the file server', () => {
  async function serveFolder() {
    const parent = await mkdtemp(join(tmpdir(), 'hitconfirm-'));
    onTestFinished(() => rm(parent, { recursive: true }));
    const folder = join(parent, 'demo');
    await mkdir(join(folder, 'art'), { recursive: true });
    await mkdir(join(parent, 'demo-private'));
    await writeFile(join(folder, 'index.html'), 'page');
    await writeFile(join(folder, 'art', 'a b.js'), 'script');
    for (const secret of ['secret', 'demo/.env', 'demo-private/secret'])
      await writeFile(join(parent, secret), 'secret');
    await symlink(join(parent, 'demo-private'), join(folder, 'link'));
    return { server: await serve({ folder }), parent };
  }

  it('serves its folder', async () => {
    const { server } = await serveFolder();
    expect(await request(server, '/?room=a/../b')).toEqual({
      status: 200,
      type: 'text/html; charset=utf-8',
      body: 'page',
    });
    expect(await request(server, '/art/a%20b.js')).toMatchObject({ type: 'text/javascript; charset=utf-8' });
  });

  it('serves nothing else', async () => {
    const { server, parent } = await serveFolder();
    const escapes = ['/../secret', '/%2e%2e/secret', '/..%2fsecret', '/art/../../secret', '/..%5csecret'];
    const oddities = ['/link/secret', '/.env', `/${parent}/secret`, '/index.html%00', '/%', '/art', '/art/', '/none'];
    for (const path of [...escapes, ...oddities]) {
      expect({ path, ...(await request(server, path)) }).toMatchObject({ path, status: 404 });
    }
  });
});
