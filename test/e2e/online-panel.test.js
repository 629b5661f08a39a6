// The panel of playOnline, shown each status in turn.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openTab, screenshot } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { PANEL, read, useBrowser } from './online-site.js';

const ended = (winners, reason, rest) => ({ kind: 'ended', result: { winners, reason }, ...rest });
const STATUSES = {
  connecting: { kind: 'connecting' },
  outage: { kind: 'connecting', cause: 'server' },
  full: { kind: 'full' },
  searching: { kind: 'searching', searchers: 12 },
  waiting: { kind: 'waiting', freeSeats: 1 },
  starting: { kind: 'starting' },
  paused: { kind: 'paused', player: 1 },
  interrupted: { kind: 'interrupted', cause: 'opponent', secondsLeft: 21 },
  'catching-up': { kind: 'catching-up', percent: 40 },
  asked: ended([0], 'finished', { hasWon: true, rematch: 'asked' }),
  deserted: ended([0], 'forfeit', { hasWon: true, rematch: 'impossible' }),
  'cut-off': ended([], 'connection-lost', { cause: 'network', rematch: 'impossible' }),
  outdated: { kind: 'failed', error: { code: 'game-version' } },
  failed: { kind: 'failed', error: { code: 'wrong-password', message: 'The room has another password' } },
};
const SCREENS = { phone: [360, 640], landscape: [640, 360], laptop: [1280, 720] };

/** Runs in the page. */
function setUp(ui) {
  window.calls = [];
  const match = { rematch: () => calls.push('rematch'), cancelRematch: () => calls.push('cancel') };
  const online = { invite: 'https://example.com/play/#room=K7M2-X9QD', match, room: { code: 'K7M2-X9QD' } };
  online.on = (_, draw) => {
    window.show = (status) => draw(Object.assign(online, { status }));
  };
  panel.showPanel(online, 'room', true, ui);
}

describe.runIf(hasProgram('chromium', 'the panel of playOnline'))('the panel', () => {
  const chromium = useBrowser();
  const entryPoints = [fileURLToPath(new URL('../../src/online/panel.ts', import.meta.url))];
  const [script] = buildSync({ entryPoints, bundle: true, globalName: 'panel', write: false }).outputFiles;

  async function open(ui = {}) {
    const page = await openTab(chromium.browser, 'about:blank');
    onTestFinished(() => page.close());
    await page.addScriptTag({ content: script.text });
    await page.evaluate(setUp, ui);
    return Object.assign(page, { show: (status) => page.evaluate((status) => show(status), status) });
  }
  const roles = async (page) => {
    const flat = ({ role, name, children = [] }) => [`${role} ${name}`.trim(), ...children.flatMap(flat)];
    return flat(await page.accessibility.snapshot({ interestingOnly: false }));
  };

  test.each(Object.keys(SCREENS))('fits a %s, with buttons for a thumb', async (screen) => {
    const [width, height] = SCREENS[screen];
    const page = await open();
    await page.setViewport({ width, height });
    for (const [name, status] of Object.entries(STATUSES)) {
      await page.show(status);
      const [box, ...controls] = await read(
        page,
        `[${PANEL}.host, ...${PANEL}.querySelectorAll('button, input')].filter((each) => each.checkVisibility())
          .map((each) => each.getBoundingClientRect())`,
      );
      expect(Math.min(box.left, width - box.right, height - box.bottom), name).toBeGreaterThanOrEqual(12);
      expect(box.height, name).toBeLessThan(0.6 * height);
      for (const control of controls) {
        expect(Math.min(control.width, control.height), name).toBeGreaterThanOrEqual(44);
        expect(control.left >= box.left && control.right <= box.right, name).toBe(true);
      }
      expect(await read(page, `${PANEL}.textContent`), name).not.toMatch(/[{}]|undefined|NaN/);
      await screenshot(page, `panel-${screen}-${name}`, { fullPage: false });
    }
  });

  test('works with a keyboard and a screen reader, and leaves the focus alone', async () => {
    const page = await open();
    await page.show({ kind: 'playing' });
    expect(await read(page, `${PANEL}.host.getBoundingClientRect().height`)).toBe(0);
    expect((await roles(page)).filter((role) => /^(status|button|textbox|link)/.test(role))).toEqual(['status']);
    await page.show(STATUSES.waiting);
    expect(await roles(page)).toEqual(expect.arrayContaining(['textbox Invite link', 'button Copy']));

    await page.show(STATUSES.asked);
    await page.keyboard.press('Enter');
    expect(await read(page, 'calls')).toEqual([]);
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.show({ ...STATUSES.asked, rematch: 'offered' });
    await page.keyboard.press('Space');
    expect(await read(page, 'calls')).toEqual(['rematch', 'cancel']);
  });

  test('takes a page’s texts and styles', async () => {
    const page = await open({ texts: { opponent: 'Adversaire <b>perdu</b>', countdown: 'Encore {seconds} s.' } });
    await page.addStyleTag({
      content: `hitconfirm-panel { --hitconfirm-background: rgb(1, 2, 3); --hitconfirm-font: serif }
        hitconfirm-panel::part(title) { font-weight: 300 !important }`,
    });
    await page.show(STATUSES.interrupted);
    const texts = await read(page, `[...${PANEL}.querySelectorAll('p')].map((each) => each.textContent)`);
    expect(texts).toEqual(['Adversaire <b>perdu</b>', 'Encore 21 s.']);
    const styleOf = (element, name) => read(page, `getComputedStyle(${PANEL}.${element}).${name}`);
    expect(await styleOf('host', 'backgroundColor')).toBe('rgb(1, 2, 3)');
    expect(await styleOf('host', 'fontFamily')).toBe('serif');
    expect(await styleOf('firstChild', 'fontWeight')).toBe('300');
  });
});
