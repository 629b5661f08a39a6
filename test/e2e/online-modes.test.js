// playOnline with quick match, with ranked play and for a spectator.
import { describe, expect, test } from 'vitest';
import { until } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import {
  causesOf,
  press,
  ROUTES,
  read,
  reload,
  startSite,
  untilPlaying,
  untilStatus,
  untilTrue,
  useBrowser,
  win,
} from './online-site.js';

describe.runIf(hasProgram('chromium', 'the modes of playOnline')).concurrent('playOnline', () => {
  const chromium = useBrowser();

  describe.each(ROUTES)('%s', (_, route) => {
    test('finds a stranger, survives reloads, and plays a rematch and the next opponent', async (context) => {
      const site = await startSite(context, chromium, { ...route, quickMatch: true });
      const first = await site.open();
      await untilStatus(first, 'searching');
      await reload(first);
      await untilStatus(first, 'searching');
      const second = await site.open({ asks: true });
      await untilTrue(second, '!!window.answer');
      await reload(second);
      await untilTrue(second, 'window.answer && !answer(true)');
      const pages = [first, second];
      const seed = await untilPlaying(pages);
      expect([await read(first, 'online.invite'), await read(first, 'location.hash')]).toEqual(['', '']);
      await reload(first);
      await reload(first);
      expect(await untilPlaying(pages)).toBe(seed);
      await reload(...pages);
      await untilPlaying(pages);
      await win(first);
      for (const page of pages) await press(page, 'Rematch');
      await untilPlaying(pages);
      await win(first);
      await untilStatus(pages, 'ended');

      const third = await site.open();
      await press(first, 'Next opponent');
      await untilPlaying([first, third]);
      await untilStatus(second, { kind: 'ended', rematch: 'impossible' });
      await reload(second);
      await untilStatus(second, 'searching');
      await second.close();

      await win(first);
      await untilStatus([first, third], 'ended');
      await reload(third);
      await untilPlaying([first, third]);
      await third.evaluate('online.leave()');
      await untilStatus(first, { kind: 'ended', hasWon: true, rematch: 'impossible' });
      await press(first, 'Next opponent');
      await untilStatus(first, 'searching');
    });

    test('shows a spectator each match: a rematch, one after reloads, and one with a new opponent', async (context) => {
      const site = await startSite(context, chromium, { ...route, room: { spectators: 1 } });
      const host = await site.open();
      await untilStatus(host, 'waiting');
      const watcher = await site.follow(host, { watch: true });
      await untilStatus(watcher, 'waiting');
      const guest = await site.follow(host);
      const untilWatching = async (...players) => {
        const seed = await untilPlaying(players);
        await untilTrue(watcher, `online.match.state.seed === ${seed}`);
        await untilPlaying([...players, watcher]);
      };
      await untilWatching(host, guest);
      await reload(watcher);
      await untilWatching(host, guest);
      await host.evaluate('online.match.pause()');
      await untilStatus(watcher, 'paused');
      await press(host, 'Resume');
      await untilStatus([host, guest], 'playing');
      await win(guest);
      await untilStatus(watcher, { kind: 'ended', hasWon: false });
      for (const page of [host, guest]) await press(page, 'Rematch');
      await untilWatching(host, guest);
      await reload(guest);
      await untilWatching(host, guest);
      await reload(host, guest);
      await untilWatching(host, guest);
      await guest.evaluate('online.leave()');
      await untilStatus(watcher, 'ended');
      const newcomer = await site.follow(host);
      await untilWatching(host, newcomer);
      expect(await causesOf(watcher)).not.toContain('network');
      await watcher.evaluate('cutNetwork()');
      await untilStatus(watcher, { kind: 'interrupted', cause: 'network' });
      await watcher.evaluate('mendNetwork()');
      await untilWatching(host, newcomer);
      await Promise.all([host.close(), newcomer.close()]);
      await untilStatus(watcher, { kind: 'waiting', freeSeats: 2 });
    });

    test('plays ranked matches, through reloads and to the next opponent', async (context) => {
      const reports = [];
      const site = await startSite(
        context,
        chromium,
        { ...route, ranked: true },
        {
          authenticate: ({ token }) => ({ user: token }),
          ranked: {
            game: new URL('online-game.js', import.meta.url),
            onResult: (report) => void reports.push(report),
            limits: { workers: 1 },
          },
        },
      );
      const pages = [await site.open({ auth: 'ada' }), await site.open({ auth: 'bob' })];
      const [ada, bob] = pages;
      const seed = await untilPlaying(pages);
      await reload(ada);
      await reload(ada);
      expect(await untilPlaying(pages)).toBe(seed);
      await reload(ada, bob);
      expect(await untilPlaying(pages)).toBe(seed);
      await win(bob);
      await untilStatus(bob, { kind: 'ended', hasWon: true, rematch: 'impossible' });
      await untilStatus(ada, { kind: 'ended', hasWon: false });
      await bob.evaluate('online.match.verdict');

      await reload(ada);
      await untilStatus(ada, 'searching');
      await press(bob, 'Next opponent');
      expect(await untilPlaying(pages)).not.toBe(seed);
      for (const page of pages) expect(await read(page, 'statuses')).not.toContainEqual({ kind: 'unready' });
      await ada.evaluate('cutNetwork()');
      await untilStatus(ada, { kind: 'interrupted', cause: 'network' });
      await untilStatus(bob, { kind: 'interrupted', cause: 'opponent' });
      const secondsLeft = await read(ada, 'online.status.secondsLeft');
      expect(Math.abs(secondsLeft - (await read(bob, 'online.status.secondsLeft')))).toBeLessThan(3);
      await untilTrue(ada, `online.status.secondsLeft < ${secondsLeft}`);
      await ada.evaluate('mendNetwork()');
      await untilPlaying(pages);
      await bob.evaluate('online.leave()');
      await untilStatus(ada, { kind: 'ended', hasWon: true });
      await until('both are reported', () => reports.length === 2);
      expect(reports.map(({ winners }) => winners)).toEqual([['bob'], ['ada']]);
    });
  });
});
