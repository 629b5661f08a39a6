import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { readArguments } from '../../cli/command-line.js';
import { SERVE_FLAGS, serverOptions } from '../../cli/serve-flags.js';
import { bundleForNode } from './bundle-for-node.js';

let cli;
beforeAll(async () => {
  cli = await bundleForNode('cli/main.ts');
}, 60_000);
afterAll(() => rm(dirname(cli), { recursive: true }));

function run(args, env) {
  return spawnSync(process.execPath, [cli, ...args], { encoding: 'utf8', env: { ...process.env, PORT: '', ...env } });
}

async function start(file, args, env) {
  const child = spawn(process.execPath, [file, ...args], { env: { ...process.env, ...env } });
  onTestFinished(() => child.kill());
  const [line] = await once(createInterface(child.stdout), 'line');
  const [url, port] = line.match(/http:\/\/127\.0\.0\.1:(\d+)$/);
  return { child, url, port };
}

describe('the command line', () => {
  const options = (args, env = {}) => serverOptions(readArguments(SERVE_FLAGS, args, env).settings);

  it('prefers a flag to its variable, and leaves the defaults to the server', () => {
    expect(options(['--port=1'], { PORT: '2' }).port).toBe(1);
    expect(options([], { PORT: '2' }).port).toBe(2);
    expect(options([], { PORT: '2', HITCONFIRM_PORT: '3' }).port).toBe(3);
    expect(options([])).toEqual({});
  });

  it('takes --host with or without an address', () => {
    expect(options(['--host', '::1']).host).toBe('::1');
    expect(options(['--host', '--port', '1'])).toEqual({ host: '0.0.0.0', port: 1 });
  });

  it('takes lists by commas or by repetition', () => {
    const args = ['--turn', 'turn:a,turn:b', '--turn', 'turn:c', '--limit', 'rooms=5', '--metrics'];
    expect(options(args, { HITCONFIRM_TURN_SECRET: 's' })).toEqual({
      turn: { urls: ['turn:a', 'turn:b', 'turn:c'], secret: 's' },
      limits: { rooms: 5 },
      serveMetrics: true,
    });
  });
});

describe('hitconfirm', () => {
  it('prints help', () => {
    expect(run(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--port N') });
  });

  it('serves on the address it prints, and stops cleanly', async () => {
    const { child, url } = await start(cli, ['serve', '--port', '0']);
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
    const log = text(child.stderr);
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect(
      (await log)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).msg),
    ).toEqual(['Listening', 'Stopping']);
  });

  it('serves the demo folder beside itself', async () => {
    const installed = join(dirname(cli), 'installed');
    await mkdir(join(installed, 'demo'), { recursive: true });
    await writeFile(join(installed, 'demo', 'index.html'), 'fight');
    await copyFile(cli, join(installed, 'cli.mjs'));
    const { url } = await start(join(installed, 'cli.mjs'), ['demo'], { PORT: '0' });
    expect(await (await fetch(`${url}/?room=dojo`)).text()).toBe('fight');
  });

  it('says when the port is taken', async () => {
    const { port } = await start(cli, ['serve', '--port', '0']);
    expect(run(['serve', '--port', port])).toMatchObject({
      status: 1,
      stderr: `hitconfirm: Port ${port} is already in use. Choose another with --port N or PORT=N\n`,
    });
  });

  it.each([
    [[], 'Name a command'],
    [['fight\n'], 'Unknown command "fight\\n"'],
    [['serve', '--prot', '1'], 'Unknown option "--prot"'],
    [['serve', '80'], 'Unexpected argument "80"'],
    [['serve', '--port'], '--port needs a number'],
    [['serve', '--port', '70000'], '--port must be a whole number from 0 to 65535, not 70000'],
    [['serve', '--port', '-1'], '--port must be a whole number'],
    [['serve', '--host='], 'host must be a name or an address'],
    [['serve'], 'PORT must be a whole number from 0 to 65535, not "http"', { PORT: 'http' }],
    [['serve', '--turn', 'turn:127.0.0.1'], 'TURN needs both'],
    [['serve', '--limit', 'room=1'], 'There is no limit "room"'],
    [['serve', '--redis', '127.0.0.1'], 'The Redis URL must be'],
    [['serve', '--tls-cert', 'package.json', '--tls-key', 'package.json'], 'certificate and key cannot be used'],
    [['demo'], 'The demo is not in'],
  ])('refuses %j in one line', (args, message, env = {}) => {
    const { status, stdout, stderr } = run(args, env);
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    expect(stderr).toMatch(/^hitconfirm: .*\n$/);
    expect(stderr).toContain(message);
  });
});
