// What playOnline gets right by itself in a room with an invite.
import { describe, expect, test } from 'vitest';
import { launchChromium, launchFirefox } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { startPeerServer } from '../transport/servers.js';
import {
  PANEL,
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

/** Longer than any test, so that no seat is freed by the server's waiting. */
const HOLDING = { limits: { resumeMs: 600_000 } };

async function pressBack(page) {
  const session = await page.createCDPSession();
  const { entries, currentIndex } = await session.send('Page.getNavigationHistory');
  await session.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
}

describe.runIf(hasProgram('chromium', 'playOnline'))('playOnline', () => {
  const chromium = useBrowser();

  describe.concurrent.each(ROUTES)('%s', (_, route) => {
    test('survives reloads in play, in a pause and in a hold: once, twice quickly, and of both', async (context) => {
      const site = await startSite(context, chromium, route, HOLDING);
      const pages = await site.duel();
      const [host, guest] = pages;
      const seed = await untilPlaying(pages);
      await reload(guest);
      expect(await untilPlaying(pages)).toBe(seed);
      await reload(host);
      await reload(host);
      expect(await untilPlaying(pages)).toBe(seed);
      await reload(guest);
      await untilTrue(guest, 'online.match');
      await reload(guest);
      expect(await untilPlaying(pages)).toBe(seed);

      await host.evaluate('online.match.pause()');
      await untilStatus(pages, 'paused');
      await reload(guest);
      await untilStatus(pages, { kind: 'paused', player: await read(host, 'online.match.pausedBy') });
      await press(host, 'Resume');
      expect(await untilPlaying(pages)).toBe(seed);

      for (const page of pages) expect(await read(page, 'statuses')).not.toContainEqual({ kind: 'unready' });
      await host.evaluate('pad.hold = true');
      await untilStatus(pages, 'unready');
      await reload(guest);
      await untilStatus(pages, 'unready');
      await host.evaluate('online.match.ready()');
      await untilStatus(host, 'starting');
      await guest.evaluate('online.match.ready()');
      expect(await untilPlaying(pages)).toBe(seed);

      await reload(host, guest);
      expect(await untilPlaying(pages)).not.toBe(seed);
      await reload(host, guest);
      await reload(host, guest);
      await untilPlaying(pages);
    });

    test('survives reloads before and after a match, and plays a rematch', async (context) => {
      const site = await startSite(context, chromium, { ...route, match: { ready: false } }, HOLDING);
      const host = await site.open();
      await host.evaluate('cutNetwork(), online.restart()');
      await untilStatus(host, 'connecting');
      await reload(host);
      await untilStatus(host, { kind: 'waiting', freeSeats: 1 });
      const invite = await read(host, 'online.invite');
      await reload(host);
      await untilStatus(host, 'waiting');
      expect([await read(host, 'online.invite'), host.url()]).toEqual([invite, invite]);
      const guest = await site.visit(invite);
      const pages = [host, guest];
      const play = async () => {
        await untilStatus(pages, 'unready');
        for (const page of pages) await page.evaluate('online.match.ready()');
        await untilPlaying(pages);
      };
      const finish = async () => {
        await win(guest);
        await untilStatus(guest, { kind: 'ended', hasWon: true, rematch: 'possible' });
        await untilStatus(host, { kind: 'ended', hasWon: false, rematch: 'possible' });
      };
      await reload(guest);
      await untilStatus(pages, 'unready');
      await guest.evaluate('online.match.ready()');
      await untilStatus(guest, 'starting');
      await reload(guest);
      await play();

      await finish();
      await press(guest, 'Rematch');
      await untilStatus(host, { rematch: 'asked' });
      await press(guest, 'Cancel');
      await untilStatus(pages, { rematch: 'possible' });
      await press(guest, 'Rematch');
      await press(host, 'Rematch');
      await untilPlaying(pages);

      await finish();
      await reload(host);
      await play();
      for (const reloading of [[guest], [host], pages]) {
        await finish();
        await press(guest, 'Rematch');
        await untilStatus(host, { rematch: 'asked' });
        await reload(...reloading);
        await play();
      }
    });

    test('comes back with Back, keeps its seat from a duplicated tab, and gives it on when closed', async (context) => {
      const site = await startSite(context, chromium, { ...route, match: { rejoinTimeout: 6000 } }, HOLDING);
      const [host, guest] = await site.duel();
      const seed = await untilPlaying([host, guest]);
      await guest.goto(`${site.origin}/elsewhere`);
      await pressBack(guest);
      await untilTrue(guest, `performance.getEntriesByType('navigation')[0].type !== 'navigate' && window.online`);
      expect(await untilPlaying([host, guest])).toBe(seed);

      // Like a duplicate, a tab that a page opens gets a copy of its storage.
      const opened = new Promise((resolve) => host.once('popup', resolve));
      await host.evaluate('void open(location.href)');
      const twin = await opened;
      context.onTestFinished(() => twin.close());
      await untilStatus(twin, 'full');
      expect(await untilPlaying([host, guest])).toBe(seed);

      await host.close();
      await untilStatus(guest, { kind: 'interrupted', cause: 'opponent' });
      await untilStatus(twin, 'full');
      await untilStatus(guest, { kind: 'ended', rematch: 'impossible' });
      await untilPlaying([guest, twin]);

      await twin.evaluate('online.leave()');
      await untilStatus(twin, 'left');
      expect(await read(twin, `document.querySelector('hitconfirm-panel')`)).toBeNull();
      await untilStatus(guest, { kind: 'ended', hasWon: true, rematch: 'impossible' });
      await untilPlaying([guest, await site.follow(guest)]);
    });
  });

  test.concurrent('follows a new link, and goes where join and restart say', async (context) => {
    const site = await startSite(context, chromium);
    const [host, guest] = [await site.open(), await site.open()];
    await untilStatus([host, guest], 'waiting');
    const code = await read(host, 'online.room.code');
    await guest.evaluate(`location.hash = 'room='`);
    await untilTrue(guest, `online.status.error.code === 'invalid-code'`);
    await reload(guest);
    await untilTrue(guest, `online.status.error.code === 'invalid-code'`);
    await guest.evaluate(`location.hash = 'room=${code}'`);
    await untilPlaying([host, guest]);
    await guest.evaluate(`online.join('NOSUCHROOM')`);
    await untilTrue(guest, `online.status.error.code === 'room-not-found'`);
    await press(guest, 'New room');
    await untilStatus(guest, 'waiting');
    expect(guest.url()).not.toContain(code);
    await guest.evaluate(`online.join(' ${code.toLowerCase()}')`);
    const seed = await untilPlaying([host, guest]);
    await guest.evaluate('online.restart()');
    await untilTrue(guest, `online.match.state.seed !== ${seed}`);
    await untilPlaying([host, guest]);
  });

  test.concurrent('seats three, through reloads of two and of all', async (context) => {
    const site = await startSite(context, chromium, { players: 3 }, HOLDING);
    const host = await site.open();
    await untilStatus(host, { kind: 'waiting', freeSeats: 2 });
    const pages = [host, await site.follow(host), await site.follow(host)];
    const seed = await untilPlaying(pages);
    await reload(pages[1], pages[2]);
    expect(await untilPlaying(pages)).toBe(seed);
    await reload(...pages);
    await untilPlaying(pages);
    await win(host);
    await untilStatus(pages, 'ended');
    await reload(pages[1]);
    await untilPlaying(pages);
  });

  test('plays over PeerJS, where a reload begins a new match', async (context) => {
    const site = await startSite(context, chromium, { peerServer: (await startPeerServer()).url });
    const pages = await site.duel();
    await win(pages[0]);
    for (const page of pages) await press(page, 'Rematch');
    for (const page of pages.toReversed()) {
      const seed = await untilPlaying(pages);
      await reload(page);
      expect(await untilPlaying(pages)).not.toBe(seed);
    }
  });

  describe.each(ROUTES)('%s', (_, route) => {
    test('plays in a frame with no storage, whose canvas swallows the click', async (context) => {
      const site = await startSite(context, chromium, route, HOLDING);
      const guest = await site.open();
      const portal = await site.visit(`${site.origin}/elsewhere`);
      const html = `<iframe sandbox="allow-scripts" width="500" height="500" src="${site.urlFor({ usesKeys: true })}">`;
      await portal.evaluate((html) => document.body.insertAdjacentHTML('beforeend', html), html);
      const frame = await portal.waitForFrame((each) => each.url().includes('options'));
      await untilStatus([frame, guest], 'waiting');
      await expect(frame.evaluate('sessionStorage')).rejects.toThrow(/sandboxed/);
      expect(await read(frame, `${PANEL}.querySelector('input').value`)).toBe(await read(frame, 'online.room.code'));
      await frame.type('hitconfirm-panel >>> [required]', `${await read(guest, 'online.room.code')}\n`);
      const seed = await untilPlaying([frame, guest]);
      await frame.evaluate('void setTimeout(() => location.reload())');
      await untilTrue(guest, `online.match.state.seed !== ${seed}`);
      await untilPlaying([frame, guest]);

      await portal.focus('input');
      await frame.click('canvas');
      await portal.keyboard.press('KeyW', { delay: 100 });
      await untilStatus(frame, { kind: 'ended', hasWon: true });
    });
  });
});

describe.each([
  ['chromium', launchChromium],
  ['firefox', launchFirefox],
])('in %s, with hidden tabs slowed down', (program, launch) => {
  describe.runIf(hasProgram(program, 'playOnline'))('playOnline', () => {
    const browser = useBrowser(launch);

    test.concurrent.for(ROUTES)(
      'survives a reload, and fills the seat of a closed tab, %s',
      async ([, route], context) => {
        const site = await startSite(context, browser, route, HOLDING);
        const [host, guest] = await site.duel();
        const seed = await untilPlaying([host, guest]);
        await reload(host);
        expect(await untilPlaying([host, guest])).toBe(seed);
        const newcomer = await site.follow(host);
        await untilStatus(newcomer, 'full');
        await win(host);
        await untilStatus([host, guest], 'ended');
        if (program === 'chromium') expect(await read(guest, 'document.hidden')).toBe(true);
        await host.close({ runBeforeUnload: true });
        await untilStatus(guest, { kind: 'ended', rematch: 'impossible' });
        await untilPlaying([guest, newcomer]);
      },
    );
  });
});
