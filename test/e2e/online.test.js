import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchChromium, screenshot, until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { duel, open, press, read, startSite, untilStatus, win } from './online-site.js';

describe.runIf(hasProgram('chromium', 'playOnline'))('playOnline', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  describe.each([
    ['over a direct link', {}],
    ['over the relay', { relayOnly: true }],
  ])('%s', (_, options) => {
    test('survives reloads of one player and of both, and plays a rematch and the next opponent', async () => {
      const pages = await duel(browser, (await startSite()).urlFor(options));
      const [host, guest] = pages;
      await until('a second has been played', async () => (await read(host, 'online.match.frame')) > 60);
      await guest.reload();
      await untilStatus(pages, 'playing');
      expect(await read(guest, 'online.match.frame')).toBeGreaterThan(60);

      await Promise.all(pages.map((page) => page.reload()));
      await untilStatus(pages, 'playing', 10_000);

      await win(guest);
      await untilStatus(guest, { kind: 'ended', hasWon: true, rematch: 'possible' });
      await press(guest, 'Rematch');
      await untilStatus(host, { kind: 'ended', hasWon: false, rematch: 'asked' });
      await press(host, 'Rematch');
      await untilStatus(pages, 'playing');

      const newcomer = await open(browser, await read(host, 'online.invite'));
      await untilStatus(newcomer, 'full');
      await win(host);
      await untilStatus(pages, 'ended');
      await guest.close();
      await untilStatus(host, { kind: 'ended', rematch: 'impossible' });
      await screenshot(host, 'online-next');
      await untilStatus([host, newcomer], 'playing', 15_000);
      expect([...host.errors, ...guest.errors, ...newcomer.errors]).toEqual([]);
    });
  });
});
