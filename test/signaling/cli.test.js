import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { cp, link, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { get } from 'node:https';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { withFlags } from '../../cli/config-file.js';
import { addServeFlags, serverOptions } from '../../cli/serve-flags.js';
import { certificate } from '../support/doctor.js';
import { hasProgram } from '../support/programs.js';
import { bundleForNode } from './bundle-for-node.js';
import { enter } from './clients.js';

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
  const [url, port] = line.match(/https?:\/\/127\.0\.0\.1:(\d+)$/);
  return { child, url, port };
}

describe('the command line', () => {
  function options(args, env = {}) {
    for (const [name, value] of Object.entries({ PORT: '', ...env })) vi.stubEnv(name, value);
    try {
      const command = addServeFlags(new Command()).action(() => {});
      return serverOptions(command.parse(args, { from: 'user' }).opts());
    } finally {
      vi.unstubAllEnvs();
    }
  }

  it('passes over what Kubernetes sets for Services called hitconfirm and redis', () => {
    const env = {
      HITCONFIRM_PORT: 'tcp://10.0.0.1:8080',
      HITCONFIRM_PORT_8080_TCP: 'tcp://10.0.0.1:8080',
      HITCONFIRM_SERVICE_HOST: '10.0.0.1',
      HITCONFIRM_REDIS_PORT: 'tcp://10.0.0.2:6379',
      REDIS_PORT: 'tcp://10.0.0.2:6379',
    };
    expect(options([], env)).toEqual({});
    expect(options([], { HITCONFIRM_PORT: 'udp://[fd00::1]:8080', PORT: '2' })).toEqual({ port: 2 });
  });

  it('lets a variable turn a switch on or off', () => {
    expect(options([], { HITCONFIRM_RELAY: 'false', HITCONFIRM_METRICS: '1' })).toEqual({
      relay: false,
      serveMetrics: true,
    });
  });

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

  it('takes the flags of the built-in STUN', () => {
    expect(options(['--no-stun'])).toEqual({ stun: false });
    expect(options([], { HITCONFIRM_NO_STUN: '0' })).toEqual({});
    expect(options(['--no-stun', '--stun', 'stun:a'])).toEqual({ stun: ['stun:a'] });
    expect(options(['--public-address', 'a:3478'])).toEqual({ publicAddress: 'a:3478' });
    expect(options(['--retire', '1.0,brawl@1.1'])).toEqual({ retiredVersions: ['1.0', 'brawl@1.1'] });
  });

  it("gives Redis the certificate of --redis-ca, beside the config file's other TLS options", () => {
    const { redisTls } = withFlags({ redisTls: { servername: 'a' } }, options(['--redis-ca', 'LICENSE']));
    expect(redisTls).toEqual({ servername: 'a', ca: readFileSync('LICENSE') });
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
    expect(run(['serve', '--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--port <N>') });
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
    await cp(cli, join(installed, 'cli', 'main.mjs'));
    const { url } = await start(join(installed, 'cli', 'main.mjs'), ['demo'], { PORT: '0' });
    expect(await (await fetch(`${url}/?room=dojo`)).text()).toBe('fight');
  });

  it('serves the folder given with --static', async () => {
    await writeFile(join(dirname(cli), 'index.html'), 'my game');
    const { url } = await start(cli, ['serve', '--port', '0', '--static', dirname(cli)]);
    expect(await (await fetch(url)).text()).toBe('my game');
  });

  it('sets the headers of threaded WebAssembly only when asked', async () => {
    await writeFile(join(dirname(cli), 'index.html'), 'my game');
    const policies = async (...flags) => {
      const { headers } = await fetch(
        (await start(cli, ['serve', '--port=0', '--static', dirname(cli), ...flags])).url,
      );
      return ['opener', 'embedder'].map((kind) => headers.get(`cross-origin-${kind}-policy`));
    };
    expect(await policies('--cross-origin-isolated')).toEqual(['same-origin', 'require-corp']);
    expect(await policies()).toEqual([null, null]);
  });

  it.runIf(hasProgram('openssl', 'private files')).each(['flags', 'the config file'])(
    'serves neither its configuration nor a key and certificate from %s, by any name',
    async (source) => {
      const folder = await mkdtemp(join(tmpdir(), 'hitconfirm-'));
      onTestFinished(() => rm(folder, { recursive: true }));
      const at = (name) => join(folder, name);
      const { tls } = certificate('IP:127.0.0.1');
      const secrets = {
        'key.pem': tls.key,
        'cert.pem': tls.cert,
        'renewed.pem': certificate('IP:127.0.0.1').tls.key,
        'server.mjs': `import './accounts.mjs'; export const relay = true;
          export const tls = { cert: ${JSON.stringify(`${tls.cert}`)}, key: ${JSON.stringify(`${tls.key}`)} };`,
        'accounts.mjs': "import './database.cjs';",
        'database.cjs': "require('./passwords.json');",
        'passwords.json': '{}',
        'key.pem.gz': 'packed',
        'server.mjs.br': 'packed',
      };
      for (const [name, contents] of Object.entries({ ...secrets, 'game.js': '' })) await writeFile(at(name), contents);
      await symlink(at('server.mjs'), at('soft'));
      await link(at('server.mjs'), at('hard'));
      const flags = source === 'flags' ? ['--tls-cert', at('cert.pem'), '--tls-key', at('key.pem')] : [];
      const { url } = await start(cli, [
        'serve',
        '--port=0',
        '--static',
        folder,
        '--config',
        at('server.mjs'),
        ...flags,
      ]);
      const served = [];
      for (const name of [...Object.keys(secrets), 'soft', 'hard', '%73erver.mjs', '/server.mjs', 'game.js']) {
        const options = { ca: tls.cert, headers: { 'accept-encoding': 'gzip, br' } };
        const [response] = await once(get(`${url}/${name}`, options), 'response');
        if (response.resume().statusCode !== 404) served.push(name);
      }
      expect(served).toEqual(['game.js']);
    },
  );

  it('outlives whatever reads its log', async () => {
    const server = await start(cli, ['serve', '--port', '0']);
    server.child.stderr.destroy();
    for (let typos = 0; typos < 3; typos++) expect((await enter(server, { mode: 'join' })).code).toBe('room-not-found');
    server.child.kill('SIGTERM');
    expect(await once(server.child, 'exit')).toEqual([0, null]);
  });

  it('starts though nothing reads its output', async () => {
    const child = spawn(process.execPath, [cli, 'serve', '--port', '0']);
    onTestFinished(() => child.kill());
    child.stdout.destroy();
    const [line] = await once(createInterface(child.stderr), 'line');
    expect((await enter(JSON.parse(line))).type).toBe('welcome');
  });

  describe.skipIf(process.platform === 'win32')('under npm', () => {
    async function startUnderNpm(args, scripts) {
      const cwd = await mkdtemp(join(dirname(cli), 'app-'));
      const bin = join(cwd, 'node_modules', '.bin');
      await mkdir(bin, { recursive: true });
      await writeFile(join(bin, 'hitconfirm'), `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"`, { mode: 0o755 });
      await writeFile(join(cwd, 'package.json'), JSON.stringify({ scripts }));
      const npm = spawn('npm', ['--silent', '--offline', ...args], { cwd });
      const [line] = await once(createInterface(npm.stderr), 'line');
      const { pid, url } = JSON.parse(line);
      return { npm, pid, isUp: () => fetch(url).then(Boolean, () => false) };
    }

    it.each([[['exec', '--', 'hitconfirm', 'serve', '--port', '0']], [['start']]])(
      'stops with npm %j',
      async (args) => {
        const { npm, pid, isUp } = await startUnderNpm(args, { start: 'true && hitconfirm serve --port 0' });
        onTestFinished(async () => (await isUp()) && process.kill(pid));
        npm.kill('SIGTERM');
        await vi.waitFor(async () => expect(await isUp()).toBe(false), 10_000);
      },
    );

    it('stays when a script puts it in the background', async () => {
      const { npm, pid, isUp } = await startUnderNpm(['start'], { start: 'hitconfirm serve --port 0 & read line' });
      onTestFinished(() => process.kill(pid));
      npm.stdin.end('\n');
      await once(npm, 'exit');
      await sleep(750);
      expect(await isUp()).toBe(true);
    });
  });

  it('says when the port is taken', async () => {
    const { port } = await start(cli, ['serve', '--port', '0']);
    expect(run(['serve', '--port', port])).toMatchObject({
      status: 1,
      stderr: `hitconfirm: Port ${port} is already in use. Choose another with --port N or PORT=N\n`,
    });
  });

  it.each([
    [['fight\n'], "unknown command 'fight\\u000a'"],
    [['serve', '--prot', '1'], "unknown option '--prot' (Did you mean --port?)"],
    [['serve', '80'], 'too many arguments'],
    [['serve', '--port'], "'--port <N>' argument missing"],
    [['serve', '--turn-secret', '--relay'], '--turn-secret needs a value before --relay'],
    [['serve'], 'HITCONFIRM_RELAY must be one of true, false', { HITCONFIRM_RELAY: 'no' }],
    [['serve', '--port', '70000'], '--port must be a whole number from 0 to 65535, not 70000'],
    [['serve', '--port', '-1'], '--port must be a whole number'],
    [['serve', '--host='], 'host must be a name or an address'],
    [['serve'], 'PORT must be a whole number from 0 to 65535, not "http"', { PORT: 'http' }],
    [['serve', '--turn', 'turn:127.0.0.1'], 'TURN needs both'],
    [['serve', '--limit', 'room=1'], 'There is no limit "room"'],
    [['serve', '--redis', '127.0.0.1'], 'The Redis URL must be'],
    [['serve', '--tls-cert', 'package.json', '--tls-key', 'package.json'], 'certificate and key cannot be used'],
    [['serve', '--static', 'no-such'], 'Cannot serve "no-such": it does not exist'],
    [['serve', '--static', 'package.json'], 'it is not a folder'],
    [['serve', '--stun', 'stun:host:3478?transport=udp'], 'Remove "?transport=udp"'],
    [['demo'], 'The demo is not in'],
  ])('refuses %j in one line', (args, message, env = {}) => {
    const { status, stdout, stderr } = run(args, env);
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    expect(stderr).toMatch(/^hitconfirm: .*\n$/);
    expect(stderr).toContain(message);
  });
});
