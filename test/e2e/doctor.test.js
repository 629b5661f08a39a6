import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { checkIce } from '../../cli/doctor/ice.js';
import { startSignalingServer } from '../../signaling/index.js';
import { newRoom } from '../../signaling/rooms/room-state.js';
import { readStun, writeStun } from '../../signaling/stun/message.js';
import { encode } from '../../src/bytes/msgpack.js';
import { startRedis } from '../signaling/redis.js';
import { certificate, runDoctor } from '../support/doctor.js';
import { hasProgram } from '../support/programs.js';

const ALL_WELL = 'ok Health, ok WebSocket, ok Origin, note STUN, note TURN, ok Relay';
const quiet = { info() {}, warn() {}, error() {} };

async function serve(options) {
  const server = await startSignalingServer({ port: 0, relay: true, logger: quiet, ...options });
  onTestFinished(() => server.close());
  return server;
}

async function listen(server) {
  server.on('connection', (socket) => {
    socket.on('error', () => {});
    onTestFinished(() => void socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

const webServer = (status, headers, body) =>
  listen(createServer((_, response) => response.writeHead(status, headers).end(body)));

function socketServer(greet) {
  const server = createServer((_, response) => response.writeHead(404).end());
  new WebSocketServer({ server }).on('connection', greet);
  return listen(server);
}

/** Stands in for a server that hands out what ours would refuse to. */
const serverHandingOut = (iceServers) =>
  socketServer((socket) => {
    socket.send(encode({ type: 'hello', heartbeatMs: 1000, resumeMs: 1000 }));
    socket.send(encode({ type: 'ice', iceServers, ttlMs: 0 }));
    socket.send(encode({ type: 'welcome', id: '', token: '', room: newRoom('A', {}).info, members: [] }));
  });

/** Passes on the upgrades of /signal alone, as the nginx of the docs does, and serves a site on every other path. */
function proxyTo({ port }, mistake) {
  const proxy = createServer((_, response) => response.end('<!doctype html>'));
  proxy.on('upgrade', ({ url, headers }, near) => {
    if (!url.startsWith('/signal')) return near.end('HTTP/1.1 404 Not Found\r\n\r\n');
    if (mistake === 'no upgrade') delete headers.upgrade;
    const path = mistake === 'no query' ? '/signal' : url;
    const head = ({ statusCode, headers: given }) =>
      [`HTTP/1.1 ${statusCode} -`, ...Object.entries(given).map((pair) => pair.join(': ')), '\r\n'].join('\r\n');
    request({ host: '127.0.0.1', port, path, headers, agent: false })
      .on('response', (response) => near.end(head(response)))
      .on('upgrade', (response, far) => {
        near.write(head(response));
        far
          .on('error', () => {})
          .pipe(near)
          .pipe(far);
      })
      .end();
  });
  return listen(proxy);
}

async function expectFailure(words, text, options) {
  const outcome = await runDoctor(words, options);
  expect(outcome).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(text), stderr: '' });
  return outcome;
}

describe('the doctor', () => {
  test('passes a healthy server, shows no secret of the URL, and leaves no connection behind', async () => {
    const server = await serve();
    const { exitCode, statuses, stdout } = await runDoctor([`${server.url}/?key=secret`]);
    expect([exitCode, statuses]).toEqual([0, ALL_WELL]);
    expect(stdout).toMatch(/Everyone who can reach the server can play.\nThis URL works only on its own machine/);
    expect(stdout).toContain('It sees you at 127.0.0.1.');
    expect(stdout).not.toContain('secret');
    expect(await server.metrics()).toMatch(/^hitconfirm_relay_frames_total 1$/m);
    expect(await server.metrics()).toMatch(/^hitconfirm_connections 0$/m);
  });

  test('checks the origin, and goes on with the rest when it is refused', async () => {
    const { url } = await serve({ origins: ['https://game.example'] });
    expect((await runDoctor([url, '--origin', 'https://game.example/play'])).statuses).toBe(ALL_WELL);
    expect(await runDoctor([url])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Only some pages') });
    const remedy = /Add https:\/\/other.example to the server's --origin.*Nobody can play from that page/s;
    const { statuses } = await expectFailure([url, '--origin', 'https://other.example'], remedy);
    expect(statuses).toBe(ALL_WELL.replace('ok Origin', 'FAIL Origin'));
  });

  test('gives the authenticate hook a token and a game', async () => {
    const authenticate = ({ token, game, gameVersion }) => `${token} ${game} ${gameVersion}` === 'letmein brawl 2';
    const words = [(await serve({ authenticate })).url, '--game', 'brawl', '--game-version', '2'];
    await expectFailure(words, /FAIL +WebSocket.*\n.*--auth TOKEN/);
    expect((await runDoctor([...words, '--auth', 'letmein'])).statuses).toBe(ALL_WELL);
    expect((await runDoctor(words, { env: { HITCONFIRM_AUTH: 'letmein' } })).statuses).toBe(ALL_WELL);
  });

  test('passes a server behind a proxy that hides /healthz, and names what a proxy gets wrong', async () => {
    const server = await serve();
    const url = await proxyTo(server);
    const statuses = ALL_WELL.replace('ok Health', 'note Health');
    expect(await runDoctor([`${url}/signal`])).toMatchObject({ exitCode: 0, statuses });
    await expectFailure([url], /HTTP 404.\n +Check the path/);
    await expectFailure(
      [`${await proxyTo(server, 'no upgrade')}/signal`],
      /FAIL +WebSocket.*\n.*Upgrade and Connection/,
    );
    const noQuery = `${await proxyTo(server, 'no query')}/signal`;
    await expectFailure([noQuery], /FAIL +Relay.*\n.*query of the URL.*Mend the relay/s);
  });

  test.runIf(hasProgram('redis', 'the doctor and Redis'))('says that a server has lost its Redis', async () => {
    const redis = await startRedis();
    const server = await serve({ redis: redis.url });
    expect((await runDoctor([server.url])).statuses).toBe(ALL_WELL);
    redis.child.kill('SIGKILL');
    await expect.poll(() => server.healthy).toBe(false);
    await expectFailure([server.url], /FAIL +Health.*503.*\n.*--redis.*\nFAIL +WebSocket.*store is away/);
  });

  test.runIf(hasProgram('openssl', 'the doctor over TLS'))('checks TLS as a browser does', async () => {
    const { tls, env } = certificate('DNS:localhost');
    const [secure, plain] = [await serve({ tls }), await serve()];
    expect((await runDoctor([`wss://localhost:${secure.port}`], { env })).statuses).toBe(ALL_WELL);
    await expectFailure([`wss://localhost:${secure.port}`], /refuse the TLS certificate: "self-signed/);
    await expectFailure([secure.url], /refuse the TLS certificate: "Hostname\/IP does not match/, { env });
    await expectFailure([`ws://127.0.0.1:${secure.port}`], /whether it expects TLS/);
    await expectFailure([`wss://127.0.0.1:${plain.port}`], /TLS is not spoken.*\n.*--tls-cert/);
  });

  const stopped = async () => {
    const server = await serve();
    await server.close();
    return server.url;
  };
  test.each([
    ['a closed port', stopped, /Nothing listens on TCP port \d+ of 127.0.0.1/],
    ['a port that never answers', () => listen(createTcpServer()), /No answer came from TCP port/],
    ['another protocol', () => listen(createTcpServer((socket) => socket.write('SSH-2.0\r\n'))), /another protocol/],
    ['a web site', () => webServer(200, {}, 'hello'), /upgrade with HTTP 200/],
    ['a page that never ends', () => listen(createServer((_, response) => response.flushHeaders())), /HTTP 200/],
    ['a redirect', () => webServer(301, { location: '/new' }), /no redirect.*"\/new"/],
    ['a proxy with nothing behind it', () => webServer(502), /HTTP 502.\n.*runs behind it/],
    ['another WebSocket server', () => socketServer((socket) => socket.send('{}')), /not a hitconfirm server/],
    ['a silent WebSocket server', () => socketServer(() => {}), /no hitconfirm server answers/],
    ['a WebSocket server that hangs up', () => socketServer((socket) => socket.close(4000, 'no')), /4000.*"no"/],
  ])('explains %s', async (_, start, text) => {
    const { stdout } = await expectFailure([await start(), '--timeout', '1'], text);
    expect(stdout).toContain('Nobody who connects as the doctor did can play');
  });

  test("prints a server's text harmlessly and briefly", async () => {
    const message = `\x1b[2J\nok    Relay\u202e${'long'.repeat(1000)}`;
    const url = await socketServer((socket) => socket.send(encode({ type: 'error', code: 'constructor', message })));
    const { stdout, statuses } = await expectFailure([url], /\\u001b\[2J\\u000aok {4}Relay\\u202e/);
    expect([statuses, stdout.length < 1000]).toEqual(['note Health, FAIL WebSocket', true]);
  });

  test('names URLs that browsers refuse, and tries a bounded number', async () => {
    const urls = ['stun:127.0.0.1?transport=udp', 'turn:127.0.0.1:99999', { toString: 1 }, ...Array(20).fill('x')];
    const text = /"stun:127.0.0.1\?transport=udp" is refused.*Only 16 of 23 /s;
    const { statuses } = await expectFailure([await serverHandingOut([{ urls }])], text);
    expect(statuses.match(/FAIL/g)).toHaveLength(16);
  });

  test('has a finding for any answer of a STUN or TURN server', async () => {
    const socket = createSocket('udp4');
    await once(socket.bind(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void socket.close());
    const urls = ['stun', 'turn'].map((scheme) => `${scheme}:127.0.0.1:${socket.address().port}`);
    // None of these values is long enough to be an address, so the doctor is sent nowhere else.
    const value = fc.oneof(fc.uint8Array({ maxLength: 7 }), fc.constant([0, 0, 4, 1])).map((it) => Buffer.from(it));
    const attribute = fc.record({ type: fc.constantFrom(0x09, 0x13, 0x14, 0x15, 0x16, 0x20), value });
    const answers = fc.record({ type: fc.constantFrom(0x101, 0x103, 0x111, 0x113), attributes: fc.array(attribute) });
    const check = fc.asyncProperty(answers, async (answer) => {
      socket.removeAllListeners('message').on('message', (bytes, { port, address }) => {
        socket.send(writeStun({ ...answer, transactionId: readStun(bytes).transactionId }), port, address);
      });
      const visit = { address: '127.0.0.1', iceServers: [{ urls, username: 'a', credential: 'b' }] };
      for (const { text } of await checkIce(visit, 5000)) expect(text).toMatch(/holds no address|with error \d+,/);
    });
    await fc.assert(check, { seed: 1, numRuns: 200 });
  });

  test.each([
    [[], "missing required argument 'URL'"],
    [['game.example'], 'is not a URL such as'],
    [['ws://127.0.0.1:1', '--origin', 'game.example'], '--origin takes one origin'],
    [['ws://127.0.0.1:1', '--timeout', '0'], '--timeout must be a whole number'],
  ])('refuses the arguments %j', async (words, text) => {
    expect(await runDoctor(words)).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining(text) });
  });
});
