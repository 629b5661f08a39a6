import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import { build } from 'esbuild';
import fc from 'fast-check';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import * as inNode from '../../src/bytes/msgpack.js';
import { launchChromium, launchFirefox } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

/** On both sides of each length at which MessagePack or msgpackr changes its way. */
const LENGTHS = [0, 1, 12, 13, 28, 29, 61, 62, 63, 64, 252, 253, 65_533];
const BEGINNINGS = ['', '\ufeff', '\ufeff\ufeff', '\ufffe', '\0', 'é', '🥊', '\ud83e', '\udd4a', '\ufeff\ud83e', '__'];
const TEXTS = BEGINNINGS.flatMap((start) => LENGTHS.map((length) => start + 'x'.repeat(length)));

/** Strings that are not UTF-8, as a peer could write them. */
const pieces = fc.constantFrom([0xef, 0xbb, 0xbf], [0xed, 0xa0], [0xf0, 0x9f], [0xc0], [0x80], [0xff], [0xe2], [0x41]);
const BROKEN = fc
  .sample(fc.array(pieces, { maxLength: 80, size: 'max' }), { seed: 1, numRuns: 300 })
  .map((parts) => [0xd9, parts.flat().length, ...parts.flat()]);

/** JSON both ways, since it escapes half a surrogate pair, which the browser's driver would otherwise replace. */
const GIVEN = JSON.stringify([TEXTS, BROKEN]);
function readAll({ encode, decode }, given) {
  const [texts, broken] = JSON.parse(given);
  const sent = texts.map((text) => decode(encode([text, { [text]: [text] }, Uint8Array.of(0xef, 0xbb, 0xbf)])));
  const asKeyToo = (bytes) => decode(Uint8Array.from([0x81, ...bytes, ...bytes]));
  return JSON.stringify({ sent, broken: broken.map(asKeyToo) });
}

describe('text is read alike everywhere', () => {
  let script;
  let expected;
  beforeAll(async () => {
    const entryPoints = [fileURLToPath(new URL('../../src/bytes/msgpack.ts', import.meta.url))];
    const { outputFiles } = await build({ entryPoints, bundle: true, globalName: 'msgpack', write: false });
    script = `(() => { ${outputFiles[0].text}; return (${readAll})(msgpack, ${JSON.stringify(GIVEN)}); })()`;
    expected = JSON.parse(readAll(inNode, GIVEN));
  });

  test('in Node it arrives as it was sent, but for half of a surrogate pair', () => {
    const whole = TEXTS.map((text) => text.toWellFormed());
    expect(expected.sent).toEqual(whole.map((text) => [text, { [text]: [text] }, { 0: 0xef, 1: 0xbb, 2: 0xbf }]));
  });

  test("in Node without msgpackr's native module", () => {
    expect(JSON.parse(runInThisContext(script))).toEqual(expected);
  });

  for (const [program, launch] of Object.entries({ chromium: launchChromium, firefox: launchFirefox })) {
    test.runIf(hasProgram(program, `text in ${program}`))(`in ${program}`, async () => {
      const browser = await launch();
      onTestFinished(() => browser.close());
      const page = await browser.newPage();
      expect(JSON.parse(await page.evaluate(script))).toEqual(expected);
    });
  }
});
