// Cuts the connection of each party, and checks whom playOnline blames.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { hasProgram } from '../support/programs.js';
import {
  causesOf,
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

const CUTS = {
  silently: { cut: (page) => page.evaluate('cutNetwork()'), mend: (page) => page.evaluate('mendNetwork()') },
  'in offline mode': {
    cut: (page) => page.evaluate('cutNetwork({ isNoticed: true })').then(() => page.setOfflineMode(true)),
    mend: (page) => page.setOfflineMode(false).then(() => page.evaluate('mendNetwork()')),
  },
};
const QUICK_TO_NOTICE = { limits: { heartbeatMs: 2000 } };
const IMPATIENT = { match: { disconnectTimeout: 3000, rejoinTimeout: 4000 } };

const forgetStatuses = (pages) => Promise.all(pages.map((page) => page.evaluate('statuses.length = 0')));

async function expectCountdown(page) {
  const seconds = (await read(page, 'statuses')).flatMap(({ secondsLeft }) => secondsLeft ?? []);
  expect(seconds).toEqual(seconds.toSorted((a, b) => b - a));
  expect(seconds[0]).toBeGreaterThan(4);
  expect(seconds.at(-1)).toBeLessThan(3);
}

describe.runIf(hasProgram('chromium', 'the causes of playOnline')).concurrent('playOnline names the cause', () => {
  const chromium = useBrowser();

  describe.each(ROUTES)('%s', (_, route) => {
    test.for(Object.keys(CUTS))(
      'when one network fails %s, for a while and then for too long',
      async (way, context) => {
        const { cut, mend } = CUTS[way];
        const site = await startSite(context, chromium, { ...route, ...IMPATIENT }, QUICK_TO_NOTICE);
        const pages = await site.duel();
        const [host, guest] = pages;
        const seed = await untilPlaying(pages);
        await cut(guest);
        await untilStatus(guest, { kind: 'interrupted', cause: 'network' });
        await mend(guest);
        expect(await untilPlaying(pages)).toBe(seed);

        await forgetStatuses(pages);
        await cut(guest);
        await untilStatus(guest, { kind: 'ended', cause: 'network' });
        await untilStatus(host, { kind: 'ended', cause: 'opponent' });
        for (const page of pages) await expectCountdown(page);
        await untilTrue(host, 'online.room.members.length === 1');
        expect([await causesOf(host), await causesOf(guest)]).toEqual([['opponent'], ['network']]);
        await mend(guest);
        await untilPlaying(pages);
        expect(await causesOf(guest)).not.toContain('server');
      },
    );

    test('when the server restarts, which only a relayed match notices', async (context) => {
      const site = await startSite(context, chromium, route);
      const pages = await site.duel();
      const seed = await untilPlaying(pages);
      await site.stop();
      if (route.relayOnly) await untilStatus(pages, { kind: 'interrupted', cause: 'server' });
      else await sleep(1000).then(() => untilPlaying(pages));
      await site.start();
      for (const page of pages) await untilTrue(page, 'online.room.online');
      expect(await untilPlaying(pages)).toBe(seed);
      for (const page of pages) expect(await causesOf(page)).not.toContain('network');
      await reload(pages[1]);
      expect(await untilPlaying(pages)).toBe(seed);
    });
  });

  test('when the server of a relayed match stays away for too long', async (context) => {
    const site = await startSite(context, chromium, { relayOnly: true, ...IMPATIENT });
    const pages = await site.duel();
    await untilPlaying(pages);
    await forgetStatuses(pages);
    await site.stop();
    await untilStatus(pages, { kind: 'ended', cause: 'server' });
    for (const page of pages) expect(await causesOf(page)).toEqual(['server']);
    await site.start();
    await untilPlaying(pages);
  });

  test('until the network is back, though the result stays', async (context) => {
    const site = await startSite(context, chromium, {
      quickMatch: true,
      match: { disconnectTimeout: 3000, rejoinTimeout: 0 },
    });
    const pages = [await site.open(), await site.open()];
    await untilPlaying(pages);
    await CUTS.silently.cut(pages[1]);
    await untilStatus(pages[1], { kind: 'ended', cause: 'network' });
    await CUTS.silently.mend(pages[1]);
    await untilStatus(pages[1], { kind: 'ended', cause: undefined });
    await untilTrue(pages[1], `${PANEL}.querySelector('p').textContent === 'The connection was lost'`);
  });

  test.for([
    ['waiting', {}],
    ['searching', { quickMatch: true }],
  ])('while %s', async ([kind, options], context) => {
    const site = await startSite(context, chromium, options, QUICK_TO_NOTICE);
    const page = await site.open();
    await untilStatus(page, kind);
    const invite = await read(page, 'online.invite');
    const outages = [...Object.values(CUTS).map((way) => ({ ...way, cause: 'network' }))];
    for (const { cut, mend, cause } of [...outages, { cut: site.stop, mend: site.start, cause: 'server' }]) {
      await forgetStatuses([page]);
      await cut(page);
      await untilStatus(page, { kind: 'connecting', cause });
      await mend(page);
      await untilStatus(page, kind);
      expect(await causesOf(page)).toEqual([cause]);
    }
    await untilPlaying([page, await site.visit(invite || page.url())]);
  });

  test.for(ROUTES)('when a network fails on the result screen %s', async ([, route], context) => {
    const site = await startSite(context, chromium, route, QUICK_TO_NOTICE);
    const pages = await site.duel();
    const [host, guest] = pages;
    await win(host);
    await untilStatus(pages, { kind: 'ended', cause: undefined });
    await forgetStatuses(pages);
    await CUTS.silently.cut(guest);
    await press(guest, 'Rematch');
    await untilStatus(guest, { kind: 'ended', cause: 'network' });
    await untilStatus(host, { kind: 'ended', rematch: 'impossible' });
    await untilTrue(host, 'online.room.members.length === 1');
    expect(await causesOf(guest)).toEqual(['network']);
    await CUTS.silently.mend(guest);
    await untilPlaying(pages);
  });
});
