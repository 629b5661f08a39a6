import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import webpack from 'webpack';
import { startSignalingServer } from '../../dist/server.js';
import { launchChromium } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { appWithPackedBuild, codeBlocks, root, run, tool } from './package-apps.js';
import { openTwoTabs, walkInBothTabs } from './small-examples-play.js';

const work = mkdtempSync(join(tmpdir(), 'hitconfirm-'));
let app;
beforeAll(() => {
  app = appWithPackedBuild(work);
});
afterAll(() => rmSync(work, { recursive: true, force: true }));

const pageWith = (script) => `<!doctype html><body><script type="module" src="${script}"></script>`;

/** Each builds main.js with no configuration, and returns the folder to serve. */
const BUNDLERS = {
  Vite() {
    writeFileSync(join(app, 'index.html'), pageWith('/main.js'));
    expect(run(`${tool('vite')} build 2>&1`, app)).not.toMatch(/externalized|warn/i);
    return join(app, 'dist');
  },
  async webpack() {
    const path = join(app, 'webpack');
    const stats = await promisify(webpack)({ mode: 'production', context: app, entry: './main.js', output: { path } });
    const { errors, warnings } = stats.toJson();
    expect([...errors, ...warnings]).toEqual([]);
    writeFileSync(join(path, 'index.html'), pageWith('/main.js'));
    return path;
  },
};

/** Serves a folder under a policy, and collects the violations that the browser reports. */
async function serveUnder(policy, folder) {
  const violations = [];
  const site = createServer(async (request, response) => {
    if (request.url === '/report') violations.push(JSON.parse((await request.toArray()).join(''))['csp-report']);
    const file = join(folder, request.url === '/' ? 'index.html' : request.url);
    if (!existsSync(file)) return response.writeHead(204).end();
    response.setHeader('content-security-policy', `${policy}; report-uri /report`);
    response.setHeader('content-type', file.endsWith('.js') ? 'text/javascript' : 'text/html');
    response.end(readFileSync(file));
  }).listen(0, '127.0.0.1');
  await once(site, 'listening');
  onTestFinished(() => void site.close());
  return { url: `http://127.0.0.1:${site.address().port}/`, violations };
}

describe.runIf(hasProgram('chromium', 'the packed package in a browser'))('the packed package in a browser', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  test.each(Object.keys(BUNDLERS))('%s builds the quick start, which plays under the documented CSP', async (name) => {
    const signaling = await startSignalingServer({ port: 0 });
    onTestFinished(() => signaling.close());
    const address = `ws://127.0.0.1:${signaling.port}`;
    const quickStart = codeBlocks('README.md', 'js')[0];
    const call = `window.online = playOnline({ server: '${address}', code: 'dojo',`;
    writeFileSync(join(app, 'main.js'), quickStart.replace('playOnline({', call));
    const [header] = codeBlocks('docs/start/integrating.md', 'http');
    const policy = header
      .replace(/^\S+: /, '')
      .replace('wss://signal.example.com', address)
      .trim();
    const { url, violations } = await serveUnder(policy, await BUNDLERS[name]());

    const tabs = await openTwoTabs(browser, url);
    await walkInBothTabs(tabs, { row: 120, start: [20, 260] });

    const read = () => tabs[0].evaluate(() => [online.match.confirmedTick, performance.now() / 1000, document.hidden]);
    const [tick, time] = await read();
    await sleep(2000);
    const [laterTick, laterTime, hidden] = await read();
    expect(hidden).toBe(true);
    expect((laterTick - tick) / (laterTime - time)).toBeGreaterThan(50);
    const nodeGlobals = await tabs[0].evaluate(() => ['process', 'Buffer', 'global'].filter((name) => name in window));
    expect(nodeGlobals).toEqual([]);
    expect(violations).toEqual([]);

    // Shows that the policy is in force, and that a violation would have been heard of.
    await tabs[1].evaluate(() => document.body.setAttribute('style', 'color: red'));
    await expect.poll(() => violations, { timeout: 5000 }).toHaveLength(1);
  });
});

test('on a server, every entry point imports with no optional peer, sets no global and leaves nothing running', () => {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.keys(exports).flatMap((path) => (path.endsWith('.json') ? [] : `hitconfirm${path.slice(1)}`));
  writeFileSync(
    join(app, 'render.js'),
    `const before = new Set(Object.keys(globalThis));
     const loaded = [];
     for (const entry of ${JSON.stringify(entries)}) if (Object.keys(await import(entry)).length) loaded.push(entry);
     console.log(JSON.stringify({ loaded, globals: Object.keys(globalThis).filter((name) => !before.has(name)) }));`,
  );
  expect(JSON.parse(run('node render.js 2>&1', app))).toEqual({ loaded: entries, globals: [] });
});
