import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openReplay } from 'hitconfirm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { game } from '../../examples/fighter/game.js';
import { readDemo, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { click, pick, runClockAt, textOf, untilText, useDemo } from './demo-page.js';

const LANDSCAPE = { width: 844, height: 390, hasTouch: true, isMobile: true };
const SIZES = [LANDSCAPE, { ...LANDSCAPE, width: 390, height: 844 }];

const centreOf = (page, control) =>
  page.$eval(`[data-control=${control}]`, (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  });
const heldOn = (page) => page.$$eval('[data-held]', (all) => all.map(({ dataset }) => dataset.control).join(' '));

/** Saves the replay of the fight that has just ended, and opens it here. */
async function replayOf(page) {
  const downloadPath = mkdtempSync(join(tmpdir(), 'hitconfirm-replay-'));
  onTestFinished(() => rmSync(downloadPath, { recursive: true }));
  await (await page.createCDPSession()).send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath });
  const file = join(downloadPath, 'match.hcr');
  await click(page, '#save-replay');
  await until('the replay is saved', () => existsSync(file));
  return openReplay(game, readFileSync(file));
}

async function startVersus(page) {
  await click(page, '#versus');
  await pick(page, 1);
  await untilText(page, '#select-title', /^Player 2/);
  await pick(page, 2);
}

describe.runIf(hasProgram('chromium', "the demo's controls"))("the demo's controls", () => {
  const demo = useDemo();

  test('rebound keys and buttons survive a reload, swap on a conflict, and are reset', async () => {
    const page = await demo.open('/');
    const labels = (...ids) => Promise.all(ids.map((id) => textOf(page, `#${id}`)));
    const rebind = async (id, key) => {
      await click(page, `#${id}`);
      await page.keyboard.press(key);
    };
    await page.setViewport({ width: 1366, height: 650 });
    await click(page, '#controls');
    await rebind('keyboard-light', 'Space');
    await rebind('keyboard-heavy', 'Escape');
    await page.evaluate(() => {
      window.stick = { index: 0, id: 'stick', mapping: '', connected: true, buttons: [{ value: 0 }], axes: [-1] };
      navigator.getGamepads = () => [stick];
    });
    await rebind('gamepad-throw', 'KeyQ');
    await page.evaluate(() => Object.assign(stick.buttons[0], { value: 1 }));
    await untilText(page, '#controls-status', /^Throw is now Button 0/);
    await click(page, '[value=first]');
    await rebind('keyboard-light', 'KeyJ');
    expect(await textOf(page, '#controls-status')).toBe("Light is now J. The other player's Light is now F.");
    await screenshot(page, 'demo-controls-1366');

    await page.reload();
    expect(await labels('keyboard-light', 'keyboard-heavy', 'gamepad-throw')).toEqual(['Space', 'K, X', 'Button 0']);
    expect(await textOf(page, '#legend')).toContain('LightSpace');
    await page.goto(new URL('/?solo=1', page.url()).href);
    await pick(page, 1);
    const isTaken = (code) =>
      page.evaluate((each) => !dispatchEvent(new KeyboardEvent('keydown', { code: each, cancelable: true })), code);
    await until('the fight takes Space', () => isTaken('Space'));
    expect(await isTaken('KeyJ')).toBe(false);

    await page.goto(new URL('/?controls=1', page.url()).href);
    for (const size of SIZES) {
      await page.setViewport(size);
      await click(page, '#keyboard-up');
      await screenshot(page, `demo-controls-${size.width}`);
      expect(await page.$eval('#controls-screen', (screen) => screen.scrollHeight - screen.clientHeight)).toBe(0);
      await click(page, '#cancel-binding');
    }
    await click(page, '#reset-controls');
    expect(await labels('keyboard-light')).toEqual(['J, Z']);

    const stored = await page.evaluate(() => localStorage['hitconfirm-demo-controls']);
    for (const damaged of ['{', 'null', stored.replace('KeyJ', 'j'), stored.replace('light', 'kick')]) {
      await page.evaluate((text) => localStorage.setItem('hitconfirm-demo-controls', text), damaged);
      await page.reload();
      expect(await labels('keyboard-light')).toEqual(['J, Z']);
    }
    expect(page.errors).toEqual([]);
  });

  test('in landscape, two sliding thumbs throw a special and win a fight', async () => {
    const page = await demo.open('/');
    await page.setViewport(LANDSCAPE);
    await startVersus(page);
    await page.waitForSelector('.stick', { visible: true });
    const [down, right, light, heavy] = await Promise.all(
      ['down', 'right', 'light', 'heavy'].map((control) => centreOf(page, control)),
    );
    const diagonal = [right[0], down[1]];
    const { touchscreen } = page;
    const untilHeld = (held) => until(`"${held}" is held`, async () => (await heldOn(page)) === held);

    // The page's clock stands still meanwhile, so the motion is as quick as can be however busy the machine is.
    await until('the round has begun', async () => (await readDemo(page)).confirmed > 100);
    await page.evaluate(() => {
      const now = performance.now();
      performance.now = () => now;
    });
    const thumb = await touchscreen.touchStart(...down);
    await thumb.move(...diagonal);
    await thumb.move(...right);
    await untilHeld('right');
    await touchscreen.tap(...light);
    await page.evaluate(() => delete performance.now);

    await thumb.move(...diagonal);
    const other = await touchscreen.touchStart(...light);
    await untilHeld('right down light');
    await other.move(...heavy);
    await untilHeld('right down heavy');
    await screenshot(page, 'demo-touch-844');
    await other.end();

    await thumb.move(...right);
    const heavyWins = async () => {
      await touchscreen.tap(...heavy);
      return /^P1 wins/.test((await readDemo(page)).notice);
    };
    await runClockAt(page, 3);
    await until('the second player has lost two rounds', heavyWins, 90_000);
    await thumb.end();

    const replay = await replayOf(page);
    const casts = [];
    replay.onEffect('cast', (effect) => void casts.push(effect));
    for (let now = 0; replay.status !== 'ended' && now < 200_000; now += 50) replay.update(now);
    expect(casts).toHaveLength(1);
    expect(page.errors).toEqual([]);
  });
});
