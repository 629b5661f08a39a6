import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, openTab, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { appWithPackedBuild, codeBlocks, run, shell, tool } from './package-apps.js';
import { edgesOnRow, openAndInvite, walkInBothTabs } from './small-examples-play.js';

const [page] = codeBlocks('docs/start/tutorial.md', 'html');
const [singlePlayer, rules, view, local, check, config, online, ...untested] = codeBlocks(
  'docs/start/tutorial.md',
  'js',
);
const RUNNERS_ROW = 150;
const COIN_ROW = 165;

const work = mkdtempSync(join(tmpdir(), 'hitconfirm-'));
let app;
const save = (file, code) => writeFileSync(join(app, file), code);
beforeAll(() => {
  app = appWithPackedBuild(work);
  for (const file of Object.entries({ 'index.html': page, 'game.js': rules, 'view.js': view, 'check.js': check })) {
    save(...file);
  }
});
afterAll(() => rmSync(work, { recursive: true, force: true }));

test('the tutorial has no code that is not run here', () => {
  expect(untested).toEqual([]);
});

test('step 4 passes the rules, and names what is wrong with broken ones', () => {
  onTestFinished(() => save('game.js', rules));
  expect(run('node check.js', app)).toContain('{ ticks: 2000, matches: 1 }');
  save('game.js', `let coin = 240;\n${rules.replaceAll('state.coin', 'coin')}`);
  expect(() => run('node check.js', app)).toThrow(/HitconfirmError: tick \d+.*score/s);
  save('game.js', `let steps = 0;\n${rules.replace('inputs.forEach(', 'state.coin = steps++; $&')}`);
  expect(() => run('node check.js', app)).toThrow(/HitconfirmError: tick \d+.*coin/s);
});

describe.runIf(hasProgram('chromium', 'the tutorial in a browser'))('the tutorial in a browser', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function serveAsMain(code) {
    save('main.js', code);
    const vite = await createServer({ root: app, server: { host: '127.0.0.1', port: 0 }, logLevel: 'error' });
    onTestFinished(() => vite.close());
    return (await vite.listen()).resolvedUrls.local[0];
  }

  test.each([
    ['1', singlePlayer, 'ArrowRight'],
    ['3, on the left', local, 'KeyD'],
    ['3, on the right', local, 'ArrowLeft'],
  ])('in step %s, a runner collects a coin', async (_, code, key) => {
    const tab = await openTab(browser, await serveAsMain(code));
    const logged = [];
    tab.on('console', (message) => logged.push(message.text()));
    await until('the coin is drawn', async () => (await edgesOnRow(tab, COIN_ROW)).includes(240));
    await tab.keyboard.down(key);
    await until('it dings', () => logged.includes('ding'));
    expect(tab.errors).toEqual([]);
    await tab.close();
  });

  test('step 5 is played between two tabs, goes on after a reload, and begins again after a save', async () => {
    expect(config).toBe(codeBlocks('README.md', 'js')[1]);
    save('vite.config.js', config);
    const tabs = await openAndInvite(browser, await serveAsMain(online));
    const field = { row: RUNNERS_ROW, start: [40, 420] };
    await walkInBothTabs(tabs, field);
    const before = await edgesOnRow(tabs[1], RUNNERS_ROW);
    await tabs[1].reload();
    await until('it is back in the match', async () => `${await edgesOnRow(tabs[1], RUNNERS_ROW)}` === `${before}`);
    const reloads = tabs.map((tab) => tab.waitForNavigation());
    save('view.js', `${view}\n`);
    await Promise.all(reloads);
    await walkInBothTabs(tabs, field);
  });

  test.each([
    ['README.md', codeBlocks('README.md', 'html')[0], codeBlocks('README.md', 'js')[0], { row: 120, start: [20, 260] }],
    ['docs/shipping/deploying.md', page, online, { row: RUNNERS_ROW, start: [40, 420] }],
  ])('the commands of %s bundle a game and serve it to two players', async (guide, html, main, field) => {
    const commands = codeBlocks(guide, 'sh').join('').split('\n');
    const [bundle, serve] = ['npx vite', 'npx hitconfirm'].map((start) => commands.find((c) => c.startsWith(start)));
    onTestFinished(() => save('index.html', page));
    save('index.html', html);
    save('main.js', main);
    run(bundle.replace('npx vite', tool('vite')), app);
    const onLoopback = `${serve.replace('npx', 'npx --no')} --host 127.0.0.1 --port 0`;
    const server = await startServerProcess([onLoopback], { ...shell, cwd: app });
    onTestFinished(server.stop);
    await walkInBothTabs(await openAndInvite(browser, server.url), field);
  });
});
