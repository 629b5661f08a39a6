import { appendFileSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { writeApp, writeFiles } from '../plugin/app.js';
import { launchChromium, openTab, startServerProcess, until } from '../support/browser.js';
import { freePort } from '../support/ports.js';
import { hasProgram } from '../support/programs.js';
import { appWithPackedBuild, env, root, run, tool } from './package-apps.js';

const work = realpathSync(mkdtempSync(join(tmpdir(), 'hitconfirm-')));
let app;
beforeAll(() => {
  app = appWithPackedBuild(work);
  for (const name of ['esbuild', 'rollup', 'vite', 'vitest', 'webpack']) {
    symlinkSync(join(root, 'node_modules', name), join(app, 'node_modules', name), 'junction');
  }
});
afterAll(() => rmSync(work, { recursive: true, force: true }));

const PLUGINS = "import { trackModules, trackModulesInEsbuild, trackModulesInWebpack } from 'hitconfirm/plugin';";
const OPTIONS = "{ include: 'game/**' }";
// An old target, at which a compiler makes WeakMaps of any private fields that it still finds.
const COMPILE = "transformSync(code, { loader: 'ts', target: 'es2020', sourcemap: true, sourcefile: id })";

/** Each builds `main` into out/main.js, with a source map, and prints its warnings. */
const BUILDS = {
  Vite: (main) => `import { build } from 'vite';
    await build({ configFile: false, plugins: [trackModules(${OPTIONS})], build: { outDir: 'out', sourcemap: true,
      target: 'es2020', lib: { entry: '${main}', formats: ['es'], fileName: () => 'main.js' } } });`,
  Rollup: (
    main,
  ) => `import { rollup } from 'rollup'; import { transformSync } from 'esbuild'; import { join } from 'node:path';
    const typescript = { name: 'typescript', transform: (code, id) => ${COMPILE},
      resolveId: (id, from) => from && join(from, '..', id.replace(/js$/, 'ts')) };
    const plugins = ['${main}'.endsWith('.ts') && typescript, trackModules(${OPTIONS})];
    await (await rollup({ input: '${main}', external: /^hitconfirm/, plugins })).write({ file: 'out/main.js', sourcemap: true });`,
  esbuild: (main) => `import { build } from 'esbuild';
    await build({ entryPoints: ['${main}'], outdir: 'out', bundle: true, format: 'esm', target: 'es2020', sourcemap: true,
      plugins: [trackModulesInEsbuild(${OPTIONS})] });`,
  webpack: (main) => `import webpack from 'webpack';
    webpack({ mode: 'development', entry: './${main}', devtool: 'source-map', experiments: { outputModule: true },
      output: { path: process.cwd() + '/out', filename: 'main.js', library: { type: 'module' } },
      resolve: { extensionAlias: { '.js': ['.js', '.ts'] } }, module: { rules: [{ test: /\\.ts$/, loader: './loader.js' }] },
      plugins: [trackModulesInWebpack(${OPTIONS})] }, (error, stats) => console.log(error ?? stats.toString('errors-warnings')));`,
};

describe.each(['js', 'ts'])('a game in %s', (language) => {
  const main = `main.${language}`;
  let folder;
  let firstReason;
  beforeAll(() => {
    folder = join(app, language);
    writeApp(folder, language);
    writeFiles(folder, {
      'vite.config.js': `${PLUGINS} export default { plugins: [trackModules(${OPTIONS})] };`,
      'loader.js': `import { transformSync } from 'esbuild';
        export default function (code) { const id = this.resourcePath, out = ${COMPILE}; this.callback(null, out.code, out.map); }`,
      'play.js': `import { fail, play } from './out/main.js';
        try { fail(); } catch ({ stack }) { console.log(JSON.stringify({ stack, peers: play() })); }`,
    });
  });
  const ring = () => join(folder, `game/ring.${language}`);
  const placeOf = (text) => `ring.${language}:${readFileSync(ring(), 'utf8').split(text)[0].split('\n').length}:`;

  /** Both peers rolled back, and came to the score that every other tool's build came to. */
  function expectAgreement(peers) {
    firstReason ??= peers[0].reason;
    expect(firstReason).toMatch(/^score \d+\.\d+/);
    expect(peers).toMatchObject(Array(2).fill({ reason: firstReason, desyncs: 0 }));
    expect(Math.min(...peers.map(({ rollbacks }) => rollbacks))).toBeGreaterThan(0);
  }

  test.each(Object.keys(BUILDS))('built by %s plays, with its warning and its lines', (name) => {
    rmSync(join(folder, 'out'), { recursive: true, force: true });
    writeFiles(folder, { 'build.js': `${PLUGINS} ${BUILDS[name](main)}` });
    expect(run('node build.js 2>&1', folder)).toContain(`game/${placeOf('let count')} "count" does not roll back`);
    const { stack, peers } = JSON.parse(run('node --enable-source-maps play.js', folder));
    expectAgreement(peers);
    expect(stack.split('\n')[1]).toContain(placeOf('throw new'));
  });

  test('does not agree with itself without the plugin', () => {
    run(`${tool('esbuild')} ${main} --bundle --target=es2020 --format=esm --outdir=out`, folder);
    writeFiles(folder, { 'plain.js': "import { play } from './out/main.js'; console.log(play()[0].reason);" });
    expect(run('node plain.js', folder).trim()).toBe('desync');
  });

  test('plays under vitest', () => {
    writeFiles(folder, {
      'main.test.js': `import { writeFileSync } from 'node:fs'; import { test } from 'vitest'; import { play } from './${main}';
        test('plays', () => writeFileSync('peers.json', JSON.stringify(play())), 60_000);`,
    });
    run(`${tool('vitest')} run`, folder);
    expectAgreement(JSON.parse(readFileSync(join(folder, 'peers.json'), 'utf8')));
  });

  test.runIf(hasProgram('chromium', "the plugin under Vite's dev server"))(
    "plays at once under Vite's dev server, and reloads when a tracked module is saved",
    async () => {
      rmSync(join(app, 'node_modules/.vite'), { recursive: true, force: true });
      writeFiles(folder, {
        'index.html': '<link rel="icon" href="data:,"><script type="module" src="/page.js"></script>',
        'page.js': `import { play } from './${main}'; import.meta.hot.accept(); window.peers = play();`,
      });
      const port = await freePort();
      const vite = [
        process.execPath,
        join(root, 'node_modules/vite/bin/vite.js'),
        '--host',
        '127.0.0.1',
        '--port',
        `${port}`,
      ];
      const server = await startServerProcess(vite, { cwd: folder, env: { ...env, NO_COLOR: '1' } });
      onTestFinished(server.stop);
      const browser = await launchChromium();
      onTestFinished(() => browser.close());
      const page = await openTab(browser, server.url);
      const loadOf = () =>
        page.evaluate(() => window.peers && performance.getEntriesByType('navigation')[0].type).catch(() => {});
      await until('it has played', loadOf);
      expectAgreement(await page.evaluate(() => peers));
      expect([await loadOf(), page.errors]).toEqual(['navigate', []]);

      appendFileSync(ring(), '\n');
      await until('it has reloaded', async () => (await loadOf()) === 'reload');
      expectAgreement(await page.evaluate(() => peers));
    },
  );
});
