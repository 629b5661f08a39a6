// The keyboard beside a page's own controls, and the guide's controls screen, with real key and mouse events.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchChromium, launchFirefox, openTab, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { codeBlocks, root } from './package-apps.js';

const CONTROLS = {
  button: ['<button onclick="this.value++" value="0">Go</button>', 'Space'],
  checkbox: ['<input type="checkbox" onclick="this.value++" value="0">', 'Space'],
  slider: ['<input type="range">', 'ArrowRight'],
  select: ['<select size="3"><option selected>a<option>b<option>c<option>d</select>', 'ArrowDown'],
  'drop-down': ['<select><option>a<option>b</select>', 'ArrowDown'],
  'ARIA slider': [
    '<p role="slider" tabindex="0" onkeyup="if (keptByPage) this.value = event.code">x</p>',
    'ArrowRight',
  ],
};
const KEYS = ['Space', 'ArrowRight', 'ArrowDown', 'KeyJ'];

const bundle = async (contents) =>
  (await build({ stdin: { contents, resolveDir: root }, bundle: true, write: false, globalName: 'library' }))
    .outputFiles[0].text;

describe.each([
  ['chromium', launchChromium],
  ['firefox', launchFirefox],
])('in %s', (name, launch) => {
  if (!hasProgram(name, `the keyboard in ${name}`)) return test.skip('needs the browser');
  const scripts = {};
  const server = createServer(({ url }, response) =>
    response.setHeader('content-type', 'text/html').end(`<!doctype html><body><script>${scripts[url] ?? ''}</script>`),
  );
  let browser;
  let page;
  const open = (path) => page.goto(`http://127.0.0.1:${server.address().port}${path}`);

  beforeAll(async () => {
    scripts['/'] = await bundle("export { keyboard, nextControl } from 'hitconfirm';");
    scripts['/guide'] = await bundle(codeBlocks('docs/your-game/controls.md', 'js')[0]);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await launch();
    page = await openTab(browser, 'about:blank');
  });
  afterAll(async () => {
    await browser?.close();
    server.close();
  });

  /** A fresh page on which a source binds each of `KEYS`. `control` is the last element of `markup`. */
  async function setUp(markup = '<p>Text</p>', inShadow = false) {
    await open('/');
    await page.evaluate(
      (html, shadow, keys) => {
        const host = document.body.appendChild(document.createElement('div'));
        const parent = shadow ? host.attachShadow({ mode: 'open' }) : host;
        parent.innerHTML = html;
        window.control = parent.lastElementChild;
        window.source = library.keyboard(Object.fromEntries(keys.map((code) => [code, code])));
        addEventListener('keydown', (event) => Object.assign(window, { keptByPage: !event.defaultPrevented }));
      },
      markup,
      inShadow,
      KEYS,
    );
  }
  const isHeld = (field) => page.evaluate((each) => source(0)[each], field);
  const clickControl = async (options) => (await page.evaluateHandle(() => control)).click(options);
  const controlValue = () =>
    page.evaluate(() => (control.isContentEditable ? control.textContent : control.value || ''));

  /** Presses a key, and says who got it. */
  async function press(code) {
    const before = await controlValue();
    await page.keyboard.down(code === 'Space' ? ' ' : code);
    const game = await isHeld(code);
    await page.keyboard.up(code === 'Space' ? ' ' : code);
    await isHeld(code);
    return [game && 'game', (await controlValue()) !== before && 'control'].filter(Boolean).join();
  }

  describe.each([false, true])('(shadow DOM: %s)', (inShadow) => {
    test.each(Object.keys(CONTROLS))('a %s gets its keys after Tab, and the game after a click', async (kind) => {
      const [markup, code] = CONTROLS[kind];
      await setUp(`<button>Before</button>${markup}`, inShadow);
      for (let i = 0; i < 2; i++) await page.keyboard.press('Tab');
      expect(await press(code)).toBe('control');
      if (!markup.startsWith('<select')) expect(await press('KeyJ')).toBe('game');
      // Its list would open, outside the page.
      if (kind === 'drop-down') return;
      await clickControl();
      expect([await press('KeyJ'), await press(code), await press(code)]).toEqual(['game', 'game', 'game']);
    });

    test.each(['<input>', '<div contenteditable>x</div>'])('%s gets the keys after a click', async (markup) => {
      await setUp(markup, inShadow);
      await clickControl();
      expect(await press('KeyJ')).toBe('control');
    });
  });

  test('a button that was clicked and hidden gets its keys when the keyboard leads back to it', async () => {
    await setUp(CONTROLS.button[0]);
    await clickControl();
    await page.evaluate(() => {
      control.hidden = true;
      addEventListener('keydown', ({ code }) => code === 'KeyM' && control.focus());
    });
    await until('the focus is lost', () => page.evaluate(() => document.activeElement === document.body));
    await page.evaluate(() => control.removeAttribute('hidden'));
    await page.keyboard.press('KeyM');
    expect(await press('Space')).toBe('control');
  });

  test.each(['Control', 'Alt', 'Meta'])('%s makes a shortcut unless another source binds it', async (modifier) => {
    await setUp();
    const withModifier = async () => {
      await page.keyboard.down(modifier);
      const taker = await press('ArrowDown');
      const keptByPage = await page.evaluate(() => window.keptByPage);
      await page.keyboard.up(modifier);
      return [taker, keptByPage];
    };
    await page.evaluate(
      (block) => Object.assign(window, { other: library.keyboard({ block }) }) && 0,
      `${modifier}Left`,
    );
    expect(await withModifier()).toEqual(['game', false]);
    await page.evaluate((block) => other.remap({ block }), `${modifier}Right`);
    expect(await withModifier()).toEqual(['', true]);
  });

  test('the press that nextControl takes reaches neither the game nor the focused button', async () => {
    await setUp(CONTROLS.button[0]);
    await page.keyboard.press('Tab');
    for (const [key, control] of [
      [' ', 'Space'],
      ['KeyJ', 'KeyJ'],
    ]) {
      await page.evaluate(() => void Object.assign(window, { next: library.nextControl() }));
      for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down(key);
      expect([await page.evaluate(() => next), await isHeld(control)]).toEqual([
        { device: 'keyboard', control },
        false,
      ]);
      await page.keyboard.up(key);
    }
    expect([await controlValue(), await press('Space'), await press('KeyJ')]).toEqual(['0', 'control', 'game']);
  });

  test("the guide's screen rebinds, swaps, cancels, stores, and survives damaged storage", async () => {
    const labels = () => page.$$eval('button', (all) => all.map(({ textContent }) => textContent));
    const rebind = async (action, key) => {
      await page.click(`[name=${action}]`);
      await page.keyboard.press(key);
    };
    await open('/guide');
    const defaults = await labels();
    await page.click('[name=right]');
    await rebind('punch', 'KeyA');
    await rebind('right', 'Escape');
    await page.reload();
    expect(await labels()).toEqual(['left: KeyJ or dpadLeft', 'right: KeyD or dpadRight', 'punch: KeyA or west']);
    await page.keyboard.down('KeyA');
    expect(await page.evaluate(() => library.input(0))).toEqual({ left: false, right: false, punch: true });
    await page.keyboard.up('KeyA');
    await page.evaluate(() => localStorage.setItem('bindings', '{"keyboard":{},"gamepad":{"left":7}}'));
    await page.reload();
    expect(await labels()).toEqual(defaults);
  });

  // Last, since the menu stays open.
  test('a context menu releases the keys, and a right click that the game takes does not', async () => {
    await setUp();
    await page.keyboard.down('KeyJ');
    expect(await isHeld('KeyJ')).toBe(true);
    await page.evaluate(() => addEventListener('contextmenu', (event) => event.preventDefault(), { once: true }));
    await clickControl({ button: 'right' });
    expect(await isHeld('KeyJ')).toBe(true);
    await clickControl({ button: 'right' });
    await until('the key is released', async () => !(await isHeld('KeyJ')), 2000);
  });
});
