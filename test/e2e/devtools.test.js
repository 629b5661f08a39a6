import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { launchChromium, openTab, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { codeBlocks } from './package-apps.js';

const POLICY = "default-src 'none'; script-src 'self'; img-src data:; require-trusted-types-for 'script'";
const HTML = '<!doctype html><link rel="icon" href="data:,"><canvas tabindex="0"></canvas><script src="/js"></script>';
const MARKUP = '<img src=x>';

test('on a server the overlay can be imported, and says what is wrong', async () => {
  const { createLocalMatch, defineGame, defineInput } = await import('hitconfirm');
  const { showOverlay } = await import('hitconfirm/devtools');
  const game = defineGame({ version: '1', input: defineInput({ punch: 'button' }), init: () => ({}), step() {} });
  const match = createLocalMatch({ game });
  expect(() => showOverlay(match)).toThrow(/needs a page/);
  expect(() => showOverlay(Promise.resolve(match))).toThrow(/await room.play/);
  expect(() => showOverlay(match, { transport: {} })).toThrow(/withConditions/);
  expect(() => showOverlay(match, { parent: '#side' })).toThrow(/must be an element/);
});

/** Runs in the page. The second peer's game goes wrong at `brokenFrame`. */
function playOnline(name, brokenFrame) {
  const network = createNetwork({ seed: 1, conditions: { delay: 70 } });
  const peers = ['a', 'b'];
  window.matches = peers.map((id, i) => {
    const game = gameThatBreaksAt(i ? brokenFrame : -1);
    const match = createMatch({ game, transport: network.transport(id), peers, localPlayers: [{ name }] });
    network.drive(match, randomInput(input, i + 1));
    return match;
  });
  keepRunning(network);
}

describe.runIf(hasProgram('chromium', 'the overlay'))('the overlay, under a strict policy', () => {
  let browser;
  let server;
  let page;
  const text = () => page.$eval('>>> aside', ({ textContent }) => textContent);
  const untilText = (pattern) => until(`the overlay says ${pattern}`, async () => pattern.test(await text()));
  const figure = (key) => page.$eval(`>>> [data-measure=${key}]`, ({ textContent }) => Number.parseFloat(textContent));

  beforeAll(async () => {
    const entryPoints = [fileURLToPath(new URL('devtools-page.js', import.meta.url))];
    const [script] = buildSync({ entryPoints, bundle: true, write: false, tsconfigRaw: {} }).outputFiles;
    server = createServer(({ url }, response) => {
      const type = url === '/js' ? 'text/javascript' : 'text/html';
      response.writeHead(200, { 'content-security-policy': POLICY, 'content-type': `${type}; charset=utf-8` });
      response.end(url === '/js' ? script.text : HTML);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    browser = await launchChromium({ defaultViewport: { width: 390, height: 600 } });
  });
  beforeEach(async () => {
    page = await openTab(browser, `http://127.0.0.1:${server.address().port}/`);
  });
  afterEach(async () => {
    expect(page.errors).toEqual([]);
    await page.close();
  });
  afterAll(async () => {
    await browser?.close();
    server?.close();
  });

  test('measures a match, shows names as text, and leaves nothing behind', async () => {
    await page.evaluate(playOnline, MARKUP, -1);
    await page.evaluate(() => {
      window.removers = [showOverlay(matches[0]), showOverlay(matches[0])];
    });
    await untilText(/Checksum equal/);
    await until('the ping shows', async () => (await figure('ping')) > 120);
    for (const key of ['depth', 'step', 'bandwidth']) await until(`${key} shows`, async () => (await figure(key)) > 0);
    const colours = (canvases) =>
      canvases.slice(-2).map((row) => {
        const pixels = new Uint32Array(row.getContext('2d').getImageData(0, 0, row.width, 1).data.buffer);
        return new Set(pixels.filter(Boolean)).size;
      });
    await until('our inputs are real, and theirs of all three kinds', async () => {
      return String(await page.$$eval('>>> aside canvas', colours)).endsWith('1,3');
    });
    expect(await text()).toContain(MARKUP);
    const left = await page.evaluate(() => {
      for (const remove of [...removers, ...removers]) remove();
      return [document.querySelectorAll('.hitconfirm-overlay').length, Object.hasOwn(matches[0], 'update')];
    });
    expect(left).toEqual([0, false]);
  });

  test('counts hints, the false ones, and what they saved', async () => {
    const counts = await page.evaluate(() => {
      const [network, peers] = [createNetwork({ seed: 1, conditions: { delay: 70 } }), ['a', 'b']];
      const [ours, theirs] = peers.map((id) =>
        createMatch({ game: gameThatBreaksAt(-1), transport: network.transport(id), peers }),
      );
      let punch = false;
      network.drive(ours, () => ({}));
      network.drive(theirs, () => ({ punch }));
      network.run(2000);
      for (let hint = 0; hint < 20; hint++) {
        const peek = () => ({ punch: !punch });
        theirs.poll(
          network.now,
          Object.assign(() => ({}), { peek }),
        );
        const isTrue = hint % 10 > 0;
        if (isTrue) punch = !punch;
        network.run(303);
      }
      showOverlay(ours);
      return ours.stats.peers[0].total;
    });
    expect(counts.ticksSavedByHints).toBeGreaterThan(1);
    expect(await text()).toContain(`Hints: 0 out, 20 in, 2 false, ${counts.ticksSavedByHints} ticks saved`);
  });

  test('shares the desync report with the game, and one may stop without the other', async () => {
    await page.evaluate(playOnline, 'Ada', 60);
    await page.evaluate(() => {
      window.reports = [];
      for (const match of matches) explainDesyncs(match, ({ message }) => reports.push(message));
      showOverlay(matches[0]);
      showOverlay(matches[1])();
    });
    await untilText(/Checksum different.*health 100 here, 99 on player 1/s);
    await until('both games have their report', () => page.evaluate(() => reports.length === 2));
    expect(await text()).toContain('Save the replay');
    await until('the desync has ended it', () => page.evaluate(() => matches[0].result?.reason === 'desync'));
    await until('both have logged it', () => page.errors.length === 2);
    expect(page.errors.splice(0)).toEqual(Array(2).fill(expect.stringContaining('desync at tick 60')));
    await screenshot(page, 'devtools-desync');
  });

  test('a slider changes the conditions, and gives the keys back to the game', async () => {
    await page.evaluate(() => {
      window.transport = withConditions(createNetwork().transport('a'), { jitter: 7 });
      showOverlay(createLocalMatch({ game: gameThatBreaksAt(-1) }), { transport });
      document.querySelector('canvas').focus();
    });
    await page.click('>>> [name=delay]');
    await page.click('>>> [name=loss]');
    await until('the game has the focus', () => page.evaluate(() => document.activeElement.tagName === 'CANVAS'));
    const conditions = await page.evaluate(() => transport.conditions);
    expect(conditions.delay).toBeGreaterThan(100);
    expect(conditions.loss).toBeCloseTo(0.25, 1);
    expect(conditions.jitter).toBe(7);
  });

  test('the example in the guide has sliders that act on the wrapped transport', async () => {
    const [example] = codeBlocks('docs/debugging/devtools.md', 'js');
    await page.evaluate(example.replace(/^import .*|^export /gm, ''));
    await page.evaluate(() => {
      const play = (game, { wrap }) => {
        window.transport = wrap(createNetwork().transport('a'));
        return createMatch({ game, transport, peers: ['a'] });
      };
      return playWithOverlay({ play }, gameThatBreaksAt(-1)).then(() => {});
    });
    await page.click('>>> [name=delay]');
    expect(await page.evaluate(() => transport.conditions.delay)).toBeGreaterThan(100);
  });

  test('leaves the top of the window clear, and switches its sliders off with the match', async () => {
    await page.evaluate(() => {
      window.match = createLocalMatch({ game: gameThatBreaksAt(-1) });
      showOverlay(match, { transport: withConditions(createNetwork().transport('a')) });
    });
    expect(await page.$eval('.hitconfirm-overlay', ({ offsetTop }) => offsetTop / innerHeight)).toBeGreaterThan(0.25);
    await page.evaluate(() => match.close());
    await until('the sliders are off', () => page.$eval('>>> [name=delay]', ({ disabled }) => disabled));
  });

  test('follows a replay inside a parent, until it is closed', async () => {
    await page.evaluate(() => {
      const [network, game] = [createNetwork(), gameThatBreaksAt(-1)];
      const match = createLocalMatch({ game });
      const recording = recordReplay(match);
      network.drive(match, randomInput(input, 1));
      network.run(5000);
      window.replay = openReplay(game, recording.bytes());
      showOverlay(replay, { parent: document.body });
      setInterval(() => replay.update(performance.now()), 16);
    });
    await untilText(/running · tick \d\d.*No peer/);
    await page.evaluate(() => replay.close());
    await untilText(/closed/);
    expect(await page.$('>>> input')).toBeNull();
  });
});
