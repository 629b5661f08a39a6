import { spawn } from 'node:child_process';
import { createHash, createHmac, randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { attributeOf, readStun, SUCCESS, writeStun } from '../../signaling/stun/message.js';
import { findProgram, hasProgram } from '../support/programs.js';
import { connect, serve } from './clients.js';
import { BAD_URLS, GOOD_URLS } from './ice-urls.js';

const from = (address, auth) => ({ headers: { 'x-forwarded-for': address }, hello: { auth } });

async function greet(server, options) {
  const client = await connect(server, options);
  const renew = () => {
    client.send({ type: 'ice' });
    return client.next('ice');
  };
  return { ...client, ...(await client.next('ice')), renew };
}

/** Stops the wall clock, and returns what moves it on. */
function holdClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  return (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
}

describe('an ICE URL', () => {
  const serveWith = (url) => serve(url.startsWith('stun') ? { stun: [url] } : { turn: { urls: [url], secret: 's' } });

  it.each(GOOD_URLS)('%s is handed out', async (url) => {
    expect((await greet(await serveWith(url))).iceServers[0].urls).toEqual([url]);
  });

  it.each(BAD_URLS)('%s is refused at the start', (url) =>
    expect(serveWith(url)).rejects.toMatchObject({ code: 'invalid-option', message: expect.stringContaining(url) }),
  );
});

describe('the iceServers function', () => {
  const hosted = (credential) => ({ urls: ['turn:hosted.test'], username: 'u', credential });

  it('gets what authenticate accepted, and adds to the other servers', async () => {
    const authenticate = vi.fn(({ token }) => token === 'yes');
    const iceServers = vi.fn(async ({ token }) => [{ ...hosted(token), urls: 'turn:hosted.test', url: 'old' }]);
    const server = await serve({ authenticate, iceServers, stun: ['stun:own.test'] });
    const client = await greet(server, { hello: { auth: 'yes' } });
    expect(client.iceServers).toEqual([{ urls: ['stun:own.test'] }, hosted('yes')]);
    expect((await greet(server)).code).toBe('unauthorized');
    expect(iceServers.mock.calls.map(([credentials]) => credentials)).toEqual([authenticate.mock.calls[0][0]]);
  });

  it('is asked again only when half of the lifetime has passed, however often the client asks', async () => {
    const pass = holdClock();
    let calls = 0;
    const iceServers = ({ request }) => ({ iceServers: [hosted(`${request.url}${++calls}`)], ttlSeconds: 100 });
    const client = await greet(await serve({ iceServers }));
    expect(client).toMatchObject({ iceServers: [hosted('/1')], ttlMs: 100_000 });
    pass(49);
    for (let asked = 0; asked < 100; asked++) await client.renew();
    expect(await client.renew()).toMatchObject({ iceServers: [hosted('/1')], ttlMs: 2000 });
    pass(1);
    expect(await client.renew()).toMatchObject({ iceServers: [hosted('/2')], ttlMs: 100_000 });
  });

  it('is asked only so often for one address, however often it connects', async () => {
    const pass = holdClock();
    const server = await serve({
      iceServers: () => [hosted('c')],
      trustProxy: 1,
      limits: { connectionsPerAddress: 2 },
    });
    for (let visits = 0; visits < 2; visits++) {
      const visitor = await greet(server);
      visitor.send({ type: 'leave' });
      await visitor.closed;
    }
    const late = await greet(server);
    expect(late.iceServers).toEqual([]);
    expect((await greet(server, from('192.0.2.1'))).iceServers).toEqual([hosted('c')]);
    pass(60);
    expect((await late.renew()).iceServers).toEqual([hosted('c')]);
    expect(await server.metrics()).toContain('hitconfirm_ice_calls_total{outcome="limited"} 1\n');
  });

  it('may fail at a renewal, and the old credentials serve while they last', async () => {
    const pass = holdClock();
    const iceServers = vi.fn().mockRejectedValue(new Error('down'));
    iceServers.mockReturnValueOnce([hosted('old')]);
    const client = await greet(await serve({ iceServers }));
    pass(1800);
    for (let asked = 0; asked < 3; asked++) {
      expect(await client.renew()).toMatchObject({ iceServers: [hosted('old')], ttlMs: 20_000 });
    }
    expect(iceServers).toHaveBeenCalledTimes(2);
    pass(1800);
    expect((await client.renew()).iceServers).toEqual([]);
    iceServers.mockReturnValueOnce([hosted('new')]);
    pass(10);
    expect((await client.renew()).iceServers).toEqual([hosted('new')]);
  });

  it.each([
    ['no answer in time', () => new Promise(() => {}), 'did not answer in 3000 ms'],
    ['a throw', () => JSON.parse(''), 'JSON'],
    ['an error that holds a key', () => Promise.reject(Object.assign(new Error('401'), { key: 'sesame' })), '401'],
    ['nothing', () => {}, 'iceServers must be an array'],
    ['text', () => 'sesame', 'iceServers must be an array'],
    ['no URL', () => [{ credential: 'sesame' }], 'iceServers.0.urls must be given'],
    ['a long credential', () => [hosted('sesame'.repeat(100))], 'iceServers.0.credential must be a string of at most'],
    ['no lifetime', () => ({ iceServers: [], ttlSeconds: 0 }), 'ttlSeconds must be a number from 1'],
    ['too many URLs', () => Array(33).fill(hosted('sesame')), 'the limit is 32'],
  ])('lets the client in after %s, and the log says why', async (_, iceServers, reason) => {
    const server = await serve({ iceServers, stun: ['stun:own.test'] });
    const client = await greet(server);
    expect(client.iceServers).toEqual([{ urls: ['stun:own.test'] }]);
    expect((await client.ask({ type: 'enter', mode: 'either', code: 'dojo' })).type).toBe('welcome');
    expect(server.logged).toMatchObject([{ level: 'error', reason: expect.stringContaining(reason) }]);
    expect(JSON.stringify(server.logged)).not.toContain('sesame');
  });

  it('loses only the URLs that would break a browser', async () => {
    const urls = ['stun:hosted.test?transport=udp', 'turn:u:sesame@hosted.test', 'turn:hosted.test'];
    const server = await serve({ iceServers: () => [{ ...hosted('c'), urls }, { urls: 'turn:anonymous.test' }] });
    expect((await greet(server)).iceServers).toEqual([hosted('c')]);
    expect(server.logged.map(({ level }) => level)).toEqual(['warn', 'warn', 'warn']);
    expect(JSON.stringify(server.logged)).not.toContain('sesame');
  });

  it('must be a function', () => expect(serve({ iceServers: [] })).rejects.toThrow('must be a function, not an array'));
});

describe('the TURN user', () => {
  const turn = { urls: ['turn:127.0.0.1'], secret: 'sesame' };

  it('goes by the address, and by a token only if it was checked', async () => {
    const userOn = async (server, ...who) => (await greet(server, from(...who))).iceServers[0].username.split(':')[1];
    const open = await serve({ turn, trustProxy: 1 });
    const guarded = await serve({ turn, trustProxy: 1, authenticate: () => true });
    expect(await userOn(open, '192.0.2.1', 'ann')).toBe(await userOn(open, '192.0.2.1', 'bob'));
    expect(await userOn(open, '192.0.2.1')).toBe(await userOn(guarded, '192.0.2.1'));
    expect(await userOn(guarded, '192.0.2.1', 'ann')).not.toBe(await userOn(guarded, '192.0.2.1', 'bob'));
  });

  it.runIf(hasProgram('turnserver', 'user-quota'))("is held to coturn's user-quota", async () => {
    const allocate = await startCoturn(`--static-auth-secret=${turn.secret}`, '--user-quota=2');
    const pass = holdClock();
    const server = await serve({ turn, trustProxy: 1 });
    const ann = await greet(server);
    pass(10);
    const renewed = await ann.renew();
    expect(renewed.iceServers[0].username).not.toBe(ann.iceServers[0].username);
    pass(10);
    const [reconnected, bob] = [await greet(server), await greet(server, from('192.0.2.2'))];
    const answers = [];
    for (const { iceServers } of [ann, renewed, reconnected, bob]) answers.push(await allocate(iceServers[0]));
    expect(answers).toEqual(['allocated', 'allocated', 486, 'allocated']);
  });
});

/** Resolves to what asks for an allocation from a new socket, and gives the error's number if it is refused. */
async function startCoturn(...flags) {
  const [ALLOCATE, USERNAME, INTEGRITY, ERROR, REALM, NONCE, TRANSPORT] = [0x03, 0x06, 0x08, 0x09, 0x14, 0x15, 0x19];
  const placeholder = await serve();
  await placeholder.close();
  const { port } = placeholder;
  const folder = await mkdtemp(join(tmpdir(), 'hitconfirm-'));
  const fixed = '-n -L 127.0.0.1 -E 127.0.0.1 -r test --use-auth-secret --no-tls --no-dtls --no-cli -l stdout';
  const own = [`--listening-port=${port}`, `--pidfile=${join(folder, 'pid')}`, `--db=${join(folder, 'db')}`];
  const child = spawn(findProgram('turnserver'), [...fixed.split(' '), ...own, ...flags], { stdio: 'ignore' });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await rm(folder, { recursive: true });
  });
  const write = (transactionId, ...fields) => {
    const attributes = [[TRANSPORT, [17, 0, 0, 0]], ...fields].map(([type, it]) => ({ type, value: Buffer.from(it) }));
    return writeStun({ type: ALLOCATE, transactionId, attributes });
  };
  async function open() {
    const socket = createSocket('udp4');
    onTestFinished(() => void socket.close());
    await new Promise((resolve) => socket.connect(port, '127.0.0.1', resolve));
    return async (bytes) => {
      socket.send(bytes);
      return readStun((await once(socket, 'message'))[0]);
    };
  }
  const probe = await open();
  await vi.waitFor(() => probe(write(randomBytes(12))), 20_000);
  return async ({ username, credential }) => {
    const exchange = await open();
    const nonce = attributeOf(await exchange(write(randomBytes(12))), NONCE);
    const bytes = write(randomBytes(12), [USERNAME, username], [REALM, 'test'], [NONCE, nonce], [INTEGRITY, Array(20)]);
    const key = createHash('md5').update(`${username}:test:${credential}`).digest();
    bytes.set(createHmac('sha1', key).update(bytes.subarray(0, -24)).digest(), bytes.length - 20);
    const answer = await exchange(bytes);
    const error = attributeOf(answer, ERROR);
    return answer.type === (ALLOCATE | SUCCESS) ? 'allocated' : error[2] * 100 + error[3];
  };
}
