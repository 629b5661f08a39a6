// Node 20 has no 64-bit memories that take a BigInt, so this runs in Chromium.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/browser.js';

function growFromAnother() {
  const make = () => new WebAssembly.Memory({ address: 'i64', initial: 1n, maximum: 3n });
  const [grown, small] = [make(), make()];
  const [sender, receiver] = [grown, small].map((memory) => globalThis.state.memoryState(memory));
  grown.grow(2n);
  new Uint8Array(grown.buffer)[150_000] = 7;
  receiver.load({}, receiver.deserialize(sender.serialize(sender.save({}))));
  const found = { pages: `${small.grow(0n)}`, byte: new Uint8Array(small.buffer)[150_000] };
  try {
    receiver.load({}, receiver.deserialize(Uint8Array.of(0, 0, 4, 0)));
    return found;
  } catch ({ code }) {
    return { ...found, pastMaximum: code };
  }
}

test('memoryState grows a 64-bit memory, up to its maximum', async () => {
  const entryPoints = [fileURLToPath(new URL('../../dist/state.js', import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, globalName: 'state', write: false });
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0].text });
  expect(await page.evaluate(growFromAnother)).toEqual({ pages: '3', byte: 7, pastMaximum: 'invalid-state' });
});
