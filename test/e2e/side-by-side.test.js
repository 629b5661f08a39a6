import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DEMO_COMMAND, launchChromium, openTab, screenshot, startServerProcess, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { textOf, untilText } from './demo-page.js';

const DESKTOP = { width: 1200, height: 820 };

describe.runIf(hasProgram('chromium', 'the side-by-side page'))('the side-by-side page', () => {
  let server;
  let browser;
  beforeAll(async () => {
    server = await startServerProcess(DEMO_COMMAND);
    browser = await launchChromium({ defaultViewport: DESKTOP });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });

  test('switches hints during play, and shows the depth of rollbacks with and without', async () => {
    const page = await openTab(browser, `${server.url}/side-by-side/`);
    onTestFinished(() => page.close());
    const hintsOut = async () => Number(/Hints: (\d+) out/.exec(await textOf(page, '#you-overlay >>> aside'))[1]);
    const pressUntil = (selector, pattern) =>
      until(`${selector} says ${pattern}`, async () => {
        await page.keyboard.press('KeyS', { delay: 60 });
        return pattern.test(await textOf(page, selector));
      });
    const MEASURED = /^\d+\.\d ticks \(mean of \d\d+\)$/;

    await untilText(page, '#verdict', /^Rollback/);
    await pressUntil('#depth-on', MEASURED);
    await pressUntil('#bot-overlay >>> aside', /Hints: 0 out, [1-9]\d* in, 0 false/);
    expect(await textOf(page, '#depth-off')).toBe('not measured');

    await page.click('#hints');
    await pressUntil('#depth-off', MEASURED);
    const sent = await hintsOut();
    await pressUntil('#depth-off', /mean of [3-9]\d/);
    expect(await hintsOut()).toBe(sent);

    await page.click('#hints');
    await page.setViewport({ width: 390, height: 800 });
    await until('a button on the screen is hinted', async () => {
      await page.click('[data-control=down]', { delay: 60 });
      return (await hintsOut()) > sent;
    });
    await page.setViewport(DESKTOP);
    await screenshot(page, 'side-by-side-hints');
    await page.focus('#ping');
    await page.keyboard.press('Home');
    expect(await textOf(page, '#depth-off')).toBe('not measured');
    expect(page.errors).toEqual([]);
  });

  test('names the relay as the route and one fighter as you, and switches smoothing', async () => {
    const page = await openTab(browser, 'about:blank');
    onTestFinished(() => page.close());
    await page.evaluateOnNewDocument(() => {
      delete window.RTCPeerConnection;
      delete window.webkitRTCPeerConnection;
      window.labels = new Set();
      const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        if (text.includes('·')) labels.add(text);
        fillText.call(this, text, ...rest);
      };
    });
    await page.goto(`${server.url}/side-by-side/`);
    await untilText(page, '#route', /^, over the server's relay$/);
    await until('the names are drawn', () => page.evaluate(() => labels.size >= 2));
    await untilText(page, '#you-overlay >>> aside', /^running · tick \d{3,}/);
    expect(await page.evaluate(() => [...labels].sort())).toEqual(['BORRO · Bot', 'ILKA · You']);

    // With the clock stopped, the switch alone changes the picture, if a correction is fading at that moment.
    const differsBySwitch = async () => {
      const now = performance.now();
      performance.now = () => now;
      const pictures = [];
      for (let i = 0; i < 3; i++) {
        await new Promise(requestAnimationFrame);
        pictures.push(document.querySelector('#you canvas').toDataURL());
        if (i < 2) document.querySelector('#smoothing').click();
      }
      delete performance.now;
      return pictures[0] !== pictures[1] && pictures[0] === pictures[2];
    };
    await until('smoothing shows', () => page.evaluate(differsBySwitch));
    expect(page.errors).toEqual([]);
  });

  test('plays over WebRTC, and switches between rollback and delay', async () => {
    const page = await openTab(browser, `${server.url}/side-by-side/`);
    const figure = async (key, side = 'you') =>
      Number.parseFloat(await textOf(page, `#${side}-overlay >>> [data-measure=${key}]`));

    await untilText(page, '#verdict', /^Rollback: .* 33 ms/);
    await until('the added ping shows', async () => (await figure('ping')) > 180);
    await until("the bot's input is rolled back", async () => (await figure('depth')) > 0);
    await until("our keys are rolled back on the bot's side", async () => {
      await page.keyboard.press('KeyJ', { delay: 40 });
      return (await figure('depth', 'bot')) > 0;
    });
    await screenshot(page, 'side-by-side');
    await untilText(page, '#route', /^, over WebRTC$/);

    await page.click('label:has([value=delay])');
    await untilText(page, '#verdict', /^Delay only: .* 117 ms/);
    expect(await page.evaluate(() => document.activeElement.tagName)).toBe('BODY');
    await untilText(page, '#you-overlay >>> aside', /^running · tick \d{3,} · 0 unconfirmed.*Checksum equal/s);
    expect(await figure('depth')).toBe(0);
    await screenshot(page, 'side-by-side-delay');

    await page.focus('#ping');
    await page.keyboard.press('End');
    await untilText(page, '#verdict', /^Delay only: .* 167 ms/);
    await until('the longer ping shows', async () => (await figure('ping')) > 280);

    await page.click('label:has([value=rollback])');
    await untilText(page, '#verdict', /^Rollback: .* 33 ms/);
    await untilText(page, '#bot-overlay >>> aside', /^running · tick \d+ · [1-9].*Checksum equal/s);
    await page.setViewport({ width: 390, height: 800 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await screenshot(page, 'side-by-side-phone');
    expect(page.errors).toEqual([]);
  });
});
