// The examples in docs/your-game that need a real browser. The rest are in test/docs/game.test.js.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, openTab } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { appWithPackedBuild, codeBlocks, root, run } from './package-apps.js';
import { openAndInvite, walkInBothTabs } from './small-examples-play.js';

const [scene, config, game, main, , roots] = codeBlocks('docs/your-game/existing-games.md', 'js');

/** Runs in the page. Renders the sound of a laggy match in virtual time, in which every sample holds its frame's number. */
async function listen() {
  const { createSpeaker, createNetwork, defineGame, defineInput } = library;
  const sampleRate = 48_000;
  const audio = new OfflineAudioContext({ length: 4 * sampleRate, sampleRate });
  const speaker = createSpeaker(audio);
  const gameOf = (peer) =>
    defineGame({
      version: '1',
      input: defineInput({ a: 'button' }),
      init: () => ({}),
      step: (_state, _inputs, frame) =>
        peer || speaker(new Float32Array(sampleRate / 60).fill(frame.number + 1), frame),
    });
  const network = createNetwork({ conditions: { delay: 60, jitter: 10 } });
  const [match] = network.play(gameOf);
  for (let ms = 10; ms < 4000; ms += 10) {
    audio.suspend(ms / 1000).then(() => {
      // After three seconds the match races ahead of its sound.
      network.run(ms === 3000 ? 500 : 10);
      audio.resume();
    });
  }
  const heard = [];
  for (const sample of (await audio.startRendering()).getChannelData(0)) {
    if (heard.at(-1)?.frame === sample) heard.at(-1).samples++;
    else heard.push({ frame: sample, samples: 1 });
  }
  return { heard, rollbacks: match.stats.total.rollbacks, frames: match.frame };
}

describe.runIf(hasProgram('chromium', 'the guides to your game'))('from the packed package', () => {
  let work;
  let app;
  let browser;
  beforeAll(async () => {
    work = mkdtempSync(join(tmpdir(), 'hitconfirm-'));
    app = appWithPackedBuild(work);
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(work, { recursive: true, force: true });
  });

  test('the sound recipe plays each frame once and without gaps, and drops sound rather than fall behind', async () => {
    const contents = `${codeBlocks('docs/your-game/emulators.md', 'js').at(-1)}
      export { defineGame, defineInput } from 'hitconfirm';
      export { createNetwork } from 'hitconfirm/testing';`;
    const stdin = { contents, resolveDir: app };
    const [script] = (await build({ stdin, bundle: true, write: false, globalName: 'library' })).outputFiles;
    const page = await openTab(browser, 'about:blank');
    await page.addScriptTag({ content: script.text });

    const { heard, rollbacks, frames } = await page.evaluate(listen);
    expect(rollbacks).toBeGreaterThan(0);
    expect(heard.slice(1, 151)).toEqual(Array.from({ length: 150 }, (_, i) => ({ frame: i + 1, samples: 800 })));
    // 150 ms is nine frames, and one more may be playing at each end.
    expect(frames - heard.at(-1).frame).toBeLessThanOrEqual(11);
  });

  function saveExistingGame(more) {
    mkdirSync(join(app, 'game'), { recursive: true });
    const files = { 'game/scene.js': scene, 'vite.config.js': config, 'game.js': game, ...more };
    for (const [name, code] of Object.entries(files)) writeFileSync(join(app, name), code);
  }

  test('the existing game passes its test under vitest, and fails it without the plugin', () => {
    const check = codeBlocks('docs/debugging/desyncs.md', 'js')[0];
    const vitest = `node "${join(root, 'node_modules/vitest/vitest.mjs')}" run`;
    saveExistingGame({ 'game.test.js': check });
    expect(run(vitest, app)).toMatch(/1 passed/);
    saveExistingGame({ 'vite.config.js': 'export default {};' });
    expect(() => run(vitest, app)).toThrow(/#loaded/);
  });

  test('the existing game passes syncTest from a script tag, with the changes that the guide lists', async () => {
    const page = await openTab(browser, 'about:blank');
    await page.addScriptTag({ path: join(app, 'node_modules/hitconfirm/dist/hitconfirm.full.min.js') });
    const script = [
      'const { asEffect, defineGame, defineInput, objectState, syncTest } = hitconfirm;',
      scene.replaceAll('#loaded', 'loaded'),
      roots,
      game.replace('objectState()', 'saving').replace('new Scene()', '((shots = []), new Scene())'),
      'syncTest(game);',
    ].join('\n');
    expect(await page.evaluate(script.replace(/^(import .*|export )/gm, ''))).toMatchObject({ ticks: 2000 });
  });

  test('the existing game is played between two tabs', async () => {
    saveExistingGame({ 'index.html': codeBlocks('docs/start/tutorial.md', 'html')[0], 'main.js': main });
    const vite = await createServer({ root: app, server: { host: '127.0.0.1', port: 0 }, logLevel: 'error' });
    onTestFinished(() => vite.close());
    const tabs = await openAndInvite(browser, (await vite.listen()).resolvedUrls.local[0]);
    await walkInBothTabs(tabs, { row: 150, start: [40, 420] });
  });
});
