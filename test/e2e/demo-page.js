// What the demo's browser tests do to its page, as a visitor would.
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { launchChromium, openTab, readDemo, screenshot, startDemo, until } from '../support/browser.js';

const PHONE = { width: 390, height: 800 };

export const agreeing = expect.objectContaining({ status: 'connected', checksum: expect.stringMatching(/^equal/) });

/**
 * Gives the suite a browser, and each test a server, whose new port gives it empty storage too. `open` takes a path or
 * a whole address.
 */
export function useDemo() {
  const demo = { open: (address) => openTab(demo.browser, new URL(address, demo.server.url).href) };
  beforeAll(async () => {
    demo.browser = await launchChromium();
  });
  beforeEach(async () => {
    demo.server = await startDemo();
  });
  afterEach(async () => {
    const [, ...opened] = await demo.browser.pages();
    await Promise.all([...opened.map((page) => page.close()), demo.server.stop()]);
  });
  afterAll(() => demo.browser.close());
  return demo;
}

export const textOf = (page, selector) => page.$eval(selector, ({ textContent }) => textContent);

export const fieldOf = (page, selector) => page.$eval(selector, ({ value }) => value);

export const untilText = (page, selector, pattern) =>
  until(`${selector} says ${pattern}`, async () => pattern.test(await textOf(page, selector)));

export async function untilNotice(page, pattern, timeout) {
  let notice;
  const shown = async () => {
    ({ notice } = await readDemo(page));
    return pattern.test(notice);
  };
  await until(`the notice is ${pattern}`, shown, timeout).catch((cause) => {
    throw new Error(`The notice is ${JSON.stringify(notice)}, not ${pattern}`, { cause });
  });
}

export async function click(page, selector) {
  await page.bringToFront();
  await (await page.waitForSelector(selector, { visible: true, timeout: 15_000 })).click();
}

export const pick = (page, place) => click(page, `#characters button:nth-child(${place})`);

export const slide = (page, selector, value) =>
  page.$eval(selector, (slider, to) => Object.assign(slider, { value: to }).dispatchEvent(new Event('input')), value);

/** From now on the page's clock runs at this rate, so that a local fight plays all its ticks in less time. */
export const runClockAt = (page, rate) =>
  page.evaluate((times) => {
    const real = () => Performance.prototype.now.call(performance);
    const [shown, since] = [performance.now(), real()];
    performance.now = () => shown + (real() - since) * times;
  }, rate);

/** One after another, so that the last tab is the visible one. */
export async function joinInTurn(demo, ...addresses) {
  const pages = [];
  for (const address of addresses) {
    if (pages.length) await untilNotice(pages.at(-1), /^Waiting/);
    pages.push(await demo.open(address));
  }
  return pages;
}

/** Saves the screen at desktop and phone width, and checks that it fits the phone. */
export async function photograph(page, name) {
  const desktop = page.viewport();
  await page.bringToFront();
  await screenshot(page, `demo-${name}`);
  await page.setViewport(PHONE);
  await screenshot(page, `demo-${name}-phone`);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  await page.setViewport(desktop);
}
