import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { attachSignaling } from '../../signaling/index.js';
import { addressOf } from '../../signaling/net/addresses.js';
import { encode } from '../../src/bytes/msgpack.js';
import { MAX_MESSAGE_BYTES } from '../../src/wire/signaling.js';
import { connect, data, enter, queue, resume, serve } from './clients.js';
import { lobbyContract } from './lobby-contract.js';

describe('in memory', () => {
  lobbyContract(async (options) => Array(2).fill(await serve(options)));

  it('gets a room back from its members after a restart, with their ids and its password', async () => {
    const before = await serve();
    const settings = { size: 3, password: 'p' };
    const [ann, bob] = [await enter(before, settings), await enter(before, settings)];
    await before.close();
    expect((await ann.next('left', 'member')).code).toBe('server-unavailable');
    const server = await serve({ port: before.port });
    const backup = { room: bob.room, members: bob.members, password: 'p' };
    expect((await resume(server, bob)).code).toBe('room-not-found');
    expect((await resume(server, bob, { backup })).members.map(({ away }) => away)).toEqual([true, false]);
    expect((await resume(server, { ...ann, token: bob.members[0].proof }, { backup })).code).toBe('seat-lost');
    expect(await resume(server, ann, { backup })).toMatchObject({ id: ann.id, room: { owner: ann.id } });
    expect((await enter(server)).code).toBe('wrong-password');
    expect((await enter(server, settings)).id > bob.id).toBe(true);
  });
});

describe('operating', () => {
  it('answers /healthz, and /metrics only when asked to', async () => {
    const server = await serve({ serveMetrics: true });
    await enter(server);
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    expect(await (await fetch(`${server.url}/metrics`)).text()).toContain('hitconfirm_connections 1\n');
    expect((await fetch(`${(await serve()).url}/metrics`)).status).toBe(404);
    await expect(serve({ port: server.port })).rejects.toMatchObject({ code: 'port-taken' });
  });

  it('hands out TURN credentials that expire, and more for the same user on request', async () => {
    const client = await connect(await serve({ turn: { urls: ['turn:127.0.0.1'], secret: 's', ttlSeconds: 600 } }));
    const [{ username, credential }] = (await client.next('ice')).iceServers;
    expect(credential).toBe(createHmac('sha1', 's').update(username).digest('base64'));
    expect(Number.parseInt(username, 10) - Date.now() / 1000).toBeCloseTo(600, -2);
    client.send({ type: 'ice' });
    expect((await client.next('ice')).iceServers[0].username.split(':')[1]).toBe(username.split(':')[1]);
  });

  it('warns when it faces the public without TURN', async () => {
    expect((await serve()).logged).toEqual([]);
    expect((await serve({ trustProxy: 1 })).logged[0].message).toContain('no STUN or TURN');
  });

  it("attaches to a studio's server, behind its hook and its origins", async () => {
    const http = createServer((_, response) => response.end('theirs'));
    await once(http.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => http.close());
    const authenticate = async ({ token, request }) => token === 'yes' && request.url === '/signal';
    const signaling = await attachSignaling(http, { path: '/signal', authenticate, origins: ['https://game.test'] });
    const server = { url: `http://127.0.0.1:${http.address().port}/signal` };
    const hello = { auth: 'yes' };
    expect((await enter(server, {}, { hello, origin: 'https://game.test' })).type).toBe('welcome');
    expect((await enter(server, {}, { hello, origin: 'https://other.test' })).code).toBe('unauthorized');
    expect((await enter(server)).code).toBe('unauthorized');
    await expect(connect({ url: `${server.url}s` })).rejects.toThrow();
    await signaling.close();
    expect(await (await fetch(server.url)).text()).toBe('theirs');
  });

  it('hangs up on a path that none of several services on one server takes', async () => {
    const http = createServer();
    await once(http.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => http.close());
    for (const path of ['/a', '/b']) onTestFinished((await attachSignaling(http, { path })).close);
    const url = `http://127.0.0.1:${http.address().port}`;
    await expect(connect({ url: `${url}/c` }, { handshakeTimeout: 5000 })).rejects.toThrow('hang up');
    expect((await enter({ url: `${url}/b` })).type).toBe('welcome');
  });

  it.each([
    ['192.0.2.1', 0, '127.0.0.1'],
    ['192.0.2.1, 192.0.2.2:80', 1, '192.0.2.2'],
    ['2001:DB8::1', 1, '2001:db8:0:0'],
    ['fe80::1%1:2:3:4:5:6:7:8', 1, 'fe80:0:0:0'],
    ['nonsense', 1, '127.0.0.1'],
  ])('counts X-Forwarded-For %j behind %i proxies as %s', (header, proxies, address) => {
    const request = { socket: { remoteAddress: '::ffff:127.0.0.1' }, headers: { 'x-forwarded-for': header } };
    expect(addressOf(request, proxies)).toBe(address);
  });

  it.each([
    [0, 1, '127.0.0.1'],
    [1, 0, '192.0.2.1'],
  ])(
    'with trustProxy %i, warns of forwarded requests %i times and sees them at %s',
    async (trustProxy, count, address) => {
      const server = await serve({ trustProxy });
      for (let clients = 0; clients < 2; clients++) {
        const client = await connect(server, { headers: { 'x-forwarded-for': '192.0.2.1' } });
        expect(await client.next('hello')).toMatchObject({ address });
      }
      expect(server.logged.filter(({ message }) => message.includes('--trust-proxy'))).toHaveLength(count);
    },
  );
});

describe('limits', () => {
  it.each([
    ['connections', 'server-full'],
    ['connectionsPerAddress', 'too-many-connections'],
    ['roomsPerMinute', 'too-many-attempts'],
  ])('on %s', async (limit, code) => {
    const server = await serve({ limits: { [limit]: 1 } });
    await enter(server);
    expect((await enter(server, { code: 'other' })).code).toBe(code);
  });

  it('on guesses, which spare a right token and stay out of the log', async () => {
    const server = await serve({ limits: { guessesPerMinute: 1 } });
    const ann = await enter(server, { password: 'sesame' });
    await enter(server, { password: 'sesam' });
    expect((await enter(server, { password: 'sesame' })).code).toBe('too-many-attempts');
    expect((await resume(server, ann)).type).toBe('welcome');
    expect(JSON.stringify(server.logged)).not.toMatch(/sesam|dojo/);
  });

  it('on guesses, past which a resume with a backup does not tell whether a room exists', async () => {
    const server = await serve({ limits: { guessesPerMinute: 1, roomsPerMinute: 1 } });
    const ann = await enter(server);
    await enter(server, { mode: 'join', code: 'wrong' });
    const backup = { room: ann.room, members: ann.members };
    const guess = (code) => resume(server, { room: { code }, token: 'guess' }, { backup });
    const [right, wrong] = [await guess('dojo'), await guess('other')];
    expect([wrong.code, wrong.message]).toEqual(['too-many-attempts', right.message]);
  });

  it('on new rooms, which counts searches, since each may end in one', async () => {
    const server = await serve({ limits: { roomsPerMinute: 2 } });
    for (const seeker of ['ann', 'bob']) expect((await queue(server, seeker)).type).toBe('queued');
    expect((await queue(server, 'cat')).code).toBe('too-many-attempts');
  });

  it('on size, rate and loitering', async () => {
    const server = await serve({ limits: { burst: 9, messagesPerSecond: 5, heartbeatMs: 300 } });
    const [large, fast, idle] = [await connect(server), await connect(server), await connect(server)];
    large.socket.send(new Uint8Array(MAX_MESSAGE_BYTES + 1));
    for (let sent = 0; sent < 12; sent++) fast.send({ type: 'ping' });
    expect(await large.closed).toBe(1009);
    expect((await fast.next()).code).toBe('rate-limited');
    expect((await idle.next()).code).toBe('timeout');
  });

  it('on WebSocket pings, which are answered up to the rate', async () => {
    const client = await connect(await serve({ limits: { burst: 9, messagesPerSecond: 1 } }));
    const answers = [];
    client.socket.on('pong', (bytes) => answers.push(`${bytes}`));
    for (let sent = 0; sent < 12; sent++) client.socket.ping(`${sent}`);
    expect((await client.next()).code).toBe('rate-limited');
    expect(answers.slice(0, 8).join('')).toBe('01234567');
    expect(answers.length).toBeLessThan(12);
  });

  it('on a slow reader, who loses signals and keeps its seat', async () => {
    const server = await serve({ limits: { burst: 5000, bytesPerSecond: 2 ** 30, bytesPerAddress: 2 ** 30 } });
    const [ann, bob] = [await enter(server), await enter(server)];
    bob.socket.pause();
    for (let sent = 0; sent < 2000; sent++) ann.send({ type: 'signal', to: bob.id, data: new Uint8Array(16_000) });
    await ann.ask({ type: 'set-member', ready: true });
    bob.socket.resume();
    let received = 0;
    while ((await bob.next('signal', 'member')).type === 'signal') received++;
    expect(received).toBeGreaterThan(0);
    expect(received).toBeLessThan(2000);
  });
});

it('fuzzed messages never fail the server or disturb another room', async () => {
  const server = await serve({ limits: { guessesPerMinute: 1e6, roomsPerMinute: 1e6 } });
  const [ann, bob] = [await enter(server), await enter(server)];
  const backup = { room: { ...bob.room, owner: 'y00000000' }, members: bob.members };
  const seating = [
    { type: 'enter', mode: 'either', code: 'fuzz', size: 8, spectators: 2, public: true, properties: { a: 1 } },
    { type: 'resume', code: 'dojo', token: 'guess', backup },
    { type: 'resume', code: 'lost', token: bob.token, backup },
    { type: 'queue', seeker: 's', rating: 1, size: 2, avoid: [] },
  ];
  const others = [
    { type: 'list', ref: 1, after: 'a', limit: 1 },
    { type: 'set-member', ref: 1, role: 'spectator', properties: { a: null } },
    { type: 'set-room', ref: 1, owner: ann.id, locked: false, properties: {} },
    { type: 'kick', ref: 1, id: bob.id },
    { type: 'signal', to: ann.id, data },
  ];
  const mutated = (valid) =>
    fc.tuple(fc.constantFrom(...valid), fc.nat(15), fc.jsonValue({ maxDepth: 2 })).map(([message, at, value]) => {
      return encode({ ...message, [Object.keys(message)[at] ?? 'extra']: value });
    });
  const rest = fc.array(fc.oneof({ arbitrary: mutated(others), weight: 9 }, fc.uint8Array()));
  const survives = async (first, messages) => {
    const client = await connect(server);
    for (const bytes of [first, ...messages, encode({ type: 'leave' })]) client.socket.send(bytes);
    await client.closed;
  };
  await fc.assert(fc.asyncProperty(mutated(seating), rest, survives), { numRuns: 500 });
  expect(server.logged.filter(({ level }) => level === 'error')).toEqual([]);
  bob.send({ type: 'signal', to: ann.id, data });
  expect(await ann.next('signal', 'left', 'member', 'room')).toEqual({ type: 'signal', from: bob.id, data });
}, 30_000);
