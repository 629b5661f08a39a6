// The code of docs/start/frameworks.md and docs/online/quick-match.md, as it stands there.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { compileScript, parse } from 'vue/compiler-sfc';
import { HITCONFIRM, launchChromium, openTab, startServerProcess } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { codeBlocks, root } from './package-apps.js';

const PAGE = `<!doctype html><link rel="icon" href="data:,"><main></main>
  <div id="offer" hidden><output></output><button id="yes">Yes</button><button id="no">No</button></div>
  <script src="bundle.js"></script>`;

const gameFor = (url) => `
  import { defineGame, defineInput } from 'hitconfirm';
  import { simplePeer } from 'hitconfirm/simple-peer';
  export const server = '${url}';
  export const transport = simplePeer({ url: server });
  export const bindings = { right: 'ArrowRight', punch: 'Space' };
  export const game = defineGame({
    version: 'recipes',
    players: 2,
    input: defineInput({ right: 'button', punch: 'button' }),
    init: () => ({ walking: 0, punches: 0, down: [false, false] }),
    step(state, inputs) {
      state.walking = inputs.filter((pad) => pad.right).length;
      state.punches += inputs.filter((pad, player) => pad.punch && !state.down[player]).length;
      state.down = inputs.map((pad) => pad.punch);
    },
  });
  export function draw(canvas, { walking, punches }) {
    window.drawn = { walking, punches };
  }`;

const MAIN = `
  import * as hitconfirm from 'hitconfirm';
  import { StrictMode } from 'react';
  import { createRoot } from 'react-dom/client';
  import { createApp, reactive } from 'vue';
  import * as own from './game.js';
  import { ask, practiseUntilMatched } from './practice.js';
  import InReact from './react.jsx';
  import InVue from './vue.js';
  const main = document.querySelector('main');
  const mount = {
    React(code) {
      const app = createRoot(main);
      app.render(<StrictMode><InReact code={code} /></StrictMode>);
      return app;
    },
    Vue(code) {
      const app = createApp(InVue, { code });
      app.mount(main);
      return app;
    },
  };
  function search() {
    window.cancel = new AbortController();
    const render = ({ state }) => own.draw(null, state);
    practiseUntilMatched({ ...own, input: hitconfirm.keyboard(own.bindings), render, accept: ask, signal: cancel.signal })
      .then((found) => Object.assign(window, found), (error) => (window.failure = error.code));
  }
  Object.assign(window, { hitconfirm, own, mount, search, reactive });`;

describe.runIf(hasProgram('chromium', 'the recipes'))('the recipes', () => {
  let [folder, server, browser] = [];
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'hitconfirm-recipes-'));
    server = await startServerProcess([...HITCONFIRM, 'serve', '--port', '0', '--log-level', 'error']);
    const [component] = codeBlocks('docs/start/frameworks.md', 'vue');
    const [practise, , ask] = codeBlocks('docs/online/quick-match.md', 'js');
    const files = {
      'index.html': PAGE,
      'main.jsx': MAIN,
      'game.js': gameFor(server.url),
      'practice.js': `${practise}\n${ask}`,
      'react.jsx': codeBlocks('docs/start/frameworks.md', 'jsx').join('\n'),
      'vue.js': compileScript(parse(component).descriptor, { id: 'online', inlineTemplate: true }).content,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    await build({
      entryPoints: [join(folder, 'main.jsx')],
      outfile: join(folder, 'bundle.js'),
      bundle: true,
      jsx: 'automatic',
      // Strict mode does nothing in a production build.
      define: { 'process.env.NODE_ENV': '"development"' },
      nodePaths: [join(root, 'node_modules')],
      alias: {
        hitconfirm: join(root, 'dist/index.js'),
        'hitconfirm/online': join(root, 'dist/online.js'),
        'hitconfirm/simple-peer': join(root, 'dist/simple-peer.js'),
      },
    });
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
    rmSync(folder, { recursive: true });
  });

  /** In a window of its own, so that two can be visible. */
  async function open() {
    const context = await browser.createBrowserContext();
    const page = await openTab(context, pathToFileURL(join(folder, 'index.html')).href);
    onTestFinished(async () => {
      await context.close();
      expect(page.errors).toEqual([]);
    });
    return page;
  }
  const soon = (page, read) => expect.poll(() => page.evaluate(read), { timeout: 20_000 });
  const shown = () => document.querySelector('p')?.textContent;
  const drawn = () => window.drawn;

  test.each(['React', 'Vue'])('%s takes one seat, plays, and leaves when it is unmounted', async (name) => {
    const [ann, bo] = [await open(), await open()];
    const mount = (page) => page.evaluate(`void (window.app = mount.${name}('${name}'))`);
    await ann.evaluate(`mount.${name}('${name}').unmount()`);
    await mount(ann);
    await soon(ann, shown).toBe('waiting');
    await mount(bo);
    await soon(ann, shown).toBe('playing');
    await soon(bo, shown).toBe('playing');
    await ann.keyboard.press('Space');
    await soon(bo, drawn).toEqual({ walking: 0, punches: 1 });
    await ann.evaluate(() => app.unmount());
    await soon(bo, shown).toBe('ended');
    const isTaken = () => !dispatchEvent(new KeyboardEvent('keydown', { code: 'Space', cancelable: true }));
    expect([await ann.evaluate(isTaken), await bo.evaluate(isTaken)]).toEqual([false, true]);
  });

  test("a room and a match work inside Vue's reactive state", async () => {
    const pages = [await open(), await open()];
    const play = async () => {
      const { transport, game, bindings } = own;
      window.store = reactive({ room: await hitconfirm.joinRoom({ transport, game, code: 'store', create: true }) });
      await store.room.updateSelf({ ready: true, properties: reactive({ name: 'Ann' }) });
      store.match = await store.room.play(game, { localPlayers: reactive([{ data: { fighter: 1 } }]) });
      hitconfirm.runLoop(store.match, { input: hitconfirm.keyboard(bindings) });
    };
    await Promise.all(pages.map((page) => page.evaluate(play)));
    await soon(pages[0], () => store.match.status).toBe('running');
    await pages[0].evaluate(() => store.match.forfeit());
    await soon(pages[1], () => store.match.result?.reason).toBe('forfeit');
  });

  test('practice gives way to the online match, with a held key still held and no tap carried over', async () => {
    const [ann, bo] = [await open(), await open()];
    const isAsked = () => !document.querySelector('#offer').hidden;
    await ann.evaluate(() => search());
    await ann.keyboard.down('ArrowRight');
    await ann.keyboard.press('Space');
    await soon(ann, drawn).toEqual({ walking: 1, punches: 1 });

    // The first opponent accepts and goes at once.
    await bo.evaluate(
      () =>
        void hitconfirm
          .quickMatch({ transport: own.transport, game: own.game })
          .then((room) => (window.gone = room.leave())),
    );
    await soon(ann, isAsked).toBe(true);
    await ann.click('#yes');
    await soon(bo, () => 'gone' in window).toBe(true);
    await soon(ann, isAsked).toBe(false);

    await bo.evaluate(() => search());
    for (const page of [ann, bo]) await soon(page, isAsked).toBe(true);
    await ann.click('#yes');
    await ann.keyboard.press('Space');
    await soon(ann, drawn).toEqual({ walking: 1, punches: 2 });
    await bo.click('#yes');
    for (const page of [ann, bo]) {
      await soon(page, () => window.match?.confirmedTick > 30).toBe(true);
      expect(await page.evaluate(drawn)).toEqual({ walking: 1, punches: 0 });
    }
    await ann.keyboard.up('ArrowRight');
    await ann.keyboard.press('Space');
    for (const page of [ann, bo]) await soon(page, drawn).toEqual({ walking: 0, punches: 1 });
  });

  test('giving up the search ends the practice', async () => {
    const page = await open();
    await page.evaluate(() => search());
    await soon(page, drawn).toBeDefined();
    await page.evaluate(() => cancel.abort());
    await soon(page, () => window.failure).toBe('aborted');
    const drawsAgain = async () => {
      window.drawn = undefined;
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
      return window.drawn !== undefined;
    };
    expect(await page.evaluate(drawsAgain)).toBe(false);
  });
});
