import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchChromium, openTab, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

/** Runs in the page: a local match that counts presses and held frames. */
function startMatch() {
  const { createLocalMatch, defineGame, defineInput, keyboard, runLoop } = hitconfirm;
  const game = defineGame({
    version: '1',
    input: defineInput({ punch: 'button' }),
    init: () => ({ presses: 0, held: false }),
    step(state, [pad], frame) {
      state.presses += +frame.pressed(0, 'punch');
      state.held = pad.punch;
    },
  });
  window.match = createLocalMatch({ game, localPlayers: [{}] });
  runLoop(match, { input: keyboard({ punch: 'Space' }) });
}

async function ticksPerSecond(page) {
  const read = () => page.evaluate(() => [match.tick, performance.now() / 1000]);
  const [tick, time] = await read();
  await sleep(2000);
  const [laterTick, laterTime] = await read();
  return (laterTick - tick) / (laterTime - time);
}

describe.runIf(hasProgram('chromium', 'the script-tag bundle'))('the script-tag bundle', () => {
  let browser;
  let server;
  beforeAll(async () => {
    const bundle = readFileSync(new URL('../../dist/hitconfirm.min.js', import.meta.url));
    const full = readFileSync(new URL('../../dist/hitconfirm.full.min.js', import.meta.url));
    server = createServer(({ url }, response) => {
      if (url === '/full.js') return response.end(full);
      if (url === '/bundle.js') return response.end(bundle);
      if (url === '/strict') response.setHeader('content-security-policy', "default-src 'self'");
      if (url === '/workers') response.setHeader('content-security-policy', "default-src 'self'; worker-src blob:");
      response.setHeader('content-type', 'text/html');
      response.end(`<script src="/bundle.js"></script><textarea></textarea>${'<br>'.repeat(300)}`);
    }).listen(0, '127.0.0.1');
    [browser] = await Promise.all([launchChromium(), once(server, 'listening')]);
  });
  afterAll(async () => {
    await browser.close();
    server.close();
  });

  async function play(path) {
    const page = await openTab(browser, `http://127.0.0.1:${server.address().port}${path}`);
    await page.evaluate(startMatch);
    await until('it runs', () => page.evaluate(() => match.tick > 10));
    return page;
  }
  const stateOf = async (page) => {
    const tick = await page.evaluate(() => match.tick);
    await until('it has ticked', () => page.evaluate((tick) => match.tick > tick + 8, tick));
    return page.evaluate(() => match.state);
  };

  test('real taps count and do not scroll; typing does not count; losing focus releases', async () => {
    const page = await play('/');
    expect(await page.evaluate(() => [typeof hitconfirm.simplePeer, typeof process])).toEqual([
      'function',
      'undefined',
    ]);
    await page.keyboard.type('  ');
    expect(await stateOf(page)).toEqual({ presses: 2, held: false });
    expect(await page.evaluate(() => scrollY)).toBe(0);

    await page.type('textarea', 'a b');
    expect(await page.$eval('textarea', (field) => field.value)).toBe('a b');
    await page.$eval('textarea', (field) => field.blur());
    await page.keyboard.down('Space');
    expect(await stateOf(page)).toEqual({ presses: 3, held: true });
    await browser.newPage();
    expect(await stateOf(page)).toEqual({ presses: 3, held: false });
    expect(page.errors).toEqual([]);
    await page.close();
  });

  test('the full file holds all of the small one, and can test a game made of classes', async () => {
    const page = await openTab(browser, `http://127.0.0.1:${server.address().port}/`);
    const names = () => page.evaluate(() => Object.keys(hitconfirm));
    const small = await names();
    await page.addScriptTag({ url: '/full.js' });
    expect(small).not.toContain('objectState');
    expect(await names()).toEqual(expect.arrayContaining(small));
    const { rollbacks, desyncs } = await page.evaluate(() => {
      const { createNetwork, defineGame, defineInput, objectState, syncTest } = hitconfirm;
      class Ring {
        punches = 0;
      }
      const game = defineGame({
        version: '1',
        input: defineInput({ punch: 'button' }),
        init: () => new Ring(),
        step(ring, pads) {
          for (const pad of pads) ring.punches += pad.punch;
        },
        ...objectState({ classes: { Ring } }),
      });
      syncTest(game);
      const network = createNetwork({ conditions: { delay: 60 } });
      const [match] = network.play(game);
      network.run(5000);
      return match.stats.total;
    });
    expect(rollbacks).toBeGreaterThan(0);
    expect([desyncs, page.errors]).toEqual([0, []]);
    await page.close();
  });

  test('a hidden tab keeps 60 ticks a second if blob: workers are allowed, and closing ends the Worker', async () => {
    const page = await play('/workers');
    await browser.newPage();
    expect(await page.evaluate(() => document.visibilityState)).toBe('hidden');
    expect(Math.abs((await ticksPerSecond(page)) - 60)).toBeLessThan(3);
    expect(page.workers()).toHaveLength(1);
    await page.evaluate(() => match.close());
    await until('the Worker has ended', () => !page.workers().length);
    await page.close();
  });

  test('a visible tab keeps 60 ticks a second under a policy that forbids the Worker', async () => {
    const page = await play('/strict');
    expect(Math.abs((await ticksPerSecond(page)) - 60)).toBeLessThan(3);
    expect(page.errors.join()).toMatch(/worker/i);
    await page.close();
  });
});
