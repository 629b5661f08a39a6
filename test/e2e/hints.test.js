import { describe, expect, onTestFinished, test } from 'vitest';
import { rng } from '../bench/referee/rng.js';
import { hasProgram } from '../support/programs.js';
import { pick, useDemo } from './demo-page.js';
import { settledCounts, startDuel, tapKeys } from './hints-duel.js';
import { untilKeyIsHinted } from './small-examples-play.js';

describe.runIf(hasProgram('chromium', 'hints in Chromium'))('real key events in two visible pages', () => {
  async function play(options) {
    const { pages, stop } = await startDuel({ delay: 40, options: { inputDelay: 0, ...options } });
    onTestFinished(stop);
    await Promise.all(pages.map((page, side) => tapKeys(page, 20, rng(side + 1))));
    const sides = await settledCounts(pages);
    for (const side of sides) {
      expect(side).toMatchObject({ hidden: false, desyncs: 0 });
      expect(side.rollbacks).toBeGreaterThan(0);
    }
    expect(pages.flatMap((page) => page.errors)).toEqual([]);
    return sides;
  }

  test('are hinted, and every hint is true', async () => {
    for (const { hintsSent, hintsReceived, falseHints } of await play({})) {
      expect(hintsSent).toBeGreaterThan(0);
      expect(hintsReceived).toBeGreaterThan(0);
      expect(falseHints).toBe(0);
    }
  });

  test('are not hinted with hints: false', async () => {
    for (const side of await play({ hints: false })) {
      expect(side).toMatchObject({ hintsSent: 0, hintsReceived: 0, ticksSavedByHints: 0 });
    }
  });
});

describe.runIf(hasProgram('chromium', 'hints in Chromium'))('the examples', () => {
  const demo = useDemo();

  test.each(['/', '/arena/', '/physics/'])('%s hints its keys', async (path) => {
    const address = `${path}?${path === '/' ? 'room=HINTS' : 'online'}`;
    await demo.open(`${address}&bot=1#room=HINTS`);
    const page = await demo.open(`${address}#room=HINTS`);
    if (path === '/') await pick(page, 1);
    await untilKeyIsHinted(page);
  });
});
