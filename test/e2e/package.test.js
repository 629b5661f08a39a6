import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startServerProcess } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { appWith, env, root, run, shell, tool } from './package-apps.js';

/** npm installs every development package and builds, which takes two minutes on a busy machine. */
const INSTALL_MS = 360_000;
const work = mkdtempSync(join(tmpdir(), 'hitconfirm-'));

function freshClone(name) {
  const clone = join(work, name);
  const filter = (path) => !['node_modules', 'dist', '.git', 'test'].includes(relative(root, path));
  cpSync(root, clone, { recursive: true, filter });
  return clone;
}

async function serve(command, cwd, more) {
  const server = await startServerProcess([command], { ...shell, cwd, ...more });
  onTestFinished(server.stop);
  return async (path) => {
    const response = await fetch(server.url + path);
    return response.ok ? { url: server.url, body: await response.text() } : response.status;
  };
}

function worksOnceInstalled(app) {
  test('every entry point imports without a DOM, and they share one copy of each class', () => {
    writeFileSync(
      join(app(), 'main.js'),
      `import { HitconfirmError, joinRoom } from 'hitconfirm';
       import { startSignalingServer } from 'hitconfirm/server';
       import { simplePeer } from 'hitconfirm/simple-peer';
       import { withConditions } from 'hitconfirm/testing';
       const errors = await Promise.all([
         joinRoom({ transport: simplePeer({ url: 'ws://127.0.0.1:1' }), code: 'A' }),
         startSignalingServer({ port: -1 }),
       ].map((attempt) => attempt.catch((error) => error instanceof HitconfirmError)));
       console.log(typeof withConditions, ...errors.map(String));`,
    );
    expect(run('node main.js', app()).trim()).toBe('function true true');
  });

  test('npx hitconfirm serve answers /healthz', async () => {
    const get = await serve('npx --no hitconfirm serve --port 0', app());
    expect(await get('/healthz')).toHaveProperty('body');
  });

  test('npx hitconfirm demo serves the game', async () => {
    const get = await serve('npx --no hitconfirm demo --port 0', app());
    expect((await get('/')).body).toContain('data-stat="confirmed"');
    expect((await get('/main.js')).body).toContain('RTCPeerConnection');
  });
}

afterAll(() => rmSync(work, { recursive: true, force: true }));

describe('installed from npm pack', () => {
  let tarball;
  let app;
  beforeAll(() => {
    const clone = freshClone('to-pack');
    symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'), 'junction');
    tarball = join(clone, run('npm pack --silent', clone).trim().split('\n').pop());
    app = appWith(join(work, 'from-pack'), tarball);
  });

  worksOnceInstalled(() => app);

  describe('a stack trace from a step that throws inside a rollback', () => {
    const stackWith = (flags) => {
      cpSync(join(root, 'test/e2e/package-rollback.js'), join(app, 'rollback.js'));
      return run(`node ${flags} rollback.js`, app).replaceAll('\\', '/');
    };

    test('names the classes, methods and modules', () => {
      expect(stackWith('')).toMatch(/at Simulation\.rollBack .*dist\/src\/rollback\/simulation\.js:/);
    });

    test('leads to the lines of the TypeScript with --enable-source-maps', () => {
      const frames = [...stackWith('--enable-source-maps').matchAll(/node_modules\/hitconfirm\/(.+?):(\d+):(\d+)/g)];
      const calls = frames.map(([, file, line]) => readFileSync(join(root, file), 'utf8').split('\n')[line - 1]);
      expect(frames.map(([, file]) => file)).toContain('src/rollback/simulation.ts');
      expect(calls[0]).toMatch(/\.step\(/);
      expect(calls).toContainEqual(expect.stringMatching(/\.rollBack\(/));
    });
  });

  test.each(['src/rollback/simulation.js', 'hitconfirm.min.js'])('the map of %s holds its TypeScript', (file) => {
    const path = join(app, 'node_modules/hitconfirm/dist', file);
    const [, mapName] = /\/\/# sourceMappingURL=(.+)\s*$/.exec(readFileSync(path, 'utf8'));
    const { sources, sourcesContent } = JSON.parse(readFileSync(join(path, '..', mapName), 'utf8'));
    expect(sources.filter((source) => !source.startsWith('../'))).toEqual([]);
    const at = sources.findIndex((source) => source.endsWith('../src/rollback/simulation.ts'));
    expect(sourcesContent[at]).toBe(readFileSync(join(root, 'src/rollback/simulation.ts'), 'utf8'));
  });

  test('publint and attw find nothing', () => {
    expect(run(`${tool('publint')} run "${tarball}" --strict`, work)).toContain('All good');
    const report = run(`${tool('attw')} "${tarball}" --profile esm-only --no-definitely-typed`, work);
    expect(report).toContain('hitconfirm/simple-peer');
  });

  test.each(['--module nodenext', '--module preserve'])('a strict consumer gets its types with %s', (module) => {
    const source = readFileSync(join(root, 'test/project/consumer.ts'), 'utf8');
    writeFileSync(join(app, 'consumer.ts'), source);
    const command = `${tool('tsc')} consumer.ts --noEmit --strict --target es2022 --pretty false ${module}`;
    const { stdout } = spawnSync(command, { cwd: app, shell: true, encoding: 'utf8' });
    const refused = source
      .split('\n')
      .flatMap((line, at) => (line.endsWith('// refused') ? `consumer.ts(${at + 1}` : []));
    expect(stdout.match(/^\S+\(\d+/gm), stdout).toEqual(refused);
  });

  test("a server gets its types, given Node's", () => {
    const source = "import { startSignalingServer } from 'hitconfirm/server';\n(await startSignalingServer({})).prot;";
    writeFileSync(join(app, 'server.mts'), source);
    const types = `--types node --typeRoots "${join(root, 'node_modules/@types')}"`;
    const command = `${tool('tsc')} server.mts --noEmit --strict --pretty false --module nodenext ${types}`;
    const { stdout } = spawnSync(command, { cwd: app, shell: true, encoding: 'utf8' });
    expect(stdout.trim().split('\n')).toEqual([expect.stringMatching(/^server\.mts\(2.*'prot' does not exist/)]);
  });
});

describe.runIf(hasProgram('git', 'installed from a git URL'))('installed from a git URL', () => {
  let app;
  beforeAll(() => {
    const clone = freshClone('repository');
    const author = '-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false';
    run(`git init --quiet && git add . && git ${author} commit --quiet --message test`, clone);
    app = appWith(join(work, 'from-git'), `git+${pathToFileURL(clone)}`);
  }, INSTALL_MS);

  worksOnceInstalled(() => app);
});

test(
  'npm start on a fresh clone installs, builds and serves the demo, with PORT and --host',
  async () => {
    const get = await serve('npm start -- --host localhost', freshClone('to-start'), { env: { ...env, PORT: '0' } });
    const { url, body } = await get('/');
    expect(body).toContain('data-stat="confirmed"');
    expect(url).not.toContain(':8080');
  },
  INSTALL_MS,
);
