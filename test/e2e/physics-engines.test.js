import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, launchFirefox } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { evaluateInJsc } from './engines-jsc.js';

const FRAMES = 3000;

/** A script that plays in 2D and in 3D and ends in the results, bundled from the built package as a user's would be. */
async function bundle() {
  const { outputFiles, metafile } = await build({
    entryPoints: [fileURLToPath(new URL('physics-game.js', import.meta.url))],
    bundle: true,
    minify: true,
    globalName: 'game',
    write: false,
    metafile: true,
    // The project's own tsconfig.json would lead 'hitconfirm' to the source.
    tsconfigRaw: {},
  });
  expect(Object.keys(metafile.inputs)).toEqual(expect.arrayContaining(['dist/physics2d.js', 'dist/physics3d.js']));
  const results = `[await game.play('2D', ${FRAMES}), await game.play('3D', ${FRAMES})]`;
  return `(async () => { ${outputFiles[0].text}; return ${results}; })()`;
}

describe('3,000 ticks of physics give one hash, in 2D and in 3D', () => {
  let script;
  let inNode;
  beforeAll(async () => {
    script = await bundle();
    inNode = await runInThisContext(script);
  });

  test('in Node, where every kind of callback runs', () => {
    expect(inNode.map(({ frames }) => frames)).toEqual([FRAMES, FRAMES]);
    for (const { calls } of inNode) expect(Math.min(...calls)).toBeGreaterThan(100);
  });

  for (const [program, launch] of Object.entries({ chromium: launchChromium, firefox: launchFirefox })) {
    test.runIf(hasProgram(program, `one physics hash in ${program}`))(`in ${program}`, async () => {
      const browser = await launch();
      onTestFinished(() => browser.close());
      const page = await browser.newPage();
      expect(await page.evaluate(script)).toEqual(inNode);
    });
  }

  // With its optimising compiler, this engine now and then throws from inside Rapier: see the guide to physics.
  test.runIf(hasProgram('jsc', 'one physics hash in JavaScriptCore'))('in JavaScriptCore', async () => {
    expect(await evaluateInJsc(script, ['--useOMGJIT=false'])).toEqual(inNode);
  });
});
