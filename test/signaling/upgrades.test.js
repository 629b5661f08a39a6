import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { attachSignaling } from '../../signaling/index.js';
import { enter, serve } from './clients.js';

const H2C = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
const H2C_HEAD = 'Host: game.test\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n';

/** A shared key spares the test a certificate. */
const psk = Buffer.alloc(16, 1);
const TLS = { ciphers: 'PSK', maxVersion: 'TLSv1.2', checkServerIdentity: () => undefined };
const PROTOCOLS = {
  http: { module: http },
  https: {
    module: https,
    serverOptions: { ...TLS, pskCallback: () => psk },
    agentOptions: { ...TLS, pskCallback: () => ({ psk, identity: 'test' }) },
  },
};

async function studio(services, { module, serverOptions = {} } = PROTOCOLS.http) {
  const seen = [];
  const server = module.createServer(serverOptions, async (request, response) => {
    seen.push(request.url);
    response.end(`${request.method} ${request.url} ${request.headers.name} ${await text(request)}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  for (const options of services) onTestFinished((await attachSignaling(server, options)).close);
  return { server, port: server.address().port, seen };
}

async function ask(options, chunks = [], module = http) {
  const request = module.request({ host: '127.0.0.1', headers: H2C, ...options });
  for (const chunk of chunks) request.write(chunk);
  return text((await once(request.end(), 'response'))[0]);
}

describe('a request that offers another upgrade than WebSocket', () => {
  it('gets /healthz', async () => {
    expect(await ask({ port: (await serve()).port, path: '/healthz' })).toBe('ok\n');
  });

  it.each([[[{}]], [[{ path: '/api' }]], [[{ path: '/a' }, { path: '/b' }]]])(
    "reaches the studio's route once, beside the services %j",
    async (services) => {
      const { port, seen } = await studio(services);
      expect(await ask({ port, path: '/api?a=1', headers: { ...H2C, name: 'é' } })).toBe('GET /api?a=1 é ');
      expect(seen).toHaveLength(1);
      expect((await enter({ url: `ws://127.0.0.1:${port}${services[0].path ?? ''}` })).type).toBe('welcome');
    },
  );

  it.each(Object.keys(PROTOCOLS))('keeps its body and its %s connection, which gathers no listeners', async (name) => {
    const { module, agentOptions } = PROTOCOLS[name];
    const { port, server } = await studio([{}], PROTOCOLS[name]);
    const agent = new module.Agent({ keepAlive: true, maxSockets: 1, ...agentOptions });
    const states = new Set();
    server.on('request', ({ socket }) => {
      states.add(`${socket.remotePort} ${socket.eventNames().flatMap((event) => socket.listeners(event)).length}`);
    });
    const body = 'x'.repeat(300_000);
    for (const more of [{}, { 'content-length': 600_000 }, { expect: '100-continue' }, { upgrade: 'TLS/1.2' }]) {
      const headers = { ...H2C, name: 'ann', ...more };
      expect(await ask({ port, agent, method: 'POST', headers }, [body, body], module)).toBe(
        `POST / ann ${body}${body}`,
      );
    }
    expect(states.size).toBe(1);
  });

  it("is left to the studio's own upgrade listener", async () => {
    const { port, server } = await studio([{}]);
    server.on('upgrade', (_, stream) => stream.end('HTTP/1.1 200 OK\r\n\r\ntheirs'));
    expect(await ask({ port })).toBe('theirs');
  });

  it('never has its body read as a request, though Node has lost the header that says where that ends', async () => {
    const { port, seen } = await studio([{}]);
    const body = 'GET /inner HTTP/1.1\r\nHost: game.test\r\n\r\n';
    const socket = connect(port, '127.0.0.1');
    socket.end(`POST / HTTP/1.1\r\n${H2C_HEAD}${'a:b\r\n'.repeat(2100)}Content-Length: ${body.length}\r\n\r\n${body}`);
    await once(socket.resume(), 'close');
    expect(seen).not.toContain('/inner');
  });

  it('is answered in its turn when it was sent behind another', async () => {
    const { port } = await studio([{}]);
    const socket = connect(port, '127.0.0.1');
    socket.write(`GET /1 HTTP/1.1\r\nHost: game.test\r\n\r\nGET /2 HTTP/1.1\r\n${H2C_HEAD}Connection: close\r\n\r\n`);
    expect((await text(socket)).match(/GET \/\d/g)).toEqual(['GET /1', 'GET /2']);
  });
});
