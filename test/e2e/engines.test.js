import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import * as math from '../../src/math.js';
import { PINNED_HASHES } from '../math/portable-hashes.js';
import { launchChromium, launchFirefox } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { evaluateInJsc } from './engines-jsc.js';

/** If this changes, so has the math or a world's order of updates, and peers on two versions would desync. */
const EXPECTED = { frames: 10_000, hash: -1563280129 };

/** A script that ends in the results of the game and of the portable `Math`, bundled from the built package as a user's would be. */
async function bundle(minify) {
  const { outputFiles, metafile } = await build({
    entryPoints: [fileURLToPath(new URL('engines-game.js', import.meta.url))],
    bundle: true,
    minify,
    globalName: 'game',
    write: false,
    metafile: true,
    // The project's own tsconfig.json would lead 'hitconfirm' to the source.
    tsconfigRaw: {},
  });
  expect(Object.keys(metafile.inputs)).toContain('dist/math.js');
  return `(() => { ${outputFiles[0].text}; return { ...game.play(${EXPECTED.frames}), portable: game.hashPortableMath() }; })()`;
}

test('the game uses every function of the math', () => {
  const source = ['engines-math.js', 'engines-game.js']
    .map((file) => readFileSync(new URL(file, import.meta.url)))
    .join();
  const functionsOf = (group) => Object.keys(group).filter((name) => typeof group[name] === 'function');
  const wanted = [
    ...functionsOf(math).map((name) => `\\b${name}`),
    ...Object.entries(math).flatMap(([group, members]) =>
      functionsOf(members).map((name) => `\\b${group.replace(/\d/, '$&?')}\\.${name}`),
    ),
  ];
  expect(wanted.length).toBeGreaterThan(100);
  expect(wanted.filter((pattern) => !new RegExp(`${pattern}\\b`).test(source))).toEqual([]);
});

describe('10,000 ticks of a world, and each portable Math function, give one hash, plain and minified', () => {
  let scripts;
  let inNode;
  beforeAll(async () => {
    scripts = await Promise.all([false, true].map(bundle));
    inNode = scripts.map((script) => runInThisContext(script));
  });

  test('in Node', () => {
    expect(inNode[0]).toEqual({ ...EXPECTED, checksum: expect.any(Number), portable: PINNED_HASHES });
    expect(inNode[1]).toEqual(inNode[0]);
  });

  for (const [program, launch] of Object.entries({ chromium: launchChromium, firefox: launchFirefox })) {
    test.runIf(hasProgram(program, `one hash in ${program}`))(`in ${program}`, async () => {
      const browser = await launch();
      onTestFinished(() => browser.close());
      const page = await browser.newPage();
      for (const script of scripts) expect(await page.evaluate(script)).toEqual(inNode[0]);
    });
  }

  test.runIf(hasProgram('jsc', 'one hash in JavaScriptCore'))('in JavaScriptCore', async () => {
    for (const script of scripts) expect(await evaluateInJsc(script)).toEqual(inNode[0]);
  });
});
