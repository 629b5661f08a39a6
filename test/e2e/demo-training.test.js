import { describe, expect, test } from 'vitest';
import { screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { click, pick, textOf, untilText, useDemo } from './demo-page.js';

const SIZES = [
  { width: 1366, height: 650 },
  { width: 844, height: 390, hasTouch: true, isMobile: true },
  { width: 390, height: 844, hasTouch: true, isMobile: true },
];

const frameOf = async (page) => Number(/\d+/.exec(await textOf(page, '#training-frame')));
const pictureOf = (page) =>
  page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    return document.querySelector('#fight').toDataURL();
  });

describe.runIf(hasProgram('chromium', "the demo's training"))("the demo's training", () => {
  const demo = useDemo();

  async function enter(size) {
    const page = await demo.open('/');
    await page.setViewport(size);
    await click(page, '#training');
    await pick(page, 1);
    await untilText(page, '#select', /dummy/);
    await pick(page, 2);
    await until('the fight is on', async () => (await frameOf(page)) > 40);
    return page;
  }

  async function walk(page, key) {
    const from = await frameOf(page);
    await page.keyboard.down(key);
    await until('some frames have passed', async () => (await frameOf(page)) > from + 20);
    await page.keyboard.up(key);
  }

  test('a saved position is loaded and stepped, and the dummy is recorded, by keys and mouse', async () => {
    const page = await enter(SIZES[0]);
    await page.keyboard.press('Digit8');
    await untilText(page, '#training-note', /^Record something first/);
    await page.keyboard.press('Digit4');
    await untilText(page, '#training-pause', /Resume/);
    await page.keyboard.press('Digit1');
    const [frame, picture] = [await frameOf(page), await pictureOf(page)];

    await click(page, '#training-pause');
    await walk(page, 'KeyD');
    await page.keyboard.press('Digit7');
    await untilText(page, '#training-note', /^Recording/);
    await walk(page, 'KeyA');
    await page.keyboard.press('Digit8');
    await untilText(page, '#training-play', /Stop/);
    expect(await textOf(page, '#training-note')).toBe('The dummy plays the recording.');
    await page.keyboard.press('Escape');
    await untilText(page, '#training-pause', /Resume/);
    expect((await pictureOf(page)) === picture).toBe(false);

    await click(page, '#training-load');
    await untilText(page, '#training-note', new RegExp(`^Loaded frame ${frame}\\.`));
    expect([await frameOf(page), (await pictureOf(page)) === picture]).toEqual([frame, true]);
    await click(page, '#training-step');
    await until('the step is shown', async () => (await frameOf(page)) > frame);
    expect([await frameOf(page), page.errors]).toEqual([frame + 1, []]);

    const afterSteps = async (key) => {
      await page.keyboard.press('Digit2');
      if (key) await page.keyboard.press(key);
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 100)));
      for (let step = 0; step < 4; step++) await page.keyboard.press('Digit4');
      return pictureOf(page);
    };
    const still = await afterSteps();
    expect([(await afterSteps('KeyK')) === still, (await afterSteps()) === still]).toEqual([false, true]);
  });

  test('the fight and its controls fit at every size, and a tap is one action', async () => {
    for (const size of SIZES) {
      const page = await enter(size);
      await (size.hasTouch ? page.tap('#training-speed') : page.click('#training-speed'));
      await untilText(page, '#training-speed', /0\.5×/);
      await screenshot(page, `demo-training-${size.width}`, { fullPage: false });
      const outside = await page.$$eval('#fight, #training-bar *, #touch > *', (parts) =>
        parts.flatMap((part) => {
          const { left, top, right, bottom } = part.getBoundingClientRect();
          return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight ? part.outerHTML : [];
        }),
      );
      expect([outside, await textOf(page, '#training-speed span')]).toEqual([[], '0.5×']);
      await page.close();
    }
  });
});
