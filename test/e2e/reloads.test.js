import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDemo, until, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { agreeing, useDemo } from './demo-page.js';
import { codeBlocks, root } from './package-apps.js';

/** Runs in the page, and reloads it at the moment that the test has asked for, once. */
function reloadAgain() {
  const wanted = sessionStorage.getItem('reload at');
  const reach = (moment) => {
    if (moment !== wanted || !sessionStorage.getItem('reload at')) return;
    sessionStorage.removeItem('reload at');
    window.isReloading = true;
    location.reload();
  };
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      reach('the socket is made');
      this.addEventListener('open', () => setTimeout(reach, 0, 'the seat is asked for'));
      this.addEventListener('message', ({ data }) => {
        if (new TextDecoder().decode(data).includes('welcome')) reach('the seat is given');
      });
    }
  };
  const { send } = RTCDataChannel.prototype;
  RTCDataChannel.prototype.send = function (data) {
    send.call(this, data);
    if (typeof data !== 'string') reach('it asks to rejoin');
  };
}

describe.runIf(hasProgram('chromium', 'reloads of the demo'))('the demo', () => {
  const demo = useDemo();

  test.each(['the socket is made', 'the seat is asked for', 'the seat is given', 'it asks to rejoin'])(
    'gives the seat back when a reloaded page is reloaded again as %s',
    async (moment) => {
      const both = [await demo.open('/?bot=1'), await demo.open('/?bot=1')];
      const [stayer, reloader] = both;
      await untilConfirmed(both, 30);
      await reloader.evaluateOnNewDocument(reloadAgain);
      await reloader.evaluate((at) => {
        sessionStorage.setItem('reload at', at);
        setTimeout(() => location.reload());
      }, moment);
      const isThirdPage = () => !sessionStorage.getItem('reload at') && !window.isReloading && document.readyState;
      // A page that is being replaced cannot be asked.
      await until(
        'it has reloaded twice',
        async () => (await reloader.evaluate(isThirdPage).catch(() => {})) === 'complete',
      );
      await untilConfirmed(both, (await readDemo(stayer)).confirmed + 90);
      expect(await readDemo(stayer)).toMatchObject({ notice: '', matches: 0, desyncs: 0, peers: [agreeing] });
    },
  );
});

describe.runIf(hasProgram('chromium', 'the recipe for reloads'))('the recipe in docs/online/rejoining.md', () => {
  const demo = useDemo();
  const [recipe] = codeBlocks('docs/online/rejoining.md', 'ts');

  /** Loads the page anew, and runs the recipe until it has saved or asked for what `reached` looks for. */
  async function load(page, reached) {
    await page.reload();
    await page.addScriptTag({ path: join(root, 'dist/hitconfirm.min.js') });
    await page.evaluate(`void (async () => {
      const { defineGame, defineInput, runLoop, simplePeer } = hitconfirm;
      const joinRoom = async (options) => (window.entered = await hitconfirm.joinRoom(options));
      const game = defineGame({ version: '1', input: defineInput({ a: 'button' }), init: () => ({}), step() {} });
      const [transport, code] = [simplePeer({ url: '/' }), 'dojo'];
      ${recipe}
      runLoop((window.playing = match), { input: () => ({}) });
    })().catch((error) => (window.failure = error.code))`);
    await until(reached, () => page.evaluate(`window.failure || ${reached}`));
    expect(await page.evaluate('window.failure')).toBeUndefined();
  }

  test('gives the seat back after quick reloads, before the match and in it', async () => {
    const [reloader, stayer] = [await demo.open('/healthz'), await demo.open('/healthz')];
    await load(reloader, '!!window.entered');
    const id = await reloader.evaluate('entered.id');
    await load(reloader, '!!window.entered');
    await load(stayer, 'window.playing?.confirmedTick > 30');
    for (const moment of ['true', '!!window.entered', '!!window.playing']) await load(reloader, moment);
    await load(reloader, `window.playing?.confirmedTick > ${(await stayer.evaluate('playing.confirmedTick')) + 60}`);
    expect(await reloader.evaluate('entered.id')).toBe(id);
    expect(await stayer.evaluate('playing.status')).toBe('running');
  });
});
