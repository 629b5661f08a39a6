import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { measurePlay, readDemo, screenshot, until, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { agreeing, click, photograph, slide, textOf, untilNotice, untilText, useDemo } from './demo-page.js';

const SOAK = 'a short soak of Chromium against Firefox';

describe.runIf(hasProgram('chromium', 'the demo in Chromium'))('the demo in Chromium', () => {
  const demo = useDemo();

  /** One after another, so that the last tab is the visible one. */
  async function join(...addresses) {
    const pages = [];
    for (const address of addresses) {
      if (pages.length) await untilNotice(pages.at(-1), /^Waiting/);
      pages.push(await demo.open(address));
    }
    return pages;
  }

  test('two bots, one in a hidden tab, play at full speed over lag and loss, with the server stopped', async () => {
    const pages = await join(...Array(2).fill('/?room=BOTS&bot=1&lag=50&loss=5'));
    await untilConfirmed(pages, 60);
    expect(pages.flatMap((page) => page.errors)).toEqual([]);
    await demo.server.stop();
    const sides = await measurePlay(pages, 8);
    console.log(sides.map(({ visibility, speed, rollbacks, depth }) => ({ visibility, speed, rollbacks, depth })));
    expect(sides.map(({ visibility }) => visibility)).toEqual(['hidden', 'visible']);
    for (const side of sides) {
      expect(side.speed).toBeGreaterThan(55);
      expect(side.speed).toBeLessThan(63);
      expect(side.rollbacks).toBeGreaterThan(5);
      expect(side).toMatchObject({ desyncs: 0, peers: [agreeing] });
      expect(side.peers[0].ping).toBeGreaterThan(90);
    }
    // The browser itself logs each attempt to reach the stopped server.
    expect(pages.flatMap((page) => page.errors).filter((error) => !/^WebSocket connection/.test(error))).toEqual([]);
    await photograph(pages[1], 'fight');
  });

  test('four tabs play in the arena; one is closed; three go on in agreement', async () => {
    const [first, ...rest] = await join(...Array(4).fill('/arena/?room=FOUR&players=4&bot=1'));
    const secondsLeft = async (page) => {
      const [minutes, seconds] = (await textOf(page, '#clock')).split(':');
      return 60 * minutes + Number(seconds);
    };
    await untilText(first, '#clock', /\d/);
    const start = await secondsLeft(first);
    await until('the clock runs', async () => (await secondsLeft(first)) < start);
    await first.close();
    for (const page of rest) await untilText(page, '#scoreboard', /Left/);
    const atDrop = await Promise.all(rest.map(secondsLeft));
    await sleep(4000);
    await screenshot(rest[2], 'arena-four');
    for (const [side, page] of rest.entries()) {
      expect(atDrop[side] - (await secondsLeft(page))).toBeGreaterThanOrEqual(3);
      expect((await textOf(page, '#scoreboard')).match(/Left/g)).toHaveLength(1);
      expect([await textOf(page, '#desyncs'), await textOf(page, '#notice-title'), page.errors]).toEqual(['0', '', []]);
    }
  });

  test('the loss slider interrupts the match, with a countdown, and play resumes', async () => {
    const [cut, other] = await join('/?room=CUT&bot=1', '/?room=CUT&bot=1');
    await untilConfirmed([cut, other], 30);
    await cut.$eval('#loss', (slider) => slider.setAttribute('max', 100));
    await slide(cut, '#loss', 100);
    await untilNotice(other, /^Connection interrupted\nDropping Bot in \d+ s/);
    await slide(cut, '#loss', 0);
    await untilConfirmed([cut, other], (await readDemo(other)).confirmed + 60);
    expect(await readDemo(other)).toMatchObject({ notice: '', desyncs: 0 });
  });

  test('a full room, a missing room and an opponent who leaves before the fight each say what to do', async () => {
    const code = '<img src=x>';
    const address = `/?${new URLSearchParams({ room: code })}`;
    const [stays, leaves] = await join(address, address);
    await untilText(stays, '#select-link', /^Ping/);
    expect(await stays.$eval('#where', (where) => where.childElementCount)).toBe(0);
    expect(await textOf(stays, '#where')).toMatch(/^Room <img ?src=x>$/i);
    const late = await demo.open(address);
    await untilNotice(late, /^This room is full\n.*start a new room/);
    await photograph(late, 'full');
    await click(late, '#new-room');
    await untilNotice(late, /^Waiting for an opponent/);
    await leaves.close();
    await untilNotice(stays, /^The opponent left\nJoin again/);
    const lost = await demo.open('/?watch=1#room=NOWHERE');
    await untilNotice(lost, /^There is no such room\n.*new link/);
    expect([stays, late, lost].flatMap((page) => page.errors)).toEqual([]);
  });

  test('a server that goes away, or cannot be reached, gives a message', async () => {
    const page = await demo.open('/?room=GONE');
    await untilNotice(page, /^Waiting/);
    await demo.server.stop();
    await untilNotice(page, /^The server went away/);
    await click(page, '#leave');
    await click(page, '#host');
    await untilNotice(page, /^Cannot reach the server\n.*npm start/);
  });
});

test.runIf(hasProgram('chromium', SOAK) && hasProgram('firefox', SOAK))(SOAK, async () => {
  const script = fileURLToPath(new URL('soak.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script, '8']);
  expect(stdout.match(/ 0 desyncs/g)).toHaveLength(2);
  expect(stdout).toContain('No desync, no stop, and a flat heap');
});
