import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openReplay } from 'hitconfirm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { game } from '../../examples/fighter/game.js';
import { readDemo, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { click, pick, runClockAt, textOf, untilNotice, untilText, useDemo } from './demo-page.js';

const LANDSCAPE = { width: 844, height: 390, hasTouch: true, isMobile: true };
const SIZES = [LANDSCAPE, { ...LANDSCAPE, width: 390, height: 844 }];

const centreOf = (page, control) =>
  page.$eval(`[data-control=${control}]`, (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  });
const heldOn = (page) => page.$$eval('[data-held]', (all) => all.map(({ dataset }) => dataset.control).join(' '));

const isTaken = (page, code) =>
  page.evaluate((each) => {
    const send = (type) => dispatchEvent(new KeyboardEvent(type, { code: each, cancelable: true }));
    return [!send('keydown'), send('keyup')][0];
  }, code);

async function rebind(page, id, key) {
  await click(page, `#${id}`);
  await page.keyboard.press(key);
}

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
    await page.setViewport({ width: 1366, height: 650 });
    await click(page, '#controls');
    await rebind(page, 'keyboard-light', 'Space');
    await rebind(page, 'keyboard-heavy', 'Escape');
    await page.evaluate(() => {
      window.stick = { index: 0, id: 'stick', mapping: '', connected: true, buttons: [{ value: 0 }], axes: [-1] };
      navigator.getGamepads = () => [stick];
    });
    await rebind(page, 'gamepad-throw', 'KeyQ');
    await page.evaluate(() => Object.assign(stick.buttons[0], { value: 1 }));
    await untilText(page, '#controls-status', /^Throw is now Button 0/);
    await click(page, '[value=first]');
    await rebind(page, 'keyboard-light', 'KeyJ');
    expect(await textOf(page, '#controls-status')).toBe("Light is now J. The other player's Light is now F.");
    await screenshot(page, 'demo-controls-1366');

    await page.reload();
    expect(await labels('keyboard-light', 'keyboard-heavy', 'gamepad-throw')).toEqual(['Space', 'K', 'Button 0']);
    expect(await textOf(page, '#legend')).toContain('LightSpace or Z');
    await page.goto(new URL('/?solo=1', page.url()).href);
    await pick(page, 1);
    await until('the fight takes Space', () => isTaken(page, 'Space'));
    expect(await isTaken(page, 'KeyJ')).toBe(false);

    await page.goto(new URL('/?controls=1', page.url()).href);
    for (const size of SIZES) {
      await page.setViewport(size);
      await click(page, '#keyboard-up');
      await screenshot(page, `demo-controls-${size.width}`);
      expect(await page.$eval('#controls-screen', (screen) => screen.scrollHeight - screen.clientHeight)).toBe(0);
      await click(page, '#cancel-binding');
    }
    await click(page, '#reset-controls');
    expect(await labels('keyboard-light', 'keyboard-light-2')).toEqual(['J', 'Z']);

    const stored = await page.evaluate(() => localStorage['hitconfirm-demo-controls']);
    for (const damaged of ['{', 'null', stored.replace('KeyJ', 'j'), stored.replace('light', 'kick')]) {
      await page.evaluate((text) => localStorage.setItem('hitconfirm-demo-controls', text), damaged);
      await page.reload();
      expect(await labels('keyboard-light')).toEqual(['J']);
    }
    expect(page.errors).toEqual([]);
  });

  test('a change in one tab reaches the others, side by side too, and a bound digit is no command in training', async () => {
    const training = await demo.open('/?training=1');
    await pick(training, 1);
    await untilText(training, '#select-title', /dummy/);
    await pick(training, 2);
    const [one, other] = [await demo.open('/?controls=1'), await demo.open('/?controls=1')];
    await rebind(one, 'keyboard-light', 'Digit3');
    expect(await textOf(one, '#controls-status')).toBe(
      'Light is now 3 or Z. In training, 3 is no longer the key for Pause.',
    );
    await rebind(other, 'keyboard-up', 'Space');
    await click(other, '#keyboard-heavy-2');
    await click(other, '#remove-binding');
    for (const page of [one, other, training]) await untilText(page, '#legend', /Space\sA.*Light3 or Z.*HeavyK[^ ]/);
    await untilText(one, '#bindings', /^JumpSpace↑.*Light3Z.*HeavyK\+/);

    await training.bringToFront();
    expect([await isTaken(training, 'Space'), await isTaken(training, 'KeyW')]).toEqual([true, false]);
    for (const key of ['Digit3', 'Digit5']) await training.keyboard.press(key);
    await untilText(training, '#training-speed', /0\.5×/);
    const frame = await textOf(training, '#training-frame');
    await until(
      'play goes on',
      async () => (await textOf(training, '#training-frame')).slice(6) > Number(frame.slice(6)) + 5,
    );

    await training.goto(new URL('/side-by-side/', training.url()).href);
    await untilText(training, '#legend', /Light 3 or Z/);
    await until('side by side takes Space', () => isTaken(training, 'Space'));
    expect([one, other, training].flatMap(({ errors }) => errors)).toEqual([]);
  });

  test("versus shows both players' keys from the start, and mashing does not answer its result", async () => {
    const page = await demo.open('/?controls=1');
    await click(page, '[value=second]');
    await rebind(page, 'keyboard-light', 'Enter');
    await page.keyboard.press('ArrowDown');
    expect(await page.evaluate(() => document.activeElement.id)).toBe('keyboard-heavy');
    await click(page, '#controls-done');
    await click(page, '#versus');
    expect(await textOf(page, '#legend')).toMatch(/^Player 1Player 2.*LightFEnter/);
    await click(page, '#leave');
    expect(await textOf(page, '#legend')).toMatch(/^Keyboard/);
    await startVersus(page);
    await page.waitForSelector('#pause', { visible: true });

    // The fight ends with no notice before its result. From then on the test moves the page's clock.
    await page.evaluate(async () => {
      const pad = { index: 0, connected: true, mapping: 'standard', axes: [], buttons: [{ value: 0 }] };
      navigator.getGamepads = () => [pad];
      let time = performance.now();
      performance.now = () => time;
      window.pass = async (ms, isSouthDown = false) => {
        time += ms;
        pad.buttons[0] = { pressed: isSouthDown, value: Number(isSouthDown) };
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      };
      document.querySelector('#give-up-1').click();
      while (document.querySelector('#notice').hidden) await pass(20);
    });
    const pass = (...given) => page.evaluate((all) => pass(...all), given);
    for (let round = 0; round < 3; round++) {
      for (const key of ['ArrowLeft', 'Enter']) await page.keyboard.press(key);
      for (const isDown of [true, false]) await pass(200, isDown);
    }
    expect(await readDemo(page)).toMatchObject({ notice: 'P2 wins by forfeit', matches: 1 });

    await pass(700);
    for (const key of ['ArrowLeft', 'Enter']) await page.keyboard.press(key);
    await page.evaluate(() => setInterval(pass, 20, 20));
    await untilNotice(page, /^$/);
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
