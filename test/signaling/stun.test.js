import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, Server } from 'node:http';
import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { attachSignaling } from '../../signaling/index.js';
import { BINDING, readStun, readXorAddress, SUCCESS, writeStun } from '../../signaling/stun/message.js';
import { ANSWERS_IN_ALL, ANSWERS_PER_ADDRESS, Responder } from '../../signaling/stun/responder.js';
import { connect, serve } from './clients.js';

// So that a test can give the machine another address.
vi.mock('node:os', { spy: true });

const hasIPv6 = Object.values(networkInterfaces()).some((infos) => infos.some(({ address }) => address === '::1'));
const request = (fields) => writeStun({ type: BINDING, transactionId: randomBytes(12), attributes: [], ...fields });

function udpSocket(address = '127.0.0.1') {
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4');
  onTestFinished(() => void socket.close());
  return socket;
}

/** The socket is connected, so like a NAT it takes an answer only from the address that it asked. */
async function ask(port, address = '127.0.0.1', before = []) {
  const socket = udpSocket(address);
  socket.connect(port, address);
  await once(socket, 'connect');
  const question = request();
  const answered = once(socket, 'message');
  for (const bytes of [...before, question]) socket.send(bytes);
  const { type, transactionId, attributes } = readStun((await answered)[0]);
  expect([type, transactionId]).toEqual([BINDING | SUCCESS, question.subarray(8)]);
  const { address: ownAddress, port: ownPort } = socket.address();
  expect(readXorAddress(attributes[0].value, transactionId)).toEqual({ address: ownAddress, port: ownPort });
}

const expectSilence = (port) => expect(ask(port)).rejects.toMatchObject({ code: 'ECONNREFUSED' });

async function handedUrls({ port }, headers) {
  const client = await connect({ url: `ws://127.0.0.1:${port}` }, { headers });
  const { iceServers } = await client.next('ice');
  client.send({ type: 'ice' });
  expect((await client.next('ice')).iceServers).toEqual(iceServers);
  return iceServers.flatMap(({ urls }) => urls);
}

describe('the built-in STUN', () => {
  it.for(['0.0.0.0', '::'])('answers on the port of a server on %s, until it closes', async (host, { skip }) => {
    skip(host === '::' && !hasIPv6);
    const server = await serve({ host });
    await ask(server.port);
    if (hasIPv6) await ask(server.port, '::1');
    expect(await handedUrls(server)).toEqual([`stun:127.0.0.1:${server.port}`]);
    await server.close();
    await expectSilence(server.port);
  });

  it.each([
    [{}, []],
    [{ host: '0.0.0.0', stun: false }, []],
    [{ host: '0.0.0.0', stun: ['stun:other.test'] }, ['stun:other.test']],
  ])('is off with %j', async (options, urls) => {
    const server = await serve(options);
    await expectSilence(server.port);
    expect(await handedUrls(server)).toEqual(urls);
  });

  // On Linux all of 127.0.0.0/8 is delivered, though no interface has 127.0.0.2.
  it.runIf(process.platform === 'linux')('answers at a public address that is only routed to the machine', async () => {
    await ask((await serve({ publicAddress: '127.0.0.2:3478' })).port, '127.0.0.2');
  });

  it.runIf(process.platform === 'linux')('answers at the routed address by which a client came', async () => {
    const { port } = await serve({ host: '0.0.0.0' });
    await handedUrls({ port });
    await (await connect({ url: `ws://127.0.0.3:${port}` })).next('ice');
    await ask(port, '127.0.0.3');
  });

  it.runIf(process.platform === 'linux')('follows the addresses of the machine, and answers from each', async () => {
    const { port } = await serve({ publicAddress: 'game.test' });
    networkInterfaces.mockReturnValueOnce({ lo: [{ address: '127.0.0.2' }] });
    await handedUrls({ port });
    await ask(port, '127.0.0.2');
    await expectSilence(port);
  });

  it.each([
    [{ host: 'game.test' }, 'game.test'],
    [{ host: 'game.test:443' }, 'game.test'],
    [{ host: '[2001:db8::1]:80' }, '[2001:db8::1]'],
    [{ host: 'inner.test', 'x-forwarded-host': 'game.test' }, 'inner.test'],
    [{ host: 'inner.test', 'x-forwarded-host': 'game.test:443, middle.test' }, 'game.test', 1],
    ...['a?transport=udp', 'a b', 'user@a', 'a/b', '::1', '[a]', 'a:1:2', 'a'.repeat(300)].map((host) => [{ host }]),
  ])('is handed to a client that came with %j as %s', async (headers, name, trustProxy = 0) => {
    const server = await serve({ stun: true, trustProxy });
    expect(await handedUrls(server, headers)).toEqual(name ? [`stun:${name}:${server.port}`] : []);
  });

  it.each([
    ['game.test', 'stun:game.test:PORT'],
    ['game.test:3478', 'stun:game.test:3478'],
    ['2001:db8::1', 'stun:[2001:db8::1]:PORT'],
  ])('is handed out under the public address %s, though HTTP is on loopback', async (publicAddress, url) => {
    const server = await serve({ publicAddress });
    expect(await handedUrls(server)).toEqual([url.replace('PORT', server.port)]);
    await ask(server.port, hasIPv6 ? '::1' : '127.0.0.1');
  });

  it.each([
    [{ publicAddress: 'https://game.test' }, 'is not of the form HOST:PORT'],
    [{ publicAddress: 3478 }, 'is not of the form HOST:PORT'],
    [{ publicAddress: 'game.test:0' }, 'must have a port'],
    [{ publicAddress: 'game.test', stun: false }, 'is for the built-in STUN'],
    [{ publicAddress: 'game.test', stun: ['stun:other.test'] }, 'is for the built-in STUN'],
  ])('refuses %j', (options, message) => expect(serve(options)).rejects.toThrow(message));

  it('warns of a port that it cannot bind, and is handed to nobody', async () => {
    const earlier = await serve();
    await earlier.close();
    await once(udpSocket().bind(earlier.port, '127.0.0.1'), 'listening');
    const server = await serve({ host: '0.0.0.0', port: earlier.port });
    expect(server.logged.map(({ level, message }) => `${level} ${message}`)).toEqual([
      `warn The built-in STUN is off. UDP port ${server.port} cannot be bound: another program is using it`,
      expect.stringContaining('no STUN or TURN'),
    ]);
    expect(await handedUrls(server)).toEqual([]);
  });

  it('passes over a port that the system picked, if another program has it for UDP', async () => {
    const earlier = await serve();
    await earlier.close();
    await once(udpSocket().bind(earlier.port, '127.0.0.1'), 'listening');
    const { listen } = Server.prototype;
    const picks = vi.spyOn(Server.prototype, 'listen').mockImplementationOnce(function (_port, host) {
      return listen.call(this, earlier.port, host);
    });
    onTestFinished(() => picks.mockRestore());
    const server = await serve({ stun: true, port: 0 });
    expect(await handedUrls(server)).toEqual([`stun:127.0.0.1:${server.port}`]);
    await ask(server.port);
    expect(server.logged).toEqual([]);
  });

  it("opens a port beside a studio's server only when asked to, and for as long as that listens", async () => {
    const http = createServer();
    onTestFinished(() => http.close());
    const listen = () => once(http.listen(0, '0.0.0.0'), 'listening').then(() => http.address());
    const unasked = await attachSignaling(http);
    await expectSilence((await listen()).port);
    await unasked.close();
    onTestFinished((await attachSignaling(http, { stun: true })).close);
    const { port } = http.address();
    await ask(port);
    await once(http.close(), 'close');
    await expectSilence(port);
    const again = await listen();
    expect(await handedUrls(again)).toEqual([`stun:127.0.0.1:${again.port}`]);
    await ask(again.port);
  });

  it('answers nothing else, and counts what it gets', async () => {
    const server = await serve({ stun: true });
    const others = [
      Buffer.alloc(0),
      Buffer.from('GET / HTTP/1.1\r\n\r\n'),
      request().fill(0, 4, 8),
      Buffer.concat([request(), Buffer.alloc(4)]),
      ...[0x0003, 0x0011, 0x0101, 0x0111].map((type) => request({ type })),
      request({ attributes: [{ type: 0x0003, value: Buffer.alloc(4) }] }),
      request({ attributes: [{ type: 0x8022, value: Buffer.alloc(1400) }] }),
    ];
    await ask(server.port, '127.0.0.1', others);
    const metrics = await server.metrics();
    expect(metrics).toContain(`hitconfirm_stun_packets_total{outcome="ignored"} ${others.length}\n`);
    expect(metrics).toContain('hitconfirm_stun_packets_total{outcome="answered"} 1\n');
  });
});

describe('the STUN responder', () => {
  const answered = (responder, count, addressAt, now) =>
    Array.from({ length: count }, (_, at) =>
      responder.answer(request(), { address: addressAt(at), port: 1 }, now),
    ).filter(Buffer.isBuffer).length;

  it('limits each address and each IPv6 network to its rate, and serves others meanwhile', () => {
    const responder = new Responder();
    expect(answered(responder, ANSWERS_IN_ALL, () => '192.0.2.1', 0)).toBe(ANSWERS_PER_ADDRESS);
    expect(answered(responder, 500, (at) => `2001:db8::${at}`, 0)).toBe(ANSWERS_PER_ADDRESS);
    expect(answered(responder, 3, (at) => ['192.0.2.1', '192.0.2.2', '2001:db8:0:1::1'][at], 9)).toBe(2);
    for (const now of [505, 1005, 1505]) {
      expect(answered(responder, 500, () => '192.0.2.1', now)).toBe(ANSWERS_PER_ADDRESS / 2);
    }
    expect(answered(responder, 500, () => '192.0.2.1', 60_000)).toBe(ANSWERS_PER_ADDRESS);
  });

  it('limits all addresses together', () => {
    const addressAt = (at) => `10.0.${at >> 8}.${at & 255}`;
    expect(answered(new Responder(), 2 * ANSWERS_IN_ALL, addressAt, 0)).toBe(ANSWERS_IN_ALL);
  });

  it('ignores a sender without a port, to which nothing can be sent', () => {
    expect(new Responder().answer(request(), { address: '192.0.2.1', port: 0 }, 0)).toBe('ignored');
  });

  it('gives fuzzed packets no answer or the smallest, and never answers an answer', () => {
    const valid = request({
      transactionId: Buffer.alloc(12),
      attributes: [{ type: 0x8022, value: Buffer.from('brawl') }],
    });
    const edited = fc.array(fc.tuple(fc.nat(valid.length - 1), fc.nat(255)), { maxLength: 3 }).map((edits) => {
      return Object.assign(Buffer.from(valid), Object.fromEntries(edits));
    });
    const packets = fc.oneof(edited, fc.uint8Array({ maxLength: 64 }).map(Buffer.from));
    const outcomes = new Set();
    const property = fc.property(packets, fc.oneof(fc.ipV4(), fc.ipV6()), (bytes, address) => {
      const responder = new Responder();
      const answer = responder.answer(bytes, { address, port: 1 }, 0);
      outcomes.add(Buffer.isBuffer(answer) ? answer.length : answer);
      if (Buffer.isBuffer(answer)) expect(responder.answer(answer, { address, port: 1 }, 0)).toBe('ignored');
    });
    fc.assert(property, { seed: 3478, numRuns: 3000 });
    expect(outcomes).toEqual(new Set(['ignored', 32, 44]));
  });
});

it.each([
  [{}, 'no TURN server or relay: some players'],
  [{ stun: ['stun:other.test'] }, 'no TURN server or relay: some players'],
  [{ stun: false }, 'no STUN or TURN server: players on different networks'],
  [{ stun: false, relay: true }, 'will all use the relay'],
  [{ host: '127.0.0.1', trustProxy: 1, relay: true }, '--public-address'],
  [{ host: '127.0.0.1', publicAddress: 'game.test' }, 'no TURN server or relay'],
  [{ relay: true }],
  [{ iceServers: () => [] }],
  [{ stun: false, turn: { urls: ['turn:other.test'], secret: 's' } }],
])('a public server with %j warns of %s', async (options, warning) => {
  const { logged } = await serve({ host: '0.0.0.0', ...options });
  expect(logged.map(({ message }) => message)).toEqual(warning ? [expect.stringContaining(warning)] : []);
});
