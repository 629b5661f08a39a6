import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { readDemo, screenshot, startDemo, untilConfirmed } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { click, joinInTurn, photograph, slide, textOf, untilNotice, untilText, useDemo } from './demo-page.js';

const SOAK = 'a short soak of Chromium against Firefox';

describe.runIf(hasProgram('chromium', 'the demo in Chromium'))('the demo in Chromium', () => {
  const demo = useDemo();

  test('the loss slider interrupts the match, with a countdown, and play resumes', async () => {
    const [cut, other] = await joinInTurn(demo, '/?room=CUT&bot=1', '/?room=CUT&bot=1');
    await untilConfirmed([cut, other], 30);
    await cut.$eval('#loss', (slider) => slider.setAttribute('max', 100));
    await slide(cut, '#loss', 100);
    await untilNotice(other, /^The opponent is away\nDropping Bot in \d+ s/);
    await screenshot(other, 'demo-opponent-away');
    await slide(cut, '#loss', 0);
    await untilConfirmed([cut, other], (await readDemo(other)).confirmed + 60);
    expect(await readDemo(other)).toMatchObject({ notice: '', desyncs: 0 });
  });

  test('a full room, a missing room and an opponent who leaves before the fight each say what to do', async () => {
    const code = '<img src=x>';
    const address = `/?${new URLSearchParams({ room: code })}`;
    const [stays, leaves] = await joinInTurn(demo, address, address);
    await untilText(stays, '#select-link', /^Ping/);
    expect(await stays.$eval('#where', (where) => where.childElementCount)).toBe(0);
    expect(await textOf(stays, '#where')).toMatch(/^Room <img ?src=x>$/i);
    const late = await demo.open(address);
    await untilNotice(late, /^This room is full\n.*start a new room/);
    await photograph(late, 'full');
    await click(late, '#new-room');
    await untilNotice(late, /^Waiting for an opponent/);
    await leaves.close();
    await untilNotice(stays, /^Waiting for an opponent\nSend a friend/);
    const lost = await demo.open('/?watch=1#room=NOWHERE');
    await untilNotice(lost, /^There is no such room\n.*new link/);
    expect([stays, late, lost].flatMap((page) => page.errors)).toEqual([]);
  });

  test('a server that goes away, or cannot be reached, gives a message until it is back', async () => {
    const page = await demo.open('/?room=GONE');
    await untilNotice(page, /^Waiting/);
    await demo.server.stop();
    await untilNotice(page, /^Cannot reach the server\n.*npm start/);
    await click(page, '#leave');
    await click(page, '#host');
    await untilNotice(page, /^Cannot reach the server\n.*npm start/);
    await photograph(page, 'no-server');
    demo.server = await startDemo(demo.server.port);
    await untilNotice(page, /^Waiting for an opponent/);
  });
});

test.runIf(hasProgram('chromium', SOAK) && hasProgram('firefox', SOAK))(SOAK, async () => {
  const script = fileURLToPath(new URL('soak.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script, '8']);
  expect(stdout.match(/ 0 desyncs/g)).toHaveLength(2);
  expect(stdout).toContain('No desync, no stop, and a flat heap');
});
