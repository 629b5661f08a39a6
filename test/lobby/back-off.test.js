import { expect, onTestFinished, test, vi } from 'vitest';
import { backOff } from '../../src/lobby/back-off.js';

test('pauses double up to five seconds, and end on an abort', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const controller = new AbortController();
  for (const [failures, longest] of [250, 500, 1000, 2000, 4000, 5000, 5000].entries()) {
    const start = Date.now();
    await Promise.all([backOff(failures, controller.signal), vi.runAllTimersAsync()]);
    expect(Date.now() - start).toBeGreaterThanOrEqual(longest / 2);
    expect(Date.now() - start).toBeLessThanOrEqual(longest);
  }
  const pause = backOff(0, controller.signal);
  controller.abort('stop');
  await expect(pause).rejects.toBe('stop');
  expect(vi.getTimerCount()).toBe(0);
});
