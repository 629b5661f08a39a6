// A page that goes must not leave a seat taken that nobody can come back to.
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { startSignalingServer } from '../../dist/server.js';
import { launchChromium, launchFirefox, openTab, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { root } from './package-apps.js';

/** Longer than any test, so that no seat is freed by waiting. */
const HOLD_MS = 600_000;

const GOING = {
  reload: (page) => page.reload(),
  close: (page) =>
    Promise.all([new Promise((closed) => page.once('close', closed)), page.close({ runBeforeUnload: true })]),
  'a close without beforeunload': (page) => page.close(),
};

/** Runs in the page. */
function setUp(url) {
  const game = { version: '1' };
  /** The server has given the seat, and the page has yet to hear of it. */
  class WelcomeUnheard extends WebSocket {
    constructor(address) {
      super(address);
      this.addEventListener('message', (event) => {
        if (!new TextDecoder().decode(event.data).includes('welcome')) return;
        event.stopImmediatePropagation();
        window.isSeated = true;
      });
    }
  }
  window.ordinary = { game, transport: hitconfirm.simplePeer({ url }) };
  window.unheard = { game, transport: hitconfirm.simplePeer({ url, WebSocket: WelcomeUnheard }), timeout: Infinity };
}

describe.each([
  ['chromium', launchChromium],
  ['firefox', launchFirefox],
])('in %s', (program, launch) => {
  describe.runIf(hasProgram(program, 'pages that unload'))('a page gives up the seat', () => {
    let browser;
    let server;
    beforeAll(async () => {
      browser = await launch();
    });
    afterAll(() => browser.close());
    beforeEach(async () => {
      server = await startSignalingServer({ port: 0, limits: { resumeMs: HOLD_MS } });
      return () => server.close();
    });

    async function runIn(page, script) {
      await page.addScriptTag({ path: join(root, 'dist/hitconfirm.min.js') });
      await page.evaluate(setUp, server.url);
      return page.evaluate(script);
    }
    async function open(script) {
      const page = await openTab(browser, `http://127.0.0.1:${server.port}/healthz`);
      onTestFinished(() => page.isClosed() || page.close());
      await runIn(page, script);
      return page;
    }
    const untilTrue = (page, expression) => until(expression, () => page.evaluate(expression));

    test.each([
      ['joinRoom', 'reload', `{ ...unheard, code: 'dojo' }`],
      ['joinRoom', 'close', `{ ...unheard, code: 'dojo' }`],
      ['joinRandomRoom', 'reload', 'unheard'],
      // As on a phone. Firefox often drops what a closing tab sends on `pagehide`, which the manual says.
      ...(program === 'chromium' ? [['joinRoom', 'a close without beforeunload', `{ ...unheard, code: 'dojo' }`]] : []),
    ])('of a pending %s on %s', async (call, going, options) => {
      const host = await open(`hitconfirm.createRoom({ ...ordinary, code: 'dojo', public: true }).then((made) => {
        window.room = made;
      })`);
      const guest = await open(`void hitconfirm.${call}(${options})`);
      await untilTrue(guest, 'window.isSeated');
      await untilTrue(host, 'room.members.length === 2');
      await GOING[going](guest);
      await untilTrue(host, 'room.members.length === 1');
    });

    test('of a pending createRoom, so that its code is free again', async () => {
      const first = await open(`void hitconfirm.createRoom({ ...unheard, code: 'dojo' })`);
      await untilTrue(first, 'window.isSeated');
      await first.reload();
      const second = await open(`hitconfirm.createRoom({ ...ordinary, code: 'dojo' }).then(
        ({ members }) => (window.outcome = members.length),
        ({ code }) => (window.outcome = code),
      )`);
      expect(await second.evaluate('outcome')).toBe(1);
    });

    test.each([
      ['joinRoom', 'create: true'],
      ['createRoom', ''],
    ])('that it leaves on pagehide, before the %s of its next page', async (call, option) => {
      const enter = `hitconfirm.${call}({ ...ordinary, code: 'dojo', ${option} }).then(
        (room) => {
          addEventListener('pagehide', () => room.leave());
          return room.members.length;
        },
        ({ code }) => code,
      )`;
      const page = await open(enter);
      await page.reload();
      expect(await runIn(page, enter)).toBe(1);
    });

    test('and takes one again, if it stays after all', async () => {
      const host = await open(`hitconfirm.createRoom({ ...ordinary, code: 'dojo' }).then((made) => {
        window.room = made;
        room.on('left', () => (window.hasLeft = true));
      })`);
      const guest = await open(`class Interrupted extends WebSocket {
          send(bytes) {
            super.send(bytes);
            if (/type.enter/.test(new TextDecoder().decode(bytes))) dispatchEvent(new Event('beforeunload'));
          }
        }
        const transport = hitconfirm.simplePeer({ url: '${server.url}', WebSocket: Interrupted });
        hitconfirm.joinRoom({ ...ordinary, transport, code: 'dojo' }).then((made) => {
          window.room = made;
        })`);
      await untilTrue(host, 'window.hasLeft && room.members.length === 2');
      await untilTrue(guest, `room.online && room.id === '${await host.evaluate('room.members[1].id')}'`);
    });

    test.each([
      ['it has not heard of', 'unheard', 'window.isSeated'],
      [
        'it has not answered',
        '{ ...ordinary, accept: () => new Promise(() => (window.isAsked = true)) }',
        'window.isAsked',
      ],
      ['it has accepted', '{ ...ordinary, accept: () => (window.isAsked = true) }', 'window.isAsked'],
    ])('in a quick match that %s', async (_, options, reached) => {
      const stayer = await open(`window.told = [];
        void hitconfirm.quickMatch({
          ...ordinary,
          transport: hitconfirm.simplePeer({ url: '${server.url}', WebSocket: class extends WebSocket {
            constructor(address) {
              super(address);
              this.addEventListener('message', ({ data }) => told.push(new TextDecoder().decode(data)));
            }
          } }),
          accept: () => new Promise(() => {}),
        })`);
      const leaver = await open(`void hitconfirm.quickMatch(${options})`);
      await untilTrue(leaver, reached);
      await leaver.reload();
      await untilTrue(stayer, `told.some((message) => /type.left/.test(message))`);
    });
  });
});
