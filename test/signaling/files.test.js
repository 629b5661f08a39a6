import { once } from 'node:events';
import { mkdir, mkdtemp, rename, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { serve } from './clients.js';

/** Unlike `fetch`, this sends the path as it is written. */
async function request(server, path) {
  const [response] = await once(get({ host: '127.0.0.1', port: server.port, path }), 'response');
  return { status: response.statusCode, type: response.headers['content-type'], body: await text(response) };
}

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
    await symlink(join(folder, '.env'), join(folder, 'settings'));
    return { server: await serve({}, folder), parent };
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

  it('redirects a folder with a page to its trailing slash', async () => {
    const { server, parent } = await serveFolder();
    await writeFile(join(parent, 'demo', 'art', 'index.html'), 'gallery');
    const response = await fetch(`${server.url}/art?room=dojo`);
    expect([response.url, await response.text()]).toEqual([`${server.url}/art/?room=dojo`, 'gallery']);
  });

  it.each([
    ['game.wasm', 'application/wasm'],
    ['100% é#?.ogg', 'audio/ogg'],
    ['font.woff2', 'font/woff2'],
    ['stage.glb', 'model/gltf-binary'],
    ['match.hcr', 'application/octet-stream'],
  ])('serves %s as %s', async (name, type) => {
    const { server, parent } = await serveFolder();
    await writeFile(join(parent, 'demo', name), 'bytes');
    expect(await request(server, `/${encodeURIComponent(name)}`)).toEqual({ status: 200, type, body: 'bytes' });
  });

  it('serves ranges, and has browsers check for a newer file', async () => {
    const { server } = await serveFolder();
    const ask = async (headers) => (await once(get(server.url, { headers }), 'response'))[0];
    const part = await ask({ range: 'bytes=1-2' });
    expect([part.statusCode, await text(part), part.headers['cache-control']]).toEqual([206, 'ag', 'no-cache']);
    expect((await ask({ 'if-none-match': part.headers.etag })).statusCode).toBe(304);
    expect(await ask({ range: 'bytes=9-' })).toMatchObject({
      statusCode: 416,
      headers: { 'content-range': 'bytes */4' },
    });
  });

  it('sends a new page whose size and date are unchanged', async () => {
    const { server, parent } = await serveFolder();
    const page = join(parent, 'demo', 'index.html');
    const headers = { 'if-modified-since': new Date().toUTCString() };
    for (const version of ['AAAA', 'BBBB']) {
      await writeFile(page, version);
      await utimes(page, 1, 1);
      const [response] = await once(get(server.url, { headers }), 'response');
      expect([response.statusCode, await text(response)]).toEqual([200, version]);
      headers['if-none-match'] = response.headers.etag;
    }
  });

  it.each([
    ['game.wasm.br', 'game.wasm.br', 'br', 'application/wasm'],
    ['game.framework.js.gz', 'game.framework.js.gz', 'gzip', 'text/javascript; charset=utf-8'],
    ['game.data.br', 'game.data.br', 'br', 'application/octet-stream'],
    ['game.wasm', 'game.wasm.gz', 'gzip', 'application/wasm'],
    ['game.pck', 'game.pck.br', 'br', 'application/octet-stream'],
  ])('answers for %s with %s, encoded as %s', async (path, name, encoding, type) => {
    const { server, parent } = await serveFolder();
    await writeFile(join(parent, 'demo', name), (encoding === 'br' ? brotliCompressSync : gzipSync)('engine'));
    const response = await fetch(`${server.url}/${path}`, { headers: { 'accept-encoding': 'gzip, br' } });
    expect(Object.fromEntries(response.headers)).toMatchObject({ 'content-encoding': encoding, 'content-type': type });
    expect(await response.text()).toBe('engine');
  });

  it('sends no compressed twin that is unwanted or out of date, and leaves an archive packed', async () => {
    const { server, parent } = await serveFolder();
    const twin = join(parent, 'demo', 'index.html.gz');
    await writeFile(twin, gzipSync('twin'));
    expect(await (await fetch(server.url)).text()).toBe('twin');
    expect((await request(server, '/')).body).toBe('page');
    expect(await request(server, '/index.html.gz')).toMatchObject({ type: 'application/gzip' });
    await utimes(twin, 1, 1);
    expect(await (await fetch(server.url)).text()).toBe('page');
  });

  it('serves a folder that is itself hidden, or a link', async () => {
    const { parent } = await serveFolder();
    await rename(join(parent, 'demo'), join(parent, '.output'));
    await symlink(join(parent, '.output'), join(parent, 'current'));
    expect((await request(await serve({}, join(parent, 'current')), '/')).body).toBe('page');
  });

  it('serves nothing else', async () => {
    const { server, parent } = await serveFolder();
    const escapes = ['/../secret', '/%2e%2e/secret', '/..%2fsecret', '/art/../../secret', '/..%5csecret'];
    const oddities = [
      '/link/secret',
      '/.env',
      '/settings',
      `/${parent}/secret`,
      '/index.html%00',
      '/%',
      '/art',
      '/link',
      '/art/',
      '/none',
    ];
    for (const path of [...escapes, ...oddities]) {
      expect({ path, ...(await request(server, path)) }).toMatchObject({ path, status: 404 });
    }
  });
});
