import { once } from 'node:events';
import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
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
